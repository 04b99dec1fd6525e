/* Every point's total distance to every cluster, with each pair of points measured once. */
#ifndef CLUSTERING_MUTUAL_H
#define CLUSTERING_MUTUAL_H

#include "core/metric/measure.h"
#include "core/result/partition.h"

typedef void TakeTotal(void *context, uint32_t point, uint32_t cluster, double total);

/* Clusters must have some members on average, or the memory would not be linear. */
static inline bool suits_mutual_totals(const Measure *measure, size_t k) {
  return !measure->given.values && 8 * k <= measure->points.count;
}

/* Each point gets the weighted totals of the clusters that have members, in their order. */
bool mutual_totals(Run *run, const Measure *measure, const Members *members, size_t k,
                   TakeTotal *take, void *context);

#endif
