/* Rows rounded to 16-bit integers, for ruling out candidates before exact distances are computed.
 * They take a quarter of the memory of doubles and multiply four times as fast, with an error that
 * is bounded in advance. */
#ifndef CLUSTERING_QUANTIZED_H
#define CLUSTERING_QUANTIZED_H

#include "core/data/points.h"

typedef struct QuantizedRows {
  Quantizer frame;
  size_t size; /* of one QuantizedRow, in bytes */
  char *rows;
  bool complete; /* false if some row is too far from the others to be quantized */
} QuantizedRows;

static inline size_t quantized_size(size_t features) {
  return sizeof(QuantizedRow) + divide_up(features, 2) * 2 * sizeof(int16_t);
}

/* Chooses an origin and a unit for the points. The result points to `origin`, which it fills. */
Quantizer quantizer_of(const Points *points, double *origin);
bool quantize_points(Run *run, const Points *points, QuantizedRows *quantized_rows);

/* Quantizing x and c changes their distance by at most `quantization_error` · (2·|x| + |x − c|),
 * with |x| measured from the origin: each is off by at most half a step per feature, and |c| ≤ |x|
 * + |x − c|. The factor 1.02 leaves room for rounding in the bounds. */
static inline double quantization_error(size_t features) {
  return 1.02 * 0.5 * sqrt((double)features) / QUANTIZED_LENGTH;
}

/* A squared distance between quantized rows takes five roundings of floats as large as |x|² + |c|²,
 * which is at most 3·|x|² + 2·|x − c|². The part of that error that grows with |x|² is at most
 * (QUANTIZATION_NOISE · |x|)². */
#define QUANTIZATION_NOISE 1e-3

#endif
