/* A small weighted sample on which any k centres cost about what they cost on all the points. */
#ifndef CLUSTERING_SUMMARY_H
#define CLUSTERING_SUMMARY_H

#include "core/base/random.h"
#include "core/data/sample.h"

/* How much each point matters, given k centres from a sample of this size: its share of their cost,
 * plus its share of its own cluster (Bachem, Lucic and Krause, 2017). That keeps outliers and small
 * groups in the sample. NULL on failure. */
double *point_importance(Run *run, const Points *points, Norm norm, size_t k, size_t size,
                         Random *random);

/* A draw of the points, deduplicated. */
bool summarize_points(Run *run, const Points *points, const InclusionProbabilities *probabilities,
                      Random *random, Points *summary);

#endif
