/* What the functions that fit a source have in common. */
#include "sqlite/functions/functions.h"
#include "sqlite/model/model_json.h"

enum { COLUMN_CLUSTER = 1, COLUMN_DISTANCE, COLUMN_PROBABILITY };

void membership_column(Rows *rows, size_t row, int column, sqlite3_context *context) {
  const Predictions *predictions = &((Memberships *)rows)->predictions;
  const Prediction *prediction = &predictions->items[row];
  if (prediction->label == NO_POINT) return;
  if (column == COLUMN_CLUSTER)
    sqlite3_result_int64(context, (sqlite3_int64)prediction->label + 1);
  else if (column == COLUMN_DISTANCE)
    sqlite3_result_double(context, prediction->distance);
  else if (predictions->beliefs)
    sqlite3_result_double(context, column == COLUMN_PROBABILITY
                                       ? predictions->beliefs[row].probability
                                       : predictions->beliefs[row].log_density);
}

bool read_request(Call *call, Method method, sqlite3_value *k, sqlite3_value *text,
                  FieldSet accepted, Options *options) {
  if (!options_read(call, text, accepted, options)) return false;
  options->request.method = method;
  options->space.keeps_rows = method_has_representatives(method);
  return ((!k && !(accepted & OPTION(K))) || options_read_k(call, k, options)) &&
         (method != METHOD_GMM || options_settle_mixture(call, options)) &&
         options_check_metric(call, options, method_metrics(method));
}

typedef struct FittedRows {
  Memberships memberships;
  Keys ids;
  /* Per row, where clusters have representatives. */
  bool *represents;
  uint32_t *strong_forms;
} FittedRows;

enum { COLUMN_IS_REPRESENTATIVE = COLUMN_DISTANCE + 1 };

static void represented_column(Rows *rows, size_t row, int column, sqlite3_context *context) {
  const FittedRows *fitted = (FittedRows *)rows;
  if (column <= COLUMN_DISTANCE || fitted->memberships.predictions.items[row].label == NO_POINT)
    membership_column(rows, row, column, context);
  else
    sqlite3_result_int64(context, column == COLUMN_IS_REPRESENTATIVE
                                      ? fitted->represents[row]
                                      : (sqlite3_int64)fitted->strong_forms[row] + 1);
}

/* Of equal rows, those with the smallest ids represent their point. */
static void mark_representatives(Run *run, FittedRows *fitted, const Dataset *dataset,
                                 const Partition *partition, const uint32_t *order) {
  const Representatives *representatives = partition->representatives;
  double *places = RUN_ZEROED(run, double, dataset->points.count);
  fitted->represents = RUN_ZEROED(run, bool, dataset->rows);
  if (partition->strong_forms) fitted->strong_forms = RUN_NEW(run, uint32_t, dataset->rows);
  if (!run_ok(run)) return;
  for (size_t i = 0; i < representatives->count; i++)
    places[representatives->points[i]] = representatives->weights[i];
  for (size_t i = 0; i < dataset->rows && run_goes_on(run, i); i++) {
    uint32_t row = order[i];
    uint32_t point = dataset->point_of_row[row];
    if (point == NO_POINT) continue;
    fitted->represents[row] = places[point] > 0;
    places[point] -= larger(dataset_row_weight(dataset, row), 1);
    if (partition->strong_forms) fitted->strong_forms[row] = partition->strong_forms[point];
  }
  fitted->memberships.rows.column = represented_column;
  run_free(run, places);
}

static void number_by_smallest_ids(Run *run, const Memberships *memberships, size_t k,
                                   const uint32_t *order) {
  uint32_t *numbers = RUN_ZEROED(run, uint32_t, k);
  for (uint32_t i = 0, used = 0; i < memberships->rows.count && run_ok(run); i++) {
    uint32_t *label = &memberships->predictions.items[order[i]].label;
    if (*label == NO_POINT) continue;
    if (!numbers[*label]) numbers[*label] = ++used;
    *label = numbers[*label] - 1;
  }
}

Rows *memberships_of_partition(Run *run, const Keys *ids, const Dataset *dataset,
                               const Partition *partition) {
  FittedRows *fitted = RUN_NEW(run, FittedRows, 1);
  if (!fitted) return NULL;
  *fitted =
      (FittedRows){{{.count = dataset->rows, .ids = &fitted->ids, .column = membership_column},
                    predictions_of_fit(run, dataset, partition)},
                   .ids = *ids};
  uint32_t *order = partition->representatives || !partition->centers ? keys_order(run, ids) : NULL;
  if (order && partition->representatives)
    mark_representatives(run, fitted, dataset, partition, order);
  if (order && !partition->centers)
    number_by_smallest_ids(run, &fitted->memberships, partition->k, order);
  run_free(run, order);
  return run_ok(run) ? &fitted->memberships.rows : NULL;
}

Rows *fit_memberships(Call *call, const SourceText *text, const Options *options) {
  Run *run = &call->run;
  Source source;
  Dataset dataset;
  Partition partition;
  if (!source_load(&source, call, text, &options->source, &options->space, &dataset) ||
      dataset.rows == 0 || !fit_as_requested(run, &dataset, NULL, &options->request, &partition))
    return NULL;
  Rows *rows = memberships_of_partition(run, &source.ids, &dataset, &partition);
  dataset_free(run, &dataset);
  partition_free(run, &partition);
  return rows;
}

Rows *membership_rows(Call *call, const Function *function, const Arguments *arguments) {
  Options options;
  if (!read_request(call, function->method, arguments->values[1], arguments->values[2],
                    function->options, &options))
    return NULL;
  return fit_memberships(call, &arguments->source, &options);
}

/* BLOBs that said what they hold speak for later ones that do not. */
static VectorType vector_type_read(const CellReader *cells) {
  return cells->blob_types == 1U << VECTOR_INT8 ? VECTOR_INT8 : cells->rules.vector;
}

char *model_text_of_fit(Call *call, const Dataset *dataset, const Options *options,
                        const Collector *collector, const Partition *partition) {
  const CellReader *cells = &collector->cells;
  StoredModel stored = {.decimal = collector->decimal,
                        .categories = cells->rules.categories,
                        .vector = vector_type_read(cells),
                        .vector_named =
                            cells->rules.trusts_vector && cells->rules.vector == VECTOR_FLOAT32,
                        .missing_values = options->missing_values,
                        .weight = options->source.columns.weight};
  bool fitted = partition->k > 0 &&
                model_of_fit(&call->run, dataset, &options->request, partition, &stored.model);
  run_rest(&call->run);
  return fitted ? model_write(call, &stored) : NULL;
}

char *fit_model_text(Call *call, const Dataset *dataset, const Options *options,
                     const Collector *collector) {
  Partition partition;
  if (!check_has_model(&call->run, options->request.method, options->space.metric) ||
      !fit_as_requested(&call->run, dataset, NULL, &options->request, &partition))
    return NULL;
  return model_text_of_fit(call, dataset, options, collector, &partition);
}

void return_size(sqlite3_context *context, double size) {
  value_return(value_simplified((Value){.type = SQLITE_FLOAT, .real = size}), context);
}
