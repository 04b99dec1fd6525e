#include "core/methods/kmeans/few.h"

#include "core/methods/kmeans/kernels.h"

bool suits_few(const Space *space, const Points *points, size_t k) {
  const Metric *metric = space->rules.metric;
  return points->count <= HANDFUL_ROWS && points->features <= HANDFUL_FEATURES && k <= HANDFUL_K &&
         metric->norm == NORM_SQUARED && !metric_has(metric, METRIC_IS_SPHERICAL);
}

void search_few(const Kernels *kernels, const Points *points, Random *random, size_t k,
                double *centers) {
  size_t features = points->features;
  Handful handful;
  handful.count = points->count;
  handful.features = features;
  handful.k = k;
  for (size_t i = 0; i < points->count; i++) {
    handful.weights[i] = points_weight(points, i);
    points_copy_row(points, i, handful.rows[i]);
  }
  double least = INFINITY;
  for (size_t starts = 0; starts < 3 * k * k; starts += PANEL) {
    double draws[HANDFUL_K * PANEL];
    double found[HANDFUL_K * HANDFUL_FEATURES * PANEL];
    double inertias[PANEL];
    for (size_t i = 0; i < k * PANEL; i++) draws[i] = random_uniform(random);
    kmeans_kernels(kernels)->search_handful(&handful, draws, found, inertias);
    for (size_t lane = 0; lane < PANEL; lane++) {
      if (!(inertias[lane] < least * (1 - 1e-12))) continue;
      least = inertias[lane];
      for (size_t i = 0; i < k * features; i++) centers[i] = found[i * PANEL + lane];
    }
  }
}
