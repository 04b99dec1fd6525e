#include "core/index/quantized.h"

#include "core/base/parallel.h"
#include "core/base/sort.h"

#include <stdatomic.h>
#include <string.h>

enum { FRAME_SAMPLE = 31 };

typedef struct Encoding {
  const Kernels *kernels;
  const Points *points;
  const Codes *codes;
  Scratch buffers;
  atomic_bool complete;
} Encoding;

/* Errors grow with the distance from the origin, so it is a median, which outliers cannot pull
 * away from the other rows. */
CodeFrame codes_frame(const Points *points, double *origin) {
  /* Below this, exact squared distances underflow, and the screen must not tell them apart. */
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
  return (CodeFrame){origin, 1 / extent, points->features};
}

static void encode_chunk(void *context, Chunk chunk) {
  Encoding *work = context;
  const Codes *codes = work->codes;
  double *buffer = scratch_of(&work->buffers, chunk.worker);
  for (size_t i = chunk.first; i < chunk.end; i++) {
    if (i + 2 < chunk.end) points_prefetch(work->points, i + 2);
    const double *row = points_row(work->points, i, work->kernels, buffer);
    if (!work->kernels->encode(&codes->frame, row, (Code *)(codes->rows + i * codes->size)))
      work->complete = false;
  }
}

bool codes_build(Run *run, const Points *points, Codes *codes) {
  size_t features = points->features;
  double *origin = RUN_NEW(run, double, features);
  codes->size = code_size(features);
  /* Vectors may run past the last code. */
  size_t padding = divide_up(MOST_LANES * sizeof(int32_t), codes->size);
  codes->rows = run_alloc(run, points->count + padding, codes->size);
  Encoding work = {run->resources.kernels, points, codes,
                   scratch_new(run, features, sizeof(double)), true};
  if (!run_ok(run)) return false;
  memset(codes->rows + points->count * codes->size, 0, padding * codes->size);
  codes->frame = codes_frame(points, origin);
  parallel_for(run, points->count, 50 + 2 * features, encode_chunk, &work);
  codes->complete = work.complete;
  run_free(run, work.buffers.memory);
  return run_ok(run);
}
