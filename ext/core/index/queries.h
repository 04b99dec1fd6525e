/* The nearest neighbours of each point, and all the neighbours within a radius. Both are exact, and
 * run on all threads. A point is not its own neighbour. Distances are under the norm, so squared
 * under NORM_SQUARED. */
#ifndef CLUSTERING_QUERIES_H
#define CLUSTERING_QUERIES_H

#include "core/index/neighbors.h"

/* Must not move once it is built. */
typedef struct PointIndex {
  Centers centers;
  Neighbors neighbors;
} PointIndex;

/* The points must be a dataset's, which are in canonical order, and must outlive the index. */
bool point_index_new(Run *run, const Points *points, Norm norm, PointIndex *index);

typedef struct Neighbor {
  double distance;
  uint32_t point;
} Neighbor;

/* Returns k ≥ 1 neighbours for each point, in the run's memory: the nearest first, and the earlier
 * point on a tie. If there are fewer, the rest are NO_POINT, at infinity. NULL on failure. */
Neighbor *query_nearest(const PointIndex *index, size_t k);

/* The calls for one point all come from one thread, in no set order. */
typedef void TakeNeighbor(void *context, uint32_t point, Neighbor neighbor);
/* Calls `take` twice for each pair whose distance is at most the radius, once from each end. */
bool query_within(const PointIndex *index, double radius, TakeNeighbor *take, void *context);

#endif
