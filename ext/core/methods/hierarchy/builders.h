/* The ways to build a tree. Each adds merges in an order in which children precede their parents,
 * but single linkage's have yet to be sorted. */
#ifndef CLUSTERING_BUILDERS_H
#define CLUSTERING_BUILDERS_H

#include "core/methods/hierarchy/tree.h"

/* What a tree is built from: deduplicated points, or else the distances between them. */
typedef struct TreeInput {
  const Points *points;
  const Metric *metric;
  const DistanceMatrix *distances; /* used up, unless the linkage is divisive */
} TreeInput;

/* Whether the two sides of a merge count the same, whatever their weights. */
static inline bool merges_by_halves(Linkage linkage) {
  return linkage == LINKAGE_WEIGHTED || linkage == LINKAGE_MEDIAN;
}

/* How many clusters are left when a matrix takes over: from 1, which is never, to all the points.
 * It follows from the shape alone, never from free memory, since the two ways may break ties
 * differently. */
size_t clusters_for_matrix(const Points *points, const Metric *metric, Linkage linkage);

/* Single linkage from coordinates. Heights are under the metric's norm. */
bool build_spanning_tree(Run *run, const Points *points, Norm norm, Tree *tree);

/* Its merges hold only if they are sorted stably. */
bool build_by_prim(Run *run, const Points *points, Norm norm, Tree *tree);
/* The other agglomerative linkages from coordinates, and single if all the points go in the matrix,
 * which has this `size`. Heights are as the user sees them. */
bool build_from_centers(Run *run, const Points *points, const Metric *metric, Linkage linkage,
                        size_t size, Tree *tree);
/* Any of them from a matrix, which it uses up; of squares for Ward, centroid and median. Item i has
 * weight `weights[i]` and holds point `members[i]`; NULL stands for 1 and for i. */
bool build_from_matrix(Run *run, const DistanceMatrix *matrix, Linkage linkage,
                       const double *weights, const uint32_t *members, Tree *tree);
/* Heights are as the user sees them. */
bool build_by_division(Run *run, const TreeInput *input, Tree *tree);

#endif
