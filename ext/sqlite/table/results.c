#include "sqlite/table/results.h"

#include "core/base/random.h"
#include "sqlite/table/schema_guard.h"

#include <string.h>

Results *results_new(const Binding *binding) {
  Results *results = sqlite3_malloc(sizeof *results);
  if (!results) return NULL;
  *results = (Results){.binding = binding};
  call_open(&results->call, binding->connection, binding->function->name, NULL);
  check_not_called_by_schema(&results->call, binding->function);
  return results;
}

static void free_result(Result *result) {
  if (!result) return;
  if (result->rows && result->rows->close) result->rows->close(result->rows);
  for (size_t i = 0; i < MAX_HIDDEN; i++) sqlite3_value_free(result->arguments.values[i]);
  call_close(&result->call);
  sqlite3_free(result);
}

static void forget_kept(Results *results) {
  for (size_t b = 0; b < results->bucket_count; b++) {
    while (results->buckets[b]) {
      Result *result = results->buckets[b];
      results->buckets[b] = result->next;
      free_result(result);
    }
  }
  results->count = results->memory_used = 0;
}

void results_free(Results *results) {
  if (!results) return;
  free_result(results->current);
  forget_kept(results);
  call_close(&results->call);
  sqlite3_free(results);
}

static size_t result_size(const Result *result) {
  size_t size = sizeof *result + result->call.run.memory_used;
  for (size_t i = 0; i < MAX_HIDDEN; i++) size += result->values[i].length;
  return size;
}

static void link_result(Results *results, Result *result) {
  Result **bucket = &results->buckets[result->hash % results->bucket_count];
  result->next = *bucket;
  *bucket = result;
}

static bool grow_buckets(Results *results) {
  Result **old = results->buckets;
  size_t old_count = results->bucket_count;
  Result **buckets = RUN_ZEROED(&results->call.run, Result *, 2 * old_count + 16);
  if (!buckets) return false;
  results->buckets = buckets;
  results->bucket_count = 2 * old_count + 16;
  for (size_t b = 0; b < old_count; b++) {
    while (old[b]) {
      Result *result = old[b];
      old[b] = result->next;
      link_result(results, result);
    }
  }
  run_free(&results->call.run, old);
  return true;
}

static uint32_t hash_arguments(const Value *values) {
  uint64_t hash = 0;
  for (size_t i = 0; i < MAX_HIDDEN; i++)
    if (values[i].type != SQLITE_NULL) hash = scramble(hash + value_hash(values[i]));
  return (uint32_t)hash;
}

/* Kept results may take a quarter of the budget. */
static void set_aside(Results *results, Result *result) {
  if (results->memory_used + result_size(result) > results->call.run.resources.memory_limit / 4 ||
      (results->count == results->bucket_count && !grow_buckets(results))) {
    free_result(result);
    return;
  }

  link_result(results, result);
  results->count++;
  results->memory_used += result_size(result);
}

/* Contents are compared, since SQLite reuses addresses for other values. */
static bool has_arguments(const Result *result, const Value *values) {
  for (size_t i = 0; i < MAX_HIDDEN; i++)
    if (!value_identical(result->values[i], values[i])) return false;
  return true;
}

static Result *take_kept(Results *results, const Value *values) {
  if (results->count == 0) return NULL;
  Result **link = &results->buckets[hash_arguments(values) % results->bucket_count];
  while (*link && !has_arguments(*link, values)) link = &(*link)->next;
  Result *result = *link;
  if (!result) return NULL;
  *link = result->next;
  results->count--;
  results->memory_used -= result_size(result);
  return result;
}

static void compute_rows(Result *result, const Function *function, bool may_stream) {
  Call *call = &result->call;
  sqlite3_value **values = result->arguments.values;
  size_t count = MAX_HIDDEN;
  while (count > 0 && !values[count - 1]) count--;
  for (size_t i = 0; i < count; i++) {
    bool optional = i >= function->required && i < function_arity(function);
    if (!values[i] && !optional) count = 0;
  }
  /* On SQLite 3.40 the arguments also go missing on the right of a RIGHT JOIN. */
  if (count < function->required) {
    run_fail(
        &call->run,
        "an argument is missing; call it as %s. Some versions of SQLite pass none on the right "
        "of a RIGHT JOIN: write a LEFT JOIN instead",
        function_signature(function).text);
    return;
  }
  Arguments arguments = arguments_of(function, count, values);
  /* SQLite does not know what a source reads, so it would let INSERT ... SELECT feed a streamed
   * source its own output without end. */
  arguments.may_stream =
      may_stream && function->can_stream && !connection_is_writing(call->connection);
  result->rows = function->rows(call, function, &arguments);
  run_rest(&call->run);
}

static Result *compute_result(Results *results, const Hidden *arguments, bool may_stream) {
  Result *result = sqlite3_malloc(sizeof *result);
  if (!result) return NULL;
  *result = (Result){0};
  Call *call = &result->call;
  call_open(call, results->binding->connection, results->call.name, results->call.services);
  call->run.resources.memory_limit -=
      smaller_size(results->memory_used, call->run.resources.memory_limit);
  for (size_t i = 0; i < MAX_HIDDEN; i++) {
    sqlite3_value *copy = result->arguments.values[i] = sqlite3_value_dup(arguments->values[i]);
    if (arguments->values[i] && !copy) run_stop(&call->run, STATUS_NO_MEMORY);
    result->values[i] = value_of(call, copy);
  }
  result->hash = hash_arguments(result->values);

  if (run_ok(&call->run)) compute_rows(result, results->binding->function, may_stream);
  return result;
}

/* SQL sees a pointer as a NULL with this subtype. Only code that knows its type can pass it on. */
static Value argument_value(Call *call, sqlite3_value *argument) {
  Value value = value_of(call, argument);
  if (argument && value.type == SQLITE_NULL && sqlite3_value_subtype(argument) == 'p')
    run_fail(&call->run, "an argument is a pointer, as for carray(), which can't be passed on to a "
                         "source; pass a JSON array, and read it there with json_each(?)");
  return value;
}

Call *results_select(Results *results, const Hidden *arguments, bool lookup) {
  Value values[MAX_HIDDEN];
  for (size_t i = 0; i < MAX_HIDDEN; i++)
    values[i] = argument_value(&results->call, arguments->values[i]);
  Result *previous = results->current;
  bool again = previous && has_arguments(previous, values);
  bool reusable = previous && !previous->streamed && run_ok(&previous->call.run);
  if (!run_ok(&results->call.run)) return &results->call;
  if (again && reusable) return &previous->call;
  results->current = take_kept(results, values);
  if (lookup && reusable)
    set_aside(results, previous);
  else
    free_result(previous);
  if (!results->current) results->current = compute_result(results, arguments, !lookup && !again);
  if (results->current) return &results->current->call;
  run_stop(&results->call.run, STATUS_NO_MEMORY);
  return &results->call;
}

static void release_results(void *results) {
  results_free(results);
}

void scalar_from_rows(sqlite3_context *context, int count, sqlite3_value **values) {
  const Binding *binding = sqlite3_user_data(context);
  int slot = statement_slot(binding);
  Results *kept = sqlite3_get_auxdata(context, slot);
  Results *results = kept ? kept : results_new(binding);
  if (!results) {
    sqlite3_result_error_nomem(context);
    return;
  }
  Hidden arguments = {0};
  for (int i = 0; i < count && i < MAX_HIDDEN; i++) arguments.values[i] = values[i];
  Call *call = &results->call;
  if (check_argument_count(call, binding->function, (size_t)count))
    call = results_select(results, &arguments, true);
  if (call_report(call, context) && results->current && results->current->rows)
    results->current->rows->column(results->current->rows, 0, 0, context);
  if (!kept) sqlite3_set_auxdata(context, slot, results, release_results);
}

typedef struct TextRow {
  Rows rows;
  bool is_json;
  char text[];
} TextRow;

static void return_text_row(Rows *rows, size_t row, int column, sqlite3_context *context) {
  (void)row;
  (void)column;
  const TextRow *cell = (TextRow *)rows;
  if (cell->is_json)
    json_return(context, cell->text, SQLITE_TRANSIENT);
  else
    sqlite3_result_text(context, cell->text, -1, SQLITE_TRANSIENT);
}

Rows *text_rows(Run *run, size_t mark, const char *text, bool is_json) {
  size_t size = strlen(text) + 1;
  TextRow *row = run_alloc(run, 1, sizeof *row + size);
  if (!row) return NULL;
  *row = (TextRow){{.count = 1, .column = return_text_row}, is_json};
  memcpy(row->text, text, size);
  run_release_except(run, mark, &(void *){row}, 1);
  return &row->rows;
}
