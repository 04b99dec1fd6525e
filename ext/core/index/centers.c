/* Merged centres are double-doubles in a pool, whose places are reused after later merges. */
#include "core/index/centers.h"

#include "core/base/double_double.h"

#include <float.h>
#include <string.h>

bool centers_new(Run *run, Centers *centers, const Points *points, bool merges) {
  *centers = (Centers){.kernels = run->resources.kernels, .points = points};
  if (!merges) return run_ok(run);
  centers->places = RUN_NEW(run, uint32_t, points->count);
  centers->merged = run_alloc(run, points->count / 2, 2 * points->features * sizeof(double));
  centers->vacant = RUN_NEW(run, uint32_t, points->count / 2);
  if (run_ok(run)) memset(centers->places, 0xff, points->count * sizeof(uint32_t));
  return run_ok(run);
}

static inline DoubleDouble coordinate(const Points *points, size_t cluster, const double *stored,
                                      size_t feature) {
  return stored ? (DoubleDouble){stored[feature], stored[points->features + feature]}
                : (DoubleDouble){points_value(points, cluster, feature), 0};
}

double centers_squared_distance(const Centers *centers, size_t a, size_t b) {
  const Points *points = centers->points;
  const double *left = centers_stored(centers, a);
  const double *right = centers_stored(centers, b);
  double distance = 0;
  for (size_t f = 0; f < points->features; f++)
    distance = norm_add(
        distance, dd_difference(coordinate(points, b, right, f), coordinate(points, a, left, f)),
        NORM_SQUARED);
  return distance;
}

double centers_rounding(const Centers *centers, size_t cluster, Norm norm) {
  const double *stored = centers_stored(centers, cluster);
  double rounding = 0;
  for (size_t f = 0; f < centers->points->features; f++)
    rounding = norm_add(rounding,
                        DBL_EPSILON * coordinate(centers->points, cluster, stored, f).high, norm);
  return rounding;
}

double centers_merge(Centers *centers, size_t kept, size_t other, double share) {
  const Points *points = centers->points;
  const double *left = centers_stored(centers, kept);
  const double *right = centers_stored(centers, other);
  if (right) centers->vacant[centers->vacancies++] = centers->places[other];
  if (centers->places[kept] == NO_POINT)
    centers->places[kept] =
        centers->vacancies ? centers->vacant[--centers->vacancies] : (uint32_t)centers->used++;
  double *center = centers->merged + centers->places[kept] * 2 * points->features;
  double distance = 0;
  for (size_t f = 0; f < points->features; f++) {
    DoubleDouble a = coordinate(points, kept, left, f);
    DoubleDouble b = coordinate(points, other, right, f);
    double gap = dd_difference(b, a);
    /* Stepping from the nearer end loses the fewest digits. */
    DoubleDouble mean = share <= 0.5 ? exact_sum(a.high, a.low + gap * share)
                                     : exact_sum(b.high, b.low - gap * (1 - share));
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): centres that merge have this array.
    center[f] = mean.high;
    center[points->features + f] = mean.low;
    distance += gap * gap;
  }
  return distance;
}
