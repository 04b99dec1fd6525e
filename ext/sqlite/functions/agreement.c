/* The aggregate adjusted_rand (Hubert and Arabie, 1985). */
#include "sqlite/functions/functions.h"

/* Rows by their key, and the pairs of rows that share one. */
typedef struct PairTally {
  Keys keys;
  int64_t *counts;
  int64_t pairs;
} PairTally;

typedef struct Agreement {
  bool open;
  int64_t rows;
  PairTally left, right, both;
  Call call;
} Agreement;

/* `change` is 1 or -1. Returns the key's index. */
static uint32_t tally_row(Run *run, PairTally *tally, Value key, int change) {
  size_t known = tally->keys.count;
  uint32_t index = keys_intern(run, &tally->keys, value_simplified(key));
  if (index == NO_KEY) return NO_KEY;
  if (index == known) {
    if (!run_reserve(run, &tally->counts, tally->keys.capacity, sizeof(int64_t))) return NO_KEY;
    tally->counts[index] = 0;
  }
  tally->pairs += change > 0 ? tally->counts[index] : 1 - tally->counts[index];
  tally->counts[index] += change;
  return index;
}

static void update_agreement(sqlite3_context *context, int count, sqlite3_value **values,
                             int change) {
  Agreement *state = sqlite3_aggregate_context(context, sizeof *state);
  if (!state) return;
  Call *call = &state->call;
  if (!state->open) {
    state->open = true;
    call_open_for(call, context);
    check_argument_count(call, &adjusted_rand_function, (size_t)count);
  }
  if (!call_report(call, context)) return;
  Value a = value_of(call, values[0]);
  Value b = value_of(call, values[1]);
  if (!is_blank(a) && !is_blank(b)) {
    uint64_t cell = (uint64_t)tally_row(&call->run, &state->left, a, change) << 32;
    cell |= tally_row(&call->run, &state->right, b, change);
    tally_row(&call->run, &state->both, (Value){.type = SQLITE_INTEGER, .integer = (int64_t)cell},
              change);
    state->rows += change;
  }
  call_report(call, context);
}

static void agreement_step(sqlite3_context *context, int count, sqlite3_value **values) {
  update_agreement(context, count, values, 1);
}

static void agreement_inverse(sqlite3_context *context, int count, sqlite3_value **values) {
  update_agreement(context, count, values, -1);
}

/* From the pairs that both labellings join, that just one does, and that neither does. */
static void agreement_value(sqlite3_context *context) {
  const Agreement *state = sqlite3_aggregate_context(context, 0);
  if (!state || !run_ok(&state->call.run) || state->rows == 0) return;
  double both = (double)state->both.pairs;
  double left = (double)(state->left.pairs - state->both.pairs);
  double right = (double)(state->right.pairs - state->both.pairs);
  double neither = (double)state->rows * (double)(state->rows - 1) / 2 - both - left - right;
  sqlite3_result_double(context, left + right == 0 ? 1
                                                   : 2 * (both * neither - left * right) /
                                                         ((both + left) * (left + neither) +
                                                          (both + right) * (right + neither)));
}

static void agreement_final(sqlite3_context *context) {
  Agreement *state = sqlite3_aggregate_context(context, 0);
  agreement_value(context);
  if (state) call_close(&state->call);
}

const Function adjusted_rand_function = {
    .name = "adjusted_rand",
    .arguments = {"a", "b"},
    .required = 2,
    .description = "The agreement of two labellings: 1 if they are the same, and 0 by chance.",
    .example = "SELECT adjusted_rand(column1, column2) FROM (VALUES (1, 'a'), (1, 'a'), (2, 'b'))",
    .step = agreement_step,
    .inverse = agreement_inverse,
    .value = agreement_value,
    .final = agreement_final};
