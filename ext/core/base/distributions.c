/* The F distribution's tail is an incomplete beta function, evaluated by Lentz's (1976) method. */
#include "core/base/distributions.h"

#include "core/base/elementary.h"

#include <math.h>

enum { MOST_TERMS = 100000 };
/* Replaces a zero denominator in the continued fraction. */
#define TINY 1e-300
/* Beyond this the distribution no longer changes, and the logarithms would cancel. */
#define LARGEST_DF 1e9

static double away_from_zero(double x) {
  return fabs(x) < TINY ? TINY : x;
}

/* The regularized incomplete beta function by its continued fraction (DLMF 8.17.22), which settles
 * quickly below the mean. `rest` is 1 - x. */
static double beta_below_mean(double x, double rest, double a, double b) {
  double fraction = 1;
  double upper = 1;
  double lower = 0;
  for (int term = 1; term < MOST_TERMS; term++) {
    double m = floor(term / 2.0);
    double step =
        x * (term % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + term - 1) * (a + term));
    lower = 1 / away_from_zero(1 + step * lower);
    upper = away_from_zero(1 + step / upper);
    fraction *= upper * lower;
    if (term % 2 && fabs(upper * lower - 1) < 1e-15) break;
  }
  return portable_exp(a * portable_log(x) + b * portable_log(rest) + portable_log_gamma(a + b) -
                      portable_log_gamma(a) - portable_log_gamma(b)) /
         (a * fraction);
}

double f_upper_tail(double f, double numerator_df, double denominator_df) {
  double a = fmin(denominator_df, LARGEST_DF) / 2;
  double b = numerator_df / 2;
  double x = a / (a + b * f);
  if (x == 0 || f == 0) return x;
  double rest = b * f / (a + b * f);
  return x < (a + 1) / (a + b + 2) ? beta_below_mean(x, rest, a, b)
                                   : 1 - beta_below_mean(rest, x, b, a);
}
