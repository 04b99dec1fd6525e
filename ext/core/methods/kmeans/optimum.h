/* Optimal k-means or k-medians for one feature, in linear memory and a time that hardly depends on
 * k. */
#ifndef CLUSTERING_OPTIMUM_H
#define CLUSTERING_OPTIMUM_H

#include "core/data/points.h"

/* The points must be deduplicated, and so ascending. Writes the k centres, in order. Under
 * Manhattan distance each is one of the points. */
bool optimal_centers(Run *run, const Points *points, Norm norm, size_t k, double *centers);

#endif
