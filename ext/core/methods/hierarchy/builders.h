/* The algorithms that `tree_build` chooses from. Each appends merges to a tree that the caller has
 * allocated, children before their parents; spanning trees' edges have that order only once sorted.
 * Working memory may stay in the run, for the caller to release. */
#ifndef CLUSTERING_BUILDERS_H
#define CLUSTERING_BUILDERS_H

#include "core/methods/hierarchy/tree.h"

/* What a tree is built from: deduplicated points, or else the distances between them. */
typedef struct TreeInput {
  const Points *points;
  const Metric *metric;
  const DistanceMatrix *distances; /* overwritten, unless the linkage is divisive */
} TreeInput;

/* Whether the two sides of a merge count the same, whatever their weights. */
static inline bool merges_by_halves(Linkage linkage) {
  return linkage == LINKAGE_WEIGHTED || linkage == LINKAGE_MEDIAN;
}

/* The number of clusters at which to switch to a distance matrix: from 1 (never) to the number of
 * points (from the start). It depends on the data's shape and never on free memory, since the two
 * algorithms may break ties differently. */
size_t clusters_for_matrix(const Points *points, const Metric *metric, Linkage linkage);

/* Single linkage from coordinates. Heights are under the metric's norm. */
bool build_spanning_tree(Run *run, const Points *points, Norm norm, Tree *tree);

/* The same in O(n²d) time and linear memory. The merges are right only after a stable sort by
 * height. */
bool build_by_prim(Run *run, const Points *points, Norm norm, Tree *tree);
/* The other agglomerative linkages from coordinates, and single linkage if all the points go in the
 * matrix. `size` is from `clusters_for_matrix`. Heights are as the user sees them. */
bool build_from_centers(Run *run, const Points *points, const Metric *metric, Linkage linkage,
                        size_t size, Tree *tree);
/* Any agglomerative linkage from a matrix, which it overwrites. For Ward, centroid and median the
 * matrix holds squared distances. Item i has weight `weights[i]` and holds point `members[i]`; NULL
 * stands for 1 and for i. */
bool build_from_matrix(Run *run, const DistanceMatrix *matrix, Linkage linkage,
                       const double *weights, const uint32_t *members, Tree *tree);
/* Divisive clustering (DIANA), in linear memory. Heights are cluster diameters once the merges are
 * sorted, and are as the user sees them. */
bool build_by_division(Run *run, const TreeInput *input, Tree *tree);

#endif
