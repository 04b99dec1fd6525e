/* A small weighted sample on which any k centres cost about what they cost on all the points. */
#ifndef CLUSTERING_SUMMARY_H
#define CLUSTERING_SUMMARY_H

#include "core/base/random.h"
#include "core/space/points.h"

/* How much each point matters, given rough centres: its share of their cost, plus its share of its
 * own cluster (Bachem, Lucic and Krause, 2017). That keeps outliers and small groups in the sample.
 * NULL on failure. */
double *point_importance(Run *run, const Points *points, Norm norm, const double *centers,
                         size_t k);

/* About `size` of the points, collapsed. */
bool summarize_points(Run *run, const Points *points, const double *importance, size_t size,
                      Random *random, Points *summary);

#endif
