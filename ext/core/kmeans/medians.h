/* The centres of k-medians. */
#ifndef CLUSTERING_MEDIANS_H
#define CLUSTERING_MEDIANS_H

#include "core/space/points.h"

/* Writes the weighted median of each feature for the wanted clusters, which must not be empty. */
bool cluster_medians(Run *run, const Points *points, const uint32_t *labels, size_t k,
                     const bool *wanted, double *medians);

#endif
