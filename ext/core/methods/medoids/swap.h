/* Improves k medoids by swaps, as FasterPAM does (Schubert and Rousseeuw, 2021), but needs no
 * matrix. One row of distances gives the change in cost from swapping a point with each of the k
 * medoids, so a pass over all the points takes O(n²) distances. */
#ifndef CLUSTERING_SWAP_H
#define CLUSTERING_SWAP_H

#include "core/metric/measure.h"

/* The points that may become medoids. */
typedef struct Pool {
  uint32_t *points;
  size_t count;
  size_t tried; /* the first so many are known to give no gain with the starting medoids */
} Pool;

/* Updates `medoids` in place until no swap with a point of the pool lowers the total distance,
 * which it returns. A NULL pool means all points. The measure must be laid out, and k at least
 * 2. */
double swap_medoids(Run *run, const Measure *measure, size_t k, const Pool *pool,
                    uint32_t *medoids);

#endif
