/* Runs at least 3k² starts, PANEL at a time, through the kernel in tiny.inc. */
#include "core/methods/kmeans/tiny.h"

#include "core/methods/kmeans/kernels.h"

bool suits_tiny(const Space *space, const Points *points, size_t k) {
  const Metric *metric = space->rules.metric;
  return points->count <= TINY_ROWS && points->features <= TINY_FEATURES && k <= TINY_K &&
         metric->norm == NORM_SQUARED && !metric_has(metric, METRIC_IS_SPHERICAL);
}

void search_tiny(const Kernels *kernels, const Points *points, Random *random, size_t k,
                 double *centers) {
  size_t features = points->features;
  TinyProblem problem;
  problem.count = points->count;
  problem.features = features;
  problem.k = k;
  for (size_t i = 0; i < points->count; i++) {
    problem.weights[i] = points_weight(points, i);
    points_copy_row(points, i, problem.rows[i]);
  }
  double least = INFINITY;
  for (size_t starts = 0; starts < 3 * k * k; starts += PANEL) {
    double draws[TINY_K * PANEL];
    double found[TINY_K * TINY_FEATURES * PANEL];
    double inertias[PANEL];
    for (size_t i = 0; i < k * PANEL; i++) draws[i] = random_uniform(random);
    kmeans_kernels(kernels)->solve_tiny(&problem, draws, found, inertias);
    for (size_t lane = 0; lane < PANEL; lane++) {
      if (!(inertias[lane] < least * (1 - 1e-12))) continue;
      least = inertias[lane];
      for (size_t i = 0; i < k * features; i++) centers[i] = found[i * PANEL + lane];
    }
  }
}
