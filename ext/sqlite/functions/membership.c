/* What the functions that fit a source have in common. */
#include "sqlite/functions/functions.h"
#include "sqlite/model/model_json.h"

enum { COLUMN_CLUSTER = 1, COLUMN_DISTANCE, FIRST_OUTPUT };

/* SQLite turns NaN into NULL. */
void membership_column(Rows *rows, size_t row, int column, sqlite3_context *context) {
  const Predictions *predictions = &((Memberships *)rows)->predictions;
  const Prediction *prediction = &predictions->items[row];
  if (column == COLUMN_CLUSTER && prediction->label != NO_POINT)
    sqlite3_result_int64(context, (sqlite3_int64)prediction->label + 1);
  if (column == COLUMN_DISTANCE) sqlite3_result_double(context, prediction->distance);
  if (column < FIRST_OUTPUT || prediction->status != ROW_USABLE || !predictions->outputs) return;
  size_t output = (size_t)column - FIRST_OUTPUT;
  double value = predictions->outputs[row * predictions->method->output_count + output];
  if (predictions->method->outputs[output].type == OUTPUT_REAL || isnan(value))
    sqlite3_result_double(context, value);
  else
    sqlite3_result_int64(context, (sqlite3_int64)value);
}

typedef struct FittedRows {
  Memberships memberships;
  Keys ids;
} FittedRows;

/* Turns the weight that an output gives each point into a flag for each of its rows. */
static void flag_first_rows(Run *run, const Predictions *predictions, size_t output,
                            const Dataset *dataset, const uint32_t *order) {
  double *taken = RUN_ZEROED(run, double, dataset->points.count);
  for (size_t i = 0; taken && i < dataset->rows && run_goes_on(run, i); i++) {
    uint32_t point = dataset->point_of_row[order[i]];
    double *value = &predictions->outputs[order[i] * predictions->method->output_count + output];
    if (point == NO_POINT) continue;
    *value = taken[point] < *value;
    taken[point] += larger(dataset_row_weight(dataset, order[i]), 1);
  }
  run_free(run, taken);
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
                               const Method *method, const Partition *partition) {
  FittedRows *fitted = RUN_NEW(run, FittedRows, 1);
  if (!fitted) return NULL;
  Memberships *memberships = &fitted->memberships;
  *fitted =
      (FittedRows){{{.count = dataset->rows, .ids = &fitted->ids, .column = membership_column},
                    predictions_of_fit(run, dataset, method, partition)},
                   *ids};
  /* A model knows no ids, so where there is one the numbers stay as they are. */
  bool keeps_numbers = partition->k == 0 || partition->centers ||
                       method_has_model(method, dataset->space.rules.metric);
  uint32_t *order = keeps_numbers ? NULL : keys_order(run, ids);
  if (order) number_by_smallest_ids(run, memberships, partition->k, order);
  for (size_t i = 0; partition->outputs && i < method->output_count; i++) {
    if (method->outputs[i].type != OUTPUT_FIRST_ROWS) continue;
    if (!order) order = keys_order(run, ids);
    if (order) flag_first_rows(run, &memberships->predictions, i, dataset, order);
  }
  run_free(run, order);
  return run_ok(run) ? &memberships->rows : NULL;
}

Rows *membership_rows(Call *call, const Function *function, const Arguments *arguments) {
  Run *run = &call->run;
  Options options;
  Source source;
  Dataset dataset;
  Partition partition;
  if (!read_request(call, function, arguments, &options) ||
      !source_load(&source, call, &arguments->source, &options.source, &options.space, &dataset) ||
      dataset.rows == 0 || !fit_as_requested(run, &dataset, &options.request, NULL, &partition))
    return NULL;
  Rows *rows =
      memberships_of_partition(run, &source.ids, &dataset, options.request.method, &partition);
  dataset_free(run, &dataset);
  partition_free(run, &partition);
  return rows;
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
  bool fitted = partition->labels &&
                model_of_fit(&call->run, dataset, &options->request, partition, &stored.model);
  run_rest(&call->run);
  return fitted ? model_write(call, &stored) : NULL;
}

char *fit_model_text(Call *call, const Dataset *dataset, const Options *options,
                     const Collector *collector) {
  Partition partition;
  if (!check_has_model(&call->run, options->request.method, options->space.metric) ||
      !fit_as_requested(&call->run, dataset, &options->request, NULL, &partition))
    return NULL;
  return model_text_of_fit(call, dataset, options, collector, &partition);
}

void return_size(sqlite3_context *context, double size) {
  value_return(value_simplified((Value){.type = SQLITE_FLOAT, .real = size}), context);
}
