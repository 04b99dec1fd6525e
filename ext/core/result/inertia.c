#include "core/result/inertia.h"

#include "core/base/linalg.h"
#include "core/data/sums.h"
#include "core/result/partition.h"

/* The means' rounding errors are carried along: far from the origin they are not negligible
 * beside the distances between the means. */
static void add_up_between(Inertia *inertia, const double *remainders, size_t features) {
  for (size_t f = 0; f < features; f++) {
    DoubleDouble sum = {0};
    DoubleDouble weight = {0};
    for (size_t j = 0; j < inertia->k; j++) {
      DoubleDouble mean = {inertia->means[j * features + f], remainders[j * features + f]};
      sum = dd_add(sum, dd_multiply(mean, (DoubleDouble){inertia->sizes[j], 0}));
      weight = dd_add_double(weight, inertia->sizes[j]);
    }
    DoubleDouble overall = dd_divide(sum, weight);
    for (size_t j = 0; j < inertia->k && inertia->k > 1; j++) {
      DoubleDouble mean = {inertia->means[j * features + f], remainders[j * features + f]};
      double difference = dd_value(dd_subtract(mean, overall));
      inertia->between[j] += inertia->sizes[j] * difference * difference;
    }
  }
}

static void add_up_within(Run *run, Inertia *inertia, const Points *points, const uint32_t *labels,
                          const double *remainders) {
  size_t features = points->features;
  double *distances = RUN_NEW(run, double, points->count);
  DoubleDouble *totals = RUN_ZEROED(run, DoubleDouble, inertia->k);
  measure_to_centers(run, points, labels, inertia->means, NORM_SQUARED, distances);
  if (!run_ok(run)) return;
  for (size_t i = 0; i < points->count; i++)
    totals[labels[i]] = dd_add_double(totals[labels[i]], points_weight(points, i) * distances[i]);
  for (size_t j = 0; j < inertia->k; j++) {
    double rounding = dot_product(remainders + j * features, remainders + j * features, features);
    inertia->within[j] = larger(dd_value(totals[j]) - inertia->sizes[j] * rounding, 0);
  }
}

bool inertia_decompose(Run *run, const Points *points, const uint32_t *labels, size_t k,
                       Inertia *inertia) {
  size_t features = points->features;
  *inertia = (Inertia){.k = k,
                       .sizes = RUN_NEW(run, double, k),
                       .means = run_alloc_zeroed(run, k, features * sizeof(double)),
                       .within = RUN_ZEROED(run, double, k),
                       .between = RUN_ZEROED(run, double, k)};
  size_t mark = run_mark(run);
  double *remainders = run_alloc_zeroed(run, k, features * sizeof(double));
  Sums sums;
  if (!sums_new(run, &sums, k, features) || !sums_add_points(run, &sums, points, labels))
    return false;
  for (size_t j = 0; j < k; j++) {
    inertia->sizes[j] = sums_weight(&sums, j);
    if (inertia->sizes[j] > 0)
      sums_mean(&sums, j, inertia->means + j * features, remainders + j * features);
  }
  add_up_within(run, inertia, points, labels, remainders);
  add_up_between(inertia, remainders, features);
  for (size_t j = 0; j < k; j++) {
    inertia->total_within += inertia->within[j];
    inertia->total_between += inertia->between[j];
  }
  run_release(run, mark);
  return run_ok(run);
}
