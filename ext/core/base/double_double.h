/* Double-double arithmetic: about 32 digits from pairs of doubles (Dekker, 1971).
 *
 * Sums of ordinary data are exact in it, so terms can be added and later taken out without
 * drift. It needs -ffp-contract=off and no fast-math. */
#ifndef CLUSTERING_DOUBLE_DOUBLE_H
#define CLUSTERING_DOUBLE_DOUBLE_H

#if defined(__FAST_MATH__) || (defined(__i386__) && !defined(__SSE2_MATH__))
#error                                                                                             \
    "Sums rely on exact double arithmetic: drop -ffast-math, and on i386 add -msse2 -mfpmath=sse."
#endif

typedef struct DoubleDouble {
  double high, low;
} DoubleDouble;

/* Knuth's TwoSum: the rounded sum, and its exact error. */
static inline DoubleDouble exact_sum(double a, double b) {
  double sum = a + b;
  double b_part = sum - a;
  return (DoubleDouble){sum, (a - (sum - b_part)) + (b - b_part)};
}

/* The leading 26 bits, by Veltkamp's splitting. */
static inline double upper_half(double a) {
  double shifted = a * (0x1p27 + 1);
  return shifted - (shifted - a);
}

/* Dekker's product: the rounded product, and its exact error. */
static inline DoubleDouble exact_product(double a, double b) {
  double product = a * b;
  double a1 = upper_half(a);
  double b1 = upper_half(b);
  double a2 = a - a1;
  double b2 = b - b1;
  return (DoubleDouble){product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2};
}

static inline double dd_value(DoubleDouble a) {
  return a.high + a.low;
}

static inline DoubleDouble dd_add_double(DoubleDouble a, double b) {
  DoubleDouble sum = exact_sum(a.high, b);
  return (DoubleDouble){sum.high, a.low + sum.low};
}

static inline DoubleDouble dd_add(DoubleDouble a, DoubleDouble b) {
  DoubleDouble sum = exact_sum(a.high, b.high);
  return (DoubleDouble){sum.high, a.low + (b.low + sum.low)};
}

static inline DoubleDouble dd_subtract(DoubleDouble a, DoubleDouble b) {
  return dd_add(a, (DoubleDouble){-b.high, -b.low});
}

/* Quicker than `dd_subtract`, and good to a double's digits. */
static inline double dd_difference(DoubleDouble a, DoubleDouble b) {
  return (a.high - b.high) + (a.low - b.low);
}

static inline DoubleDouble dd_multiply(DoubleDouble a, DoubleDouble b) {
  a = exact_sum(a.high, a.low);
  b = exact_sum(b.high, b.low);
  DoubleDouble product = exact_product(a.high, b.high);
  return (DoubleDouble){product.high, product.low + (a.high * b.low + a.low * b.high)};
}

static inline DoubleDouble dd_divide(DoubleDouble a, DoubleDouble b) {
  double divisor = dd_value(b);
  double quotient = dd_value(a) / divisor;
  DoubleDouble rest = dd_subtract(a, dd_multiply((DoubleDouble){quotient, 0}, b));
  return exact_sum(quotient, dd_value(rest) / divisor);
}

/* The sum of squared deviations from the mean, given the sums of w, w·x and w·x². */
static inline double dd_scatter(DoubleDouble weight, DoubleDouble sum, DoubleDouble squares) {
  double scatter = dd_value(dd_subtract(squares, dd_multiply(dd_divide(sum, weight), sum)));
  return scatter > 0 ? scatter : 0;
}

#endif
