/* Clusters as lists of points, for the linkages that depend on every pair of them. Nothing here
 * stores a distance between points. */
#ifndef CLUSTERING_MEMBERS_H
#define CLUSTERING_MEMBERS_H

#include "core/base/parallel.h"
#include "core/prepare/dataset.h"

/* A cluster's number is that of the first point in its list. */
typedef struct MemberLists {
  const Kernels *kernels;
  const Points *points;
  Norm norm;
  Fold fold;
  uint32_t *next;  /* per point; NO_POINT at the end of a list */
  double *shares;  /* per point: its part in a mean distance, up to its cluster's factor */
  uint32_t *lasts; /* the rest are per cluster */
  uint32_t *sizes; /* 0 once it has ended */
  double *factors;
  Scratch scratch;
} MemberLists;

bool members_new(Run *run, MemberLists *lists, const Points *points, Norm norm, Fold fold);
/* `share` is the other's part in the merged cluster. The work goes with the other's size. */
void members_merge(MemberLists *lists, uint32_t kept, uint32_t other, double share);
/* The mean or greatest distance; or any value above `limit`, once it is known to be. */
double members_distance(const MemberLists *lists, uint32_t a, uint32_t b, double limit,
                        Chunk chunk);
/* The distances between all the clusters that are left, which it lists in `clusters`. */
bool members_matrix(Run *run, const MemberLists *lists, size_t count, uint32_t *clusters,
                    DistanceMatrix *matrix);

#endif
