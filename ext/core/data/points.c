/* Storage of points, and their copies as panels and columns. See also deduplicate.c. */
#include "core/data/points.h"

#include "core/base/parallel.h"

#include <string.h>

enum { WIDEN_BLOCK = 1024 };

/* Keeps four independent accumulators, to hide the latency of each operation. */
Direction direction_of(const double *row, size_t features) {
  enum { CHAINS = 4 };
  size_t whole = features / CHAINS * CHAINS;
  double parts[CHAINS] = {0};
  for (size_t f = 0; f < whole; f += CHAINS)
    for (size_t c = 0; c < CHAINS; c++) parts[c] = larger(parts[c], fabs(row[f + c]));
  double largest = larger(larger(parts[0], parts[1]), larger(parts[2], parts[3]));
  for (size_t f = whole; f < features; f++) largest = larger(largest, fabs(row[f]));
  if (largest == 0) return (Direction){0, 0};
  double squares[CHAINS] = {0};
  for (size_t f = 0; f < whole; f += CHAINS)
    for (size_t c = 0; c < CHAINS; c++)
      squares[c] += (row[f + c] / largest) * (row[f + c] / largest);
  double square = (squares[0] + squares[1]) + (squares[2] + squares[3]);
  for (size_t f = whole; f < features; f++) square += (row[f] / largest) * (row[f] / largest);
  return (Direction){largest, 1 / sqrt(square)};
}

void points_free(Run *run, Points *points) {
  void *arrays[] = {points->doubles, points->floats, points->directions, points->places,
                    points->weights, points->groups, points->cuts};
  for (size_t i = 0; i < COUNT_OF(arrays); i++) run_free(run, arrays[i]);
  *points = (Points){.features = points->features};
}

void points_copy_row(const Points *points, size_t index, double *out) {
  size_t offset = points_offset(points, index);
  if (points->doubles)
    memcpy(out, points->doubles + offset, points->features * sizeof *out);
  else
    for (size_t f = 0; f < points->features; f++) out[f] = points_float_at(points, offset, f);
}

bool points_widen(Run *run, Points *points) {
  if (!points->floats) return run_ok(run);
  size_t end = points->count * points->features;
  double *doubles = run_resize(run, points->floats, end, sizeof(double));
  if (!doubles) return false;
  points->floats = NULL;
  points->doubles = doubles;
  /* From the back, so that no float is overwritten before it is read. */
  while (end > 0 && run_poll(run, WIDEN_BLOCK)) {
    float block[WIDEN_BLOCK];
    size_t length = smaller_size(end, WIDEN_BLOCK);
    end -= length;
    memcpy(block, (char *)doubles + end * sizeof(float), length * sizeof(float));
    run->resources.kernels->widen(block, length, doubles + end);
  }
  return run_ok(run);
}

bool points_add_weights(Run *run, Points *points) {
  if (points->weights) return run_ok(run);
  points->weights = RUN_NEW(run, double, points->count);
  if (!points->weights) return false;
  for (size_t i = 0; i < points->count; i++) points->weights[i] = 1;
  return true;
}

size_t points_distinct(const Points *points) {
  Points ungrouped = *points;
  ungrouped.groups = NULL;
  for (size_t i = 1; points->groups && i < points->count; i++)
    ungrouped.count -= points_compare(&ungrouped, i - 1, i) == 0;
  return ungrouped.count;
}

double points_total_weight(const Points *points) {
  if (!points->weights) return (double)points->count;
  double total = 0;
  for (size_t i = 0; i < points->count; i++) total += points->weights[i];
  return total;
}

void box_clear(double *box, size_t features) {
  for (size_t f = 0; f < features; f++) {
    box[f] = INFINITY;
    box[features + f] = -INFINITY;
  }
}

void box_merge(double *box, const double *other, size_t features) {
  for (size_t f = 0; f < features; f++) {
    box[f] = smaller(box[f], other[f]);
    box[features + f] = larger(box[features + f], other[features + f]);
  }
}

bool panels_new(Run *run, Panels *panels, size_t capacity, size_t features) {
  double *values = run_alloc(run, whole_panels(capacity), features * sizeof(double));
  *panels = (Panels){values, 0, features};
  return values != NULL;
}

void panels_set(Panels *panels, size_t index, const double *row) {
  double *out = panels->values + index / PANEL * PANEL * panels->features + index % PANEL;
  for (size_t f = 0; f < panels->features; f++) out[f * PANEL] = row ? row[f] : INFINITY;
}

void panels_fill(Panels *panels, const double *rows, const uint32_t *order, size_t count) {
  panels->count = count;
  for (size_t i = 0; i < whole_panels(count); i++)
    panels_set(panels, i, i < count ? rows + (order ? order[i] : i) * panels->features : NULL);
}

typedef struct Packing {
  const Points *points;
  const uint32_t *list;
  Panels *panels;
  Scratch buffers;
} Packing;

static void pack_chunk(void *context, Chunk chunk) {
  const Packing *work = context;
  const Kernels *kernels = chunk.run->resources.kernels;
  size_t features = work->points->features;
  double *buffer = scratch_of(&work->buffers, chunk.worker);
  for (size_t first = chunk.first; first < chunk.end; first += PANEL) {
    const double *rows[PANEL];
    for (size_t r = 0; r < PANEL; r++) {
      size_t i = smaller_size(first + r, chunk.end - 1);
      rows[r] =
          points_row(work->points, work->list ? work->list[i] : i, kernels, buffer + r * features);
    }
    kernels->transpose_rows(rows, features, work->panels->values + first * features, PANEL);
  }
  for (size_t i = chunk.end; i % PANEL; i++) panels_set(work->panels, i, NULL);
}

bool panels_of_points(Run *run, const Points *points, const uint32_t *list, size_t count,
                      Panels *panels) {
  if (!panels_new(run, panels, count, points->features)) return false;
  panels->count = count;
  Packing work = {points, list, panels, scratch_new(run, PANEL * points->features, sizeof(double))};
  size_t cost = 4 + 2 * points->features;
  parallel_chunks(run, count, whole_panels(parallel_grain(cost)), cost, pack_chunk, &work);
  run_free(run, work.buffers.memory);
  return run_ok(run);
}

bool columns_new(Run *run, Columns *columns, size_t capacity, size_t features) {
  size_t stride = staggered_stride(capacity + PANEL);
  *columns = (Columns){run_alloc(run, stride, features * sizeof(double)), stride, features};
  for (size_t f = 0; f < features && run_ok(run); f++)
    memset(columns->values + f * stride + capacity, 0, PANEL * sizeof(double));
  return run_ok(run);
}

typedef struct Transposing {
  const Points *points;
  const Columns *columns;
} Transposing;

static void transpose_points(void *context, Chunk chunk) {
  const Transposing *work = context;
  for (size_t f = 0; f < work->columns->features; f++)
    for (size_t i = chunk.first; i < chunk.end; i++)
      work->columns->values[f * work->columns->stride + i] = points_value(work->points, i, f);
}

bool columns_of_points(Run *run, const Points *points, Columns *columns) {
  return columns_new(run, columns, points->count, points->features) &&
         parallel_for(run, points->count, 4 * points->features, transpose_points,
                      &(Transposing){points, columns});
}
