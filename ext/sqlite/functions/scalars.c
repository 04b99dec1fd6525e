/* The scalars that read cells: cluster_predict, cluster_distance, cluster_proba and cluster_number.
 * A NULL model or a skipped row gives NULL. They run once per row, so they allocate nothing per
 * call. */
#include "sqlite/functions/functions.h"
#include "sqlite/model/model_cache.h"

#include <string.h>

enum { MODEL_ARGUMENT = 0 };

typedef struct Workspace {
  Call call;
  CellReader cells;
  CachedModel *model; /* the last that was used */
  double *scratch;
  size_t scratch_size;
} Workspace;

static void free_workspace(void *data) {
  Workspace *workspace = data;
  model_cache_release(workspace->model);
  call_close(&workspace->call);
  sqlite3_free(workspace);
}

static Workspace *new_workspace(sqlite3_context *context) {
  Workspace *workspace = sqlite3_malloc(sizeof *workspace);
  if (!workspace) return NULL;
  call_open_for(&workspace->call, context);
  workspace->cells = (CellReader){.call = &workspace->call};
  workspace->model = NULL;
  workspace->scratch = NULL;
  workspace->scratch_size = 0;
  return workspace;
}

typedef void ScalarBody(Workspace *workspace, sqlite3_context *context, size_t count,
                        sqlite3_value **values);

static inline void run_scalar(sqlite3_context *context, const Function *function, ScalarBody *body,
                              int count, sqlite3_value **values) {
  Workspace *kept = sqlite3_get_auxdata(context, SHARED_STATEMENT_SLOT);
  Workspace *workspace = kept ? kept : new_workspace(context);
  if (!workspace) {
    sqlite3_result_error_nomem(context);
    return;
  }
  workspace->call.name = function->name;
  if (check_argument_count(&workspace->call, function, (size_t)count))
    body(workspace, context, (size_t)count, values);
  if (!run_ok(&workspace->call.run)) call_report(&workspace->call, context);
  if (!kept) sqlite3_set_auxdata(context, SHARED_STATEMENT_SLOT, workspace, free_workspace);
}

/* Each call is judged on its own cells, so that its result depends on its arguments alone. */
static inline bool read_case(Workspace *workspace, CellRules rules, size_t first, size_t count,
                             sqlite3_value **values) {
  CellReader *cells = &workspace->cells;
  cells->rules = rules;
  cells->column_count = count;
  cells->first_argument = first + 1;
  if (!cells_start(cells) || !cells_read(cells, values + first)) return false;
  if (!cells->has_doubts && !cells->any_odd_blobs) return true;
  Mark decimal = MARK_UNKNOWN;
  if (!cells_review(cells, &decimal)) return false;
  cells_settle_row(cells, decimal, cells->row);
  return true;
}

/* NULL for a NULL model, and on failure. */
static const StoredModel *find_model(Workspace *workspace, sqlite3_context *context,
                                     sqlite3_value *argument) {
  CachedModel *model = sqlite3_get_auxdata(context, MODEL_ARGUMENT);
  if (model) return &model->stored;
  Value text = value_of(&workspace->call, argument);
  model = text.type == SQLITE_NULL ? NULL : model_cache_get(&workspace->call, text);
  if (!model) return NULL;
  model_cache_release(workspace->model);
  workspace->model = model;
  model->references++;
  sqlite3_set_auxdata(context, MODEL_ARGUMENT, model, model_cache_release);
  return &model->stored;
}

/* Puts the case at the start of the scratch. A NULL may stand for a whole vector. */
static bool arrange_case(Workspace *workspace, const Model *model) {
  Run *run = &workspace->call.run;
  const CellReader *cells = &workspace->cells;
  size_t features = model->space.features;
  if (workspace->scratch_size < model->scratch_size + features) {
    if (!run_reserve(run, &workspace->scratch, model->scratch_size + features, sizeof(double)))
      return false;
    workspace->scratch_size = model->scratch_size + features;
  }
  if (cells->width == features) {
    memcpy(workspace->scratch, cells->row, features * sizeof(double));
    return true;
  }
  uint32_t *places = (uint32_t *)(workspace->scratch + model->scratch_size);
  if (!cells_align(cells, features, places))
    return run_fail(
        run, "the model has %zu feature%s (%s) but got %zu; give one value for each%s", features,
        features == 1 ? "" : "s", list_names(model->names, features).text, cells->width,
        cells->blob_types ? ", and in a BLOB the type that is the model's \"vector\"" : "");
  for (size_t f = 0; f < features; f++)
    workspace->scratch[f] = places[f] == NO_POINT ? MISSING : cells->row[places[f]];
  return true;
}

/* Returns the model, or NULL if there is no prediction. Outputs need probabilities. */
static inline const Model *predict_case(Workspace *workspace, sqlite3_context *context,
                                        size_t count, sqlite3_value **values,
                                        Prediction *prediction, double *outputs) {
  Run *run = &workspace->call.run;
  const StoredModel *stored = find_model(workspace, context, values[MODEL_ARGUMENT]);
  if (!stored || !read_case(workspace, model_cell_rules(stored), 1, count - 1, values)) return NULL;
  const Model *model = &stored->model;
  bool in_place = model->scratch_size == model->space.features &&
                  workspace->cells.width == model->space.features;
  if (outputs && !model->method->has_probabilities) {
    run_fail(run,
             "only a mixture has probabilities, and this model is from %s; fit one with gmm_fit",
             model->method->name);
    return NULL;
  }
  if (!in_place && !arrange_case(workspace, model)) return NULL;
  *prediction = model_predict(model, run->resources.kernels,
                              in_place ? workspace->cells.row : workspace->scratch, outputs);
  if (prediction->status > ROW_SKIPPED) run_fail(run, "%s", row_problem(prediction->status));
  return prediction->status == ROW_USABLE ? model : NULL;
}

static void return_cluster(Workspace *workspace, sqlite3_context *context, size_t count,
                           sqlite3_value **values) {
  Prediction prediction;
  if (predict_case(workspace, context, count, values, &prediction, NULL) &&
      prediction.label != NO_POINT)
    sqlite3_result_int64(context, (sqlite3_int64)prediction.label + 1);
}

static void return_distance(Workspace *workspace, sqlite3_context *context, size_t count,
                            sqlite3_value **values) {
  Prediction prediction;
  if (predict_case(workspace, context, count, values, &prediction, NULL))
    sqlite3_result_double(context, prediction.distance);
}

static void return_probabilities(Workspace *workspace, sqlite3_context *context, size_t count,
                                 sqlite3_value **values) {
  Prediction prediction;
  double outputs[PROBABILITY_OUTPUTS];
  const Model *model = predict_case(workspace, context, count, values, &prediction, outputs);
  if (model)
    json_return_numbers(&workspace->call, context,
                        workspace->scratch + space_dimensions(&model->space), model->k);
}

static void return_number(Workspace *workspace, sqlite3_context *context, size_t count,
                          sqlite3_value **values) {
  static const Field mark_field = {"mark", &choice_field, offsetof(CellRules, decimal),
                                   &decimal_choices, NULL};
  Call *call = &workspace->call;
  CellRules rules = {.any_magnitude = true};
  Value mark = value_of(call, count > 1 ? values[1] : NULL);
  if (mark.type != SQLITE_NULL && !field_read(call, &mark_field, "the argument ", mark, &rules))
    return;
  if (!read_case(workspace, rules, 0, 1, values)) return;
  if (workspace->cells.columns[0].is_vector)
    run_fail(&call->run, "%s is a vector, not one number", quote_argument(call, values[0]).text);
  else if (sqlite3_value_type(values[0]) == SQLITE_INTEGER)
    sqlite3_result_value(context, values[0]);
  else if (!workspace->cells.has_gaps)
    sqlite3_result_double(context, workspace->cells.row[0]);
}

static void cluster_predict(sqlite3_context *context, int count, sqlite3_value **values) {
  run_scalar(context, &cluster_predict_function, return_cluster, count, values);
}

static void cluster_distance(sqlite3_context *context, int count, sqlite3_value **values) {
  run_scalar(context, &cluster_distance_function, return_distance, count, values);
}

static void cluster_proba(sqlite3_context *context, int count, sqlite3_value **values) {
  run_scalar(context, &cluster_proba_function, return_probabilities, count, values);
}

static void cluster_number(sqlite3_context *context, int count, sqlite3_value **values) {
  run_scalar(context, &cluster_number_function, return_number, count, values);
}

const Function cluster_predict_function = {
    .name = "cluster_predict",
    .arguments = {"model"},
    .required = 1,
    .takes_features = true,
    .description = "The cluster of a new case.",
    .example =
        "SELECT cluster_predict(cluster_model('VALUES (1, 0), (2, 1), (3, 9)', 'kmeans', 2), 7)",
    .scalar = cluster_predict};

const Function cluster_distance_function = {
    .name = "cluster_distance",
    .arguments = {"model"},
    .required = 1,
    .takes_features = true,
    .description = "The distance from a new case to its cluster.",
    .example =
        "SELECT cluster_distance(cluster_model('VALUES (1, 0), (2, 1), (3, 9)', 'kmeans', 2), 7)",
    .scalar = cluster_distance};

const Function cluster_proba_function = {
    .name = "cluster_proba",
    .arguments = {"model"},
    .required = 1,
    .takes_features = true,
    .returns_json = true,
    .description = "A mixture's posterior probabilities for a new case, as a JSON array.",
    .example =
        "SELECT cluster_proba(gmm_fit(2, value), 5.5) FROM json_each('[0, 1, 2, 10, 11, 12]')",
    .scalar = cluster_proba};

const Function cluster_number_function = {
    .name = "cluster_number",
    .arguments = {"x", "mark"},
    .required = 1,
    .description = "Reads a cell as a source would. The mark, '.' or ',', says which is decimal.",
    .example = "SELECT cluster_number('9,25'), cluster_number('12.000', ',')",
    .scalar = cluster_number};
