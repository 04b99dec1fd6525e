/* The aggregates that fit a model. They keep their rows; a group with no usable row gives NULL. */
#include "sqlite/functions/functions.h"
#include "sqlite/read/checks.h"

#include <string.h>

typedef struct FitState {
  bool open;
  bool is_window;
  Value spec;
  Options options;
  Collector collector;
  size_t columns;
  size_t first_row; /* those before it have left the window */
  bool fitted;      /* a window asks for its value once per row, though the frame may not change */
  char *model;
  size_t failures; /* of the connection, at the last row */
  Call call;
} FitState;

static char **numbered_names(Run *run, size_t count) {
  char **names = RUN_NEW(run, char *, count);
  for (size_t i = 0; i < count && run_ok(run); i++) names[i] = format_name(run, "x%d", (int)i + 1);
  return run_ok(run) ? names : NULL;
}

static bool start_fit(FitState *state, const Function *function, size_t count,
                      sqlite3_value **values) {
  Call *call = &state->call;
  Run *run = &call->run;
  Options *options = &state->options;
  if (!check_argument_count(call, function, count)) return false;
  bool is_object = json_opens_with(value_of(call, values[0]), '{');
  if (!read_request_of(call, function, function->method, is_object ? NULL : values[0],
                       is_object ? values[0] : NULL, options))
    return false;
  state->spec = value_of(call, values[0]);
  if (value_has_bytes(state->spec))
    state->spec.bytes = run_copy_text(run, state->spec.bytes, state->spec.length);
  size_t columns = state->columns = count - 1;
  char **names =
      options->names.count == columns ? options->names.items : numbered_names(run, columns);
  return run_ok(run) && collector_open(&state->collector, call, &options->source.cells, names,
                                       columns, options->source.columns);
}

void fit_step(sqlite3_context *context, int count, sqlite3_value **values) {
  FitState *state = sqlite3_aggregate_context(context, sizeof *state);
  if (!state) return;
  Call *call = &state->call;
  if (!state->open) {
    state->open = true;
    call_open_for(call, context);
    start_fit(state, ((Binding *)sqlite3_user_data(context))->function, (size_t)count, values);
  } else if (!value_identical(state->spec, value_of(call, values[0]))) {
    run_fail(
        &call->run,
        "the first argument is k or the options, and must be the same in every row of a group");
  }
  state->fitted = false;
  state->failures = call->connection->failures;
  if (!run_ok(&call->run) || !collector_add(&state->collector, values + 1))
    call_report(call, context);
}

/* Rows leave a window in the order in which they joined. They are freed once they are half of all.
 */
void fit_inverse(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  (void)values;
  FitState *state = sqlite3_aggregate_context(context, 0);
  if (!state) return;
  state->fitted = false;
  size_t rows = state->collector.table.rows.count;
  if (++state->first_row < rows - rows / 2) return;
  collector_drop_first(&state->collector, state->first_row);
  state->first_row = 0;
}

/* The option may name the arguments, or the features of their vectors. */
static char **name_features(FitState *state, Run *run) {
  const Names *names = &state->options.names;
  size_t features = state->collector.table.rows.features;
  size_t columns = state->columns;
  if (names->count == columns) return collector_feature_names(&state->collector, run);
  if (names->count == features) return names->items;
  if (names->count == 0) return numbered_names(run, features);
  run_fail(run,
           "the option \"names\" has %zu names for %zu arguments after the spec; give one for each",
           names->count, columns);
  return NULL;
}

static void fit_table(FitState *state, Call *call, Table *table) {
  Dataset dataset = {0};
  table->names = name_features(state, &call->run);
  if (table->names &&
      (!state->options.source.checks || state->is_window || check_table(&call->run, table, NULL)) &&
      collector_rank_labels(&state->collector, &call->run, &table->rows) &&
      dataset_build(&call->run, table, &state->options.space, &dataset))
    state->model = fit_model_text(call, &dataset, &state->options, &state->collector);
  state->fitted = dataset.empty || run_ok(&call->run);
}

static void return_model(const FitState *state, Call *call, sqlite3_context *context) {
  if (!state->fitted)
    call_report(call, context);
  else if (state->model)
    json_return(context, state->model, SQLITE_TRANSIENT);
}

/* A window goes on after the fit, which therefore gets a copy of the rows. */
void fit_value(sqlite3_context *context) {
  FitState *state = sqlite3_aggregate_context(context, 0);
  if (!state) return;
  state->is_window = true;
  Call call;
  call_open(&call, state->call.connection, state->call.name, state->call.services);
  call.run.resources.memory_limit -=
      smaller_size(state->call.run.memory_used, call.run.resources.memory_limit);
  if (!state->fitted) {
    sqlite3_free(state->model);
    state->model = NULL;
    state->fitted = state->first_row == state->collector.table.rows.count;
    Table table;
    if (!state->fitted && collector_copy(&state->collector, state->first_row, &call.run, &table))
      fit_table(state, &call, &table);
  }
  return_model(state, &call, context);
  call_close(&call);
}

/* This is also how SQLite cleans up, after a window's last value and after any error, and it does
 * not say which. The fit is spared if the statement was interrupted, or one of our functions failed
 * it. */
void fit_final(sqlite3_context *context) {
  FitState *state = sqlite3_aggregate_context(context, 0);
  if (!state) return;
  Call *call = &state->call;
  if (!state->is_window && run_ok(&call->run)) {
    if (connection_has_failed_since(call->connection, state->failures))
      run_stop(&call->run, STATUS_CANCELLED);
    if (run_poll(&call->run, state->collector.table.rows.count) &&
        collector_settle(&state->collector))
      fit_table(state, call, &state->collector.table);
    return_model(state, call, context);
  }
  sqlite3_free(state->model);
  call_close(call);
}
