#include "core/methods/method.h"

#include "core/methods/hierarchy/cut.h"
#include "core/methods/kmeans/kmeans.h"
#include "core/methods/kmeans/optimum.h"
#include "core/methods/medoids/medoids.h"
#include "core/methods/medoids/pam.h"
#include "core/methods/mixture/selection.h"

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

/* Given distances may be 0 between different ids, which the metric then can't tell apart. */
size_t count_told_apart(const Dataset *dataset) {
  const Square *given = &dataset->distances;
  if (!given->values) return points_distinct(&dataset->points);
  size_t distinct = 0;
  for (size_t b = 0; b < given->count; b++) {
    size_t a = 0;
    while (a < b && square_row(given, b)[a] != 0) a++;
    distinct += a == b;
  }
  return distinct;
}

/* Small inputs keep PAM, which breaks ties as R does. */
static bool medians_are_medoids(const Dataset *dataset, const Request *request) {
  Metric metric = dataset->space.rules.metric;
  return request->method == METHOD_KMEDOIDS && dataset->points.features == 1 &&
         !request->restarts && !request->sample && !suits_pam(dataset->points.count, request->k) &&
         (metric_takes_root(metric) || metric == METRIC_MANHATTAN || metric == METRIC_CHEBYSHEV);
}

/* Each median is one of the points, and both are in ascending order. */
static uint32_t *optimal_medoids(Run *run, const Points *points, size_t k) {
  uint32_t *medoids = RUN_NEW(run, uint32_t, k);
  double *medians = RUN_NEW(run, double, k);
  if (!run_ok(run) || !optimal_centers(run, points, NORM_MANHATTAN, k, medians)) return NULL;
  for (uint32_t j = 0, point = 0; j < k; medoids[j++] = point++)
    while (points_value(points, point, 0) < medians[j]) point++;
  return medoids;
}

/* Each cluster's centre is its first representative. */
static bool fit_representatives(Run *run, const Dataset *dataset, const Request *request,
                                Partition *partition) {
  MedoidSettings settings = {
      request->k, request->seed, request->restarts, request->sample, request->representatives,
      NULL};
  size_t features = dataset->points.features;
  if (dataset->distances.values &&
      !check_k(run, request->k, count_told_apart(dataset), METRIC_PRECOMPUTED))
    return false;
  if (medians_are_medoids(dataset, request))
    settings.known = optimal_medoids(run, &dataset->points, request->k);
  if (!run_ok(run) ||
      !(request->method == METHOD_KMEDOIDS ? kmedoids_fit : clouds_fit)(run, dataset, &settings,
                                                                        partition) ||
      features == 0)
    return run_ok(run);
  const Representatives *representatives = partition->representatives;
  partition->centers = run_alloc(run, request->k, features * sizeof(double));
  for (size_t j = 0; j < request->k && partition->centers; j++)
    dataset_own_row(dataset, representatives->points[representatives->starts[j]],
                    partition->centers + j * features);
  return run_ok(run);
}

unsigned method_metrics(Method method) {
  if (method == METHOD_GMM) return 1U << METRIC_EUCLIDEAN;
  if (method == METHOD_KMEANS) return KMEANS_METRICS;
  return method_is_linkage(method) && goes_by_centers((Linkage)method) ? EUCLIDEAN_METRICS
                                                                       : ALL_METRICS;
}

bool check_k(Run *run, size_t k, size_t distinct, Metric metric) {
  if (k > distinct && run_ok(run)) run->largest_k = distinct;
  return k <= distinct ||
         run_fail(run, "k is %zu but there %s only %zu distinct row%s%s; choose k from 1 to %zu", k,
                  distinct == 1 ? "is" : "are", distinct, distinct == 1 ? "" : "s",
                  metric_is_spherical(metric) ? " under this metric" : "", distinct);
}

bool check_k_range(Run *run, size_t least, size_t most) {
  return least <= most ||
         run_fail(run, "\"k_min\" is %zu but \"k_max\" is %zu; raise the second", least, most);
}

bool fit_partition(Run *run, const Dataset *dataset, const Request *request, Partition *partition) {
  if (!check_k(run, request->k, dataset->points.count, dataset->space.rules.metric)) return false;
  switch (request->method) {
  case METHOD_KMEANS: return fit_kmeans(run, dataset, request, partition);
  case METHOD_GMM: return fit_mixture(run, dataset, request, partition);
  case METHOD_KMEDOIDS:
  case METHOD_DYNAMIC_CLOUDS: return fit_representatives(run, dataset, request, partition);
  default: return fit_tree(run, dataset, request, partition);
  }
}

/* How many rows can be told apart is known only to the method, so it is tried first. */
bool fit_as_requested(Run *run, const Dataset *dataset, const Hierarchy *hierarchy,
                      const Request *request, Partition *partition) {
  /* Building a tree uses up given distances, so a second try must cut the same one. */
  Hierarchy own = {0};
  if (!hierarchy && request->too_few == TOO_FEW_REDUCE && dataset->distances.values &&
      !series_open(run, dataset, request, &own))
    return false;
  if (!hierarchy) hierarchy = &own;
  *partition = (Partition){0};
  if (dataset->empty || series_fit(run, dataset, hierarchy, request, partition)) return run_ok(run);
  size_t distinct = run->largest_k;
  if (distinct > 0 && request->too_few == TOO_FEW_ERROR)
    run_add_advice(run, ", or set the option \"too_few\" to \"skip\" or \"reduce\"");
  if (distinct == 0 || request->too_few == TOO_FEW_ERROR || !run_retract_error(run)) return false;
  *partition = (Partition){0};
  if (request->too_few == TOO_FEW_SKIP) return true;
  Request reduced = *request;
  reduced.k = reduced.k_min = reduced.k_max = distinct;
  reduced.start = (Start){0};
  return fit_as_requested(run, dataset, hierarchy, &reduced, partition);
}
