/* Importance is found twice: about one centre, to draw the sample for seeding, and then about the k
 * seeds. */
#include "core/methods/kmeans/summary.h"

#include "core/methods/kmeans/seeding.h"
#include "core/result/partition.h"

static bool weigh_points(Run *run, const Points *points, Norm norm, const double *centers, size_t k,
                         double *importance) {
  uint32_t *labels = RUN_ZEROED(run, uint32_t, points->count);
  Panels panels;
  if (!panels_new(run, &panels, k, points->features)) return false;
  panels_fill(&panels, centers, NULL, k);
  if (k == 1)
    measure_to_centers(run, points, NULL, centers, norm, importance);
  else
    find_nearest(run, points, &panels, norm, (NearestLists){importance, NULL, labels});
  double *floors = cluster_sizes(run, points, labels, k);
  if (!floors) return false;
  for (size_t j = 0; j < k; j++) floors[j] = 1 / ((double)k * floors[j]);
  double cost = 0;
  for (size_t i = 0; i < points->count; i++) cost += points_weight(points, i) * importance[i];
  double factor = cost > 1e-300 ? 1 / cost : 0;
  for (size_t i = 0; i < points->count; i++)
    importance[i] = points_weight(points, i) * (importance[i] * factor + floors[labels[i]]);
  return true;
}

double *point_importance(Run *run, const Points *points, Norm norm, size_t k, size_t size,
                         Random *random) {
  double *importance = RUN_NEW(run, double, points->count);
  size_t mark = run_mark(run);
  double *centers = run_alloc(run, k, points->features * sizeof(double));
  if (!centers) return NULL;
  points_copy_row(points, points->count / 2, centers);
  InclusionProbabilities probabilities;
  Points sample;
  if (!weigh_points(run, points, norm, centers, 1, importance) ||
      !inclusion_probabilities_new(run, points->count, importance, size, &probabilities) ||
      !summarize_points(run, points, &probabilities, random, &sample) ||
      !seed_centers(run, &sample, norm, SEEDING_KMEANS_PLUS_PLUS, random, k, centers) ||
      !weigh_points(run, points, norm, centers, k, importance))
    return NULL;
  run_release(run, mark);
  return importance;
}

bool summarize_points(Run *run, const Points *points, const InclusionProbabilities *probabilities,
                      Random *random, Points *summary) {
  Draw draw;
  *summary = (Points){0};
  if (!draw_points(run, points, probabilities, random, &draw) ||
      !points_of_draw(run, points, &draw, summary))
    return false;
  run_free(run, draw.points);
  run_free(run, points_deduplicate(run, summary, 0));
  return run_ok(run);
}
