/* The default k-means: a randomized search for the centres of lowest cost. Its effort is counted in
 * steps and never by the clock, so the result is reproducible. */
#ifndef CLUSTERING_SEARCH_H
#define CLUSTERING_SEARCH_H

#include "core/base/random.h"
#include "core/methods/kmeans/lloyd_index.h"

/* Writes k centres, in the space. The caller should finish with Lloyd's iterations. */
bool search_centers(Run *run, const LloydIndex *lloyd_index, Random *random, size_t k,
                    double *centers);

#endif
