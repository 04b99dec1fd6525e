#include "core/result/model.h"

#include "core/base/parallel.h"
#include "core/result/inertia.h"

static bool describe_clusters(Run *run, const Dataset *dataset, const Partition *partition,
                              Model *model) {
  const Points *points = &dataset->points;
  Inertia inertia = {.total_within = NAN, .total_between = NAN};
  if (metric_has_means(dataset->space.rules.metric))
    inertia_decompose(run, points, partition->labels, partition->k, &inertia);
  else
    inertia.sizes = cluster_sizes(run, points, partition->labels, partition->k);
  model->sizes = inertia.sizes;
  model->within = inertia.total_within;
  model->between = inertia.total_between;
  return run_ok(run);
}

static void keep_kernels(Run *run, const Dataset *dataset, const Representatives *kernels,
                         Model *model) {
  size_t features = dataset->points.features;
  model->kernels = *kernels;
  model->kernel_rows = run_alloc(run, kernels->count, features * sizeof(double));
  for (size_t i = 0; i < kernels->count && model->kernel_rows; i++)
    dataset_own_row(dataset, kernels->points[i], model->kernel_rows + i * features);
}

bool method_has_model(Method method, Metric metric) {
  return metric_has_means(metric) || (metric == METRIC_GOWER && method_has_representatives(method));
}

bool check_has_model(Run *run, Method method, Metric metric) {
  return method_has_model(method, metric) ||
         run_fail(run, "a model needs coordinates or representative rows, %s",
                  metric == METRIC_GOWER
                      ? "so under gower it must be from kmedoids or dynamic_clouds"
                      : "and precomputed distances give neither");
}

bool model_of_fit(Run *run, const Dataset *dataset, const Request *request,
                  const Partition *partition, Model *model) {
  *model = (Model){.method = request->method,
                   .k = partition->k,
                   .space = dataset->space,
                   .names = dataset->names,
                   .centers = partition->centers,
                   .rows = dataset->rows - dataset->skipped,
                   .skipped = dataset->skipped,
                   .preclusters =
                       request->preclusters < dataset->points.count ? request->preclusters : 0,
                   .sampled = partition->sampled,
                   .iterations = partition->iterations,
                   .converged = partition->converged};
  if (partition->mixture) model->mixture = *partition->mixture;
  if (request->method == METHOD_DYNAMIC_CLOUDS)
    keep_kernels(run, dataset, partition->representatives, model);
  return describe_clusters(run, dataset, partition, model);
}

bool model_prepare(Run *run, Model *model) {
  size_t count = model->kernel_rows ? model->kernels.count : model->k;
  double *rows = space_embed_centers(
      run, &model->space, model->kernel_rows ? model->kernel_rows : model->centers, count);
  model->embedded = model->mixture.means = rows;
  if (model->method == METHOD_GMM)
    return rows && mixture_panels(run, &model->mixture, &model->gaussians);
  if (!panels_new(run, &model->panels, count, model->space.features)) return false;
  panels_fill(&model->panels, rows, NULL, count);
  return true;
}

typedef struct Spreading {
  const uint32_t *point_of_row;
  const Partition *partition;
  Predictions predictions;
} Spreading;

static void spread_to_rows(void *context, Chunk chunk) {
  const Spreading *work = context;
  for (size_t row = chunk.first; row < chunk.end; row++) {
    uint32_t point = work->partition->k ? work->point_of_row[row] : NO_POINT;
    if (work->predictions.beliefs && point != NO_POINT)
      work->predictions.beliefs[row] = work->partition->beliefs[point];
    work->predictions.items[row] =
        point == NO_POINT
            ? (Prediction){NO_POINT, ROW_SKIPPED, 0}
            : (Prediction){work->partition->labels[point], ROW_USABLE,
                           work->partition->distances ? work->partition->distances[point] : NAN};
  }
}

Predictions predictions_of_fit(Run *run, const Dataset *dataset, const Partition *partition) {
  Spreading work = {dataset->point_of_row,
                    partition,
                    {RUN_NEW(run, Prediction, dataset->rows),
                     partition->beliefs ? RUN_NEW(run, Belief, dataset->rows) : NULL}};
  parallel_for(run, dataset->rows, 20, spread_to_rows, &work);
  return work.predictions;
}

static Closest likeliest_component(const Model *model, const Kernels *kernels, double *row,
                                   Belief *belief) {
  size_t features = model->space.features;
  size_t index = mixture_classify(&model->gaussians, kernels, row, row + features, belief);
  return (Closest){
      distance_between(row, model->mixture.means + index * features, features, NORM_SQUARED),
      index};
}

/* With gaps, Gower's distance can be 0 to several representatives. Each still has its own cluster.
 */
static size_t own_cluster(const Model *model, const double *row, size_t otherwise) {
  size_t features = model->space.features;
  for (size_t j = 0; j < model->k; j++) {
    size_t f = 0;
    while (f < features && row[f] == model->embedded[j * features + f]) f++;
    if (f == features) return j;
  }
  return otherwise;
}

static Closest nearest_cluster(const Model *model, const Kernels *kernels, double *row,
                               Belief *belief) {
  Metric metric = model->space.rules.metric;
  if (model->kernel_rows) {
    double *distances = row + model->space.features;
    kernels->distances(&model->panels, 0, divide_up(model->panels.count, PANEL), row,
                       metric_norm(metric), distances);
    return nearest_representatives(&model->kernels, metric, distances);
  }
  Closest nearest = model->method == METHOD_GMM
                        ? likeliest_component(model, kernels, row, belief)
                        : kernels->nearest(&model->panels, row, metric_norm(metric));
  nearest.distance = metric_distance(metric, nearest.distance);
  return nearest;
}

Prediction model_predict(const Model *model, const Kernels *kernels, double *row, Belief *belief) {
  RowFate fate = space_prepare(&model->space, row);
  if (fate != ROW_USABLE) return (Prediction){NO_POINT, fate, 0};
  Closest nearest = nearest_cluster(model, kernels, row, belief);
  if (nearest.distance == INFINITY) return (Prediction){NO_POINT, ROW_UNCOMPARABLE, 0};
  if (nearest.distance == 0 && model->space.rules.metric == METRIC_GOWER &&
      model->panels.count == model->k)
    nearest.index = own_cluster(model, row, nearest.index);
  return (Prediction){(uint32_t)nearest.index, fate, nearest.distance};
}

typedef struct Predicting {
  const Model *model;
  const Kernels *kernels;
  const Points *rows;
  const uint32_t *columns;
  Predictions predictions;
  Scratch buffers;
} Predicting;

static void predict_chunk(void *context, Chunk chunk) {
  const Predicting *work = context;
  double *row = scratch_of(&work->buffers, chunk.worker);
  for (size_t i = chunk.first; i < chunk.end; i++) {
    for (size_t f = 0; f < work->model->space.features; f++)
      row[f] =
          work->columns[f] == NO_POINT ? MISSING : points_value(work->rows, i, work->columns[f]);
    Belief *beliefs = work->predictions.beliefs;
    work->predictions.items[i] =
        model_predict(work->model, work->kernels, row, beliefs ? beliefs + i : NULL);
  }
}

bool model_predict_rows(Run *run, const Model *model, const Points *rows, const uint32_t *columns,
                        Predictions predictions) {
  size_t features = model->space.features;
  Predicting work = {model,       run->resources.kernels,
                     rows,        columns,
                     predictions, scratch_new(run, model_scratch_size(model), sizeof(double))};
  parallel_for(run, rows->count, nearest_cost(model->k, features), predict_chunk, &work);
  run_free(run, work.buffers.memory);
  for (size_t i = 0; i < rows->count && run_ok(run); i++)
    if (predictions.items[i].fate > ROW_SKIPPED)
      run_fail_row(run, i, row_problem(predictions.items[i].fate));
  return run_ok(run);
}
