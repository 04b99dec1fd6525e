/* Single linkage by the algorithm of Prim (1957), which measures each pair once and keeps no
 * matrix.
 *
 * Each point is joined to the one that was added before it, which need not be its nearest. After a
 * stable sort by height, the merges are right all the same (Müllner, 2011). */
#include "core/base/parallel.h"
#include "core/base/union_find.h"
#include "core/methods/hierarchy/builders.h"
#include "core/methods/hierarchy/kernels.h"

/* The points that are not yet in the tree. */
typedef struct Outside {
  const Kernels *kernels;
  Norm norm;
  Panels panels;
  uint32_t *points;
  double *gaps; /* to the nearest point in the tree */
  double *distances;
  const double *newest;
} Outside;

static void narrow_gaps(void *context, Chunk chunk) {
  const Outside *outside = context;
  size_t first = chunk.first * PANEL;
  size_t panels = chunk.end - chunk.first;
  outside->kernels->distances(&outside->panels, chunk.first, panels, outside->newest, outside->norm,
                              outside->distances + first);
  hierarchy_kernels(outside->kernels)
      ->update_row((LanceWilliams){.rule = UPDATE_MINIMUM}, outside->gaps + first,
                   outside->distances + first, panels * PANEL, true);
}

static void remove_outside_point(Outside *outside, const Points *points, size_t place,
                                 double *buffer) {
  size_t last = --outside->panels.count;
  outside->points[place] = outside->points[last];
  outside->gaps[place] = outside->gaps[last];
  outside->gaps[last] = INFINITY;
  panels_set(&outside->panels, place,
             points_row(points, outside->points[last], outside->kernels, buffer));
  panels_set(&outside->panels, last, NULL);
}

bool build_by_prim(Run *run, const Points *points, Norm norm, Tree *tree) {
  size_t width = whole_panels(points->count);
  double *buffer = RUN_NEW(run, double, points->features);
  Outside outside = {run->resources.kernels, norm, .points = union_find_new(run, points->count),
                     .gaps = RUN_NEW(run, double, width), .distances = RUN_NEW(run, double, width)};
  if (!panels_of_points(run, points, NULL, points->count, &outside.panels)) return false;
  for (size_t i = 0; i < width; i++) outside.gaps[i] = INFINITY;
  size_t cost = 4 + 2 * points->features;
  for (size_t place = 0; outside.panels.count > 1;) {
    uint32_t newest = outside.points[place];
    remove_outside_point(&outside, points, place, buffer);
    outside.newest = points_row(points, newest, outside.kernels, buffer);
    size_t panels = divide_up(outside.panels.count, PANEL);
    if (!parallel_chunks(run, panels, parallel_grain(4 * cost), cost, narrow_gaps, &outside))
      return false;
    place = outside.kernels->index_of_least(outside.gaps, panels * PANEL);
    tree_add(tree, newest, outside.points[place], outside.gaps[place]);
  }
  return true;
}
