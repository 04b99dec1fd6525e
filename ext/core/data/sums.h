/* The weight and the sum of each cluster's rows, in double-double precision. Rows can join and
 * leave without the sums drifting, and the means come out correctly rounded. */
#ifndef CLUSTERING_SUMS_H
#define CLUSTERING_SUMS_H

#include "core/base/double_double.h"
#include "core/data/points.h"

typedef struct Tally {
  DoubleDouble weight;
  size_t members;
} Tally;

typedef struct Sums {
  const Kernels *kernels;
  size_t features;
  size_t stride; /* doubles per cluster: the tally, the high parts, the low parts */
  double *values;
} Sums;

bool sums_new(Run *run, Sums *sums, size_t clusters, size_t features);
/* Takes a point out of one cluster and into another; either may be NO_POINT. Threads may
 * work on different clusters at once. `buffer` has room for a row. */
void sums_move(const Sums *sums, const Points *points, size_t point, uint32_t from, uint32_t to,
               double *buffer);
/* Adds every point to the cluster of its label, or to the first if `labels` is NULL. */
bool sums_add_points(Run *run, const Sums *sums, const Points *points, const uint32_t *labels);
/* The cluster must have a member. `remainder`, unless it is NULL, gets the rounding error. */
void sums_mean(const Sums *sums, size_t cluster, double *mean, double *remainder);
bool points_mean(Run *run, const Points *points, double *mean);

static inline Tally *sums_tally(const Sums *sums, size_t cluster) {
  return (Tally *)(sums->values + cluster * sums->stride);
}

static inline double sums_weight(const Sums *sums, size_t cluster) {
  return dd_value(sums_tally(sums, cluster)->weight);
}

#endif
