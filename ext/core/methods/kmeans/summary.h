/* A summary, or coreset: a small weighted sample on which any k centres cost about what they cost
 * on all the points. Results are in the run's memory. */
#ifndef CLUSTERING_SUMMARY_H
#define CLUSTERING_SUMMARY_H

#include "core/base/random.h"
#include "core/data/sample.h"

/* Each point's importance for sampling, given k centres seeded on a sample of `size`: its share of
 * their cost, plus 1/k of its share of its cluster's weight (Bachem, Lucic and Krause, 2017). That
 * keeps outliers and small groups in the sample. NULL on failure. */
double *point_importance(Run *run, const Points *points, Norm norm, size_t k, size_t size,
                         Random *random);

/* Draws a weighted sample of the points, and deduplicates it. */
bool summarize_points(Run *run, const Points *points, const InclusionProbabilities *probabilities,
                      Random *random, Points *summary);

#endif
