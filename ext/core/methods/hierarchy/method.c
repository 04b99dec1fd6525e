/* Builds the tree once as a Series, on the points or on k-means preclusters, and cuts it for each
 * request. */
#include "core/methods/hierarchy/method.h"

#include "core/methods/kmeans/method.h"

static const Property tree_options[] = {{"height", PROPERTY_AMOUNT, offsetof(TreeOptions, height),
                                         NULL, "cuts the tree there, in place of k"},
                                        {"preclusters", PROPERTY_POSITIVE,
                                         offsetof(TreeOptions, preclusters), NULL,
                                         "builds the tree on this many k-means centres"}};

static const TreeOptions tree_defaults = {.height = -1};

static bool check_tree_options(Run *run, const Request *request, const Metric *metric) {
  const TreeOptions *options = request->settings;
  return !options->preclusters || metric_has(metric, METRIC_HAS_MEANS) ||
         run_fail(run,
                  "the option \"preclusters\" does not apply under the metric \"%s\"; leave it out",
                  metric->name);
}

/* The k-means centres as weighted points. Returns each centre's point; NULL on failure. */
static uint32_t *points_of_centers(Run *run, const Dataset *dataset, const Partition *stage,
                                   Points *centers) {
  *centers =
      (Points){.count = stage->k,
               .features = dataset->points.features,
               .doubles = space_embed_centers(run, &dataset->space, stage->centers, stage->k),
               .weights = cluster_sizes(run, &dataset->points, stage->labels, stage->k)};
  return run_ok(run) ? points_deduplicate(run, centers, 0) : NULL;
}

static bool build_on_preclusters(Run *run, const Dataset *dataset, const Request *request,
                                 Hierarchy *hierarchy) {
  const TreeOptions *options = request->settings;
  Dataset rows = dataset_with_traits(dataset, kmeans_method.metric_traits);
  Request first = {&kmeans_method, kmeans_method.defaults, options->preclusters,
                   .seed = request->seed};
  Partition stage;
  Dataset centers = {.space = dataset->space};
  if (!fit_partition(run, &rows, &first, NULL, &stage)) return false;
  uint32_t *point_of_center = points_of_centers(run, &rows, &stage, &centers.points);
  if (!point_of_center) return false;
  hierarchy->leaves = stage.labels;
  for (size_t i = 0; i < dataset->points.count; i++)
    stage.labels[i] = point_of_center[stage.labels[i]];
  return tree_build(run, &centers, (Linkage)request->method->variant, &hierarchy->tree);
}

static bool takes_preclusters(const Dataset *dataset, const TreeOptions *options) {
  return options->preclusters > 0 && options->preclusters < dataset->points.count;
}

static Series *open_hierarchy(Run *run, const Dataset *dataset, const Request *request) {
  const TreeOptions *options = request->settings;
  if (options->preclusters > 0 && request->k > options->preclusters)
    run_fail(run, "k is %zu but there are only %zu preclusters; ask for more of those", request->k,
             options->preclusters);
  Hierarchy *hierarchy = RUN_ZEROED(run, Hierarchy, 1);
  if (!hierarchy ||
      !(takes_preclusters(dataset, options)
            ? build_on_preclusters(run, dataset, request, hierarchy)
            : tree_build(run, dataset, (Linkage)request->method->variant, &hierarchy->tree)))
    return NULL;
  hierarchy->series.largest_k = tree_distinct(&hierarchy->tree);
  return &hierarchy->series;
}

/* The height of the next merge, minus that of the merge that leaves k clusters. */
static double jump_at(const Tree *tree, size_t k) {
  if (k == 1) return NAN;
  size_t next = tree->points - k;
  return tree->merges[next].height - (next ? tree->merges[next - 1].height : 0);
}

static bool label_by_cut(Run *run, const Dataset *dataset, const Hierarchy *hierarchy,
                         const Request *request, Partition *partition) {
  const Tree *tree = &hierarchy->tree;
  const TreeOptions *options = request->settings;
  uint32_t *labels = hierarchy->leaves ? RUN_NEW(run, uint32_t, tree->points) : partition->labels;
  if (!run_ok(run) ||
      !check_k(run, request->k, hierarchy->series.largest_k, dataset->space.rules.metric))
    return false;
  partition->k = request->k ? tree_cut(run, tree, request->k, labels)
                            : tree_cut_at_height(run, tree, options->height, labels);
  if (!run_ok(run)) return false;
  for (size_t i = 0; i < dataset->points.count && hierarchy->leaves; i++)
    partition->labels[i] = labels[hierarchy->leaves[i]];
  partition->figures[FIGURE_JUMP] = jump_at(tree, partition->k);
  return true;
}

static bool fit_tree(Run *run, const Dataset *dataset, const Request *request, const Series *series,
                     Partition *partition) {
  partition->labels = RUN_NEW(run, uint32_t, dataset->points.count);
  size_t mark = run_mark(run);
  if (!series) series = open_hierarchy(run, dataset, request);
  if (!series || !label_by_cut(run, dataset, (const Hierarchy *)series, request, partition))
    return false;
  run_release(run, mark);
  return !metric_has(dataset->space.rules.metric, METRIC_HAS_MEANS) ||
         partition_center(run, partition, &dataset->space, &dataset->points);
}

typedef struct TreeModel {
  size_t preclusters;
} TreeModel;

static const Property tree_members[] = {
    {"preclusters", PROPERTY_POSITIVE, offsetof(TreeModel, preclusters), NULL, "after two stages"}};

static bool describe_tree(Run *run, const Dataset *dataset, const Request *request,
                          const Partition *partition, Model *model) {
  (void)partition;
  const TreeOptions *options = request->settings;
  if (takes_preclusters(dataset, options))
    ((TreeModel *)model->own)->preclusters = options->preclusters;
  return run_ok(run);
}

#define LINKAGE_METHOD(linkage, linkage_name)                                                      \
  [linkage] = {.name = (linkage_name),                                                             \
               .metric_traits = LINKAGE_TRAITS(linkage),                                           \
               .variant = (linkage),                                                               \
               .instead_of_k = "height",                                                           \
               .options = PROPERTIES(tree_options, TreeOptions),                                   \
               .defaults = &tree_defaults,                                                         \
               .check = check_tree_options,                                                        \
               .figures = 1U << FIGURE_JUMP,                                                       \
               .column_stem = "clu",                                                               \
               .saves_k = true,                                                                    \
               .fit = fit_tree,                                                                    \
               .open_series = open_hierarchy,                                                      \
               .members = PROPERTIES(tree_members, TreeModel),                                     \
               .describe = describe_tree}

const Method linkage_methods[LINKAGE_COUNT] = {
    LINKAGE_METHOD(LINKAGE_SINGLE, "single"),     LINKAGE_METHOD(LINKAGE_COMPLETE, "complete"),
    LINKAGE_METHOD(LINKAGE_AVERAGE, "average"),   LINKAGE_METHOD(LINKAGE_WEIGHTED, "weighted"),
    LINKAGE_METHOD(LINKAGE_CENTROID, "centroid"), LINKAGE_METHOD(LINKAGE_MEDIAN, "median"),
    LINKAGE_METHOD(LINKAGE_WARD, "ward"),         LINKAGE_METHOD(LINKAGE_DIVISIVE, "divisive")};
