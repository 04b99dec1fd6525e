/* cluster_help and cluster_version. */
#include "sqlite/functions/functions.h"

#include "clustering.h"

enum {
  HELP_NAME,
  HELP_KIND,
  HELP_SIGNATURE,
  HELP_COLUMNS,
  HELP_DESCRIPTION,
  HELP_OPTIONS,
  HELP_EXAMPLE
};

/* The metric lists only what the function takes. */
static Listing accepted_values(const Function *function, size_t option) {
  Field field = option_fields[option];
  char *names[METRIC_COUNT];
  Choices metrics = {names, 0};
  for (size_t i = 0; i < metric_choices.count; i++)
    if (function->metrics >> i & 1) names[metrics.count++] = metric_choices.names[i];
  if (option == OPTION_METRIC) field.choices = &metrics;
  return field_accepts(&field);
}

static void return_options(sqlite3_context *context, const Function *function) {
  if (!function->options) return;
  sqlite3_str *text = sqlite3_str_new(NULL);
  for (size_t i = 0; i < OPTION_COUNT; i++)
    if (function->options & FIELD_BIT(i))
      sqlite3_str_appendf(text, "%s%s: %s (%s)", sqlite3_str_length(text) ? "\n" : "",
                          option_fields[i].name, accepted_values(function, i).text,
                          option_fields[i].help);
  char *finished = sqlite3_str_finish(text);
  if (finished)
    sqlite3_result_text(context, finished, -1, sqlite3_free);
  else
    sqlite3_result_error_nomem(context);
}

static void help_column(Rows *rows, size_t row, int column, sqlite3_context *context) {
  (void)rows;
  const Function *function = function_at(row);
  Listing signature = function_signature(function);
  const char *texts[] = {[HELP_NAME] = function->name,
                         [HELP_KIND] = function->columns ? "table"
                                       : function->step  ? "aggregate"
                                                         : "scalar",
                         [HELP_SIGNATURE] = signature.text,
                         [HELP_COLUMNS] = function->columns,
                         [HELP_DESCRIPTION] = function->description,
                         [HELP_EXAMPLE] = function->example};
  if (column == HELP_OPTIONS)
    return_options(context, function);
  else
    sqlite3_result_text(context, texts[column], -1, SQLITE_TRANSIENT);
}

static Rows *help_rows(Call *call, const Function *function, const Arguments *arguments) {
  (void)function;
  (void)arguments;
  Rows *rows = RUN_NEW(&call->run, Rows, 1);
  if (!rows) return NULL;
  *rows = (Rows){.column = help_column};
  while (function_at(rows->count)) rows->count++;
  return rows;
}

const Function cluster_help_function = {
    .name = "cluster_help",
    .description = "Lists every function with its options and an example.",
    .example = "SELECT signature, description FROM cluster_help",
    .columns = "name TEXT, kind TEXT, signature TEXT, columns TEXT, description TEXT, options "
               "TEXT, example TEXT",
    .rows = help_rows};

static void cluster_version(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)values;
  Call call;
  call_open_for(&call, context);
  check_argument_count(&call, &cluster_version_function, (size_t)count);
  if (call_report(&call, context))
    sqlite3_result_text(context, SQLITE_CLUSTERING_VERSION, -1, SQLITE_STATIC);
  call_close(&call);
}

const Function cluster_version_function = {.name = "cluster_version",
                                           .description = "The version of sqlite-clustering.",
                                           .example = "SELECT cluster_version()",
                                           .scalar = cluster_version};
