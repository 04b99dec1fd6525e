/* Loops along one row. The features are independent, so the compiler vectorises them. */

static TARGET void widen_row(const float *restrict row, size_t features, double *restrict out) {
  for (size_t f = 0; f < features; f++) out[f] = row[f];
}

static TARGET bool decode_floats(const char *restrict bytes, size_t features,
                                 double *restrict out) {
  int32_t greatest = 0;
  for (size_t f = 0; f < features; f++) {
    float value;
    int32_t bits;
    memcpy(&value, bytes + f * sizeof value, sizeof value);
    memcpy(&bits, bytes + f * sizeof bits, sizeof bits);
    out[f] = value;
    greatest = (bits & INT32_MAX) > greatest ? bits & INT32_MAX : greatest;
  }
  return greatest < 0x7f800000;
}

static TARGET void narrow_row(const double *restrict row, size_t features, double factor,
                              float *restrict out) {
  for (size_t f = 0; f < features; f++) out[f] = (float)(row[f] * factor);
}

static TARGET void rescale_row(double *row, size_t features, double divisor, double factor) {
  for (size_t f = 0; f < features; f++) row[f] = row[f] / divisor * factor;
}

static TARGET void add_row(double *restrict high, double *restrict low, const double *restrict row,
                           size_t features, double weight) {
  if (fabs(weight) == 1) {
    for (size_t f = 0; f < features; f++) {
      DoubleDouble sum = dd_add_double((DoubleDouble){high[f], low[f]}, weight * row[f]);
      high[f] = sum.high;
      low[f] = sum.low;
    }
    return;
  }
  for (size_t f = 0; f < features; f++) {
    DoubleDouble sum = dd_add((DoubleDouble){high[f], low[f]}, exact_product(weight, row[f]));
    high[f] = sum.high;
    low[f] = sum.low;
  }
}

/* `exact_sum` in each lane: returns a + b, and writes its rounding error. */
INLINE Doubles add_keeping_error(Doubles a, Doubles b, Doubles *error) {
  Doubles sum = a + b;
  Doubles taken = sum - a;
  *error = (a - (sum - taken)) + (b - taken);
  return sum;
}

static TARGET void divide_sums(const double *restrict sums, size_t features, DoubleDouble divisor,
                               double *restrict quotients) {
  for (size_t f = 0; f < features; f++)
    quotients[f] = dd_divide((DoubleDouble){sums[f], sums[features + f]}, divisor).high;
}

static TARGET void add_exactly(double *sums, const double *terms, size_t count) {
  for (size_t i = 0; i < count; i += DOUBLE_LANES) {
    Doubles carry = load_doubles(terms + i);
    for (size_t level = 0; level < SUM_LEVELS && long_mask_bits((Longs)(carry != 0)); level++) {
      double *sum = sums + level * count + i;
      store_doubles(sum, add_keeping_error(load_doubles(sum), carry, &carry));
    }
  }
}

static TARGET void moment_terms(const double *restrict row, size_t features, double sign,
                                double *restrict terms) {
  for (size_t f = 0; f < features; f++) {
    DoubleDouble square = exact_product(row[f], row[f]);
    terms[f] = sign * row[f];
    terms[features + f] = sign * square.high;
    terms[2 * features + f] = sign * square.low;
  }
}
