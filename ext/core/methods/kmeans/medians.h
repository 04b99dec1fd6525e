/* The centres of k-medians: each cluster's weighted median in each feature. Each feature is sorted
 * once, which takes 4 bytes a cell, and later updates are incremental. A Medians lives in the run's
 * memory, and borrows the assignment and the sums. */
#ifndef CLUSTERING_MEDIANS_H
#define CLUSTERING_MEDIANS_H

#include "core/data/sums.h"
#include "core/methods/kmeans/assign.h"

typedef struct Medians Medians;

/* For up to `capacity` clusters; NULL on failure. */
Medians *medians_new(Run *run, const Assignment *state, const Sums *sums, size_t capacity);
/* Catches up with the labels, and finds the medians of the `changed` clusters. None may be
 * empty. */
bool medians_update(Run *run, Medians *medians, const bool *changed);
void medians_get(const Medians *medians, size_t cluster, double *center);

#endif
