/* Threads take bands of BAND_ROWS rows. Each computes its part of the upper triangle, and
 * transposes that into the lower one. */
#include "core/metric/distance_matrix.h"

#include "core/base/parallel.h"

enum { BAND_ROWS = 32 };

size_t matrix_room(const Run *run, double share) {
  double bytes = share * (double)(run->resources.memory_limit - run->memory_used);
  return (size_t)larger(sqrt(bytes / sizeof(double)) - PANEL, 0);
}

bool matrix_new(Run *run, DistanceMatrix *matrix, size_t count) {
  size_t stride = staggered_stride(count);
  *matrix = (DistanceMatrix){run_alloc(run, count, stride * sizeof(double)), count, stride};
  return matrix->values != NULL;
}

/* Copies whole panels of the band's rows, from column `first` to `end`, across the diagonal. */
static void mirror_panels(const DistanceMatrix *matrix, Chunk band, size_t first, size_t end) {
  for (size_t a = band.first; a + PANEL <= smaller_size(band.end, end); a += PANEL) {
    size_t b = larger_size(first, a + PANEL);
    const double *rows[PANEL];
    for (size_t r = 0; r < PANEL; r++) rows[r] = matrix_row(matrix, a + r) + b;
    band.run->resources.kernels->transpose_rows(rows, end - b, matrix_row(matrix, b) + a,
                                                matrix->stride);
  }
}

static void mirror_band(void *context, Chunk band) {
  const DistanceMatrix matrix = *(const DistanceMatrix *)context;
  /* The first band is the first to touch the pages of a whole new matrix, so it polls. */
  for (size_t b = band.first; b < matrix.count && chunk_poll(band, BAND_ROWS * matrix.count);
       b += BAND_ROWS)
    mirror_panels(&matrix, band, b, smaller_size(b + BAND_ROWS, matrix.count));
  for (size_t a = band.first; a < band.end; a++) {
    for (size_t b = a / PANEL * PANEL; b < a; b++)
      matrix_row(&matrix, a)[b] = matrix_row(&matrix, b)[a];
    matrix_row(&matrix, a)[a] = 0;
    for (size_t b = matrix.count; b % PANEL; b++) matrix_row(&matrix, a)[b] = INFINITY;
  }
}

bool matrix_mirror(Run *run, const DistanceMatrix *matrix) {
  DistanceMatrix copy = *matrix;
  return parallel_chunks(run, copy.count, BAND_ROWS, 2 * copy.count, mirror_band, &copy);
}

typedef struct PairwiseFilling {
  const Kernels *kernels;
  const Points *points;
  Norm norm;
  Fold fold;
  double factor;
  DistanceMatrix *matrix;
  Panels panels;
  Scratch buffers;
} PairwiseFilling;

static void measure_band(void *context, Chunk band) {
  const PairwiseFilling *work = context;
  size_t features = work->points->features;
  size_t panels = divide_up(work->points->count, PANEL);
  size_t strip = cached_rows(features) / PANEL;
  double *buffer = scratch_of(&work->buffers, band.worker);
  Tile tiles[BAND_ROWS / TILE_ROWS];
  size_t count = divide_up(band.end - band.first, TILE_ROWS);
  for (size_t t = 0; t < count; t++)
    tiles[t] = tile_of_points(work->points, band.first + t * TILE_ROWS, band.end, work->kernels,
                              buffer + t * TILE_ROWS * features, work->factor);
  for (size_t first = band.first / PANEL;
       first < panels && chunk_poll(band, BAND_ROWS * strip * features); first += strip)
    for (size_t t = 0; t < count; t++)
      work->kernels->tile_distances(&work->panels, first, smaller_size(strip, panels - first),
                                    &tiles[t], work->norm, work->fold == FOLD_SUM_OF_ROOTS,
                                    matrix_row(work->matrix, band.first + t * TILE_ROWS) +
                                        first * PANEL,
                                    work->matrix->stride);
  mirror_band(work->matrix, band);
}

bool matrix_of_points(Run *run, const Points *points, Norm norm, Fold fold, double factor,
                      DistanceMatrix *matrix) {
  size_t count = points->count;
  if (!matrix_new(run, matrix, count)) return false;
  size_t mark = run_mark(run);
  PairwiseFilling work = {run->resources.kernels,
                          points,
                          norm,
                          fold,
                          factor,
                          matrix,
                          .buffers =
                              scratch_new(run, BAND_ROWS * points->features, sizeof(double))};
  progress_note(&run->progress, "measuring distances", count, 0);
  if (panels_of_points(run, points, NULL, count, &work.panels))
    parallel_chunks(run, count, BAND_ROWS, count * (16 + points->features) / 8, measure_band,
                    &work);
  run_release(run, mark);
  return run_ok(run);
}
