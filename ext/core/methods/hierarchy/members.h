/* Clusters as linked lists of points, for the linkages that depend on every pair of points:
 * complete, average and weighted. Distances between points are computed when needed and never
 * stored. The lists live in the run's memory, and borrow the points. */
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
  double *shares;  /* per point: times its cluster's factor, its weight in a mean distance */
  uint32_t *lasts; /* the rest are per cluster */
  uint32_t *sizes; /* 0 once merged away */
  double *factors;
  Scratch scratch;
} MemberLists;

bool members_new(Run *run, MemberLists *lists, const Points *points, Norm norm, Fold fold);
/* Appends `other` to `kept`, of which it then makes up `share`. Takes time in the size of `other`,
 * apart from a rare rescaling. */
void members_merge(MemberLists *lists, uint32_t kept, uint32_t other, double share);
/* The mean or greatest distance between two clusters' points. May stop early and return any value
 * above `limit`, once the result is known to exceed it. */
double members_distance(const MemberLists *lists, uint32_t a, uint32_t b, double limit,
                        Chunk chunk);
/* Allocates and fills the matrix for the `count` clusters that are left, and writes their numbers
 * to `clusters` in its order. */
bool members_matrix(Run *run, const MemberLists *lists, size_t count, uint32_t *clusters,
                    DistanceMatrix *matrix);

#endif
