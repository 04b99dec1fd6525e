/* libFuzzer targets for all that the project parses or checks itself. The variable FUZZ_TARGET
 * names one. Each sends its input through SQL, as a user would. */
#include "clustering.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CELLS "'VALUES (1, ?, ?), (2, ?, ?), (3, ?, ?), (4, ?, ?)'"
#define EIGHT "?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8"
#define ROWS "(VALUES (?1, ?2), (?3, ?4), (?5, ?6), (?7, ?8))"

static const char *const cell_calls[] = {
    "SELECT cluster_number(?1), cluster_number(?2, ','), cluster_number(?3, '.')",
    "SELECT * FROM standardize(" CELLS ", NULL, " EIGHT ")",
    "SELECT * FROM kmeans(" CELLS ", 2, '{\"decimal\":\",\",\"missing\":\"mean\"}', " EIGHT ")",
    "SELECT * FROM kmeans(" CELLS ", 2, '{\"weight\":\"column3\",\"scale\":\"robust\"}', " EIGHT
    ")",
    "SELECT * FROM gmm(" CELLS ", 2, '{\"vector\":\"float64\"}', " EIGHT ")",
    "SELECT * FROM hclust(" CELLS
    ", 'average', 2, '{\"vector\":\"int8\",\"metric\":\"cosine\"}', " EIGHT ")",
    "SELECT * FROM ward(" CELLS ", 2, '{\"layout\":\"long\"}', " EIGHT ")",
    "SELECT * FROM hclust_merges(" CELLS ", 'single', '{\"metric\":\"precomputed\"}', " EIGHT ")",
    "SELECT cluster_predict(cluster_model(" CELLS
    ", 'kmedoids', 2, '{\"metric\":\"gower\"}', " EIGHT "), ?2, ?1)",
    "SELECT * FROM cluster_scores('VALUES (?, ?, 1), (?, ?, ?), (3, ?, ?), (?, 1, 2)', NULL, " EIGHT
    ")",
    "SELECT plot_clusters(" CELLS ", '{\"format\":\"svg\"}', " EIGHT ")",
    "SELECT plot_profiles(" CELLS ", NULL, " EIGHT ")",
    "SELECT plot_dendrogram('VALUES (?, ?), (?, ?), (?, ?), (?, ?)', NULL, NULL, " EIGHT ")",
    "SELECT * FROM cluster_assign(" CELLS ", (SELECT model FROM fitted), NULL, " EIGHT ")",
    "SELECT cluster_distance(model, ?1, ?2), cluster_predict(model, ?3) FROM fitted",
    "SELECT centroid(column1, column2) OVER (ROWS 1 PRECEDING), inertia(column1) OVER () "
    "FROM " ROWS,
    "SELECT * FROM ward(" CELLS
    ", 5, '{\"missing_values\":[\"?\",1234],\"too_few\":\"reduce\"}', " EIGHT ")",
    "SELECT * FROM kmedoids('VALUES (?, 0, ?, ?), (2, ?, ?, 1), (?, ?, 1, ?)', 2, "
    "'{\"metric\":\"precomputed\"}', " EIGHT ")",
    "SELECT * FROM kmeans('SELECT column1, column2 AS cust_id, column3 AS \"\" FROM (VALUES (1, ?, "
    "?), (2, ?, ?), (3, ?, ?), (4, ?, ?))', 2, NULL, " EIGHT ")",
    "SELECT kmeans_fit(1, column1, column2), adjusted_rand(column1, column2) FROM " ROWS};

static const char *const option_calls[] = {
    "SELECT * FROM kmeans('t', 2, ?1)",
    "SELECT * FROM hclust('t', 'average', NULL, ?1)",
    "SELECT cluster_model('t', 'ward', 2, ?1)",
    "SELECT cluster_model('t', 'gmm', 2, ?1)",
    "SELECT cluster_model('t', 'kmedoids', 2, ?1)",
    "SELECT * FROM dynamic_clouds('t', 2, ?1)",
    "SELECT * FROM gmm_select('t', ?1)",
    "SELECT * FROM gmm_lrt('t', ?1)",
    "SELECT * FROM distance_matrix('t', ?1)",
    "SELECT kmeans_fit(?1, a, b, c), gmm_fit(?1, a, b) FROM t",
    "SELECT * FROM cluster_assign('t', (SELECT model FROM fitted), ?1)",
    "SELECT * FROM cluster_profile('t', ?1)",
    "SELECT plot_k('t', 'centroid', ?1)",
    "SELECT plot_dendrogram('t', 'median', ?1)",
    "SELECT plot_clusters('t', ?1)",
    "SELECT * FROM kmeans('t', 2, CAST(?1 AS BLOB))",
    "SELECT cluster_save('t', '*', 'kmedoids', 9, ?1)",
    "SELECT cluster_save('t', 'a, b', 'kmeans', '[1, 2]', ?1)"};

static const char *const model_calls[] = {
    "SELECT cluster_predict(?1, 6, 4, 1.4), cluster_distance(?1, 1, NULL, '2,5')",
    "SELECT cluster_distance(?1, 6, 4, 'wide')",
    "SELECT cluster_proba(?1, 1e99, 0, 2)",
    "SELECT * FROM cluster_centers(?1)",
    "SELECT * FROM cluster_centers(CAST(?1 AS BLOB))",
    "SELECT *, probability, log_density FROM cluster_assign('t', ?1)"};

static const char *const source_calls[] = {
    "SELECT * FROM standardize(?1)",
    "SELECT * FROM cluster_assign(?1, (SELECT model FROM fitted), NULL, 1)",
    ("SELECT * FROM cluster_assign(?1, cluster_model('SELECT id, a, json_array(b, 1) AS v FROM t', "
     "'ward', 2))"),
    "SELECT cluster_save('t', ?1, 'ward', 2, '{\"column\":\"c\",\"replace\":true}')",
    "SELECT cluster_save(?1, 'a', 'ward', 2) FROM fitted",
    "SELECT cluster_save(?1, 'a', 'ward', 2)"};

typedef void Binder(sqlite3_stmt *statement, const char *bytes, size_t size);

static void bind_whole(sqlite3_stmt *statement, const char *bytes, size_t size) {
  sqlite3_bind_text(statement, 1, bytes, (int)size, SQLITE_TRANSIENT);
}

/* A first byte below 4 makes a cell a number or a BLOB. */
static void bind_cell(sqlite3_stmt *statement, int place, const char *bytes, size_t size) {
  double real = 0;
  if (size > 1) memcpy(&real, bytes + 1, size - 1 < sizeof real ? size - 1 : sizeof real);
  switch (size ? bytes[0] : 0) {
  case 0: sqlite3_bind_null(statement, place); break;
  case 1: sqlite3_bind_int(statement, place, bytes[size - 1]); break;
  case 2: sqlite3_bind_double(statement, place, real); break;
  case 3: sqlite3_bind_blob(statement, place, bytes + 1, (int)size - 1, SQLITE_TRANSIENT); break;
  default: sqlite3_bind_text(statement, place, bytes, (int)size, SQLITE_TRANSIENT);
  }
}

/* The cells are the input's lines. */
static void bind_cells(sqlite3_stmt *statement, const char *bytes, size_t size) {
  for (int place = 1; size > 0; place++) {
    const char *end = memchr(bytes, '\n', size);
    size_t length = end ? (size_t)(end - bytes) : size;
    bind_cell(statement, place, bytes, length);
    bytes += length + (end != NULL);
    size -= length + (end != NULL);
  }
}

/* Eight vectors of one length, which chance would rarely give. */
static void bind_vectors(sqlite3_stmt *statement, const char *bytes, size_t size) {
  size_t length = size / 8;
  for (int place = 1; place <= 8; place++, bytes += length)
    if (length > 0 && (*bytes == '[' || *bytes == 1))
      bind_cell(statement, place, bytes, length);
    else
      sqlite3_bind_blob(statement, place, bytes, (int)length, SQLITE_TRANSIENT);
}

typedef struct Target {
  const char *name;
  const char *const *calls;
  size_t count;
  Binder *bind;
} Target;

static const Target targets[] = {{"cells", cell_calls, COUNT_OF(cell_calls), bind_cells},
                                 {"vectors", cell_calls, COUNT_OF(cell_calls), bind_vectors},
                                 {"options", option_calls, COUNT_OF(option_calls), bind_whole},
                                 {"models", model_calls, COUNT_OF(model_calls), bind_whole},
                                 {"source", source_calls, COUNT_OF(source_calls), bind_whole}};

static const Target *target = targets;
static sqlite3 *db;
static int steps_left;

static void require(bool holds, const char *what) {
  if (holds) return;
  (void)fprintf(stderr, "%s: %s\n", what, sqlite3_errmsg(db));
  abort();
}

static int out_of_steps(void *unused) {
  (void)unused;
  return steps_left > 0 && --steps_left == 0 ? steps_left = 1 : 0;
}

static int forbid_attach(void *unused, int action, const char *a, const char *b, const char *c,
                         const char *d) {
  (void)unused, (void)a, (void)b, (void)c, (void)d;
  require(action != SQLITE_ATTACH && action != SQLITE_DETACH, "a source got past the check");
  return SQLITE_OK;
}

static void open_afresh(void) {
  require(sqlite3_close(db) == SQLITE_OK, "a statement was left open");
  sqlite3_open(":memory:", &db);
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 1 << 20);
  sqlite3_limit(db, SQLITE_LIMIT_VARIABLE_NUMBER, 100);
  sqlite3_progress_handler(db, 50, out_of_steps, NULL);
  sqlite3_set_authorizer(db, forbid_attach, NULL);
  require(sqlite3_exec(
              db,
              "SELECT cluster_config('memory_limit', 1 << 26), cluster_config('threads', 1);"
              "CREATE TABLE t(id, a, b, c); INSERT INTO t VALUES (1, 1, 0, 2), (2, 1, 2, '0,5'),"
              " (3, 2, 9, 1), (4, 2, 7, NULL), (5, 2, 9, 1), (6, 1, -3, 8), (7, 3, 5, 0);"
              "CREATE TABLE fitted AS SELECT gmm_fit(2, b, c) AS model FROM t",
              NULL, NULL, NULL) == SQLITE_OK,
          "setting up");
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count, (void)arguments;
  const char *name = getenv("FUZZ_TARGET");
  while (name && target < targets + COUNT_OF(targets) && strcmp(target->name, name) != 0) target++;
  require(name && target < targets + COUNT_OF(targets), "FUZZ_TARGET names no target");
  sqlite3_auto_extension((void (*)(void))sqlite3_clustering_init);
  open_afresh();
  return 0;
}

/* The first byte chooses the call. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  if (size == 0) return 0;
  const char *sql = target->calls[bytes[0] % target->count];
  int changes = sqlite3_total_changes(db);
  sqlite3_stmt *statement = NULL;
  require(sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK, sql);
  target->bind(statement, (const char *)bytes + 1, size - 1);
  steps_left = 40;
  while (sqlite3_step(statement) == SQLITE_ROW) continue;
  steps_left = 0;
  int code = sqlite3_finalize(statement);
  require(code != SQLITE_MISUSE && code != SQLITE_NOMEM, sql);
  require(!strchr(sqlite3_errmsg(db), '\x1b'), "a message holds an escape");
  require(sqlite3_get_autocommit(db) && !sqlite3_next_stmt(db, NULL), "something was left open");
  if (sqlite3_total_changes(db) == changes) return 0;
  require(strstr(sql, "cluster_save"), "the database was changed");
  open_afresh();
  return 0;
}
