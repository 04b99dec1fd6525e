#include "core/kmeans/summary.h"

#include "core/space/partition.h"
#include "core/space/sample.h"

double *point_importance(Run *run, const Points *points, Norm norm, const double *centers,
                         size_t k) {
  double *importance = RUN_NEW(run, double, points->count);
  size_t mark = run_mark(run);
  uint32_t *labels = RUN_NEW(run, uint32_t, points->count);
  Panels panels;
  if (!panels_new(run, &panels, k, points->features)) return NULL;
  panels_fill(&panels, centers, NULL, k);
  find_nearest(run, points, &panels, norm, (NearestLists){importance, NULL, labels});
  const double *sizes = cluster_sizes(run, points, labels, k);
  if (!sizes) return NULL;
  double cost = 0;
  for (size_t i = 0; i < points->count; i++) cost += points_weight(points, i) * importance[i];
  for (size_t i = 0; i < points->count && run_goes_on(run, i); i++) {
    double of_cost = cost > 0 ? importance[i] / cost : 0;
    importance[i] = points_weight(points, i) * (of_cost + 1 / ((double)k * sizes[labels[i]]));
  }
  run_release(run, mark);
  return importance;
}

bool summarize_points(Run *run, const Points *points, const double *importance, size_t size,
                      Random *random, Points *summary) {
  Draw draw;
  *summary = (Points){0};
  if (!draw_points(run, points, importance, size, random, &draw) ||
      !points_of_draw(run, points, &draw, summary))
    return false;
  run_free(run, draw.points);
  run_free(run, points_collapse(run, summary, 0));
  return run_ok(run);
}
