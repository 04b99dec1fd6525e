/* FasterPAM (Schubert and Rousseeuw, 2021) without the matrix: one row of distances tells what a
 * point would gain in place of each of the k medoids. */
#ifndef CLUSTERING_SWAP_H
#define CLUSTERING_SWAP_H

#include "core/metric/measure.h"

/* The points that may become medoids. */
typedef struct Pool {
  uint32_t *points;
  size_t count;
  size_t tried; /* no swap with one of the first so many gains at the start */
} Pool;

/* Swaps until no point of the pool, or without one no point at all, lowers the total distance,
 * which it returns. The measure must be laid out, and k at least 2. */
double swap_medoids(Run *run, const Measure *measure, size_t k, const Pool *pool,
                    uint32_t *medoids);

#endif
