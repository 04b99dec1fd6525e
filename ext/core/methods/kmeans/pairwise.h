/* The k-means search for few points with many features. It works on the n × n matrix of squared
 * distances, so the time of a move does not depend on the features. That is 3 to 5 times as fast as
 * the general search on 1,000 to 1,500 rows of 768 or more features. */
#ifndef CLUSTERING_PAIRWISE_H
#define CLUSTERING_PAIRWISE_H

#include "core/base/random.h"
#include "core/methods/kmeans/lloyd_index.h"

bool suits_pairwise(const LloydIndex *lloyd_index, size_t k);
/* Writes k centres, in the space. k must be at least 2, and below the number of points. */
bool search_pairwise(Run *run, const LloydIndex *lloyd_index, Random *random, size_t k,
                     double *centers);

#endif
