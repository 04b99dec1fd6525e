/* Rounds a row to a QuantizedRow. index/quantized.h gives the bounds on the error. */

/* These limits on a row's length and step keep their squares within the range of a float. */
#define QUANTIZER_RANGE 1e17
#define LEAST_STEP 1e-15

static TARGET bool quantize_row(const Quantizer *frame, const double *restrict row,
                                QuantizedRow *quantized) {
  size_t features = frame->features;
  const double *restrict origin = frame->origin;
  Doubles squares = all_doubles(0);
  size_t f = 0;
  for (; f + DOUBLE_LANES <= features; f += DOUBLE_LANES)
    squares =
        add_difference(squares, load_doubles(row + f) - load_doubles(origin + f), NORM_SQUARED);
  double square = distance_between(row + f, origin + f, features - f, NORM_SQUARED);
  for (size_t lane = 0; lane < DOUBLE_LANES; lane++) square += squares[lane];
  double length = sqrt(square) * frame->unit;
  if (!(length < QUANTIZER_RANGE)) return false;

  float step = (float)larger(length * (1.0 / QUANTIZED_LENGTH), LEAST_STEP);
  double scale = frame->unit / step;
  int16_t *restrict values = quantized->values;
  int32_t quantized_square = 0;
  for (f = 0; f < features; f++) {
    /* The bias makes the value positive, so that truncation rounds it. */
    int16_t value = (int16_t)((int32_t)((row[f] - origin[f]) * scale + 32768.5) - 32768);
    values[f] = value;
    quantized_square += value * value;
  }
  if (features % 2) values[features] = 0;
  quantized->step = step;
  quantized->square = (float)((double)step * step * quantized_square);
  return true;
}
