/* Splits each range of rows at its shallowest cut, and then fits the boxes from the leaves up. */
#include "core/index/kdtree.h"

#include "core/base/parallel.h"

#include <string.h>

typedef struct TreeBuilder {
  Run *run;
  const uint8_t *cuts;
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
static void add_subtree(TreeBuilder *builder, size_t first, size_t end, size_t parent,
                        size_t depth) {
  KdTree *tree = builder->tree;
  if (!run_ok(builder->run) ||
      !run_reserve(builder->run, &tree->nodes, tree->node_count + 1, sizeof(KdNode)))
    return;
  size_t node = tree->node_count++;
  tree->nodes[node] = (KdNode){(uint32_t)first, (uint32_t)end, 0, (uint32_t)parent};
  tree->depth = larger_size(tree->depth, depth);
  if (end - first <= builder->leaf_size) return;
  size_t cut = shallowest_cut(builder->cuts, first, end);
  add_subtree(builder, first, cut, node, depth + 1);
  tree->nodes[node].right = (uint32_t)tree->node_count;
  add_subtree(builder, cut, end, node, depth + 1);
}

/* Sets a node's bounding box from its children's boxes or, in a leaf, from its rows. */
static void fit_box(const KdTree *tree, size_t index) {
  size_t features = tree->columns.features;
  KdNode node = tree->nodes[index];
  double *box = tree->boxes + index * 2 * features;
  if (node.right) {
    memcpy(box, kdtree_box(tree, index + 1), 2 * features * sizeof *box);
    box_merge(box, kdtree_box(tree, node.right), features);
    return;
  }
  for (size_t f = 0; f < features; f++) {
    const double *column = tree->columns.values + f * tree->columns.stride;
    double least = INFINITY;
    double greatest = -INFINITY;
    for (size_t i = node.first; i < node.end; i++) {
      least = smaller(least, column[i]);
      greatest = larger(greatest, column[i]);
    }
    box[f] = least;
    box[features + f] = greatest;
  }
}

static void fit_leaves(void *context, Chunk chunk) {
  const KdTree *tree = context;
  for (size_t node = chunk.first; node < chunk.end; node++)
    if (!tree->nodes[node].right) fit_box(tree, node);
}

bool kdtree_split(Run *run, KdTree *tree, const uint8_t *cuts, size_t count, size_t leaf_size) {
  size_t features = tree->columns.features;
  TreeBuilder builder = {run, cuts, leaf_size, tree};
  tree->node_count = tree->depth = 0;
  add_subtree(&builder, 0, count, 0, 0);
  run_free(run, tree->boxes);
  tree->boxes = run_alloc(run, tree->node_count, 2 * features * sizeof(double));
  if (!parallel_for(run, tree->node_count, 2 * leaf_size * features, fit_leaves, tree))
    return false;
  for (size_t node = tree->node_count; node-- > 0;)
    if (tree->nodes[node].right) fit_box(tree, node);
  return true;
}

bool kdtree_of_points(Run *run, const Points *points, size_t leaf_size, KdTree *tree) {
  *tree = (KdTree){0};
  return columns_of_points(run, points, &tree->columns) &&
         kdtree_split(run, tree, points->cuts, points->count, leaf_size);
}
