/* The entry point, and the table of every function. */
#include "sqlite/functions/functions.h"
#include "sqlite/save/write.h"
#include "sqlite/table/module.h"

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
    &kmeans_function,          &kmeans_fit_function,
    &hclust_function,          &ward_function,
    &hclust_merges_function,   &gmm_function,
    &gmm_fit_function,         &gmm_select_function,
    &gmm_lrt_function,         &kmedoids_function,
    &dynamic_clouds_function,  &standardize_function,
    &distance_matrix_function, &inertia_table_function,
    &inertia_function,         &centroid_function,
    &choose_k_function,        &cluster_scores_function,
    &silhouette_function,      &cluster_profile_function,
    &cluster_anova_function,   &adjusted_rand_function,
    &plot_dendrogram_function, &plot_k_function,
    &plot_clusters_function,   &plot_profiles_function,
    &cluster_save_function,    &cluster_model_function,
    &cluster_predict_function, &cluster_distance_function,
    &cluster_proba_function,   &cluster_assign_function,
    &cluster_centers_function, &cluster_number_function,
    &cluster_config_function,  &cluster_help_function,
    &cluster_version_function,
};

const Function *function_at(size_t index) {
  return index < COUNT_OF(functions) ? functions[index] : NULL;
}

static void release_binding(void *data) {
  Binding *binding = data;
  connection_release(binding->connection);
  sqlite3_free(binding);
}

/* A database file's own views and triggers must not run SQL or change settings through us. */
static int function_flags(const Function *function) {
  bool pure = !function->takes_source && !function->is_volatile;
  return SQLITE_UTF8 | (pure ? SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS : SQLITE_DIRECTONLY) |
         (function->returns_json ? SQLITE_RESULT_SUBTYPE : 0);
}

/* SQLite releases the binding even if it fails. */
static int register_function(Connection *connection, const Function *function) {
  sqlite3 *db = connection->db;
  Binding *binding = sqlite3_malloc(sizeof *binding);
  if (!binding) return SQLITE_NOMEM;
  *binding = (Binding){connection, function};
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

EXPORTED int sqlite3_clustering_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  SQLITE_EXTENSION_INIT2(api)
  if (sqlite3_libversion_number() < OLDEST_SQLITE) {
    *error = sqlite3_mprintf("sqlite-clustering needs SQLite 3.33 or later, not %s",
                             sqlite3_libversion());
    return SQLITE_ERROR;
  }
  Connection *connection = connection_new(db);
  if (!connection) return SQLITE_NOMEM;
  int code = query_register(db);
  if (code == SQLITE_OK) code = write_register(db);
  if (code == SQLITE_OK) code = json_register(db);
  for (size_t i = 0; i < COUNT_OF(functions) && code == SQLITE_OK; i++)
    code = register_function(connection, functions[i]);
  connection_release(connection);
  return code;
}
