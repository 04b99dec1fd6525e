#include "core/space/measure.h"

#include "core/base/forest.h"
#include "core/base/parallel.h"

#include <string.h>

enum { TOTALS_STRIP = 128, CACHED_AT_ONCE = 32, CACHED_PER_FEATURE = 100, MOST_CACHED = 8000 };

Measure measure_of(const Run *run, const Dataset *dataset) {
  return (Measure){run->resources.kernels, dataset->points, dataset->space.rules.metric,
                   dataset->distances, .columns = {0}};
}

bool measure_of_draw(Run *run, const Measure *measure, const Draw *draw, Measure *part) {
  *part = (Measure){.kernels = measure->kernels, .metric = measure->metric};
  if (!points_of_draw(run, &measure->points, draw, &part->points) || !measure->given.values)
    return run_ok(run);
  if (!triangle_new(run, &part->given, draw->count)) return false;
  for (size_t a = 0; a < draw->count; a++)
    for (size_t b = a + 1; b < draw->count; b++)
      *triangle_at(&part->given, a, b) = measure_given(measure, draw->points[a], draw->points[b]);
  return true;
}

static const double *cached_row(const Measure *measure, size_t point) {
  return measure->cache.values + point * measure->cache.stride;
}

typedef struct Caching {
  const Measure *measure;
  Targets all;
  Scratch buffers;
} Caching;

/* A strip of panels stays in the first-level cache while the chunk's rows pass it. */
static void fill_cache_rows(void *context, Chunk chunk) {
  const Caching *work = context;
  const Measure *measure = work->measure;
  size_t panels = divide_up(chunk.end, PANEL);
  size_t strip = 2 * divide_up(128, measure->points.features);
  for (size_t first = 0; first < panels; first += strip) {
    for (size_t a = chunk.first; a < chunk.end; a++)
      measure->kernels->distances(
          &work->all.panels, first, smaller_size(strip, panels - first),
          measure_origin(measure, a, scratch_of(&work->buffers, chunk.worker)).row,
          metric_norm(measure->metric), (double *)cached_row(measure, a) + first * PANEL);
  }
  for (size_t b = 0; b < chunk.first; b++)
    for (size_t a = chunk.first; a < chunk.end; a++)
      ((double *)cached_row(measure, b))[a] = cached_row(measure, a)[b];
}

static bool fill_cache(Run *run, Measure *measure) {
  size_t count = measure->points.count;
  size_t stride = (divide_up(count, PANEL) | 1) * PANEL;
  measure->cache = (Columns){run_alloc(run, count + 1, stride * sizeof(double)), stride, 1};
  size_t mark = run_mark(run);
  Caching work = {measure, .buffers = scratch_new(run, measure->points.features, sizeof(double))};
  uint32_t *all = forest_new(run, count);
  if (!targets_new(run, measure, count, &work.all)) return false;
  targets_set(measure, &work.all, all, count);
  parallel_chunks(run, count, CACHED_AT_ONCE, count * (8 + measure->points.features) / 8,
                  fill_cache_rows, &work);
  run_release(run, mark);
  return run_ok(run);
}

bool measure_lay_out(Run *run, Measure *measure) {
  return measure->given.values ? run_ok(run)
                               : columns_of_points(run, &measure->points, &measure->columns);
}

/* Reading a distance from memory costs as much as working out one of a few features. */
bool measure_lay_out_for_swaps(Run *run, Measure *measure) {
  size_t count = measure->points.count;
  size_t features = measure->points.features;
  bool caches =
      features > 8 && count <= smaller_size(CACHED_PER_FEATURE * features, MOST_CACHED) &&
      count * count * sizeof(double) <= (run->resources.memory_limit - run->memory_used) / 4;
  return caches ? fill_cache(run, measure) : measure_lay_out(run, measure);
}

uint64_t measure_sift(const Measure *measure, Origin origin, size_t first, const double *limits,
                      double *distances) {
  static const Sieve within_limit = {0, 1, NO_POINT};
  size_t count = smaller_size(BLOCK_ROWS, measure->points.count - first);
  /* A cached distance is its own Manhattan distance from 0. */
  if (measure->cache.values)
    return measure->kernels->sift_columns(
        &measure->cache, origin.point * measure->cache.stride + first, count, &(double){0},
        NORM_MANHATTAN, &within_limit, NULL, limits + first, distances);
  if (origin.row)
    return measure->kernels->sift_columns(&measure->columns, first, count, origin.row,
                                          metric_norm(measure->metric), &within_limit, NULL,
                                          limits + first, distances);
  uint64_t bits = 0;
  for (size_t i = 0; i < count; i++) {
    distances[i] = measure_given(measure, origin.point, first + i);
    bits |= (uint64_t)(distances[i] <= limits[first + i]) << i;
  }
  return bits;
}

bool targets_new(Run *run, const Measure *measure, size_t capacity, Targets *targets) {
  *targets = (Targets){.buffer = RUN_NEW(run, double, measure->points.features)};
  return panels_new(run, &targets->panels, capacity, measure->points.features);
}

void targets_renew(const Measure *measure, Targets *targets, size_t index) {
  panels_set(&targets->panels, index,
             measure_origin(measure, targets->points[index], targets->buffer).row);
}

void targets_set(const Measure *measure, Targets *targets, const uint32_t *points, size_t count) {
  targets->points = points;
  targets->panels.count = count;
  for (size_t i = 0; i < count; i++) targets_renew(measure, targets, i);
  for (size_t i = count; i % PANEL; i++) panels_set(&targets->panels, i, NULL);
}

void measure_to(const Measure *measure, Origin origin, const Targets *targets, double *distances) {
  size_t count = targets->panels.count;
  if (measure->cache.values) {
    for (size_t i = 0; i < count; i++)
      distances[i] = cached_row(measure, origin.point)[targets->points[i]];
    return;
  }
  if (origin.row)
    measure->kernels->distances(&targets->panels, 0, divide_up(count, PANEL), origin.row,
                                metric_norm(measure->metric), distances);
  for (size_t i = 0; i < count && !origin.row; i++)
    distances[i] = measure_given(measure, origin.point, targets->points[i]);
}

typedef struct Totalling {
  const Measure *measure;
  Targets all;
  PointList to;
  size_t stride;
  double *totals;
  Scratch buffers;
} Totalling;

static void add_up_strip(void *context, Chunk chunk) {
  const Totalling *work = context;
  const Measure *measure = work->measure;
  const uint32_t *points = work->to.points;
  size_t length = chunk.end - chunk.first;
  double totals[TOTALS_STRIP] = {0};
  for (size_t j = 0; j < work->to.count && chunk_poll(chunk, length * measure->points.features);
       j += work->stride) {
    Origin origin = measure_origin(measure, points[j], scratch_of(&work->buffers, chunk.worker));
    double weight = points_weight(&measure->points, points[j]);
    if (origin.row)
      measure->kernels->fold_distances(
          &work->all.panels, chunk.first / PANEL, divide_up(length, PANEL), origin.row,
          metric_norm(measure->metric), metric_sum_fold(measure->metric),
          weight * metric_distance(measure->metric, 1), totals);
    for (size_t i = 0; i < length && !origin.row; i++)
      totals[i] += weight * measure_given(measure, points[j], work->all.points[chunk.first + i]);
  }
  memcpy(work->totals + chunk.first, totals, length * sizeof *totals);
}

bool total_distances(Run *run, const Measure *measure, PointList from, PointList to, size_t stride,
                     double *totals) {
  size_t mark = run_mark(run);
  Totalling work = {.measure = measure,
                    .to = to,
                    .stride = stride,
                    .totals = totals,
                    .buffers = scratch_new(run, measure->points.features, sizeof(double))};
  if (!targets_new(run, measure, from.count, &work.all)) return false;
  targets_set(measure, &work.all, from.points, from.count);
  parallel_chunks(run, from.count, TOTALS_STRIP,
                  (1 + to.count / stride) * (2 + measure->points.features / 4), add_up_strip,
                  &work);
  run_release(run, mark);
  return run_ok(run);
}

/* A chosen point has a negative distance. If all the others are at 0, the last of them is drawn. */
static size_t draw_distant_point(const Measure *measure, const double *nearest,
                                 bool by_weight_alone, Random *random) {
  double target = 0;
  size_t drawn = 0;
  for (int pass = 0; pass < 2; pass++) {
    double total = 0;
    for (size_t i = 0; i < measure->points.count && (pass == 0 || total <= target); i++) {
      if (nearest[i] < 0) continue;
      total += points_weight(&measure->points, i) *
               (by_weight_alone ? 1 : metric_distance(measure->metric, nearest[i]));
      drawn = i;
    }
    target = total * random_uniform(random);
  }
  return drawn;
}

bool spread_points(Run *run, const Measure *measure, size_t k, Random *random, uint32_t *chosen) {
  size_t count = measure->points.count;
  double *nearest = RUN_NEW(run, double, count + PANEL);
  double *buffer = RUN_NEW(run, double, measure->points.features);
  for (size_t i = 0; i < count + PANEL && run_ok(run); i++) nearest[i] = INFINITY;
  for (size_t j = 0; j < k && run_poll(run, count * (20 + measure->points.features)); j++) {
    chosen[j] = (uint32_t)draw_distant_point(measure, nearest, j == 0, random);
    Origin origin = measure_origin(measure, chosen[j], buffer);
    for (size_t first = 0; first < count; first += BLOCK_ROWS) {
      double distances[BLOCK_ROWS];
      for (uint64_t bits = measure_sift(measure, origin, first, nearest, distances); bits;
           bits &= bits - 1)
        nearest[first + (size_t)__builtin_ctzll(bits)] = distances[__builtin_ctzll(bits)];
    }
    nearest[chosen[j]] = -1;
  }
  run_free(run, nearest);
  run_free(run, buffer);
  return run_ok(run);
}
