/* Chooses the origin and the unit from FRAME_SAMPLE evenly spaced points, and quantizes all the
 * points in parallel. */
#include "core/index/quantized.h"

#include "core/base/parallel.h"
#include "core/base/sort.h"

#include <stdatomic.h>
#include <string.h>

enum { FRAME_SAMPLE = 31 };

typedef struct Encoding {
  const Kernels *kernels;
  const Points *points;
  const QuantizedRows *quantized_rows;
  Scratch buffers;
  atomic_bool complete;
} Encoding;

/* Errors grow with the distance from the origin, so it is a median, which outliers cannot pull
 * away from the other rows. */
Quantizer quantizer_of(const Points *points, double *origin) {
  /* Below this, exact squared distances underflow, and quantized ones must not tell them apart. */
  double extent = 1e-120;
  for (size_t f = 0; f < points->features; f++) {
    Weighted sample[FRAME_SAMPLE];
    for (size_t s = 0; s < FRAME_SAMPLE; s++) {
      size_t index = (size_t)(((double)s + 0.5) / FRAME_SAMPLE * (double)points->count);
      sample[s] = (Weighted){points_value(points, index, f), 1};
    }
    origin[f] = weighted_median(UNPOLLED, sample, FRAME_SAMPLE);
    for (size_t s = 0; s < FRAME_SAMPLE; s++)
      extent = larger(extent, fabs(sample[s].value - origin[f]));
  }
  return (Quantizer){origin, 1 / extent, points->features};
}

static void quantize_chunk(void *context, Chunk chunk) {
  Encoding *work = context;
  const QuantizedRows *quantized_rows = work->quantized_rows;
  double *buffer = scratch_of(&work->buffers, chunk.worker);
  for (size_t i = chunk.first; i < chunk.end; i++) {
    if (i + 2 < chunk.end) points_prefetch(work->points, i + 2);
    const double *row = points_row(work->points, i, work->kernels, buffer);
    if (!work->kernels->quantize(&quantized_rows->frame, row,
                                 (QuantizedRow *)(quantized_rows->rows + i * quantized_rows->size)))
      work->complete = false;
  }
}

bool quantize_points(Run *run, const Points *points, QuantizedRows *quantized_rows) {
  size_t features = points->features;
  double *origin = RUN_NEW(run, double, features);
  quantized_rows->size = quantized_size(features);
  /* Vector loads may read past the last row. */
  size_t padding = divide_up(MOST_LANES * sizeof(int32_t), quantized_rows->size);
  quantized_rows->rows = run_alloc(run, points->count + padding, quantized_rows->size);
  Encoding work = {run->resources.kernels, points, quantized_rows,
                   scratch_new(run, features, sizeof(double)), true};
  if (!run_ok(run)) return false;
  memset(quantized_rows->rows + points->count * quantized_rows->size, 0,
         padding * quantized_rows->size);
  quantized_rows->frame = quantizer_of(points, origin);
  parallel_for(run, points->count, 50 + 2 * features, quantize_chunk, &work);
  quantized_rows->complete = work.complete;
  run_free(run, work.buffers.memory);
  return run_ok(run);
}
