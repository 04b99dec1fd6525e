/* The sufficient statistics of a mixture, from which every covariance model takes its M step. One
 * pass over the rows does the E step and gathers them, so no n × k table of posterior probabilities
 * is stored. */
#ifndef CLUSTERING_STATISTICS_H
#define CLUSTERING_STATISTICS_H

#include "core/base/parallel.h"
#include "core/data/points.h"
#include "core/methods/mixture/kernels.h"

/* The points in blocks of EM_BLOCK, feature by feature, padded with rows of weight 0. */
typedef struct Blocks {
  size_t count, features;
  size_t points;
  double *values, *weights;
  double total_weight;
} Blocks;

bool blocks_new(Run *run, const Points *points, Blocks *blocks);

/* Per component: its weight, its mean, and its covariance about that mean, full or diagonal. */
typedef struct Statistics {
  size_t k, features;
  bool diagonal;
  double *values;
} Statistics;

static inline size_t statistics_stride(const Statistics *statistics) {
  return 1 + statistics->features + whitening_size(statistics->features, statistics->diagonal);
}

static inline double *statistics_of(const Statistics *statistics, size_t component) {
  return statistics->values + component * statistics_stride(statistics);
}

/* The stride from one feature's variance to the next in a covariance. */
static inline size_t diagonal_step(const Statistics *statistics) {
  return statistics->diagonal ? 1 : statistics->features + 1;
}

static inline double variance_of(const Statistics *statistics, size_t component, size_t feature) {
  return statistics_of(statistics,
                       component)[1 + statistics->features + feature * diagonal_step(statistics)];
}

bool statistics_new(Run *run, Statistics *statistics, size_t k, size_t features, bool diagonal);

/* Scratch for passes over one set of blocks. */
typedef struct Pass {
  Run *run;
  const Blocks *blocks;
  size_t grain, cost;
  double *parts; /* per chunk: statistics, then a total */
  Scratch scratch;
} Pass;

bool pass_new(Run *run, Pass *pass, const Blocks *blocks, const Statistics *shape);
/* The E step. Overwrites `statistics`, and returns the log-likelihood. */
double pass_expect(Pass *pass, const Gaussians *gaussians, Statistics *statistics);
/* Σ wᵢ · log(row i's greatest posterior probability), for the ICL. Overwrites `spare`. */
double pass_certainty(Pass *pass, const Gaussians *gaussians, Statistics *spare);
/* The statistics of a hard partition. A label of NO_POINT leaves the point out, and NULL labels put
 * every point in the first component. */
bool pass_labels(Pass *pass, const uint32_t *labels, Statistics *statistics);

#endif
