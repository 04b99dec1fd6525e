/* Systematic sampling (Madow, 1949): from a random start, takes a point each time the cumulative
 * inclusion probability has grown by 1. */
#include "core/data/sample.h"

enum { PROBABILITY_STEP = 8 };
enum { DRAW_EXCESS = 2 }; /* the most points that are drawn beyond `size` */

/* Capping probabilities at 1 shrinks the expected sample, so the rate is raised, up to four times,
 * until that is over 80% of `size`. */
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

static double chance_of(const InclusionProbabilities *probabilities, size_t point) {
  return smaller(1, probabilities->rate * probabilities->importance[point]);
}

bool inclusion_probabilities_new(Run *run, size_t count, const double *importance, size_t size,
                                 InclusionProbabilities *probabilities) {
  *probabilities =
      (InclusionProbabilities){size, importance, drawing_rate(importance, count, size),
                               RUN_NEW(run, double, divide_up(count, PROBABILITY_STEP))};
  double total = 0;
  for (size_t first = 0; first < count && run_poll(run, PROBABILITY_STEP);
       first += PROBABILITY_STEP) {
    double sum = 0;
    for (size_t i = first; i < smaller_size(first + PROBABILITY_STEP, count); i++)
      sum += chance_of(probabilities, i);
    probabilities->totals[first / PROBABILITY_STEP] = total += sum;
  }
  return run_ok(run);
}

bool draw_points(Run *run, const Points *points, const InclusionProbabilities *probabilities,
                 Random *random, Draw *draw) {
  size_t room = probabilities->size + DRAW_EXCESS;
  *draw = (Draw){0, RUN_NEW(run, uint32_t, room), RUN_NEW(run, double, room)};
  if (!run_ok(run)) return false;
  double next = 1 - random_uniform(random);
  for (size_t step = 0; step < divide_up(points->count, PROBABILITY_STEP); step++) {
    if (probabilities->totals[step] < next) continue;
    double position = step ? probabilities->totals[step - 1] : 0;
    size_t end = smaller_size((step + 1) * PROBABILITY_STEP, points->count);
    for (size_t i = step * PROBABILITY_STEP; i < end && draw->count < room; i++) {
      double chance = chance_of(probabilities, i);
      position += chance;
      if (position < next || chance == 0) continue;
      next++;
      draw->points[draw->count] = (uint32_t)i;
      draw->weights[draw->count++] = points_weight(points, i) / chance;
    }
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
