/* What the functions that fit a source have in common. */
#include "sqlite/functions/functions.h"
#include "sqlite/model_json.h"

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
  return ((!k && !(accepted & OPTION(K))) || options_read_k(call, k, options)) &&
         (method != METHOD_GMM || options_settle_mixture(call, options)) &&
         options_check_metric(call, options, method_metrics(method));
}

typedef struct FittedRows {
  Memberships memberships;
  Keys ids;
} FittedRows;

Rows *fit_memberships(Call *call, const SourceText *text, const Options *options) {
  Run *run = &call->run;
  Source source;
  Dataset dataset;
  if (!source_load(&source, call, text, &options->source, &options->space, &dataset) ||
      dataset.rows == 0)
    return NULL;
  FittedRows *fitted = RUN_NEW(run, FittedRows, 1);
  Partition partition;
  if (!fitted || !fit_partition(run, &dataset, &options->request, &partition)) return NULL;
  *fitted = (FittedRows){{{.count = dataset.rows, .ids = &fitted->ids, .column = membership_column},
                          predictions_of_fit(run, &dataset, &partition)},
                         source.ids};
  dataset_free(run, &dataset);
  partition_free(run, &partition);
  return &fitted->memberships.rows;
}

Rows *membership_rows(Call *call, const Function *function, const Arguments *arguments) {
  Options options;
  if (!read_request(call, function->method, arguments->values[1], arguments->values[2],
                    function->options, &options))
    return NULL;
  return fit_memberships(call, &arguments->source, &options);
}

char *fit_model_text(Call *call, const Dataset *dataset, const Options *options, Mark decimal) {
  StoredModel stored = {.decimal = decimal,
                        .vector = options->source.cells.vector,
                        .weight = options->source.columns.weight};
  bool fitted = model_fit(&call->run, dataset, &options->request, &stored.model);
  run_rest(&call->run);
  return fitted ? model_write(call, &stored) : NULL;
}

void return_size(sqlite3_context *context, double size) {
  value_return(value_simplified((Value){.type = SQLITE_FLOAT, .real = size}), context);
}
