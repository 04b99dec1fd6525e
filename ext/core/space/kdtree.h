/* A kd-tree over collapsed points, which are already in the order of its leaves. */
#ifndef CLUSTERING_KDTREE_H
#define CLUSTERING_KDTREE_H

#include "core/space/points.h"

/* No path is longer: four rounds of 31-bit keys, and then halving. */
enum { KDTREE_MAX_DEPTH = 4 * 31 + 32 };

/* Nodes are in preorder, so the left child is the next node. */
typedef struct KdNode {
  uint32_t first, end;
  uint32_t right; /* 0 in a leaf */
} KdNode;

typedef struct KdTree {
  KdNode *nodes;
  double *boxes; /* one per node, as in `box_clear` */
  size_t node_count;
  size_t depth;
  Columns columns;
} KdTree;

bool kdtree_build(Run *run, const Points *points, size_t leaf_size, KdTree *tree);

static inline const double *kdtree_box(const KdTree *tree, size_t node) {
  return tree->boxes + node * 2 * tree->columns.features;
}

#endif
