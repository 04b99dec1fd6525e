/* Each cluster's sums fill whole cache lines, so threads on different clusters share none. */
#include "core/data/sums.h"

#include <string.h>

enum { TALLY_DOUBLES = 4, LINE_DOUBLES = 8 };
_Static_assert(sizeof(Tally) <= TALLY_DOUBLES * sizeof(double), "the tally fits its place");

static double *high_parts(const Sums *sums, size_t cluster) {
  return sums->values + cluster * sums->stride + TALLY_DOUBLES;
}

bool sums_new(Run *run, Sums *sums, size_t clusters, size_t features) {
  size_t stride = divide_up(TALLY_DOUBLES + 2 * features, LINE_DOUBLES) * LINE_DOUBLES;
  double *values = run_alloc_zeroed(run, clusters, stride * sizeof(double));
  *sums = (Sums){run->resources.kernels, features, stride, values};
  return values != NULL;
}

/* A negative weight takes a member out. False if that empties the cluster, which is then cleared of
 * its rounding errors. */
static bool count_member(const Sums *sums, size_t cluster, double weight) {
  Tally *tally = sums_tally(sums, cluster);
  tally->members = weight > 0 ? tally->members + 1 : tally->members - 1;
  tally->weight = dd_add_double(tally->weight, weight);
  if (tally->members == 0) memset(tally, 0, sums->stride * sizeof(double));
  return tally->members > 0;
}

void sums_move(const Sums *sums, const Points *points, size_t point, uint32_t from, uint32_t to,
               double *buffer) {
  const uint32_t sides[] = {from, to};
  const double *row = points_row(points, point, sums->kernels, buffer);
  for (size_t side = 0; side < 2; side++) {
    double weight = side ? points_weight(points, point) : -points_weight(points, point);
    if (sides[side] == NO_POINT || !count_member(sums, sides[side], weight)) continue;
    double *high = high_parts(sums, sides[side]);
    sums->kernels->add_row(high, high + sums->features, row, sums->features, weight);
  }
}

bool sums_add_points(Run *run, const Sums *sums, const Points *points, const uint32_t *labels) {
  double *buffer = RUN_NEW(run, double, points->features);
  for (size_t i = 0; i < points->count && run_poll(run, 20 + points->features); i++) {
    if (i + 2 < points->count) points_prefetch(points, i + 2);
    sums_move(sums, points, i, NO_POINT, labels ? labels[i] : 0, buffer);
  }
  run_free(run, buffer);
  return run_ok(run);
}

void sums_mean(const Sums *sums, size_t cluster, double *mean, double *remainder) {
  const double *high = high_parts(sums, cluster);
  const double *low = high + sums->features;
  DoubleDouble weight = sums_tally(sums, cluster)->weight;
  sums->kernels->divide_sums(high, sums->features, weight, mean);
  for (size_t f = 0; remainder && f < sums->features; f++)
    remainder[f] = dd_divide((DoubleDouble){high[f], low[f]}, weight).low;
}

bool points_mean(Run *run, const Points *points, double *mean) {
  Sums sums;
  if (!sums_new(run, &sums, 1, points->features) || !sums_add_points(run, &sums, points, NULL))
    return false;
  sums_mean(&sums, 0, mean, NULL);
  run_free(run, sums.values);
  return true;
}
