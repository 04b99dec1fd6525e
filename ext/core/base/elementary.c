/* Runs series.inc on vectors of one lane, and handles the arguments outside its range. */
#include "core/base/elementary.h"

#include <math.h>
#include <stdint.h>

#define INLINE static inline
#define UNROLLED

typedef double Doubles __attribute__((vector_size(8)));
typedef uint64_t Bits __attribute__((vector_size(8)));

#include "core/base/series.inc"

double portable_exp(double x) {
  if (isnan(x) || fabs(x) > 1400) return x < 0 ? 0 : x * INFINITY;
  if (fabs(x) < 700) return exponential((Doubles){x})[0];
  double root = exponential((Doubles){x / 2})[0];
  return root * root;
}

double portable_log(double x) {
  if (!(x > 0) || isinf(x)) return x == 0 ? -INFINITY : x < 0 ? NAN : x;
  int shift = x < 1e-300 ? 128 : x > 1e300 ? -128 : 0;
  return logarithm((Doubles){shift ? ldexp(x, shift) : x})[0] - shift * (LN2_HIGH + LN2_LOW);
}

/* Stirling's series (DLMF 5.11.1), after Γ(x + 1) = x·Γ(x) has made x large enough for it. */
double portable_log_gamma(double x) {
  const double log_root_two_pi = 0.91893853320467274178;
  double product = 1;
  while (x < 16) product *= x++;
  double r = 1 / (x * x);
  double series = (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r / 1188)))) / x;
  return (x - 0.5) * portable_log(x) - x + log_root_two_pi + series - portable_log(product);
}
