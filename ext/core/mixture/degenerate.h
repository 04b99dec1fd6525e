/* Telling a fit in which a component has collapsed. Its likelihood says nothing about the data. */
#ifndef CLUSTERING_DEGENERATE_H
#define CLUSTERING_DEGENERATE_H

#include "core/mixture/maximize.h"

/* `statistics` are those of the mixture's E step over `points` points. */
bool is_degenerate(Maximizer *maximizer, const Statistics *statistics, const Mixture *mixture,
                   size_t points);

#endif
