/* cluster_save: fits a table's rows, and writes the memberships into it. */
#include "core/analysis/trees.h"
#include "sqlite/functions/functions.h"
#include "sqlite/save/write.h"

#include <string.h>

enum { SAVE_TABLE, SAVE_FEATURES, SAVE_METHOD, SAVE_K, SAVE_OPTIONS_ARGUMENT };
enum { MOST_SOLUTIONS = 100, CLUSTER_FIELD = 1, FIRST_EXTRA_FIELD };

typedef struct Save {
  Call call;
  const char *features;
  Target target;
  Options options;
  size_t ks[MOST_SOLUTIONS]; /* 0 where the fit chooses */
  size_t solutions;
  SavedColumn *columns; /* for each solution: the cluster, and then the extras */
  size_t per_solution;
  size_t rows, skipped;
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
  if (save->solutions == MOST_SOLUTIONS || json_is_boolean(item) ||
      !positive_field.read(call, NULL, item->value, &k))
    return false;
  for (size_t i = 0; i < save->solutions; i++)
    if (save->ks[i] == k) return false;
  save->ks[save->solutions++] = k;
  return true;
}

/* The options of a range are those of its first k. */
static bool read_save_request(Save *save, sqlite3_value *const *values) {
  Call *call = &save->call;
  Method method = METHOD_KMEANS;
  Value k = value_of(call, values[SAVE_K]);
  bool is_range = json_opens_with(k, '[');
  if (!options_read_method(call, values[SAVE_METHOD], &method)) return false;
  if (is_range && (!json_visit(call, k, '[', take_k, save) || save->solutions == 0))
    return run_fail(
        &call->run,
        "a range of k must be up to %d different whole numbers, such as '[2, 3, 4]', not %s",
        MOST_SOLUTIONS, value_quote(k).text);
  sqlite3_value *first =
      is_range ? statement_value(call,
                                 statement_prepare(call, "SELECT %lld", (sqlite3_int64)save->ks[0]))
               : NULL;
  if (run_ok(&call->run))
    read_request(call, method, first ? first : values[SAVE_K], values[SAVE_OPTIONS_ARGUMENT],
                 SPACE_OPTIONS | SAVE_OPTIONS | method_options(method), &save->options);
  sqlite3_value_free(first);
  save->ks[0] = save->options.request.k;
  save->solutions = larger_size(save->solutions, 1);
  return run_ok(&call->run) &&
         options_check_metric(call, &save->options, cluster_save_function.metrics);
}

/* The extras are the columns of the method's own function. */
static bool plan_fields(Save *save) {
  Run *run = &save->call.run;
  Method method = save->options.request.method;
  const Names *also = &save->options.save.also;
  char *extras[] = {"distance",
                    method == METHOD_GMM                 ? "probability"
                    : method_has_representatives(method) ? "is_representative"
                                                         : NULL,
                    method == METHOD_GMM              ? "log_density"
                    : method == METHOD_DYNAMIC_CLOUDS ? "strong_form"
                                                      : NULL};
  save->per_solution = 1 + also->count;
  save->columns = run_alloc_zeroed(run, save->solutions, save->per_solution * sizeof(SavedColumn));
  for (size_t i = 0; i < save->solutions * save->per_solution && run_ok(run); i++) {
    size_t place = i % save->per_solution;
    size_t extra = place ? find_name(extras, COUNT_OF(extras), also->items[place - 1]) : 0;
    if (extra == NO_NAME ||
        (place && find_name(also->items, also->count, extras[extra]) != place - 1))
      return run_fail(run, "with this method \"also\" takes, once each: %s; not \"%.100s\"",
                      list_names(extras, COUNT_OF(extras)).text, also->items[place - 1]);
    if (place) also->items[place - 1] = extras[extra];
    save->columns[i].field = place ? FIRST_EXTRA_FIELD + (int)extra : CLUSTER_FIELD;
    save->columns[i].type = place && (extra == 0 || method == METHOD_GMM) ? "REAL" : "INTEGER";
  }
  return run_ok(run);
}

static void keep_solution(Save *save, Source *source, const Dataset *dataset,
                          const Partition *partition, size_t solution) {
  Run *run = &save->call.run;
  SavedColumn *columns = save->columns + solution * save->per_solution;
  Rows *rows = memberships_of_partition(run, &source->ids, dataset, partition);
  for (size_t i = 0; i < save->per_solution; i++) columns[i].rows = rows;
  save->ks[solution] = partition->k;
  char *model =
      save->options.save.model_table
          ? fit_model_text(&save->call, dataset, &save->options, &source->collector, partition)
          : NULL;
  if (model) columns->model = run_copy_text(run, model, strlen(model));
  sqlite3_free(model);
}

/* A range of cuts comes from one tree. */
static bool fit_solutions(Save *save) {
  Call *call = &save->call;
  Run *run = &call->run;
  Request *request = &save->options.request;
  Source source;
  Dataset dataset;
  Hierarchy hierarchy;
  SourceText text = {
      .text = statement_value(
          call,
          statement_prepare(
              call,
              "SELECT 'SELECT ' || %Q || ' AS \"the key\", ' || %Q || char(10) || 'FROM ' || %Q",
              save->target.key, save->features, save->target.sql))};
  bool loaded = text.text && source_load(&source, call, &text, &save->options.source,
                                         &save->options.space, &dataset);
  sqlite3_value_free(text.text);

  if (!loaded || dataset.rows == 0 || !series_open(run, &dataset, request, &hierarchy))
    return run_ok(run);
  for (size_t i = 0; i < save->solutions && run_ok(run); i++) {
    Partition partition;
    request->k = save->ks[i];
    if (!series_fit(run, &dataset, &hierarchy, request, &partition)) return false;
    keep_solution(save, &source, &dataset, &partition, i);
    partition_free(run, &partition);
  }
  save->rows = dataset.rows - dataset.skipped;
  save->skipped = dataset.skipped;
  dataset_free(run, &dataset);
  run_rest(run);
  return run_ok(run);
}

static char *solution_name(Save *save, size_t solution, int number) {
  Run *run = &save->call.run;
  Method method = save->options.request.method;
  const char *chosen = save->options.save.column;
  sqlite3_int64 k = (sqlite3_int64)save->ks[solution];
  if (chosen) return format_name(run, save->solutions > 1 ? "%s_%lld" : "%s", chosen, k);
  if (method_is_linkage(method)) return format_name(run, "clu%lld_%d", k, number);
  return format_name(run, "%s_%d", method == METHOD_KMEANS ? "qcl" : "cluster",
                     number + (int)solution);
}

/* Returns whether any of the names is taken. */
static bool name_columns(Save *save, int number) {
  Run *run = &save->call.run;
  const Names *existing = &save->target.columns;
  bool taken = false;
  for (size_t i = 0; i < save->solutions * save->per_solution && run_ok(run); i++) {
    SavedColumn *column = &save->columns[i];
    size_t place = i % save->per_solution;
    run_free(run, column->name);
    column->name = place ? format_name(run, "%s_%s", (column - place)->name,
                                       save->options.save.also.items[place - 1])
                         : solution_name(save, i / save->per_solution, number);
    column->exists =
        column->name && find_name(existing->items, existing->count, column->name) != NO_NAME;
    taken |= column->exists;
  }
  return taken && run_ok(run);
}

static bool choose_names(Save *save) {
  Run *run = &save->call.run;
  const SaveRules *rules = &save->options.save;
  for (int number = 1; name_columns(save, number) && !rules->column;) number++;
  for (size_t i = 0; i < save->solutions * save->per_solution && run_ok(run); i++) {
    const SavedColumn *column = &save->columns[i];
    if (column->exists && !rules->replace)
      return run_fail(run,
                      "the column \"%.100s\" exists; choose another, or set \"replace\" to true",
                      column->name);
    if (column->exists)
      target_check_replace(&save->call, &save->target, column->name, save->features);
  }
  return run_ok(run);
}

static char *report_text(Save *save, size_t count) {
  JsonWriter writer = json_writer(&save->call);
  sqlite3_str_appendall(writer.text, "{\"columns\":[");
  for (size_t i = 0; i < count; i++) {
    sqlite3_str_appendall(writer.text, i ? "," : "");
    json_string(&writer, save->columns[i].name);
  }
  sqlite3_str_appendf(writer.text, "],\"rows\":%lld,\"skipped\":%lld}", (sqlite3_int64)save->rows,
                      (sqlite3_int64)save->skipped);
  return json_finish(&writer);
}

/* All that can be checked is checked before the first write. Returns the report; NULL on failure.
 */
static char *fit_and_write(Save *save, Transaction *transaction) {
  const char *model_table = save->options.save.model_table;
  if (!fit_solutions(save)) return NULL;
  if (save->rows == 0) return report_text(save, 0);
  size_t count = save->solutions * save->per_solution;
  char *report = choose_names(save) ? report_text(save, count) : NULL;
  if (report && write_columns(transaction, save->columns, count) && model_table)
    write_models(transaction, model_table, save->columns, count);
  return report;
}

static char *save_clusters(Save *save, sqlite3_value *const *values) {
  Call *call = &save->call;
  const SaveRules *rules = &save->options.save;
  const char *table = read_text(call, values[SAVE_TABLE], "the first argument is the table's name");
  save->features = read_text(call, values[SAVE_FEATURES], "the features are a list such as 'x, y'");
  if (!table || !save->features || !read_save_request(save, values)) return NULL;
  if (rules->column) check_new_column(&call->run, rules->column);
  if (rules->replace && !rules->column)
    run_fail(&call->run, "\"replace\" needs the option \"column\", to say which");
  if (!run_ok(&call->run) || !plan_fields(save) || !target_open(call, table, &save->target))
    return NULL;
  Transaction transaction;
  char *report = transaction_open(&transaction, call, &save->target)
                     ? fit_and_write(save, &transaction)
                     : NULL;
  transaction_close(&transaction);
  return report;
}

static void cluster_save(sqlite3_context *context, int count, sqlite3_value **values) {
  Save save = {0};
  call_open_for(&save.call, context);
  Arguments arguments = arguments_of(&cluster_save_function, (size_t)count, values);
  char *report = check_argument_count(&save.call, &cluster_save_function, (size_t)count)
                     ? save_clusters(&save, arguments.values)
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
    .options = SPACE_OPTIONS | EVERY_METHODS_OPTIONS | SAVE_OPTIONS,
    .metrics = COORDINATE_METRICS,
    .description = "Clusters a table's rows and stores the memberships in a new column, all or "
                   "nothing. k may be a JSON array.",
    .example = "CREATE TEMP TABLE points AS VALUES (0), (1), (9); SELECT cluster_save('points', "
               "'column1', 'kmeans', 2)",
    .scalar = cluster_save};
