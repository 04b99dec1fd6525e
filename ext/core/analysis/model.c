#include "core/analysis/model.h"

#include "core/base/parallel.h"
#include "core/quality/inertia.h"

bool model_fit(Run *run, const Dataset *dataset, const Request *request, Model *model) {
  Partition partition;
  Inertia inertia;
  if (dataset->points.features == 0)
    return run_fail(
        run, "a model of this method needs coordinates, which precomputed distances do not give");
  if (!fit_partition(run, dataset, request, &partition) ||
      !inertia_decompose(run, &dataset->points, partition.labels, partition.k, &inertia))
    return false;
  *model = (Model){.method = request->method,
                   .k = partition.k,
                   .space = dataset->space,
                   .names = dataset->names,
                   .centers = partition.centers,
                   .sizes = inertia.sizes,
                   .within = inertia.total_within,
                   .between = inertia.total_between,
                   .rows = dataset->rows - dataset->skipped,
                   .skipped = dataset->skipped,
                   .preclusters =
                       request->preclusters < dataset->points.count ? request->preclusters : 0,
                   .iterations = partition.iterations,
                   .converged = partition.converged};
  return true;
}

bool model_prepare(Run *run, Model *model) {
  double *centers = space_embed_centers(run, &model->space, model->centers, model->k);
  if (!panels_new(run, &model->panels, model->k, model->space.features)) return false;
  panels_fill(&model->panels, centers, NULL, model->k);
  run_free(run, centers);
  return true;
}

typedef struct Spreading {
  const uint32_t *point_of_row;
  const Partition *partition;
  Prediction *predictions;
} Spreading;

static void spread_to_rows(void *context, Chunk chunk) {
  const Spreading *work = context;
  for (size_t row = chunk.first; row < chunk.end; row++) {
    uint32_t point = work->point_of_row[row];
    work->predictions[row] =
        point == NO_POINT
            ? (Prediction){NO_POINT, ROW_SKIPPED, 0}
            : (Prediction){work->partition->labels[point], ROW_USABLE,
                           work->partition->distances ? work->partition->distances[point] : NAN};
  }
}

Prediction *predictions_of_fit(Run *run, const Dataset *dataset, const Partition *partition) {
  Spreading work = {dataset->point_of_row, partition, RUN_NEW(run, Prediction, dataset->rows)};
  return parallel_for(run, dataset->rows, 20, spread_to_rows, &work) ? work.predictions : NULL;
}

Prediction model_predict(const Model *model, const Kernels *kernels, double *row) {
  RowFate fate = space_prepare(&model->space, row);
  if (fate != ROW_USABLE) return (Prediction){NO_POINT, fate, 0};
  Metric metric = model->space.rules.metric;
  Nearest nearest = kernels->nearest(&model->panels, row, metric_norm(metric));
  return (Prediction){(uint32_t)nearest.index, fate, metric_distance(metric, nearest.distance)};
}

typedef struct Predicting {
  const Model *model;
  const Kernels *kernels;
  const Points *rows;
  const uint32_t *columns;
  Prediction *predictions;
  Scratch buffers;
} Predicting;

static void predict_chunk(void *context, Chunk chunk) {
  const Predicting *work = context;
  double *row = scratch_of(&work->buffers, chunk.worker);
  for (size_t i = chunk.first; i < chunk.end; i++) {
    for (size_t f = 0; f < work->model->space.features; f++)
      row[f] =
          work->columns[f] == NO_POINT ? MISSING : points_value(work->rows, i, work->columns[f]);
    work->predictions[i] = model_predict(work->model, work->kernels, row);
  }
}

bool model_predict_rows(Run *run, const Model *model, const Points *rows, const uint32_t *columns,
                        Prediction *predictions) {
  size_t features = model->space.features;
  Predicting work = {model,       run->resources.kernels,
                     rows,        columns,
                     predictions, scratch_new(run, features, sizeof(double))};
  parallel_for(run, rows->count, nearest_cost(model->k, features), predict_chunk, &work);
  run_free(run, work.buffers.memory);
  for (size_t i = 0; i < rows->count && run_ok(run); i++)
    if (predictions[i].fate > ROW_SKIPPED) run_fail_row(run, i, row_problem(predictions[i].fate));
  return run_ok(run);
}
