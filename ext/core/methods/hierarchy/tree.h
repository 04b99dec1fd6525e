/* Hierarchical clustering: builds the tree of n − 1 merges over a dataset's points, and cuts it.
 * Agglomeration is exact: each merge joins a closest pair, and ties go by the points' order. */
#ifndef CLUSTERING_TREE_H
#define CLUSTERING_TREE_H

#include "core/prepare/dataset.h"

typedef enum Linkage {
  LINKAGE_SINGLE,
  LINKAGE_COMPLETE,
  LINKAGE_AVERAGE,
  LINKAGE_WEIGHTED,
  LINKAGE_CENTROID,
  LINKAGE_MEDIAN,
  LINKAGE_WARD,
  LINKAGE_DIVISIVE
} Linkage;
enum { LINKAGE_COUNT = LINKAGE_DIVISIVE + 1 };

#define LINKAGE_NAMES                                                                              \
  "single", "complete", "average", "weighted", "centroid", "median", "ward", "divisive"

/* What a linkage needs of a metric: the three that are defined by centres need Euclidean. */
#define LINKAGE_TRAITS(linkage)                                                                    \
  ((linkage) == LINKAGE_WARD || (linkage) == LINKAGE_CENTROID || (linkage) == LINKAGE_MEDIAN       \
       ? METRIC_IS_EUCLIDEAN                                                                       \
       : 0)

/* Whether no merge ever brings a cluster nearer to a third, so that heights never fall. */
static inline bool is_reducible(Linkage linkage) {
  return linkage != LINKAGE_CENTROID && linkage != LINKAGE_MEDIAN;
}

/* Whether a cluster is its centre, so that only Euclidean distances will do. */
static inline bool goes_by_centers(Linkage linkage) {
  return LINKAGE_TRAITS(linkage) != 0;
}

/* Joins the clusters that hold these two points. */
typedef struct Merge {
  uint32_t a, b;
  double height;
} Merge;

typedef struct Tree {
  size_t points;
  size_t count;
  Merge *merges; /* in order; heights fall only under the centroid and median linkages */
} Tree;

/* The merges are in the run's memory. Overwrites the dataset's precomputed distances, unless the
 * linkage is divisive. */
bool tree_build(Run *run, const Dataset *dataset, Linkage linkage, Tree *tree);

/* Labels each point, with the clusters in the order of their first points. A cut at k follows the
 * order of the merges. A cut at a height keeps the subtrees whose every merge is at or below it.
 * They return the number of clusters, or 0 on failure. */
size_t tree_cut(Run *run, const Tree *tree, size_t k, uint32_t *labels);
size_t tree_cut_at_height(Run *run, const Tree *tree, double height, uint32_t *labels);

/* The most clusters that a cut may have. Precomputed distances may be 0 between different points,
 * and no cut should separate those. */
static inline size_t tree_distinct(const Tree *tree) {
  size_t distinct = tree->points;
  for (size_t i = 0; i < tree->count && tree->merges[i].height == 0; i++) distinct--;
  return distinct;
}

static inline void tree_add(Tree *tree, uint32_t a, uint32_t b, double height) {
  tree->merges[tree->count++] = (Merge){a, b, height};
}

#endif
