/* Σx and Σx² are kept as floating-point expansions, and are rounded only when they are read. */
#include "core/quality/moments.h"

#include "core/base/double_double.h"

#include <math.h>

bool moments_new(Run *run, Moments *moments, size_t features) {
  size_t width = whole_panels(3 * features);
  *moments = (Moments){run->resources.kernels, features, 0, width,
                       RUN_ZEROED(run, double, (SUM_LEVELS + 1) * width)};
  return moments->values != NULL;
}

bool moments_copy(Run *run, Moments *copy, const Moments *moments) {
  *copy = *moments;
  copy->values = run_copy(run, moments->values, (SUM_LEVELS + 1) * moments->width, sizeof(double));
  return copy->values != NULL;
}

static void add_signed_row(Moments *moments, const double *row, double sign) {
  double *terms = moments->values + SUM_LEVELS * moments->width;
  moments->kernels->moment_terms(row, moments->features, sign, terms);
  moments->kernels->add_exactly(moments->values, terms, moments->width);
}

void moments_add(Moments *moments, const double *row) {
  moments->count++;
  add_signed_row(moments, row, 1);
}

void moments_remove(Moments *moments, const double *row) {
  moments->count--;
  add_signed_row(moments, row, -1);
}

/* Terms that are still to be added up. */
typedef struct Terms {
  double values[2 * (SUM_LEVELS + 2) * SUM_LEVELS];
  size_t count;
} Terms;

/* Sums the terms by repeated error-free additions (Ogita, Rump and Oishi, 2005), until the last
 * term is the total and the others are its rounding errors. Overwrites the terms. */
static DoubleDouble distill(Terms *terms) {
  for (int pass = 0; pass < SUM_LEVELS && terms->count > 0; pass++) {
    size_t kept = 0;
    double rest = 0;
    double total = terms->values[0];
    for (size_t i = 1; i < terms->count; i++) {
      DoubleDouble sum = exact_sum(total, terms->values[i]);
      if (sum.low != 0) terms->values[kept++] = sum.low;
      rest += fabs(sum.low);
      total = sum.high;
    }
    terms->values[kept] = total;
    terms->count = kept + 1;
    if (rest <= 0x1p-50 * fabs(total)) break;
  }
  DoubleDouble total = {0};
  for (size_t i = 0; i < terms->count; i++) total = dd_add_double(total, terms->values[i]);
  return total;
}

static void gather_levels(const Moments *moments, size_t sum, Terms *terms) {
  for (size_t level = 0; level < SUM_LEVELS; level++) {
    double value = moments->values[level * moments->width + sum];
    if (value != 0) terms->values[terms->count++] = value;
  }
}

static void add_product(Terms *terms, double a, double b) {
  DoubleDouble product = exact_product(a, b);
  terms->values[terms->count++] = product.high;
  terms->values[terms->count++] = product.low;
}

double moments_mean(const Moments *moments, size_t feature) {
  Terms sum;
  sum.count = 0;
  gather_levels(moments, feature, &sum);
  return dd_divide(distill(&sum), (DoubleDouble){(double)moments->count, 0}).high;
}

/* n·Σx² − (Σx)², from exact products, so that cancellation loses no digits. */
static double scaled_inertia(const Moments *moments, size_t feature) {
  Terms sum;
  Terms squares;
  Terms result;
  sum.count = squares.count = result.count = 0;
  gather_levels(moments, feature, &sum);
  gather_levels(moments, moments->features + feature, &squares);
  gather_levels(moments, 2 * moments->features + feature, &squares);
  for (size_t i = 0; i < squares.count; i++)
    add_product(&result, (double)moments->count, squares.values[i]);
  for (size_t i = 0; i < sum.count; i++)
    for (size_t j = 0; j < sum.count; j++) add_product(&result, -sum.values[i], sum.values[j]);
  return larger(dd_value(distill(&result)), 0);
}

double moments_inertia(const Moments *moments) {
  double inertia = 0;
  for (size_t f = 0; f < moments->features; f++) inertia += scaled_inertia(moments, f);
  return inertia / (double)moments->count;
}
