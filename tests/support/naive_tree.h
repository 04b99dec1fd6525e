/* Checking a tree against the definitions, with a full matrix and no regard for speed. */
#ifndef TESTS_NAIVE_TREE_H
#define TESTS_NAIVE_TREE_H

#include "support/samples.h"

/* The distances between all the rows, row by row. */
double *naive_distances(const Sample *sample, const char *metric);
/* Replays the merges of `call`, and fails unless each joins a closest pair at their distance. So it
 * accepts any resolution of a tie. */
void assert_true_minima(const Sample *sample, const char *linkage, const char *metric,
                        const char *call);
/* The diameters at which DIANA splits, in rising order. */
double *naive_diana(const Sample *sample, const char *metric);

#endif
