#include "core/methods/hierarchy/cut.h"

bool tree_of_dataset(Run *run, const Dataset *dataset, Linkage linkage, Tree *tree) {
  TreeInput input = {&dataset->points, dataset->space.rules.metric,
                     dataset->distances.values ? &dataset->distances : NULL};
  return tree_build(run, &input, linkage, tree);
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
               .weights = cluster_sizes(run, &dataset->points, stage->labels, stage->k)};
  return run_ok(run) ? points_collapse(run, centers, 0) : NULL;
}

static bool build_on_preclusters(Run *run, const Dataset *dataset, const Request *request,
                                 Hierarchy *hierarchy) {
  Dataset rows = dataset_for(dataset, METHOD_KMEANS);
  Request first = {.method = METHOD_KMEANS,
                   .k = request->preclusters,
                   .seed = request->seed,
                   .max_iter = request->max_iter};
  Partition stage;
  Dataset centers = {.space = dataset->space};
  if (!fit_partition(run, &rows, &first, &stage)) return false;
  uint32_t *point_of_center = points_of_centers(run, &rows, &stage, &centers.points);
  if (!point_of_center) return false;
  hierarchy->leaves = stage.labels;
  for (size_t i = 0; i < dataset->points.count; i++)
    stage.labels[i] = point_of_center[stage.labels[i]];
  return tree_of_dataset(run, &centers, (Linkage)request->method, &hierarchy->tree);
}

static bool hierarchy_build(Run *run, const Dataset *dataset, const Request *request,
                            Hierarchy *hierarchy) {
  *hierarchy = (Hierarchy){0};
  if (request->preclusters > 0 && request->k > request->preclusters)
    return run_fail(run, "k is %zu but there are only %zu preclusters; ask for more of those",
                    request->k, request->preclusters);
  if (request->preclusters > 0 && request->preclusters < dataset->points.count)
    return build_on_preclusters(run, dataset, request, hierarchy);
  return tree_of_dataset(run, dataset, (Linkage)request->method, &hierarchy->tree);
}

/* Sets the partition's k and its labels. */
static bool label_by_cut(Run *run, const Dataset *dataset, const Hierarchy *hierarchy,
                         const Request *request, Partition *partition) {
  const Tree *tree = &hierarchy->tree;
  uint32_t *labels = hierarchy->leaves ? RUN_NEW(run, uint32_t, tree->points) : partition->labels;
  if (!run_ok(run) || !check_k(run, request->k, tree_distinct(tree), dataset->space.rules.metric))
    return false;
  partition->k = request->k ? tree_cut(run, tree, request->k, labels)
                            : tree_cut_at_height(run, tree, request->height, labels);
  for (size_t i = 0; i < dataset->points.count && hierarchy->leaves && partition->k > 0; i++)
    partition->labels[i] = labels[hierarchy->leaves[i]];
  return run_ok(run);
}

static Partition unlabelled(Run *run, const Dataset *dataset) {
  return (Partition){.labels = RUN_NEW(run, uint32_t, dataset->points.count), .converged = true};
}

static bool label_by_tree(Run *run, const Dataset *dataset, const Request *request,
                          Partition *partition) {
  *partition = unlabelled(run, dataset);
  size_t mark = run_mark(run);
  Hierarchy hierarchy;
  if (hierarchy_build(run, dataset, request, &hierarchy))
    label_by_cut(run, dataset, &hierarchy, request, partition);
  run_release(run, mark);
  return run_ok(run);
}

static bool center_clusters(Run *run, const Dataset *dataset, Partition *partition) {
  return partition_center(run, partition, &dataset->space, &dataset->points) &&
         partition_sort(run, partition, &dataset->points);
}

static bool finish_partition(Run *run, const Dataset *dataset, Partition *partition) {
  return !metric_has_means(dataset->space.rules.metric) ||
         (center_clusters(run, dataset, partition) &&
          partition_measure(run, partition, &dataset->space, &dataset->points));
}

bool hierarchy_cut(Run *run, const Dataset *dataset, const Hierarchy *hierarchy,
                   const Request *request, Partition *partition) {
  *partition = unlabelled(run, dataset);
  return label_by_cut(run, dataset, hierarchy, request, partition) &&
         finish_partition(run, dataset, partition);
}

bool series_open(Run *run, const Dataset *dataset, const Request *request, Hierarchy *hierarchy) {
  *hierarchy = (Hierarchy){0};
  return method_is_linkage(request->method) ? hierarchy_build(run, dataset, request, hierarchy)
                                            : run_ok(run);
}

bool series_fit(Run *run, const Dataset *dataset, const Hierarchy *hierarchy,
                const Request *request, Partition *partition) {
  return hierarchy->tree.points ? hierarchy_cut(run, dataset, hierarchy, request, partition)
                                : fit_partition(run, dataset, request, partition);
}

bool fit_tree(Run *run, const Dataset *dataset, const Request *request, Partition *partition) {
  return label_by_tree(run, dataset, request, partition) &&
         finish_partition(run, dataset, partition);
}

double *centers_from_tree(Run *run, const Dataset *dataset, Linkage linkage, size_t k) {
  Dataset borrowed = dataset_for(dataset, (Method)linkage);
  Request request = {.method = (Method)linkage, .k = k};
  Partition partition;
  if (!label_by_tree(run, &borrowed, &request, &partition) ||
      !center_clusters(run, dataset, &partition))
    return NULL;
  run_free(run, partition.labels);
  return partition.centers;
}
