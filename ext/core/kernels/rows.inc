/* Loops along one row. The features are independent, so the compiler vectorises them. */

static TARGET void widen_row(const float *restrict row, size_t features, double *restrict out) {
  for (size_t f = 0; f < features; f++) out[f] = row[f];
}

static TARGET void rescale_row(double *row, size_t features, double divisor, double factor) {
  for (size_t f = 0; f < features; f++) row[f] = row[f] / divisor * factor;
}

static TARGET void add_row(double *restrict high, double *restrict low, const double *restrict row,
                           size_t features, double weight) {
  if (fabs(weight) == 1) {
    for (size_t f = 0; f < features; f++) {
      Wide sum = wide_add_double((Wide){high[f], low[f]}, weight * row[f]);
      high[f] = sum.high;
      low[f] = sum.low;
    }
    return;
  }
  for (size_t f = 0; f < features; f++) {
    Wide sum = wide_add((Wide){high[f], low[f]}, exact_product(weight, row[f]));
    high[f] = sum.high;
    low[f] = sum.low;
  }
}

static TARGET void add_exactly(double *sums, const double *terms, size_t count) {
  for (size_t i = 0; i < count; i += DOUBLE_LANES) {
    Doubles carry = load_doubles(terms + i);
    for (size_t level = 0; level < SUM_LEVELS && long_mask_bits((Longs)(carry != 0)); level++) {
      Doubles before = load_doubles(sums + level * count + i);
      Doubles sum = before + carry;
      Doubles taken = sum - before;
      carry = (before - (sum - taken)) + (carry - taken);
      store_doubles(sums + level * count + i, sum);
    }
  }
}

static TARGET void moment_terms(const double *restrict row, size_t features, double sign,
                                double *restrict terms) {
  for (size_t f = 0; f < features; f++) {
    Wide square = exact_product(row[f], row[f]);
    terms[f] = sign * row[f];
    terms[features + f] = sign * square.high;
    terms[2 * features + f] = sign * square.low;
  }
}
