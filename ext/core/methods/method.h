/* The one way to run any method. */
#ifndef CLUSTERING_METHOD_H
#define CLUSTERING_METHOD_H

#include "core/methods/hierarchy/tree.h"
#include "core/methods/kmeans/seeding.h"
#include "core/methods/mixture/mixture.h"
#include "core/prepare/dataset.h"
#include "core/result/partition.h"

/* The linkages come first, with their own numbers. */
typedef enum Method {
  METHOD_WARD = LINKAGE_WARD,
  METHOD_KMEANS = LINKAGE_DIVISIVE + 1,
  METHOD_GMM,
  METHOD_KMEDOIDS,
  METHOD_DYNAMIC_CLOUDS

} Method;

static inline bool method_is_linkage(Method method) {
  return method < METHOD_KMEANS;
}

static inline bool method_has_representatives(Method method) {
  return method >= METHOD_KMEDOIDS;
}

/* The metrics under which a mean, or its direction, is the natural centre. */
#define MEAN_METRICS                                                                               \
  (1U << METRIC_EUCLIDEAN | 1U << METRIC_SQEUCLIDEAN | 1U << METRIC_MAHALANOBIS |                  \
   1U << METRIC_CORRELATION | 1U << METRIC_COSINE)
#define KMEANS_METRICS (MEAN_METRICS | 1U << METRIC_MANHATTAN)
#define EUCLIDEAN_METRICS                                                                          \
  (1U << METRIC_EUCLIDEAN | 1U << METRIC_SQEUCLIDEAN | 1U << METRIC_MAHALANOBIS)
#define COORDINATE_METRICS (KMEANS_METRICS | 1U << METRIC_CHEBYSHEV | 1U << METRIC_GOWER)
#define ALL_METRICS (COORDINATE_METRICS | 1U << METRIC_PRECOMPUTED)

/* Rows of equal length. */
typedef struct Matrix {
  double *values;
  size_t rows, columns;
} Matrix;

/* Where an iterative method starts. A mixture starts from the points' groups if they have any. */
typedef struct Start {
  bool chosen;
  Seeding seeding;
  bool from_tree;
  Linkage linkage;
  Matrix centers; /* in the data's own units; no rows unless the user gave them */
} Start;

/* What to do where there are fewer distinct rows than k. */
typedef enum TooFew { TOO_FEW_ERROR, TOO_FEW_SKIP, TOO_FEW_REDUCE } TooFew;

typedef struct Request {
  Method method;
  size_t k; /* 0 to cut a tree at `height`, or to choose from `k_min` to `k_max` */
  size_t k_min, k_max;
  TooFew too_few;
  double height;
  size_t preclusters; /* 0 for none */
  uint64_t seed;
  Start start;
  size_t restarts; /* 0 where the user did not say */
  size_t max_iter;
  double tol;
  bool has_tol;
  size_t sample; /* 0 for none */
  size_t representatives;
  /* For mixtures. */
  unsigned covariances; /* a bit for each model to try */
  bool prior;
  Criterion criterion;
  size_t replicates;
  double level;
} Request;

/* A bit for each metric that the method can use. */
unsigned method_metrics(Method method);

static inline bool method_takes(Method method, Metric metric) {
  return method_metrics(method) >> metric & 1;
}

/* Fails with a message that says how many rows can be told apart. */
bool check_k(Run *run, size_t k, size_t distinct, Metric metric);
bool check_k_range(Run *run, size_t least, size_t most);
size_t count_told_apart(const Dataset *dataset);
/* Gives exactly k clusters, or fails. */
bool fit_partition(Run *run, const Dataset *dataset, const Request *request, Partition *partition);

struct Hierarchy;
/* The same, or a cut of the hierarchy unless that is NULL, but with regard to `too_few`. A fit that
 * is skipped has k = 0. */
bool fit_as_requested(Run *run, const Dataset *dataset, const struct Hierarchy *hierarchy,
                      const Request *request, Partition *partition);

#endif
