/* Clusters that are represented by some of their own points: one medoid each, or the "kernel" of
 * dynamic clouds. Labels points by their mean distance to each cluster's representatives. A raw
 * distance is one under the metric's norm, before `metric_distance`. */
#ifndef CLUSTERING_REPRESENTATIVES_H
#define CLUSTERING_REPRESENTATIVES_H

#include "core/metric/measure.h"

/* Cluster by cluster, each with its most central first. */
typedef struct Representatives {
  size_t k, count;
  uint32_t *starts; /* k + 1 places in the lists */
  uint32_t *points; /* NULL in a stored model */
  double *weights;  /* how many of its kernel's rows each point stands for */
} Representatives;

bool representatives_new(Run *run, Representatives *representatives, size_t k, size_t capacity);
/* Makes points[j] the only representative of cluster j, for each j. */
void representatives_make_single(Representatives *representatives);
/* Orders the clusters by their first representatives: by coordinates, or else by index. */
bool representatives_sort(Run *run, const Measure *measure, Representatives *representatives);

/* The cluster at the least mean distance, given the raw distance to each representative; the first
 * on a tie. Its `distance` is as the user sees it. */
Closest nearest_representatives(const Representatives *representatives, const Metric *metric,
                                const double *distances);
/* Labels every point by `nearest_representatives`. Returns the weighted sum of the distances. */
double label_by_representatives(Run *run, const Measure *measure,
                                const Representatives *representatives, uint32_t *labels,
                                double *distances);

#endif
