/* Telling a fit in which a component has collapsed. Its likelihood says nothing about the data. */
#ifndef CLUSTERING_DEGENERATE_H
#define CLUSTERING_DEGENERATE_H

#include "core/methods/mixture/maximize.h"

/* Sets `collapsed` and `degenerate`. `statistics` are those of the mixture's E step over `points`
 * points. */
void judge_degeneracy(Maximizer *maximizer, const Statistics *statistics, size_t points,
                      Mixture *mixture);

#endif
