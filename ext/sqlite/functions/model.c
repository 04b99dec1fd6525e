/* cluster_model and cluster_centers. */
#include "sqlite/functions/functions.h"

#include "sqlite/model/model_json.h"
#include "sqlite/table/results.h"

static char *model_of_source(Call *call, const Arguments *arguments) {
  Options options;
  Source source;
  Dataset dataset;
  if (!read_request(call, &cluster_model_function, arguments, &options) ||
      !source_load(&source, call, &arguments->source, &options.source, &options.space, &dataset) ||
      dataset.rows == 0)
    return NULL;
  keys_free(&call->run, &source.ids);
  return fit_model_text(call, &dataset, &options, &source.collector);
}

static Rows *model_rows(Call *call, const Function *function, const Arguments *arguments) {
  (void)function;
  size_t mark = run_mark(&call->run);
  char *text = model_of_source(call, arguments);
  Rows *rows = text ? text_rows(&call->run, mark, text, true) : NULL;
  sqlite3_free(text);
  return rows;
}

const Function cluster_model_function = {
    .name = "cluster_model",
    .arguments = {"source", "method", "k", "options"},
    .required = 3,
    .takes_source = true,
    .returns_json = true,
    .options = FIT_OPTIONS,
    .method_argument = ANY_METHOD,
    .metric_traits = METRIC_HAS_COORDINATES,
    .description = "Fits the source with a method, and returns the model as JSON text.",
    .example = "SELECT cluster_model('VALUES (1, 0), (2, 1), (3, 9)', 'kmeans', 2)",
    .rows = model_rows,
    .scalar = scalar_from_rows};

enum { CENTERS_CLUSTER, CENTERS_SIZE, CENTERS_FEATURE, CENTERS_VALUE };

typedef struct CenterRows {
  Rows rows;
  StoredModel stored;
} CenterRows;

static void return_center_value(const StoredModel *stored, size_t cell, sqlite3_context *context) {
  const Space *space = &stored->model.space;
  double value = stored->model.centers[cell];
  if (value == MISSING) return;
  if (space->categorical && space->categorical[cell % space->features])
    sqlite3_result_text(context, stored->categories->spellings.items[(size_t)value], -1,
                        SQLITE_TRANSIENT);
  else
    sqlite3_result_double(context, value);
}

static void centers_column(Rows *rows, size_t row, int column, sqlite3_context *context) {
  const Model *model = &((CenterRows *)rows)->stored.model;
  size_t cluster = row / model->space.features;
  switch (column) {
  case CENTERS_CLUSTER: sqlite3_result_int64(context, (sqlite3_int64)cluster + 1); break;
  case CENTERS_SIZE: return_size(context, model->sizes[cluster]); break;
  case CENTERS_FEATURE:
    sqlite3_result_text(context, model->names[row % model->space.features], -1, SQLITE_TRANSIENT);
    break;
  default: return_center_value(&((CenterRows *)rows)->stored, row, context);
  }
}

static Rows *center_rows(Call *call, const Function *function, const Arguments *arguments) {
  (void)function;
  Value text = value_of(call, arguments->values[0]);
  CenterRows *rows = text.type == SQLITE_NULL ? NULL : RUN_NEW(&call->run, CenterRows, 1);
  if (!rows || !model_read(call, text, &rows->stored)) return NULL;
  const Model *model = &rows->stored.model;
  if (model->method->has_no_centers)
    run_fail(&call->run, "a model from %s has no centres", model->method->name);
  rows->rows = (Rows){.count = model->k * model->space.features, .column = centers_column};
  return &rows->rows;
}

const Function cluster_centers_function = {
    .name = "cluster_centers",
    .arguments = {"model"},
    .required = 1,
    .description = "A model's centres in the data's own units, one row per cluster and feature.",
    .example = "SELECT * FROM cluster_centers(cluster_model('VALUES (1, 0), (2, 1), (3, 9)', "
               "'kmeans', 2))",
    .columns = "cluster INTEGER, size NUMERIC, feature TEXT, value REAL",
    .rows = center_rows};
