/* Detects a fit in which a component has collapsed onto a few rows or a subspace. The likelihood of
 * such a fit can be arbitrarily large, and says nothing about the data. */
#ifndef CLUSTERING_DEGENERATE_H
#define CLUSTERING_DEGENERATE_H

#include "core/methods/mixture/maximize.h"

/* Sets `collapsed` and `degenerate`. `statistics` are those of the mixture's E step over `points`
 * points. */
void judge_degeneracy(Maximizer *maximizer, const Statistics *statistics, size_t points,
                      Mixture *mixture);

#endif
