#include "core/kmeans/summary.h"

#include "core/base/parallel.h"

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

/* Points that would be drawn more than once leave draws unused, so the rate is raised a few times.
 */
static double drawing_rate(const double *importance, size_t count, size_t size) {
  double rate = (double)size / 2;
  for (int round = 0; round < 4; round++) {
    double expected = 0;
    for (size_t i = 0; i < count; i++) expected += smaller(1, rate * importance[i]);
    if (expected > 0.8 * (double)size) break;
    rate *= (double)size / expected;
  }
  return rate;
}

bool summarize_points(Run *run, const Points *points, const double *importance, size_t size,
                      Random *random, Points *summary) {
  size_t features = points->features;
  size_t room = size + 2;
  *summary = (Points){.features = features,
                      .doubles = run_alloc(run, room, features * sizeof(double)),
                      .weights = RUN_NEW(run, double, room)};
  if (!run_ok(run)) return false;
  double rate = drawing_rate(importance, points->count, size);
  double position = random_uniform(random);
  for (size_t i = 0; i < points->count && summary->count < room; i++) {
    double chance = smaller(1, rate * importance[i]);
    position += chance;
    if (position < 1) continue;
    position -= 1;
    points_copy_row(points, i, summary->doubles + summary->count * features);
    summary->weights[summary->count++] = points_weight(points, i) / chance;
  }
  uint32_t *map = points_collapse(run, summary, 0);
  run_free(run, map);
  return run_ok(run);
}
