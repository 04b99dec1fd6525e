/* All but the mean distance come from the clusters' sizes, means and sums of squares. SCORE_CS is
 * the within-cluster sum of squares over size · (least squared distance between two means). */
#include "core/quality/scores.h"

#include "core/result/inertia.h"

static double ratio(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : NAN;
}

/* Each cluster's mean Euclidean distance to its mean; NULL on failure. */
static double *mean_radii(Run *run, const Points *points, const uint32_t *labels,
                          const Inertia *inertia) {
  double *radii = RUN_ZEROED(run, double, inertia->k);
  double *squares = RUN_NEW(run, double, points->count);
  measure_to_centers(run, points, labels, inertia->means, NORM_SQUARED, squares);
  if (!run_ok(run)) return NULL;
  for (size_t i = 0; i < points->count; i++)
    radii[labels[i]] += points_weight(points, i) * sqrt(squares[i]) / inertia->sizes[labels[i]];
  return radii;
}

static void compare_centers(Run *run, const Inertia *inertia, const double *radii, size_t features,
                            double *scores) {
  double closest = INFINITY;
  double worst_total = 0;
  size_t used = 0;
  for (size_t a = 0; a < inertia->k && run_poll(run, inertia->k * (features + 20)); a++) {
    if (inertia->sizes[a] == 0) continue;
    double worst = 0;
    for (size_t b = 0; b < inertia->k; b++) {
      if (b == a || inertia->sizes[b] == 0) continue;
      double square = distance_between(inertia->means + a * features, inertia->means + b * features,
                                       features, NORM_SQUARED);
      closest = smaller(closest, square);
      if (square > 0) worst = larger(worst, (radii[a] + radii[b]) / sqrt(square));
    }
    worst_total += worst;
    used++;
  }
  if (used < 2 || closest == 0) return;
  scores[SCORE_CS] = inertia->total_within / (scores[SCORE_SIZE] * closest);
  scores[SCORE_DAVIES_BOULDIN] = worst_total / (double)used;
}

bool scores_measure(Run *run, const Points *points, const Metric *metric,
                    const Partition *partition, bool compares, double *scores) {
  for (size_t i = 0; i < SCORE_COUNT; i++) scores[i] = NAN;
  scores[SCORE_K] = (double)partition->k;
  double size = scores[SCORE_SIZE] = points_total_weight(points);
  double distance = partition->distances ? 0 : NAN;
  for (size_t i = 0; i < points->count && partition->distances; i++)
    distance += points_weight(points, i) * partition->distances[i];
  scores[SCORE_MEAN_DISTANCE] = distance / size;
  size_t mark = run_mark(run);
  Inertia inertia;
  if (!metric_has(metric, METRIC_HAS_MEANS) ||
      !inertia_decompose(run, points, partition->labels, partition->k, &inertia))
    return run_ok(run);
  double within = scores[SCORE_WITHIN] = inertia.total_within;
  double between = scores[SCORE_BETWEEN] = inertia.total_between;
  double used = 0;
  for (size_t j = 0; j < inertia.k; j++) used += inertia.sizes[j] > 0;
  scores[SCORE_TOTAL] = within + between;
  scores[SCORE_EXPLAINED] = ratio(between, within + between);
  scores[SCORE_CALINSKI_HARABASZ] = ratio(ratio(between, used - 1), ratio(within, size - used));
  const double *radii = compares ? mean_radii(run, points, partition->labels, &inertia) : NULL;
  if (radii) compare_centers(run, &inertia, radii, points->features, scores);
  run_release(run, mark);
  return run_ok(run);
}
