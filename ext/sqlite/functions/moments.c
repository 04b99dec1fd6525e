/* The aggregates inertia and centroid. They stream in constant memory, skip rows with a missing
 * cell, and give NULL if no row is left. */
#include "core/quality/moments.h"
#include "sqlite/functions/functions.h"

typedef struct MomentState {
  bool open;
  CellReader cells;
  /* Which mark is decimal may show only in a later row. From the first doubtful cell on, the sums
   * are kept for both. */
  Moments by_point, by_comma;
  double *settled;
  Call call;
} MomentState;

static void start_moments(MomentState *state, sqlite3_context *context, size_t count) {
  state->open = true;
  call_open_for(&state->call, context);
  state->cells = (CellReader){.call = &state->call, .column_count = count, .first_argument = 1};
  if (check_argument_count(&state->call, ((Binding *)sqlite3_user_data(context))->function, count))
    cells_start(&state->cells);
}

typedef void MomentUpdate(Moments *moments, const double *row);

static bool update_moments(MomentState *state, sqlite3_value **values, MomentUpdate *update) {
  Run *run = &state->call.run;
  CellReader *cells = &state->cells;
  if (!run_ok(run) || !cells_read(cells, values)) return false;
  if (cells->has_gaps) return true;
  if (!state->by_point.values && !moments_new(run, &state->by_point, cells->width)) return false;
  if (!cells->any_doubts) {
    update(&state->by_point, cells->row);
    return true;
  }
  if (!state->settled) {
    state->settled = RUN_NEW(run, double, cells->width);
    if (!moments_copy(run, &state->by_comma, &state->by_point)) return false;
  }
  cells_settle_row(cells, MARK_POINT, state->settled);
  update(&state->by_point, state->settled);
  cells_settle_row(cells, MARK_COMMA, state->settled);
  update(&state->by_comma, state->settled);
  return true;
}

static void moments_step(sqlite3_context *context, int count, sqlite3_value **values) {
  MomentState *state = sqlite3_aggregate_context(context, sizeof *state);
  if (!state) return;
  if (!state->open) start_moments(state, context, (size_t)count);
  if (!update_moments(state, values, moments_add)) call_report(&state->call, context);
}

static void moments_inverse(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  MomentState *state = sqlite3_aggregate_context(context, 0);
  if (state && !update_moments(state, values, moments_remove)) call_report(&state->call, context);
}

/* NULL if there is no row, or on failure. */
static const Moments *settled_moments(MomentState *state, sqlite3_context *context) {
  Mark decimal = MARK_UNKNOWN;
  if (!state || !run_ok(&state->call.run)) return NULL;
  cells_review(&state->cells, &decimal);
  if (!call_report(&state->call, context) || state->by_point.count == 0) return NULL;
  return state->settled && decimal == MARK_COMMA ? &state->by_comma : &state->by_point;
}

static void inertia_value(sqlite3_context *context) {
  const Moments *moments = settled_moments(sqlite3_aggregate_context(context, 0), context);
  if (moments) sqlite3_result_double(context, moments_inertia(moments));
}

static void centroid_value(sqlite3_context *context) {
  MomentState *state = sqlite3_aggregate_context(context, 0);
  const Moments *moments = settled_moments(state, context);
  if (!moments) return;
  double *center = state->cells.row;
  for (size_t f = 0; f < moments->features; f++) center[f] = moments_mean(moments, f);
  json_return_numbers(&state->call, context, center, moments->features);
}

static void close_moments(sqlite3_context *context) {
  MomentState *state = sqlite3_aggregate_context(context, 0);
  if (state) call_close(&state->call);
}

static void inertia_final(sqlite3_context *context) {
  inertia_value(context);
  close_moments(context);
}

static void centroid_final(sqlite3_context *context) {
  centroid_value(context);
  close_moments(context);
}

const Function inertia_function = {
    .name = "inertia",
    .takes_features = true,
    .description = "The sum of squared distances to the group's centre of gravity.",
    .example = "SELECT inertia(column1, column2) FROM (VALUES (0, 0), (0, 2), (3, 1))",
    .step = moments_step,
    .inverse = moments_inverse,
    .value = inertia_value,
    .final = inertia_final};

const Function centroid_function = {
    .name = "centroid",
    .takes_features = true,
    .returns_json = true,
    .description = "The group's centre of gravity, as a JSON array.",
    .example = "SELECT centroid(column1, column2) FROM (VALUES (0, 0), (0, 2), (3, 1))",
    .step = moments_step,
    .inverse = moments_inverse,
    .value = centroid_value,
    .final = centroid_final};
