/* Labelling measures each point against every representative, in parallel over the points. */
#include "core/methods/medoids/representatives.h"

#include "core/base/parallel.h"
#include "core/base/sort.h"

#include <string.h>

bool representatives_new(Run *run, Representatives *representatives, size_t k, size_t capacity) {
  *representatives =
      (Representatives){k, 0, RUN_NEW(run, uint32_t, k + 1), RUN_NEW(run, uint32_t, capacity),
                        RUN_NEW(run, double, capacity)};
  return run_ok(run);
}

void representatives_make_single(Representatives *representatives) {
  representatives->count = representatives->k;
  for (uint32_t j = 0; j <= representatives->k; j++) representatives->starts[j] = j;
  for (size_t j = 0; j < representatives->k; j++) representatives->weights[j] = 1;
}

typedef struct Heads {
  const Points *points;
  const Representatives *representatives;
} Heads;

static bool head_precedes(const void *context, size_t a, size_t b) {
  const Heads *heads = context;
  uint32_t left = heads->representatives->points[heads->representatives->starts[a]];
  uint32_t right = heads->representatives->points[heads->representatives->starts[b]];
  int order = points_compare(heads->points, left, right);
  return order ? order < 0 : left < right;
}

bool representatives_sort(Run *run, const Measure *measure, Representatives *representatives) {
  size_t mark = run_mark(run);
  Representatives old = {
      .starts = run_copy(run, representatives->starts, representatives->k + 1, sizeof(uint32_t)),
      .points = run_copy(run, representatives->points, representatives->count, sizeof(uint32_t)),
      .weights = run_copy(run, representatives->weights, representatives->count, sizeof(double))};
  uint32_t *order = RUN_NEW(run, uint32_t, representatives->k);
  if (!sort_indexes(run, order, representatives->k, head_precedes,
                    &(Heads){&measure->points, &old}))
    return false;
  for (uint32_t j = 0, place = 0; j < representatives->k; j++) {
    representatives->starts[j] = place;
    for (size_t i = old.starts[order[j]]; i < old.starts[order[j] + 1]; i++, place++) {
      representatives->points[place] = old.points[i];
      representatives->weights[place] = old.weights[i];
    }
  }
  run_release(run, mark);
  return true;
}

Closest nearest_representatives(const Representatives *representatives, const Metric *metric,
                                const double *distances) {
  bool single = representatives->count == representatives->k;
  Closest nearest = {INFINITY, 0};
  for (size_t j = 0; j < representatives->k; j++) {
    double total = 0;
    double weight = 0;
    for (size_t i = representatives->starts[j]; i < representatives->starts[j + 1] && !single;
         i++) {
      total += representatives->weights[i] * metric_distance(metric, distances[i]);
      weight += representatives->weights[i];
    }
    double distance = single ? distances[j] : total / weight;
    nearest.index = distance < nearest.distance ? j : nearest.index;
    nearest.distance = smaller(nearest.distance, distance);
  }
  if (single) nearest.distance = metric_distance(metric, nearest.distance);
  return nearest;
}

typedef struct Labelling {
  const Measure *measure;
  const Representatives *representatives;
  uint32_t *labels;
  double *distances;
  Targets targets;
  Scratch scratch;
} Labelling;

static void label_chunk(void *context, Chunk chunk) {
  const Labelling *work = context;
  double *buffer = scratch_of(&work->scratch, chunk.worker);
  double *distances = buffer + work->measure->points.features;
  for (size_t i = chunk.first; i < chunk.end; i++) {
    measure_to(work->measure, measure_origin(work->measure, i, buffer), &work->targets, distances);
    Closest nearest =
        nearest_representatives(work->representatives, work->measure->metric, distances);
    work->labels[i] = (uint32_t)nearest.index;
    work->distances[i] = nearest.distance;
  }
}

double label_by_representatives(Run *run, const Measure *measure,
                                const Representatives *representatives, uint32_t *labels,
                                double *distances) {
  const Points *points = &measure->points;
  size_t mark = run_mark(run);
  Labelling work = {measure, representatives, labels, distances,
                    .scratch = scratch_new(run, points->features + representatives->count + PANEL,
                                           sizeof(double))};
  if (!targets_new(run, measure, representatives->count, &work.targets)) return 0;
  targets_set(measure, &work.targets, representatives->points, representatives->count);
  if (!parallel_for(run, points->count,
                    4 * representatives->count +
                        nearest_cost(representatives->count, points->features),
                    label_chunk, &work))
    return 0;
  run_release(run, mark);
  /* A medoid stays in its own cluster, even at distance 0 from another. That can happen with
   * precomputed distances, and with Gower's when values are missing. */
  for (uint32_t j = 0; j < representatives->k && representatives->count == representatives->k; j++)
    labels[representatives->points[j]] = j;
  double cost = 0;
  for (size_t i = 0; i < points->count; i++) cost += points_weight(points, i) * distances[i];
  return cost;
}
