#include "core/analysis/fit.h"

#include "core/analysis/mixtures.h"
#include "core/analysis/trees.h"
#include "core/kmeans/kmeans.h"

static bool check_centers(Run *run, const Matrix *centers, size_t k, size_t features) {
  if (centers->rows != k)
    return run_fail(run, "\"init\" has %zu centres but k is %zu; give one centre for each cluster",
                    centers->rows, k);
  return centers->columns == features ||
         run_fail(run,
                  "the centres in \"init\" have %zu values each but the rows have %zu features",
                  centers->columns, features);
}

static bool fit_kmeans(Run *run, const Dataset *dataset, const Request *request,
                       Partition *partition) {
  Matrix centers = request->start.centers;
  /* With one feature, a flat list is a list of centres. With k = 1 it is the one centre. */
  if (request->k == 1 && centers.columns == 1) centers = (Matrix){centers.values, 1, centers.rows};
  if (centers.values && !check_centers(run, &centers, request->k, dataset->points.features))
    return false;
  if (request->start.from_tree)
    centers.values = centers_from_tree(run, dataset, request->start.linkage, request->k);
  KmeansSettings settings = {.k = request->k,
                             .seed = request->seed,
                             .textbook = request->start.chosen || request->restarts > 0,
                             .seeding = request->start.seeding,
                             .centers = centers.values,
                             .restarts = larger_size(request->restarts, 1),
                             .max_iter = request->max_iter,
                             .tol = request->tol};
  return kmeans_fit(run, &dataset->space, &dataset->points, &settings, partition);
}

unsigned method_metrics(Method method) {
  Linkage linkage = (Linkage)method;
  if (method == METHOD_GMM) return 1U << METRIC_EUCLIDEAN;
  if (method == METHOD_KMEANS) return KMEANS_METRICS;
  return linkage == LINKAGE_WARD || linkage == LINKAGE_CENTROID || linkage == LINKAGE_MEDIAN
             ? EUCLIDEAN_METRICS
             : ALL_METRICS;
}

bool check_k(Run *run, size_t k, size_t distinct, Metric metric) {
  return k <= distinct ||
         run_fail(run, "k is %zu but there %s only %zu distinct row%s%s; choose k from 1 to %zu", k,
                  distinct == 1 ? "is" : "are", distinct, distinct == 1 ? "" : "s",
                  metric_is_spherical(metric) ? " under this metric" : "", distinct);
}

bool fit_partition(Run *run, const Dataset *dataset, const Request *request, Partition *partition) {
  if (!check_k(run, request->k, dataset->points.count, dataset->space.rules.metric)) return false;
  switch (request->method) {
  case METHOD_KMEANS: return fit_kmeans(run, dataset, request, partition);
  case METHOD_GMM: return fit_mixture(run, dataset, request, partition);
  default: return fit_tree(run, dataset, request, partition);
  }
}
