/* Chooses a builder from builders.h, sorts its merges by height, and cuts trees with a
 * union-find. */
#include "core/methods/hierarchy/tree.h"

#include "core/base/sort.h"
#include "core/base/union_find.h"
#include "core/methods/hierarchy/builders.h"

/* The greatest height in each merge's subtree; NULL on failure. */
static double *subtree_heights(Run *run, const Tree *tree) {
  double *heights = RUN_NEW(run, double, tree->count);
  size_t mark = run_mark(run);
  uint32_t *parents = union_find_new(run, tree->points);
  double *greatest = RUN_ZEROED(run, double, tree->points);
  for (size_t i = 0; i < tree->count && run_poll(run, 50); i++) {
    uint32_t a = union_find_root(parents, tree->merges[i].a);
    uint32_t b = union_find_root(parents, tree->merges[i].b);
    heights[i] = larger(tree->merges[i].height, larger(greatest[a], greatest[b]));
    greatest[union_find_join(parents, a, b)] = heights[i];
  }
  run_release(run, mark);
  return run_ok(run) ? heights : NULL;
}

/* Sorts the merges stably by height. With `children_first`, each is first raised to the greatest
 * height in its subtree, so that it follows its children even if rounding has left it just below
 * one. */
static bool sort_merges(Run *run, Tree *tree, bool children_first) {
  size_t mark = run_mark(run);
  double *heights = children_first ? subtree_heights(run, tree) : RUN_NEW(run, double, tree->count);
  uint32_t *order = RUN_NEW(run, uint32_t, tree->count);
  Merge *unsorted = run_copy(run, tree->merges, tree->count, sizeof(Merge));
  if (!run_ok(run)) return false;
  for (size_t i = 0; i < tree->count && !children_first; i++) heights[i] = unsorted[i].height;
  if (!sort_by_value(run, order, tree->count, heights)) return false;
  for (size_t i = 0; i < tree->count && run_goes_on(run, i); i++)
    tree->merges[i] = (Merge){unsorted[order[i]].a, unsorted[order[i]].b, heights[order[i]]};
  run_release(run, mark);
  return run_ok(run);
}

bool tree_build(Run *run, const Dataset *dataset, Linkage linkage, Tree *tree) {
  const TreeInput *input = &(TreeInput){&dataset->points, dataset->space.rules.metric,
                                        dataset->distances.values ? &dataset->distances : NULL};
  const Points *points = input->points;
  size_t size = clusters_for_matrix(points, input->metric, linkage);
  bool spans = linkage == LINKAGE_SINGLE && !input->distances && size < points->count;
  *tree = (Tree){.points = points->count, .merges = RUN_NEW(run, Merge, points->count)};
  size_t mark = run_mark(run);
  if (!run_ok(run) || points->count == 1) return run_ok(run);
  if (linkage == LINKAGE_DIVISIVE)
    build_by_division(run, input, tree);
  else if (input->distances)
    build_from_matrix(run, input->distances, linkage, NULL, NULL, tree);
  else if (spans)
    build_spanning_tree(run, points, input->metric->norm, tree);
  else
    build_from_centers(run, points, input->metric, linkage, size, tree);
  run_release(run, mark);
  if (is_reducible(linkage)) sort_merges(run, tree, !spans);
  for (size_t i = 0; spans && i < tree->count; i++)
    tree->merges[i].height = metric_distance(input->metric, tree->merges[i].height);
  if (run_ok(run) && metric_has(input->metric, METRIC_HAS_MEANS) &&
      tree->merges[tree->count - 1].height == 0)
    run_fail(run,
             "the values are too small to square in double precision; multiply them by a constant");
  return run_ok(run);
}

/* Labels the clusters made by the first `count` merges, or by those of them whose `heights` are
 * within the limit. Returns the number of clusters. */
static size_t label_subtrees(Run *run, const Tree *tree, size_t count, const double *heights,
                             double limit, uint32_t *labels) {
  uint32_t *parents = union_find_new(run, tree->points);
  for (size_t i = 0; i < count && run_poll(run, 30); i++)
    if (!heights || heights[i] <= limit)
      union_find_join(parents, union_find_root(parents, tree->merges[i].a),
                      union_find_root(parents, tree->merges[i].b));
  if (!run_ok(run)) return 0;
  uint32_t clusters = 0;
  /* A parent is always the earlier point. */
  for (size_t i = 0; i < tree->points; i++)
    labels[i] = parents[i] == i ? clusters++ : labels[parents[i]];
  run_free(run, parents);
  return clusters;
}

size_t tree_cut(Run *run, const Tree *tree, size_t k, uint32_t *labels) {
  return label_subtrees(run, tree, tree->points - k, NULL, 0, labels);
}

size_t tree_cut_at_height(Run *run, const Tree *tree, double height, uint32_t *labels) {
  double *heights = subtree_heights(run, tree);
  size_t clusters = label_subtrees(run, tree, tree->count, heights, height, labels);
  run_free(run, heights);
  return clusters;
}
