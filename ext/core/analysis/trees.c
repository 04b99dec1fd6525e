#include "core/analysis/trees.h"

static bool method_takes(Method method, Metric metric) {
  return method_metrics(method) >> metric & 1;
}

bool tree_of_dataset(Run *run, const Dataset *dataset, Linkage linkage, Tree *tree) {
  TreeInput input = {&dataset->points, dataset->space.rules.metric,
                     dataset->distances.values ? &dataset->distances : NULL};
  return tree_build(run, &input, linkage, tree);
}

/* Given distances may be 0 between different ids, which no cut should part. */
static size_t cut_as_requested(Run *run, const Dataset *dataset, const Tree *tree,
                               const Request *request, uint32_t *labels) {
  if (!run_ok(run)) return 0;
  if (request->k == 0) return tree_cut_at_height(run, tree, request->height, labels);
  size_t distinct = tree->points;
  for (size_t i = 0; i < tree->count && tree->merges[i].height == 0; i++) distinct--;
  return check_k(run, request->k, distinct, dataset->space.rules.metric)
             ? tree_cut(run, tree, request->k, labels)
             : 0;
}

/* A stage that can't use the metric works on the same points by Euclidean distance. */
static Dataset dataset_for(const Dataset *dataset, Method method) {
  Dataset borrowed = *dataset;
  if (!method_takes(method, dataset->space.rules.metric))
    borrowed.space.rules.metric = METRIC_EUCLIDEAN;
  return borrowed;
}

/* The k-means centres as weighted points. Returns each centre's point; NULL on failure. */
static uint32_t *points_of_centers(Run *run, const Dataset *dataset, const Partition *stage,
                                   Points *centers) {
  *centers =
      (Points){.count = stage->k,
               .features = dataset->points.features,
               .doubles = space_embed_centers(run, &dataset->space, stage->centers, stage->k),
               .weights = RUN_ZEROED(run, double, stage->k)};
  if (!run_ok(run)) return NULL;
  for (size_t i = 0; i < dataset->points.count; i++)
    centers->weights[stage->labels[i]] += points_weight(&dataset->points, i);
  return points_collapse(run, centers, 0);
}

static size_t label_through_preclusters(Run *run, const Dataset *dataset, const Request *request,
                                        uint32_t *labels) {
  Dataset rows = dataset_for(dataset, METHOD_KMEANS);
  Request first = {.method = METHOD_KMEANS,
                   .k = request->preclusters,
                   .seed = request->seed,
                   .max_iter = request->max_iter};
  Partition stage;
  Dataset centers = {.space = dataset->space};
  Tree tree;
  if (!fit_partition(run, &rows, &first, &stage)) return 0;
  uint32_t *point_of_center = points_of_centers(run, &rows, &stage, &centers.points);
  uint32_t *center_labels = RUN_NEW(run, uint32_t, stage.k);
  if (!point_of_center || !tree_of_dataset(run, &centers, (Linkage)request->method, &tree))
    return 0;
  size_t k = cut_as_requested(run, &centers, &tree, request, center_labels);
  for (size_t i = 0; k > 0 && i < dataset->points.count; i++)
    labels[i] = center_labels[point_of_center[stage.labels[i]]];
  return k;
}

static size_t label_by_tree(Run *run, const Dataset *dataset, const Request *request,
                            uint32_t *labels) {
  size_t mark = run_mark(run);
  size_t k = 0;
  Tree tree;
  if (request->preclusters > 0 && request->k > request->preclusters)
    run_fail(run, "k is %zu but there are only %zu preclusters; ask for more of those", request->k,
             request->preclusters);
  else if (request->preclusters > 0 && request->preclusters < dataset->points.count)
    k = label_through_preclusters(run, dataset, request, labels);
  else if (tree_of_dataset(run, dataset, (Linkage)request->method, &tree))
    k = cut_as_requested(run, dataset, &tree, request, labels);
  run_release(run, mark);
  return k;
}

static bool partition_by_tree(Run *run, const Dataset *labelled, const Space *space,
                              const Request *request, Partition *partition) {
  const Points *points = &labelled->points;
  *partition = (Partition){.labels = RUN_NEW(run, uint32_t, points->count), .converged = true};
  partition->k = label_by_tree(run, labelled, request, partition->labels);
  if (!run_ok(run) || !metric_has_means(space->rules.metric)) return run_ok(run);
  return partition_center(run, partition, space, points) && partition_sort(run, partition, points);
}

bool fit_tree(Run *run, const Dataset *dataset, const Request *request, Partition *partition) {
  if (!partition_by_tree(run, dataset, &dataset->space, request, partition)) return false;
  return !partition->centers ||
         partition_measure(run, partition, &dataset->space, &dataset->points);
}

double *centers_from_tree(Run *run, const Dataset *dataset, Linkage linkage, size_t k) {
  Dataset borrowed = dataset_for(dataset, (Method)linkage);
  Request request = {.method = (Method)linkage, .k = k};
  Partition partition;
  if (!partition_by_tree(run, &borrowed, &dataset->space, &request, &partition)) return NULL;
  run_free(run, partition.labels);
  return partition.centers;
}
