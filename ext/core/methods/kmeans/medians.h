/* The centres of k-medians. Each feature is sorted once. A median keeps its place in that order and
 * the weight below it, so the work goes with the points that move. */
#ifndef CLUSTERING_MEDIANS_H
#define CLUSTERING_MEDIANS_H

#include "core/data/sums.h"
#include "core/methods/kmeans/assign.h"

typedef struct Medians Medians;

/* For up to `capacity` clusters; NULL on failure. */
Medians *medians_new(Run *run, const Assignment *state, const Sums *sums, size_t capacity);
/* Follows the labels, and finds the medians of the clusters that have changed. None may be empty.
 */
bool medians_update(Run *run, Medians *medians, const bool *changed);
void medians_get(const Medians *medians, size_t cluster, double *center);

#endif
