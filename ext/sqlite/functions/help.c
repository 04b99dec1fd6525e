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

static void describe_option(sqlite3_str *text, Field field) {
  sqlite3_str_appendf(text, "%s%s: %s (%s)", sqlite3_str_length(text) ? "\n" : "", field.name,
                      field_accepts(&field).text, field.help);
}

/* Each method whose options the function takes; NULL past the last. The linkages all have the same.
 */
static const Method *method_to_describe(const Function *function, size_t index) {
  if (function->method_argument == ANY_METHOD) return method_at(index);
  return index == 0 ? function->method : NULL;
}

static void describe_options(sqlite3_str *text, const Function *function) {
  OptionSet set = function_options(function, function->method_argument ? NULL : function->method);
  for (size_t m = 0; method_to_describe(function, m); m++)
    set.common |= function_options(function, method_to_describe(function, m)).common;
  char *names[MOST_METRICS];
  Choices metrics = metrics_with(set.metric_traits, names);
  for (size_t i = 0; i < OPTION_COUNT; i++) {
    Field field = option_fields[i];
    if (i == OPTION_METRIC) field.choices = &metrics;
    if (set.common & FIELD_BIT(i)) describe_option(text, field);
  }
  const Property *described = NULL;
  for (size_t m = 0; method_to_describe(function, m); m++) {
    set = function_options(function, method_to_describe(function, m));
    const Properties *own = &set.method->options;
    for (size_t i = 0; i < own->count && own->items != described; i++)
      if (set.of_method & FIELD_BIT(i)) describe_option(text, field_of_property(&own->items[i]));
    described = own->items;
  }
}

typedef struct HelpRows {
  Rows rows;
  const Connection *connection;
} HelpRows;

static void return_options(sqlite3_context *context, const Function *function) {
  if (!function->options) return;
  sqlite3_str *text = sqlite3_str_new(NULL);
  describe_options(text, function);
  char *finished = sqlite3_str_finish(text);
  if (finished)
    sqlite3_result_text(context, finished, -1, sqlite3_free);
  else
    sqlite3_result_error_nomem(context);
}

static void help_column(Rows *rows, size_t row, int column, sqlite3_context *context) {
  const Function *function = ((HelpRows *)rows)->connection->function_at(row);
  Listing columns = function->columns ? function_columns(function) : (Listing){""};
  Listing signature = function_signature(function);
  const char *texts[] = {[HELP_NAME] = function->name,
                         [HELP_KIND] = function->columns ? "table"
                                       : function->step  ? "aggregate"
                                                         : "scalar",
                         [HELP_SIGNATURE] = signature.text,
                         [HELP_COLUMNS] = function->columns ? columns.text : NULL,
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
  HelpRows *help = RUN_NEW(&call->run, HelpRows, 1);
  if (!help) return NULL;
  *help = (HelpRows){{.column = help_column}, call->connection};
  while (call->connection->function_at(help->rows.count)) help->rows.count++;
  return &help->rows;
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
