/* The one way to run any method. */
#ifndef CLUSTERING_FIT_H
#define CLUSTERING_FIT_H

#include "core/kmeans/seeding.h"
#include "core/space/dataset.h"
#include "core/space/partition.h"

typedef enum Method { METHOD_KMEANS } Method;

/* The metrics under which a mean, or its direction, is the natural centre. */
#define MEAN_METRICS                                                                               \
  (1U << METRIC_EUCLIDEAN | 1U << METRIC_SQEUCLIDEAN | 1U << METRIC_MAHALANOBIS |                  \
   1U << METRIC_CORRELATION | 1U << METRIC_COSINE)
#define KMEANS_METRICS (MEAN_METRICS | 1U << METRIC_MANHATTAN)

/* Rows of equal length. */
typedef struct Matrix {
  double *values;
  size_t rows, columns;
} Matrix;

/* Where an iterative method starts. */
typedef struct Start {
  bool chosen;
  Seeding seeding;
  Matrix centers; /* in the data's own units; no rows unless the user gave them */
} Start;

typedef struct Request {
  Method method;
  size_t k;
  uint64_t seed;
  Start start;
  size_t restarts; /* 0 where the user did not say */
  size_t max_iter;
  double tol;
} Request;

/* A bit for each metric that the method can use. */
unsigned method_metrics(Method method);

/* Gives exactly k clusters, or fails. */
bool fit_partition(Run *run, const Dataset *dataset, const Request *request, Partition *partition);

#endif
