#include "core/space/centers.h"

#include <string.h>

/* A difference is exact if the two are within a factor of 2 (Sterbenz's lemma). */
static double exact_shift(const Points *points, size_t feature) {
  double middle = points_value(points, points->count / 2, feature);
  for (size_t i = 0; i < points->count; i++) {
    double ratio = middle == 0 ? 0 : points_value(points, i, feature) / middle;
    if (ratio < 0.6 || ratio > 1.9) return 0;
  }
  return middle;
}

bool centers_new(Run *run, Centers *centers, const Points *points, bool merges) {
  size_t features = points->features;
  *centers = (Centers){.kernels = run->resources.kernels, .points = points};
  if (!merges) return run_ok(run);
  centers->places = RUN_NEW(run, uint32_t, points->count);
  centers->merged = run_alloc(run, points->count / 2, features * sizeof(double));
  centers->vacant = RUN_NEW(run, uint32_t, points->count / 2);
  centers->buffer = RUN_NEW(run, double, 2 * features);
  double *shift = RUN_NEW(run, double, features);
  if (!run_ok(run)) return false;
  memset(centers->places, 0xff, points->count * sizeof(uint32_t));
  for (size_t f = 0; f < features; f++) {
    shift[f] = exact_shift(points, f);
    if (shift[f] != 0) centers->shift = shift;
  }
  return true;
}

double centers_merge(Centers *centers, size_t kept, size_t other, double share) {
  size_t features = centers->points->features;
  const double *a = centers_get(centers, kept, centers->buffer);
  const double *b = centers_get(centers, other, centers->buffer + features);
  double distance = distance_between(a, b, features, NORM_SQUARED);
  if (centers->places[other] != NO_POINT)
    centers->vacant[centers->vacancies++] = centers->places[other];
  if (centers->places[kept] == NO_POINT)
    centers->places[kept] =
        centers->vacancies ? centers->vacant[--centers->vacancies] : (uint32_t)centers->used++;
  double *center = centers->merged + centers->places[kept] * features;
  /* Stepping from the nearer end loses the fewest digits. */
  for (size_t f = 0; f < features; f++)
    center[f] = share <= 0.5 ? a[f] + (b[f] - a[f]) * share : b[f] + (a[f] - b[f]) * (1 - share);
  return distance;
}
