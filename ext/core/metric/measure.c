/* Most functions have two paths: one reads the given matrix, and one calls the distance kernels. */
#include "core/metric/measure.h"

#include "core/base/parallel.h"

#include <string.h>

enum { TOTALS_STRIP = 128 };

bool measure_of_draw(Run *run, const Measure *measure, const Draw *draw, Measure *part) {
  *part = (Measure){.kernels = measure->kernels, .metric = measure->metric};
  if (!points_of_draw(run, &measure->points, draw, &part->points) || !measure->given.values)
    return run_ok(run);
  if (!matrix_new(run, &part->given, draw->count)) return false;
  for (size_t a = 0; a < draw->count && run_poll(run, 2 * draw->count); a++) {
    const double *row = matrix_row(&measure->given, draw->points[a]);
    for (size_t b = a + 1; b < draw->count; b++)
      matrix_row(&part->given, a)[b] = row[draw->points[b]];
  }
  return matrix_mirror(run, &part->given);
}

bool measure_lay_out(Run *run, Measure *measure) {
  return measure->given.values ? run_ok(run)
                               : columns_of_points(run, &measure->points, &measure->columns);
}

bool measure_cache(Run *run, Measure *measure) {
  const Metric *metric = measure->metric;
  if (measure->given.values || measure->points.count > matrix_room(run, 0.25))
    return measure_lay_out(run, measure);
  matrix_of_points(run, &measure->points, metric->norm, metric_sum_fold(metric), metric->factor,
                   &measure->given);
  measure->metric = &precomputed_metric;
  measure->points = (Points){.count = measure->points.count, .weights = measure->points.weights};
  return run_ok(run);
}

uint64_t measure_within(const Measure *measure, Origin origin, size_t first, const double *limits,
                        double *distances) {
  static const RadiusFilter within_limit = {0, 1, NO_POINT};
  size_t count = smaller_size(BLOCK_ROWS, measure->points.count - first);
  if (origin.row)
    return measure->kernels->filter_columns(&measure->columns, first, count, origin.row,
                                            measure->metric->norm, &within_limit, NULL,
                                            limits + first, distances);
  /* A given distance is its own Manhattan distance from 0. */
  Columns row = {matrix_row(&measure->given, origin.point), 0, 1};
  return measure->kernels->filter_columns(&row, first, count, &(double){0}, NORM_MANHATTAN,
                                          &within_limit, NULL, limits + first, distances);
}

const double *measure_row(const Measure *measure, size_t point, double *buffer) {
  if (measure->given.values) return matrix_row(&measure->given, point);
  size_t count = measure->points.count;
  Origin origin = measure_origin(measure, point, buffer + whole_panels(count));
  memset(buffer, 0, whole_panels(count) * sizeof *buffer);
  for (size_t first = 0; first < count; first += BLOCK_ROWS)
    measure_within(measure, origin, first, buffer, buffer + first);
  for (size_t i = 0; i < count; i++) buffer[i] = metric_distance(measure->metric, buffer[i]);
  return buffer;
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
  if (origin.row)
    measure->kernels->distances(&targets->panels, 0, divide_up(count, PANEL), origin.row,
                                measure->metric->norm, distances);
  for (size_t i = 0; i < count && !origin.row; i++)
    distances[i] = matrix_row(&measure->given, targets->points[i])[origin.point];
}

uint32_t *nearest_targets(Run *run, const Measure *measure, size_t k, const uint32_t *targets) {
  size_t count = measure->points.count;
  uint32_t *labels = RUN_ZEROED(run, uint32_t, count);
  double *least = RUN_NEW(run, double, count);
  double *buffer = RUN_NEW(run, double, measure_row_room(measure));
  for (uint32_t j = 0; j < k && run_poll(run, count * (4 + measure->points.features)); j++) {
    const double *row = measure_row(measure, targets[j], buffer);
    if (j == 0) memcpy(least, row, count * sizeof *row);
    for (size_t i = 0; i < count; i++) {
      labels[i] ^= (labels[i] ^ j) & -(uint32_t)(row[i] < least[i]);
      least[i] = smaller(least[i], row[i]);
    }
  }
  for (uint32_t j = 0; j < k && run_ok(run); j++) labels[targets[j]] = j;
  run_free(run, least);
  run_free(run, buffer);
  return labels;
}

typedef struct Totalling {
  const Measure *measure;
  const uint32_t *from;
  Panels panels;
  PointList to;
  size_t stride;
  double *totals;
  Scratch buffers;
} Totalling;

static void add_up_given(void *context, Chunk chunk) {
  const Totalling *work = context;
  const uint32_t *from = work->from + chunk.first;
  size_t length = chunk.end - chunk.first;
  double totals[TOTALS_STRIP] = {0};
  for (size_t j = 0; j < work->to.count && chunk_poll(chunk, length); j += work->stride) {
    const double *row = matrix_row(&work->measure->given, work->to.points[j]);
    double weight = points_weight(&work->measure->points, work->to.points[j]);
    for (size_t i = 0; i < length; i++) totals[i] += weight * row[from[i]];
  }
  memcpy(work->totals + chunk.first, totals, length * sizeof *totals);
}

static void add_up_measured(void *context, Chunk chunk) {
  const Totalling *work = context;
  const Measure *measure = work->measure;
  const Points *points = &measure->points;
  size_t length = chunk.end - chunk.first;
  double totals[TOTALS_STRIP] = {0};
  Tile tile = {0};
  for (size_t j = 0; j < work->to.count; j += work->stride) {
    uint32_t point = work->to.points[j];
    if (!tile_add_point(&tile, points, point, measure->kernels,
                        scratch_of(&work->buffers, chunk.worker),
                        points_weight(points, point) * measure->metric->factor) &&
        j + work->stride < work->to.count)
      continue;
    measure->kernels->fold_distances(&work->panels, chunk.first / PANEL, divide_up(length, PANEL),
                                     &tile, measure->metric->norm, metric_sum_fold(measure->metric),
                                     totals);
    tile.count = 0;
    if (!chunk_poll(chunk, length * points->features)) break;
  }
  memcpy(work->totals + chunk.first, totals, length * sizeof *totals);
}

bool total_distances(Run *run, const Measure *measure, PointList from, PointList to, size_t stride,
                     double *totals) {
  size_t mark = run_mark(run);
  Totalling work = {.measure = measure,
                    .from = from.points,
                    .to = to,
                    .stride = stride,
                    .totals = totals,
                    .buffers =
                        scratch_new(run, TILE_ROWS * measure->points.features, sizeof(double))};
  if (!measure->given.values)
    panels_of_points(run, &measure->points, from.points, from.count, &work.panels);
  size_t strip = smaller_size(TOTALS_STRIP, 2 * cached_rows(measure->points.features));
  parallel_chunks(run, from.count, strip,
                  (1 + to.count / stride) * (2 + measure->points.features / 4),
                  measure->given.values ? add_up_given : add_up_measured, &work);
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
      for (uint64_t bits = measure_within(measure, origin, first, nearest, distances); bits;
           bits &= bits - 1)
        nearest[first + (size_t)__builtin_ctzll(bits)] = distances[__builtin_ctzll(bits)];
    }
    nearest[chosen[j]] = -1;
  }
  run_free(run, nearest);
  run_free(run, buffer);
  return run_ok(run);
}
