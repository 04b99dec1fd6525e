#include "core/medoids/rough.h"

static size_t scratch_doubles(const Rough *rough) {
  return TILE_ROWS * (rough->width + rough->measure->points.features);
}

Scratch rough_scratch(Run *run, const Rough *rough) {
  return scratch_new(run, scratch_doubles(rough) + TILE_ROWS * rough->width / 2, sizeof(double));
}

static void work_out_rows(const Rough *rough, PointList list, double *scratch, float *out) {
  const Measure *measure = rough->measure;
  size_t count = measure->points.count;
  Tile tile = {0};
  for (size_t r = 0; r < list.count && !measure->given.values; r++)
    tile_add_point(&tile, &measure->points, list.points[r], measure->kernels,
                   scratch + TILE_ROWS * rough->width, metric_distance(measure->metric, 1));
  if (tile.count)
    measure->kernels->tile_distances(&rough->panels, 0, divide_up(count, PANEL), &tile,
                                     metric_norm(measure->metric),
                                     metric_takes_root(measure->metric), scratch, rough->width);
  for (size_t r = 0; r < list.count; r++, out += rough->width) {
    measure->kernels->narrow(tile.count ? scratch + r * rough->width
                                        : square_row(&measure->given, list.points[r]),
                             count, rough->unit, out);
    for (size_t i = count; i < rough->width; i++) out[i] = ROUGH_CEILING;
  }
}

void rough_rows(const Rough *rough, PointList list, void *scratch, const float **rows) {
  float *spare = (float *)((double *)scratch + scratch_doubles(rough));
  if (!rough->values) work_out_rows(rough, list, scratch, spare);
  for (size_t r = 0; r < list.count; r++)
    rows[r] =
        rough->values ? rough->values + list.points[r] * rough->width : spare + r * rough->width;
}

typedef struct Roughing {
  const Rough *rough;
  Scratch scratch;
} Roughing;

static void store_rows(void *context, Chunk chunk) {
  const Roughing *work = context;
  for (size_t first = chunk.first; first < chunk.end; first += TILE_ROWS) {
    uint32_t points[TILE_ROWS];
    for (size_t r = 0; r < TILE_ROWS; r++) points[r] = (uint32_t)(first + r);
    work_out_rows(work->rough, (PointList){points, smaller_size(TILE_ROWS, chunk.end - first)},
                  scratch_of(&work->scratch, chunk.worker),
                  work->rough->values + first * work->rough->width);
  }
}

/* At least a quarter of the greatest distance. Given ones need not obey the triangle
 * inequality, and Gower's do not with gaps. */
static double typical_extent(Run *run, const Measure *measure) {
  size_t count = measure->points.count;
  if (measure->metric == METRIC_GOWER) return 1;
  double *buffer = RUN_NEW(run, double, measure_row_room(measure));
  double extent = 0;
  for (size_t point = 0; buffer && point < (measure->is_metric ? 1 : count); point++) {
    const double *row = measure_row(measure, point, buffer);
    for (size_t i = 0; i < count; i++) extent = larger(extent, row[i]);
  }
  run_free(run, buffer);
  return extent;
}

bool rough_new(Run *run, const Measure *measure, Rough *rough) {
  const Points *points = &measure->points;
  /* At the top of a float's range, so that an outlier leaves the others their digits. */
  double unit = ROUGH_CEILING / 8 / larger(typical_extent(run, measure), 1e-270);
  *rough = (Rough){
      .measure = measure, .width = divide_up(points->count, MOST_LANES) * MOST_LANES, .unit = unit};
  if (!measure->given.values) panels_of_points(run, points, NULL, points->count, &rough->panels);
  if (points->count > square_room(run, 0.5)) return run_ok(run);
  rough->values = run_alloc(run, points->count, rough->width * sizeof(float));
  Roughing work = {rough, rough_scratch(run, rough)};
  size_t cost = points->count * (4 + points->features) / 4;
  parallel_chunks(run, points->count, whole_panels(parallel_grain(cost)), cost, store_rows, &work);
  run_free(run, work.scratch.memory);
  return run_ok(run);
}
