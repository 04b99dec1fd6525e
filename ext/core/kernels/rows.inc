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

INLINE void add_to_parts(double *restrict high, double *restrict low, Wide term, double sign) {
  Wide sum = wide_add((Wide){*high, *low}, (Wide){sign * term.high, sign * term.low});
  *high = sum.high;
  *low = sum.low;
}

INLINE void add_moments_to(double *restrict sums_high, double *restrict sums_low,
                           double *restrict squares_high, double *restrict squares_low,
                           const double *restrict origin, const double *restrict row,
                           size_t features, double sign) {
  for (size_t f = 0; f < features; f++) {
    Wide deviation = exact_sum(row[f], -origin[f]);
    Wide square = exact_product(deviation.high, deviation.high);
    square.low += 2 * deviation.high * deviation.low;
    add_to_parts(sums_high + f, sums_low + f, deviation, sign);
    add_to_parts(squares_high + f, squares_low + f, square, sign);
  }
}

static TARGET void add_moments(double *moments, const double *row, size_t features, double sign) {
  double *sums = moments + MOMENT_SUMS * features;
  double *squares = moments + MOMENT_SQUARES * features;
  add_moments_to(sums, sums + features, squares, squares + features, moments, row, features, sign);
}
