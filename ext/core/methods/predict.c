#include "core/methods/predict.h"

#include "core/base/parallel.h"
#include "core/result/inertia.h"

#include <string.h>

/* NULL if nothing keeps the method from having a model. */
static const char *lack_of_model(const Method *method, const Metric *metric) {
  if (method->has_no_centers && !method->predict)
    return "it finds no centres, and has no rule for new cases";
  if (!metric_has(metric, METRIC_HAS_COORDINATES))
    return "a model needs coordinates or representative rows, and precomputed distances give "
           "neither";
  if (!metric_has(metric, METRIC_HAS_MEANS) && !method->keeps_rows)
    return "a model needs coordinates or representative rows, so under gower it must be from "
           "kmedoids or dynamic_clouds";
  return NULL;
}

bool method_has_model(const Method *method, const Metric *metric) {
  return !lack_of_model(method, metric);
}

bool check_has_model(Run *run, const Method *method, const Metric *metric) {
  return method_has_model(method, metric) ||
         run_fail(run, "%s has no model here: %s", method->name, lack_of_model(method, metric));
}

static bool describe_clusters(Run *run, const Dataset *dataset, const Partition *partition,
                              Model *model) {
  Clustered clustered = without_noise(run, &dataset->points, partition->labels);
  Inertia inertia = {.total_within = NAN, .total_between = NAN};
  if (metric_has(dataset->space.rules.metric, METRIC_HAS_MEANS) && partition->k > 0)
    inertia_decompose(run, &clustered.points, clustered.labels, partition->k, &inertia);
  else
    inertia.sizes = cluster_sizes(run, &clustered.points, clustered.labels, partition->k);
  model->sizes = inertia.sizes;
  model->within = inertia.total_within;
  model->between = inertia.total_between;
  return run_ok(run);
}

bool model_of_fit(Run *run, const Dataset *dataset, const Request *request,
                  const Partition *partition, Model *model) {
  const Method *method = request->method;
  *model =
      (Model){.method = method,
              .k = partition->k,
              .space = dataset->space,
              .names = dataset->names,
              .centers = space_trim_rows(run, &dataset->space, partition->centers, partition->k),
              .rows = dataset->rows - dataset->skipped,
              .skipped = dataset->skipped,
              .iterations = partition->iterations,
              .converged = !partition->was_cut_short,
              .own = run_alloc_zeroed(run, 1, method->members.size)};
  return run_ok(run) &&
         (!method->describe || method->describe(run, dataset, request, partition, model)) &&
         describe_clusters(run, dataset, partition, model);
}

bool model_prepare(Run *run, Model *model) {
  model->scratch_size = space_dimensions(&model->space);
  if (model->k == 0) return run_ok(run);
  return model->method->prepare ? model->method->prepare(run, model)
                                : model_embed_rows(run, model, model->centers, model->k);
}

typedef struct Spreading {
  const uint32_t *point_of_row;
  const Partition *partition;
  Predictions predictions;
} Spreading;

static void spread_to_rows(void *context, Chunk chunk) {
  const Spreading *work = context;
  const Partition *partition = work->partition;
  size_t outputs = work->predictions.outputs ? work->predictions.method->output_count : 0;
  for (size_t row = chunk.first; row < chunk.end; row++) {
    uint32_t point = partition->labels ? work->point_of_row[row] : NO_POINT;
    work->predictions.items[row] =
        point == NO_POINT ? (Prediction){NO_POINT, ROW_SKIPPED, NAN}
                          : (Prediction){partition->labels[point], ROW_USABLE,
                                         partition->distances ? partition->distances[point] : NAN};
    for (size_t i = 0; i < outputs && point != NO_POINT; i++)
      work->predictions.outputs[row * outputs + i] = partition->outputs[point * outputs + i];
  }
}

Predictions predictions_of_fit(Run *run, const Dataset *dataset, const Method *method,
                               const Partition *partition) {
  Spreading work = {
      dataset->point_of_row, partition, {RUN_NEW(run, Prediction, dataset->rows), NULL, method}};
  if (partition->outputs)
    work.predictions.outputs = run_alloc(run, dataset->rows, method->output_count * sizeof(double));
  parallel_for(run, dataset->rows, 20, spread_to_rows, &work);
  return work.predictions;
}

Prediction model_predict(const Model *model, const Kernels *kernels, double *row, double *outputs) {
  RowStatus status = space_prepare(&model->space, row);
  if (status != ROW_USABLE || model->k == 0) return (Prediction){NO_POINT, status, NAN};
  Closest nearest = model->method->predict ? model->method->predict(model, kernels, row, outputs)
                                           : model_nearest_row(model, kernels, row);
  if (nearest.distance == INFINITY) return (Prediction){NO_POINT, ROW_UNCOMPARABLE, NAN};
  return (Prediction){(uint32_t)nearest.index, status, nearest.distance};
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
  double *outputs = work->predictions.outputs;
  for (size_t i = chunk.first; i < chunk.end; i++) {
    for (size_t f = 0; f < work->model->space.features; f++)
      row[f] =
          work->columns[f] == NO_POINT ? MISSING : points_value(work->rows, i, work->columns[f]);
    work->predictions.items[i] =
        model_predict(work->model, work->kernels, row,
                      outputs ? outputs + i * work->model->method->output_count : NULL);
  }
}

bool model_predict_rows(Run *run, const Model *model, const Points *rows, const uint32_t *columns,
                        Predictions predictions) {
  size_t features = model->space.features;
  Predicting work = {model,       run->resources.kernels,
                     rows,        columns,
                     predictions, scratch_new(run, model->scratch_size, sizeof(double))};
  parallel_for(run, rows->count, nearest_cost(model->k, features), predict_chunk, &work);
  run_free(run, work.buffers.memory);
  for (size_t i = 0; i < rows->count && run_ok(run); i++)
    if (predictions.items[i].status > ROW_SKIPPED)
      run_fail_row(run, i, row_problem(predictions.items[i].status));
  return run_ok(run);
}
