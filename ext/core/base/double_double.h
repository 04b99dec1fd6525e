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

typedef struct Wide {
  double high, low;
} Wide;

static inline Wide exact_sum(double a, double b) {
  double sum = a + b;
  double b_part = sum - a;
  return (Wide){sum, (a - (sum - b_part)) + (b - b_part)};
}

/* The leading 26 bits. */
static inline double upper_half(double a) {
  double shifted = a * (0x1p27 + 1);
  return shifted - (shifted - a);
}

static inline Wide exact_product(double a, double b) {
  double product = a * b;
  double a1 = upper_half(a);
  double b1 = upper_half(b);
  double a2 = a - a1;
  double b2 = b - b1;
  return (Wide){product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2};
}

static inline double wide_value(Wide a) {
  return a.high + a.low;
}

static inline Wide wide_add_double(Wide a, double b) {
  Wide sum = exact_sum(a.high, b);
  return (Wide){sum.high, a.low + sum.low};
}

static inline Wide wide_add(Wide a, Wide b) {
  Wide sum = exact_sum(a.high, b.high);
  return (Wide){sum.high, a.low + (b.low + sum.low)};
}

static inline Wide wide_subtract(Wide a, Wide b) {
  return wide_add(a, (Wide){-b.high, -b.low});
}

/* Quicker than `wide_subtract`, and good to a double's digits. */
static inline double wide_difference(Wide a, Wide b) {
  return (a.high - b.high) + (a.low - b.low);
}

static inline Wide wide_multiply(Wide a, Wide b) {
  a = exact_sum(a.high, a.low);
  b = exact_sum(b.high, b.low);
  Wide product = exact_product(a.high, b.high);
  return (Wide){product.high, product.low + (a.high * b.low + a.low * b.high)};
}

static inline Wide wide_divide(Wide a, Wide b) {
  double divisor = wide_value(b);
  double quotient = wide_value(a) / divisor;
  Wide rest = wide_subtract(a, wide_multiply((Wide){quotient, 0}, b));
  return exact_sum(quotient, wide_value(rest) / divisor);
}

/* The sum of squared deviations from the mean, given the sums of w, w·x and w·x². */
static inline double wide_scatter(Wide weight, Wide sum, Wide squares) {
  double scatter = wide_value(wide_subtract(squares, wide_multiply(wide_divide(sum, weight), sum)));
  return scatter > 0 ? scatter : 0;
}

#endif
