/* The default k-means: a search for the lowest cost that a fixed amount of work can find. */
#ifndef CLUSTERING_SEARCH_H
#define CLUSTERING_SEARCH_H

#include "core/base/random.h"
#include "core/methods/kmeans/lloyd_index.h"

/* Writes k centres, in the space, from which Lloyd's iterations should finish the job. */
bool search_centers(Run *run, const LloydIndex *lloyd_index, Random *random, size_t k,
                    double *centers);

#endif
