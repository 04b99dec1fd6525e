/* The entry point, and the table of every function. */
#include "core/platform/machine.h"
#include "sqlite/base/statement.h"
#include "sqlite/functions/functions.h"
#include "sqlite/save/write.h"
#include "sqlite/table/module.h"

#include <string.h>

#include "clustering.h"

SQLITE_EXTENSION_INIT1

#if defined(SQLITE_CORE)
#define EXPORTED
#elif defined(_WIN32)
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

enum { OLDEST_SQLITE = 3033000 };

static const Function *const functions[] = {
    &hclust_merges_function,    &gmm_select_function,      &gmm_lrt_function,
    &standardize_function,      &distance_matrix_function, &inertia_table_function,
    &inertia_function,          &centroid_function,        &choose_k_function,
    &cluster_scores_function,   &silhouette_function,      &cluster_profile_function,
    &cluster_anova_function,    &adjusted_rand_function,   &plot_dendrogram_function,
    &plot_k_function,           &plot_clusters_function,   &plot_profiles_function,
    &cluster_save_function,     &cluster_model_function,   &cluster_predict_function,
    &cluster_distance_function, &cluster_proba_function,   &cluster_assign_function,
    &cluster_centers_function,  &cluster_number_function,  &cluster_config_function,
    &cluster_help_function,     &cluster_version_function,
};

static const Function *function_at(size_t index) {
  if (index < fit_function_count) return &fit_functions[index];
  index -= fit_function_count;
  return index < COUNT_OF(functions) ? functions[index] : NULL;
}

static void release_binding(void *data) {
  Binding *binding = data;
  connection_release(binding->connection);
  sqlite3_free(binding);
}

/* Subtypes tell the type of sqlite-vec's vectors, and which NULL is a pointer. The aggregates read
 * them too, but with the flag SQLite would evaluate their arguments afresh as a row leaves a
 * window. */
static int function_flags(const Function *function) {
  return SQLITE_UTF8 |
         (function_is_direct_only(function) ? SQLITE_DIRECTONLY
                                            : SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS) |
         (function->scalar ? SQLITE_SUBTYPE : 0) |
         (function->returns_json ? SQLITE_RESULT_SUBTYPE : 0);
}

/* SQLite releases the binding even if it fails. */
static int register_function(Connection *connection, size_t index) {
  const Function *function = function_at(index);
  sqlite3 *db = connection->db;
  Binding *binding = sqlite3_malloc(sizeof *binding);
  if (!binding) return SQLITE_NOMEM;
  *binding = (Binding){connection, function, index};
  connection->references++;
  if (function->columns)
    return sqlite3_create_module_v2(db, function->name, &table_module, binding, release_binding);
  if (function->step)
    return sqlite3_create_window_function(db, function->name, -1, function_flags(function), binding,
                                          function->step, function->final, function->value,
                                          function->inverse, release_binding);
  return sqlite3_create_function_v2(db, function->name, -1, function_flags(function), binding,
                                    function->scalar, NULL, NULL, release_binding);
}

/* Nothing here reads the schema: the host may have a key to give first. From 3.51 SQLite lists
 * json_each only once it has been used. */
static bool check_json(Call *call) {
  Names modules = {0};
  sqlite3_stmt *quote = statement_try(call, "SELECT json_quote(0)");
  bool lacks = !quote && strstr(sqlite3_errmsg(call->connection->db), "no such function");
  sqlite3_finalize(quote);
  sqlite3_stmt *list =
      sqlite3_libversion_number() < 3051000 ? statement_try(call, "PRAGMA module_list") : NULL;
  bool is_listed = sqlite3_column_count(list) > 0;
  statement_finish(call, list, &modules);
  if (lacks || (is_listed && find_name(modules.items, modules.count, "json_each") == NO_NAME))
    run_fail(&call->run, NEEDS_JSON);
  return run_ok(&call->run);
}

/* Loading the extension again would give the connection new settings. */
static bool is_loaded_and_locked(Call *call) {
  sqlite3_stmt *statement = statement_try(call, "SELECT cluster_config('locked')");
  bool locked =
      statement && sqlite3_step(statement) == SQLITE_ROW && sqlite3_column_int(statement, 0);
  sqlite3_finalize(statement);
  /* This clears "no such function", which sqlite3_open would return after an automatic load. */
  sqlite3_exec(call->connection->db, "", NULL, NULL, NULL);
  return locked;
}

static void register_all(Call *call) {
  sqlite3 *db = call->connection->db;
  const char *name = "its internal functions";
  int code = query_register(db);
  if (code == SQLITE_OK) code = write_register(db);
  if (code == SQLITE_OK) code = json_register(db);
  for (size_t i = 0; function_at(i) && code == SQLITE_OK; i++) {
    name = function_at(i)->name;
    code = register_function(call->connection, i);
  }
  if (code == SQLITE_OK) return;
  /* SQLite unloads a library that fails, though the functions so far still point into it. They
   * can't be removed while a statement runs. */
  machine_keep_library_loaded();
  if (code == SQLITE_BUSY)
    run_fail(&call->run,
             "%s can't be registered, as SQLite replaces no function while a statement runs; load "
             "the extension just once, or with .load or the host's own call and not from SQL",
             name);
  call_fail_sqlite(call, code, "");
}

EXPORTED int sqlite3_clustering_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  SQLITE_EXTENSION_INIT2(api)
  if (sqlite3_libversion_number() < OLDEST_SQLITE) {
    *error = sqlite3_mprintf("sqlite-clustering needs SQLite 3.33 or later, not %s",
                             sqlite3_libversion());
    return SQLITE_ERROR;
  }
  Connection *connection = connection_new(db);
  if (!connection) return SQLITE_NOMEM;
  connection->function_at = function_at;
  Call call;
  call_open(&call, connection, "sqlite-clustering", NULL);
  if (check_json(&call) && !is_loaded_and_locked(&call) && run_ok(&call.run)) register_all(&call);
  char *message = NULL;
  int code = run_ok(&call.run) ? SQLITE_OK : call_error(&call, &message);
  if (error) *error = message;
  if (!error) sqlite3_free(message);
  call_close(&call);
  connection_release(connection);
  return code;
}
