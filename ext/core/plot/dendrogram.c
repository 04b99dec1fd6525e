/* The top of a tree, lying on its side so that each leaf has a line for its name. */
#include "core/plot/pictures.h"

#include <math.h>

/* A side of a merge: a single row if its step is 0. */
typedef struct Branch {
  uint32_t step, row;
} Branch;

typedef struct Drawing {
  Figure *figure;
  const Dendrogram *tree;
  size_t hidden;  /* the steps up to this one are inside the leaves */
  Branch *leaves; /* from the top down */
  size_t leaf_count;
  double *places; /* of the steps after the hidden ones */
  double (*sides)[2];
} Drawing;

static const Step *step_at(const Drawing *drawing, size_t step) {
  return &drawing->tree->schedule->steps[step - 1];
}

static double level_of(const Drawing *drawing, size_t step) {
  return drawing->tree->levels ? drawing->tree->levels[step - 1] : step_at(drawing, step)->height;
}

static Branch side_of(const Step *step, size_t side) {
  return side ? (Branch){step->right_step, step->right} : (Branch){step->left_step, step->left};
}

/* NO_SERIES unless the whole branch is in one cluster. */
static uint32_t series_of_branch(const Drawing *drawing, Branch branch) {
  const Dendrogram *tree = drawing->tree;
  if (tree->k == 0) return NO_SERIES;
  uint32_t cluster = tree->cluster_of(tree->context, branch.row);
  bool is_whole = branch.step == 0 ||
                  tree->cluster_of(tree->context, step_at(drawing, branch.step)->right) == cluster;
  return is_whole ? cluster : NO_SERIES;
}

static Branch root_of(const Dendrogram *tree) {
  size_t steps = tree->schedule->count;
  if (steps) return (Branch){(uint32_t)steps, tree->schedule->steps[steps - 1].left};
  uint32_t row = 0;
  while (tree->dataset->point_of_row[row] == NO_POINT) row++;
  return (Branch){0, row};
}

/* A leaf's place is noted with the step that merges it. */
static void order_leaves(Drawing *drawing, size_t count) {
  typedef struct Pending {
    Branch branch;
    double *place;
  } Pending;
  double lone_place = 0;
  Pending *stack = RUN_NEW(drawing->figure->run, Pending, count);
  if (!stack) return;
  stack[0] = (Pending){root_of(drawing->tree), &lone_place};
  for (size_t depth = 1; depth > 0;) {
    Pending top = stack[--depth];
    if (top.branch.step <= drawing->hidden) {
      *top.place = (double)drawing->leaf_count;
      drawing->leaves[drawing->leaf_count++] = top.branch;
      continue;
    }
    for (size_t side = 2; side-- > 0;)
      stack[depth++] = (Pending){side_of(step_at(drawing, top.branch.step), side),
                                 &drawing->sides[top.branch.step - drawing->hidden - 1][side]};
  }
}

static void draw_merge(Drawing *drawing, uint32_t step) {
  size_t index = step - drawing->hidden - 1;
  const Step *merge = step_at(drawing, step);
  Spot ends[2];
  for (size_t side = 0; side < 2; side++) {
    Branch branch = side_of(merge, side);
    ends[side] = branch.step > drawing->hidden
                     ? (Spot){level_of(drawing, branch.step),
                              drawing->places[branch.step - drawing->hidden - 1]}
                     : (Spot){0, drawing->sides[index][side]};
  }
  double level = level_of(drawing, step);
  Spot bracket[] = {ends[0], {level, ends[0].y}, {level, ends[1].y}, ends[1]};
  drawing->places[index] = (ends[0].y + ends[1].y) / 2;
  figure_add_spots(drawing->figure, LAYER_BRANCH,
                   series_of_branch(drawing, (Branch){step, merge->left}), bracket, 4);
}

/* Where merges are out of order no line parts the clusters, and only their colours show them. */
static void draw_cut(const Drawing *drawing) {
  const Dendrogram *tree = drawing->tree;
  double below = 0;
  double above = INFINITY;
  for (uint32_t step = 1; step <= tree->schedule->count && run_goes_on(drawing->figure->run, step);
       step++) {
    if (series_of_branch(drawing, (Branch){step, step_at(drawing, step)->left}) == NO_SERIES)
      above = smaller(above, level_of(drawing, step));
    else
      below = larger(below, level_of(drawing, step));
  }
  if (below > above || isinf(above)) return;
  double level = isnan(tree->cut) ? (below + above) / 2 : tree->cut;
  Spot line[] = {{level, 0}, {level, (double)drawing->leaf_count - 1}};
  figure_add_spots(drawing->figure, LAYER_GUIDE, NO_SERIES, line, 2);
}

static void add_clusters(const Drawing *drawing) {
  Figure *figure = drawing->figure;
  const Dendrogram *tree = drawing->tree;
  const Dataset *dataset = tree->dataset;
  const char **names = RUN_NEW(figure->run, const char *, tree->k);
  uint32_t *symbols = RUN_NEW(figure->run, uint32_t, drawing->leaf_count);
  double *sizes = RUN_ZEROED(figure->run, double, tree->k);
  if (!run_ok(figure->run)) return;
  for (size_t j = 0; j < tree->k; j++) names[j] = text_format(figure->run, "%zu", j + 1);
  for (size_t row = 0; row < dataset->rows && run_goes_on(figure->run, row); row++)
    if (dataset->point_of_row[row] != NO_POINT)
      sizes[tree->cluster_of(tree->context, row)] += dataset_row_weight(dataset, row);
  figure->has_legend = figure_add_series(figure, names, sizes, tree->k);
  for (size_t i = 0; i < drawing->leaf_count; i++)
    symbols[i] = series_of_branch(drawing, drawing->leaves[i]);
  figure->panels->y.series = symbols;
  draw_cut(drawing);
}

void picture_dendrogram(Figure *figure, const Dendrogram *dendrogram) {
  Run *run = figure->run;
  size_t steps = dendrogram->schedule->count;
  size_t count = smaller_size(dendrogram->leaves, steps + 1);
  const char **names = RUN_NEW(run, const char *, count);
  Drawing drawing = {figure,
                     dendrogram,
                     steps + 1 - count,
                     RUN_NEW(run, Branch, count),
                     .places = RUN_NEW(run, double, count),
                     .sides = run_alloc(run, count, 2 * sizeof(double))};
  order_leaves(&drawing, count);
  for (size_t i = 0; i < drawing.leaf_count; i++) {
    Branch leaf = drawing.leaves[i];
    names[i] =
        leaf.step ? text_format(run, "(%s)", count_of_rows(run, step_at(&drawing, leaf.step)->size))
                  : dendrogram->name_of(dendrogram->context, leaf.row);
  }
  figure_add_panel(figure, NULL, (Axis){.title = dendrogram->axis_title},
                   (Axis){NULL, names, count, NULL});
  if (!run_ok(run)) return;
  for (size_t step = drawing.hidden + 1; step <= steps; step++)
    draw_merge(&drawing, (uint32_t)step);
  if (dendrogram->k) add_clusters(&drawing);
  if (drawing.hidden)
    figure->note = text_format(run, "Only the top of a tree with %zu leaves is shown.", steps + 1);
}
