#include "core/methods/medoids/rough.h"

#include "core/base/sort.h"

static void narrow_distances(const Rough *rough, const double *distances, float *row) {
  size_t count = rough->measure->points.count;
  rough->measure->kernels->narrow(distances, count, rough->unit, row);
  for (size_t i = count; i < rough->width; i++) row[i] = ROUGH_CEILING;
}

double *rough_buffer(Run *run, const Rough *rough) {
  return RUN_NEW(run, double,
                 rough->values ? 0
                               : measure_row_room(rough->measure) + TILE_ROWS * rough->width / 2);
}

void rough_rows(const Rough *rough, PointList list, double *buffer, const float **rows) {
  for (size_t r = 0; r < list.count && rough->values; r++)
    rows[r] = rough->values + list.points[r] * rough->width;
  for (size_t r = 0; r < list.count && !rough->values; r++) {
    float *row = (float *)(buffer + measure_row_room(rough->measure)) + r * rough->width;
    narrow_distances(rough, measure_row(rough->measure, list.points[r], buffer), row);
    rows[r] = row;
  }
}

typedef struct Roughing {
  const Rough *rough;
  Panels panels;
  Scratch scratch;
} Roughing;

static void store_given(void *context, Chunk chunk) {
  const Rough *rough = ((const Roughing *)context)->rough;
  for (size_t i = chunk.first; i < chunk.end; i++)
    narrow_distances(rough, square_row(&rough->measure->given, i),
                     rough->values + i * rough->width);
}

static void store_measured(void *context, Chunk chunk) {
  const Roughing *work = context;
  const Rough *rough = work->rough;
  const Measure *measure = rough->measure;
  double *distances = scratch_of(&work->scratch, chunk.worker);
  for (size_t first = chunk.first; first < chunk.end; first += TILE_ROWS) {
    Tile tile = tile_of_points(&measure->points, first, chunk.end, measure->kernels,
                               distances + TILE_ROWS * rough->width, measure->metric->factor);
    measure->kernels->tile_distances(&work->panels, 0, divide_up(work->panels.count, PANEL), &tile,
                                     measure->metric->norm, measure->metric->takes_root, distances,
                                     rough->width);
    for (size_t r = 0; r < tile.count; r++)
      narrow_distances(rough, distances + r * rough->width,
                       rough->values + (first + r) * rough->width);
  }
}

/* A median, so that outliers leave the others their digits. */
static double typical_distance(Run *run, const Measure *measure) {
  enum { SAMPLE = 31 };
  size_t count = measure->points.count;
  double *buffer = RUN_NEW(run, double, measure_row_room(measure));
  if (!buffer) return 1;
  const double *row = measure_row(measure, count / 2, buffer);
  Weighted sample[SAMPLE];
  size_t size = smaller_size(count, SAMPLE);
  for (size_t i = 0; i < size; i++) sample[i] = (Weighted){row[i * count / size], 1};
  run_free(run, buffer);
  double median = weighted_median(UNPOLLED, sample, size);
  return median > 1e-300 ? median : 1;
}

bool rough_new(Run *run, const Measure *measure, Rough *rough) {
  const Points *points = &measure->points;
  *rough = (Rough){.measure = measure,
                   .width = divide_up(points->count, MOST_LANES) * MOST_LANES,
                   .unit = 1 / typical_distance(run, measure)};
  if (points->count + points->features > square_room(run, 0.5)) return run_ok(run);
  rough->values = run_alloc(run, points->count, rough->width * sizeof(float));
  size_t mark = run_mark(run);
  Roughing work = {rough, .scratch = scratch_new(run, TILE_ROWS * (rough->width + points->features),
                                                 sizeof(double))};
  if (!measure->given.values) panels_of_points(run, points, NULL, points->count, &work.panels);
  size_t cost = points->count * (4 + points->features) / 4;
  parallel_chunks(run, points->count, whole_panels(parallel_grain(cost)), cost,
                  measure->given.values ? store_given : store_measured, &work);
  run_release(run, mark);
  return run_ok(run);
}
