#include "core/space/sample.h"

enum { DRAW_EXCESS = 2 }; /* the most points that are drawn beyond `size` */

/* Points that would be drawn more than once leave draws unused, so the rate is raised a few times.
 */
static double drawing_rate(const double *importance, size_t count, size_t size) {
  double rate = (double)size / 2;
  for (int round = 0; round < 4; round++) {
    double expected = 0;
    for (size_t i = 0; i < count; i++) expected += smaller(1, rate * importance[i]);
    if (expected > 0.8 * (double)size) break;
    rate *= (double)size / expected;
  }
  return rate;
}

bool draw_points(Run *run, const Points *points, const double *importance, size_t size,
                 Random *random, Draw *draw) {
  size_t room = size + DRAW_EXCESS;
  *draw = (Draw){0, RUN_NEW(run, uint32_t, room), RUN_NEW(run, double, room)};
  if (!run_ok(run)) return false;
  double rate = drawing_rate(importance, points->count, size);
  double position = random_uniform(random);
  for (size_t i = 0; i < points->count && draw->count < room; i++) {
    double chance = smaller(1, rate * importance[i]);
    position += chance;
    if (position < 1) continue;
    position -= 1;
    draw->points[draw->count] = (uint32_t)i;
    draw->weights[draw->count++] = points_weight(points, i) / chance;
  }
  return true;
}

bool points_of_draw(Run *run, const Points *points, const Draw *draw, Points *copy) {
  size_t features = points->features;
  *copy = (Points){.count = draw->count,
                   .features = features,
                   .doubles = run_alloc(run, draw->count, features * sizeof(double)),
                   .weights = draw->weights};
  for (size_t i = 0; i < draw->count && copy->doubles; i++)
    points_copy_row(points, draw->points[i], copy->doubles + i * features);
  return run_ok(run);
}
