/* A kd-tree (Bentley, 1975) with a bounding box for each node. The rows must already be in the
 * order of its leaves, as deduplicated points are, so building it needs no sorting. The tree holds
 * its own copy of the rows, in the run's memory. */
#ifndef CLUSTERING_KDTREE_H
#define CLUSTERING_KDTREE_H

#include "core/data/points.h"

/* The greatest depth: four rounds of 31-bit Morton keys, and then up to 32 splits in half. */
enum { KDTREE_MAX_DEPTH = 4 * 31 + 32 };

/* Nodes are in preorder, so the left child is the next node. */
typedef struct KdNode {
  uint32_t first, end;
  uint32_t right; /* 0 in a leaf */
  uint32_t parent;
} KdNode;

typedef struct KdTree {
  KdNode *nodes;
  double *boxes; /* one per node, as in `box_clear` */
  size_t node_count;
  size_t depth;
  Columns columns;
} KdTree;

/* Builds or rebuilds the nodes over the first `count` rows of its columns. A tree starts zeroed. */
bool kdtree_split(Run *run, KdTree *tree, const uint8_t *cuts, size_t count, size_t leaf_size);
bool kdtree_of_points(Run *run, const Points *points, size_t leaf_size, KdTree *tree);

static inline void kdtree_set_row(const KdTree *tree, size_t index, const double *row) {
  for (size_t f = 0; f < tree->columns.features; f++)
    tree->columns.values[f * tree->columns.stride + index] = row[f];
}

static inline const double *kdtree_box(const KdTree *tree, size_t node) {
  return tree->boxes + node * 2 * tree->columns.features;
}

#endif
