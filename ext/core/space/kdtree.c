#include "core/space/kdtree.h"

#include "core/base/parallel.h"

#include <string.h>

typedef struct TreeBuilder {
  Run *run;
  const Points *points;
  size_t leaf_size;
  KdTree *tree;
} TreeBuilder;

static size_t shallowest_cut(const uint8_t *cuts, size_t first, size_t end) {
  uint8_t least = CUT_UNSPLIT;
  for (size_t i = first + 1; i < end; i++) least = cuts[i] < least ? cuts[i] : least;
  if (least == CUT_UNSPLIT) return (first + end) / 2;
  return (size_t)((const uint8_t *)memchr(cuts + first + 1, least, end - first - 1) - cuts);
}

/* The recursion is KDTREE_MAX_DEPTH deep at most. */
static void add_subtree(TreeBuilder *builder, size_t first, size_t end, size_t depth) {
  KdTree *tree = builder->tree;
  if (!run_reserve(builder->run, &tree->nodes, tree->node_count + 1, sizeof(KdNode))) return;
  size_t node = tree->node_count++;
  tree->nodes[node] = (KdNode){(uint32_t)first, (uint32_t)end, 0};
  tree->depth = larger_size(tree->depth, depth);
  if (end - first <= builder->leaf_size) return;
  size_t cut = shallowest_cut(builder->points->cuts, first, end);
  add_subtree(builder, first, cut, depth + 1);
  tree->nodes[node].right = (uint32_t)tree->node_count;
  add_subtree(builder, cut, end, depth + 1);
}

static void fill_leaves(void *context, Chunk chunk) {
  const TreeBuilder *builder = context;
  const KdTree *tree = builder->tree;
  size_t features = tree->columns.features;
  for (size_t node = chunk.first; node < chunk.end; node++) {
    KdNode leaf = tree->nodes[node];
    double *box = tree->boxes + node * 2 * features;
    box_clear(box, features);
    for (size_t f = 0; f < features && !leaf.right; f++) {
      double *column = tree->columns.values + f * tree->columns.stride;
      for (size_t i = leaf.first; i < leaf.end; i++) {
        column[i] = points_value(builder->points, i, f);
        box[f] = smaller(box[f], column[i]);
        box[features + f] = larger(box[features + f], column[i]);
      }
    }
  }
}

bool kdtree_build(Run *run, const Points *points, size_t leaf_size, KdTree *tree) {
  size_t features = points->features;
  size_t stride = points->count + PANEL;
  TreeBuilder builder = {run, points, leaf_size, tree};
  *tree =
      (KdTree){.columns = {run_alloc(run, stride, features * sizeof(double)), stride, features}};
  add_subtree(&builder, 0, points->count, 0);
  tree->boxes = run_alloc(run, tree->node_count, 2 * features * sizeof(double));
  if (!parallel_for(run, tree->node_count, 2 * leaf_size * features, fill_leaves, &builder))
    return false;
  for (size_t f = 0; f < features; f++)
    memset(tree->columns.values + f * stride + points->count, 0, PANEL * sizeof(double));
  for (size_t node = tree->node_count; node-- > 0;) {
    if (!tree->nodes[node].right) continue;
    double *box = tree->boxes + node * 2 * features;
    box_merge(box, kdtree_box(tree, node + 1), features);
    box_merge(box, kdtree_box(tree, tree->nodes[node].right), features);
  }
  return true;
}
