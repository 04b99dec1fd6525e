/* cluster_save: fits a table's rows, and writes the memberships into it.
 *
 * Where it can, it holds no lock while it fits: it reads the rows, fits, takes the write lock,
 * finds what other connections have changed meanwhile, and writes. */
#include "sqlite/functions/functions.h"
#include "sqlite/save/plan.h"
#include "sqlite/save/record.h"
#include "sqlite/table/schema_guard.h"

#include <string.h>

enum { SAVE_TABLE, SAVE_FEATURES, SAVE_METHOD, SAVE_K, SAVE_OPTIONS_ARGUMENT };
enum { MOST_SOLUTIONS = 100 };

typedef struct Save {
  Call call;
  Transaction transaction;
  Target target;
  Options options;
  FeatureList features;
  Changes changes;
  SavedFit solutions[MOST_SOLUTIONS]; /* with k = 0 where the fit chooses */
  size_t solution_count;
  const Memberships *counted; /* the solution that the report counts; NULL for an empty table */
  ColumnPlan plan;
} Save;

static const char *read_text(Call *call, sqlite3_value *argument, const char *what) {
  Value value = value_of(call, argument);
  if (value.type == SQLITE_TEXT && !is_blank(value) && strlen(value.bytes) == value.length)
    return value.bytes;
  run_fail(&call->run, "%s, as text in single quotes; not %s", what, value_quote(value).text);
  return NULL;
}

static bool take_k(Call *call, const JsonItem *item, void *context) {
  Save *save = context;
  size_t k = 0;
  if (save->solution_count == MOST_SOLUTIONS || json_is_boolean(item) ||
      !positive_field.read(call, NULL, item->value, &k))
    return false;
  for (size_t i = 0; i < save->solution_count; i++)
    if (save->solutions[i].k == k) return false;
  save->solutions[save->solution_count++].k = k;
  return true;
}

/* The options of a range are those of its first k. */
static bool read_save_request(Save *save, const Arguments *arguments) {
  Call *call = &save->call;
  sqlite3_value *const *values = arguments->values;
  const Method *method = read_method_argument(call, &cluster_save_function, arguments);
  Value k = value_of(call, values[SAVE_K]);
  bool is_range = json_opens_with(k, '[');
  if (!method) return false;
  if (is_range && (!json_visit(call, k, '[', take_k, save) || save->solution_count == 0))
    return run_fail(
        &call->run,
        "a range of k must be up to %d different whole numbers, such as '[2, 3, 4]', not %s",
        MOST_SOLUTIONS, value_quote(k).text);
  sqlite3_value *first =
      is_range ? statement_value(call, statement_prepare(call, "SELECT %lld",
                                                         (sqlite3_int64)save->solutions[0].k))
               : NULL;
  read_request_of(call, &cluster_save_function, method, first ? first : values[SAVE_K],
                  values[SAVE_OPTIONS_ARGUMENT], &save->options);
  sqlite3_value_free(first);
  save->solutions[0].k = save->options.request.k;
  save->solution_count = larger_size(save->solution_count, 1);
  return run_ok(&call->run);
}

static bool check_save_rules(Save *save) {
  Run *run = &save->call.run;
  const Options *options = &save->options;
  if (options->save.column) check_new_column(run, options->save.column);
  if (options->save.replace && !options->save.column)
    run_fail(run, "\"replace\" needs the option \"column\", to say which");
  if (options->save.model_table.name)
    check_has_model(run, options->request.method, options->space.metric);
  return run_ok(run) && check_extras(run, options);
}

/* A model that the user did not ask for is left out if it is too large to store. */
static char *model_to_store(Save *save, const Source *source, const Dataset *dataset,
                            const Partition *partition) {
  Call *call = &save->call;
  const Options *options = &save->options;
  if (!run_ok(&call->run) || options->save.model_table.is_off ||
      !method_has_model(options->request.method, options->space.metric))
    return NULL;
  char *text = model_text_of_fit(call, dataset, options, &source->collector, partition);
  char *model = text ? run_copy_text(&call->run, text, strlen(text)) : NULL;
  sqlite3_free(text);
  if (!options->save.model_table.name && run_retract_error(&call->run)) call->code = SQLITE_OK;
  return model;
}

static bool load_rows(Save *save, Source *source, Dataset *dataset) {
  Call *call = &save->call;
  Run *run = &call->run;
  SourceRules *rules = &save->options.source;
  Names list = {0};
  names_append(run, &list, format_name(run, "%s AS \"the key\"", save->target.key));
  for (size_t i = 0; i < save->features.items.count; i++)
    names_append(run, &list, save->features.items.items[i]);
  if (!save->transaction.is_locked)
    changes_watch(&save->changes, call, &save->target, &save->features, rules, &list);
  SourceText text = {.text = select_from_target(call, &save->target, list)};
  bool loaded = text.text && source_load(source, call, &text, rules, &save->options.space, dataset);
  sqlite3_value_free(text.text);
  return loaded;
}

/* A range of cuts comes from one tree. */
static bool fit_solutions(Save *save) {
  Run *run = &save->call.run;
  Request *request = &save->options.request;
  Source source;
  Dataset dataset;
  if (!load_rows(save, &source, &dataset) || dataset.rows == 0) return run_ok(run);
  const Series *series = series_open(run, &dataset, request);
  for (size_t i = 0; i < save->solution_count; i++) {
    SavedFit *solution = &save->solutions[i];
    Partition partition;
    request->k = solution->k;
    if (!fit_as_requested(run, &dataset, request, series, &partition)) return false;
    solution->rows =
        memberships_of_partition(run, &source.ids, &dataset, request->method, &partition);
    solution->model = model_to_store(save, &source, &dataset, &partition);
    solution->found = partition.k;
    if (!solution->k) solution->k = partition.k;
    if (partition.labels || !save->counted) save->counted = (Memberships *)solution->rows;
    partition_free(run, &partition);
  }
  dataset_free(run, &dataset);
  run_rest(run);
  return run_ok(run);
}

static bool plan_save(Save *save) {
  return plan_columns(&save->call, &save->target, &save->features, &save->options, save->solutions,
                      save->solution_count, &save->plan);
}

/* The table may have got other columns too while it was not locked. */
static bool lock_after_fit(Save *save) {
  const char *table = save->target.sql;
  return transaction_lock(&save->transaction, table) &&
         target_open(&save->call, table, &save->target) &&
         changes_find(&save->changes, &save->target, save->solutions->rows->ids);
}

static char *report_text(Save *save) {
  Call *call = &save->call;
  const Changes *changes = &save->changes;
  size_t rows = 0;
  size_t skipped = 0;
  for (size_t i = 0; save->counted && i < save->counted->rows.count; i++)
    if (!changes->unchanged || changes->unchanged[i])
      ++*(save->counted->predictions.items[i].status == ROW_USABLE ? &rows : &skipped);
  JsonWriter writer = json_writer(call);
  sqlite3_str_appendall(writer.text, "{\"columns\":");
  json_names(&writer, names_of_columns(&call->run, save->plan.columns,
                                       save->counted ? save->plan.count : 0));
  sqlite3_str_appendf(writer.text, ",\"rows\":%lld,\"skipped\":%lld", (sqlite3_int64)rows,
                      (sqlite3_int64)skipped);
  if (changes->changed > 0)
    sqlite3_str_appendf(writer.text, ",\"changed\":%lld", (sqlite3_int64)changes->changed);
  sqlite3_str_appendchar(writer.text, 1, '}');
  return json_finish(&writer);
}

static SaveDescription describe_save(Save *save, sqlite3_value *options) {
  Call *call = &save->call;
  const Method *method = save->options.request.method;
  Names items = save->features.items;
  Names listed = {RUN_NEW(&call->run, char *, items.count), 0};
  for (; listed.items && listed.count < items.count; listed.count++) {
    char *column = save->features.columns.items[listed.count];
    listed.items[listed.count] = *column ? column : items.items[listed.count];
  }
  return (SaveDescription){.features = json_text_of_names(call, listed),
                           .method = method->name,
                           .options = json_text(&call->run, value_of(call, options), '{'),
                           .model_table = save->options.save.model_table,
                           .model_holds_rows = method->keeps_rows};
}

/* The UPDATE comes last, so that changes() counts its rows. */
static bool write_save(Save *save, sqlite3_value *options) {
  Transaction *transaction = &save->transaction;
  const ColumnPlan *plan = &save->plan;
  SaveDescription description = describe_save(save, options);
  return transaction_start_writing(transaction) &&
         record_write(transaction, &save->target, &description, plan->columns, plan->count) &&
         write_columns(transaction, &save->target, plan->columns, plan->count, &save->changes);
}

/* All that can be checked is checked before the fit. */
static bool prepare_save(Save *save, const char *table, const char *features,
                         const Arguments *arguments) {
  Call *call = &save->call;
  Target *target = &save->target;
  if (!read_save_request(save, arguments) || !check_save_rules(save) ||
      !target_open(call, table, target))
    return false;
  bool locks_now = target_is_private(call, target) || !save->transaction.is_outermost ||
                   save->transaction.has_readers;
  return (!locks_now || transaction_lock(&save->transaction, target->sql)) &&
         (save->options.save.model_table.is_off || record_check(call, target)) &&
         features_plan(call, target, features, save->options.save.column, &save->options.source,
                       &save->features) &&
         plan_save(save);
}

/* Returns the report. It is made before the first write, after which nothing else may fail. */
static char *save_clusters(Save *save, const Arguments *arguments) {
  sqlite3_value *const *values = arguments->values;
  Call *call = &save->call;
  const char *table = read_text(call, values[SAVE_TABLE], "the first argument is the table's name");
  const char *features =
      read_text(call, values[SAVE_FEATURES], "the features are a list such as 'x, y'");
  if (!table || !features) return NULL;
  bool is_ready = transaction_open(&save->transaction, call, table) &&
                  prepare_save(save, table, features, arguments) && fit_solutions(save);
  if (is_ready && save->counted)
    is_ready = (save->transaction.is_locked || lock_after_fit(save)) && plan_save(save);
  char *report = is_ready ? report_text(save) : NULL;
  if (report && save->counted) write_save(save, values[SAVE_OPTIONS_ARGUMENT]);
  transaction_close(&save->transaction);
  return report;
}

static void cluster_save(sqlite3_context *context, int count, sqlite3_value **values) {
  Save save = {0};
  call_open_for(&save.call, context);
  Arguments arguments = arguments_of(&cluster_save_function, (size_t)count, values);
  char *report = check_argument_count(&save.call, &cluster_save_function, (size_t)count) &&
                         check_not_called_by_schema(&save.call, &cluster_save_function)
                     ? save_clusters(&save, &arguments)
                     : NULL;
  /* Copying the report could fail, now that the save has been made. */
  if (call_report(&save.call, context))
    json_return(context, report, sqlite3_free);
  else
    sqlite3_free(report);
  call_close(&save.call);
}

const Function cluster_save_function = {
    .name = "cluster_save",
    .arguments = {"table", "features", "method", "k", "options"},
    .required = 4,
    .is_volatile = true,
    .returns_json = true,
    .options = (FIT_OPTIONS & ~OPTION(LAYOUT)) | SAVE_OPTIONS,
    .method_argument = ANY_METHOD,
    .metric_traits = METRIC_HAS_COORDINATES,
    .description = "Clusters a table's rows and stores the memberships in a new column, all or "
                   "nothing. k may be a JSON array.",
    .example = "CREATE TEMP TABLE points AS VALUES (0), (1), (9); SELECT cluster_save('points', "
               "'column1', 'kmeans', 2)",
    .scalar = cluster_save};
