#include "core/kmeans/summary.h"

#include "core/base/parallel.h"
#include "core/space/sample.h"

typedef struct Rating {
  const Kernels *kernels;
  const Points *points;
  Norm norm;
  Panels panels;
  double *distances;
  uint32_t *labels;
  Scratch buffers;
} Rating;

static void rate_chunk(void *context, Chunk chunk) {
  const Rating *work = context;
  double *buffer = scratch_of(&work->buffers, chunk.worker);
  for (size_t i = chunk.first; i < chunk.end; i++) {
    Nearest nearest = work->kernels->nearest(
        &work->panels, points_row(work->points, i, work->kernels, buffer), work->norm);
    work->distances[i] = nearest.distance;
    work->labels[i] = (uint32_t)nearest.index;
  }
}

double *point_importance(Run *run, const Points *points, Norm norm, const double *centers,
                         size_t k) {
  double *importance = RUN_NEW(run, double, points->count);
  size_t mark = run_mark(run);
  Rating work = {run->resources.kernels,
                 points,
                 norm,
                 .distances = importance,
                 .labels = RUN_NEW(run, uint32_t, points->count),
                 .buffers = scratch_new(run, points->features, sizeof(double))};
  double *sizes = RUN_ZEROED(run, double, k);
  if (!panels_new(run, &work.panels, k, points->features)) return NULL;
  panels_fill(&work.panels, centers, NULL, k);
  if (!parallel_for(run, points->count, nearest_cost(k, points->features), rate_chunk, &work))
    return NULL;
  double cost = 0;
  for (size_t i = 0; i < points->count; i++) {
    cost += points_weight(points, i) * importance[i];
    sizes[work.labels[i]] += points_weight(points, i);
  }
  for (size_t i = 0; i < points->count; i++) {
    double of_cost = cost > 0 ? importance[i] / cost : 0;
    importance[i] = points_weight(points, i) * (of_cost + 1 / ((double)k * sizes[work.labels[i]]));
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
