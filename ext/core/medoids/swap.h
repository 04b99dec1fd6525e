/* FasterPAM (Schubert and Rousseeuw, 2021) without the matrix: one row of distances tells what a
 * point would gain in place of each of the k medoids. */
#ifndef CLUSTERING_SWAP_H
#define CLUSTERING_SWAP_H

#include "core/medoids/measure.h"

/* Swaps until none of the candidates lowers the total distance, which it returns. The candidates
 * are all the points, or if `shortlist` is not 0 so many that are nearest to each medoid. The
 * measure must be laid out, and k at least 2. */
double swap_medoids(Run *run, const Measure *measure, size_t k, size_t shortlist,
                    uint32_t *medoids);

#endif
