/* Rows rounded to 16-bit integers, for the screen. They take a quarter of the room of doubles and
 * multiply four times as fast, with an error that is known in advance. */
#ifndef CLUSTERING_QUANTIZED_H
#define CLUSTERING_QUANTIZED_H

#include "core/data/points.h"

typedef struct QuantizedRows {
  Quantizer frame;
  size_t size; /* of one code, in bytes */
  char *rows;
  bool complete; /* false if some row is too far from the others to have a code */
} QuantizedRows;

static inline size_t quantized_size(size_t features) {
  return sizeof(QuantizedRow) + divide_up(features, 2) * 2 * sizeof(int16_t);
}

/* A frame that suits the points, with its origin written to `origin`. */
Quantizer quantizer_of(const Points *points, double *origin);
bool quantize_points(Run *run, const Points *points, QuantizedRows *quantized_rows);

/* The codes of x and c are at most `quantization_error` · (2·|x| + |x − c|) nearer or farther apart
 * than x and c, with |x| measured from the origin: each code is off by half a step per feature at
 * most, and |c| ≤ |x| + |x − c|. The factor leaves room for rounding in the bounds. */
static inline double quantization_error(size_t features) {
  return 1.02 * 0.5 * sqrt((double)features) / QUANTIZED_LENGTH;
}

/* A squared distance between codes takes five roundings of floats as large as |x|² + |c|², which
 * is at most 3·|x|² + 2·|x − c|². This is the root of the part that goes with |x|². */
#define QUANTIZATION_NOISE 1e-3

#endif
