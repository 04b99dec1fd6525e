/* What a database file, a visitor or a failed load must not be able to do to the host. */
#include "support/samples.h"

#include <dlfcn.h>
#include <stdio.h>

#define FILE_PATH EXTENSION ".safety.db"

static sqlite3 *open_unloaded(const char *path) {
  sqlite3 *connection = NULL;
  assert_int_equal(sqlite3_open(path, &connection), SQLITE_OK);
  sqlite3_enable_load_extension(connection, 1);
  return connection;
}

static void count_call(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count, (void)values;
  sqlite3_result_int(context, ++ticks);
}

/* The object c gets the definition behind SQLite's back. */
static void make_file(const char *harmless, const char *definition) {
  (void)remove(FILE_PATH);
  sqlite3 *file = open_unloaded(FILE_PATH);
  assert_int_equal(sqlite3_exec(file,
                                format("CREATE TABLE t(a); INSERT INTO t VALUES (1), (5); %s;"
                                       "PRAGMA writable_schema = ON;"
                                       "UPDATE sqlite_master SET sql = %Q WHERE name = 'c'",
                                       harmless, definition),
                                NULL, NULL, NULL),
                   SQLITE_OK);
  sqlite3_close(file);
}

typedef enum Opening { LOADS_FIRST, QUERIES_FIRST, ATTACHES_FIRST, OPENING_COUNT } Opening;

static void open_file(Opening opening) {
  assert_int_equal(sqlite3_close(db), SQLITE_OK);
  db = open_unloaded(opening == ATTACHES_FIRST ? ":memory:" : FILE_PATH);
  sqlite3_create_function(db, "tick", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL, count_call, NULL,
                          NULL);
  if (opening != LOADS_FIRST)
    sqlite3_exec(db,
                 opening == QUERIES_FIRST ? "SELECT * FROM t" : "ATTACH '" FILE_PATH "' AS other",
                 NULL, NULL, NULL);
  assert_int_equal(sqlite3_load_extension(db, extension, NULL, NULL), SQLITE_OK);
}

#define TABLE "CREATE TABLE c(a); INSERT INTO c VALUES (1)"
#define VIEW "CREATE VIEW c AS SELECT 1"

static void no_schema_reaches_a_function_that_runs_sql(void **state) {
  (void)state;
  const char *calls[] = {
      "cluster_config('threads', 777)", "\"CLUSTER_config\" /* */ ('threads', 777)",
      "cluster_model('SELECT 1, tick()', 'kmeans', 1)", "[plot_dendrogram]('SELECT 1, tick()')",
      "cluster_save('t', 'a + tick()', 'kmeans', 1)"};
  const struct {
    const char *harmless, *definition, *trigger;
  } routes[] = {
      {TABLE, "CREATE TABLE c(a CHECK (%s))", "INSERT INTO c VALUES (2)"},
      {TABLE, "CREATE TABLE c(a CHECK (%s))", "PRAGMA integrity_check"},
      {TABLE, "CREATE TABLE c(a, b AS (%s))", "SELECT * FROM c"},
      {TABLE, "CREATE TABLE c(a, b AS (%s))", "SELECT * FROM kmeans('c', 1)"},
      {TABLE, "CREATE TABLE c(a, b AS (%s))", "SELECT cluster_config('threads'), * FROM c"},
      {TABLE, "CREATE TABLE c(a, b DEFAULT (%s))", "INSERT INTO c(a) VALUES (2)"},
      {TABLE, "CREATE TABLE c(a DEFAULT ($v(')), b AS (%s), d DEFAULT ($w(')))", "SELECT * FROM c"},
      {"CREATE INDEX c ON t(a)", "CREATE INDEX c ON t(a || %s)", "INSERT INTO t VALUES (2)"},
      {"CREATE INDEX c ON t(a)", "CREATE INDEX c ON t(a) WHERE %s", "INSERT INTO t VALUES (2)"},
      {VIEW, "CREATE VIEW c AS SELECT %s", "SELECT * FROM c"},
      {VIEW, "CREATE VIEW c AS SELECT count(*) FILTER (WHERE %s) FROM t", "SELECT * FROM c"},
      {VIEW, "CREATE VIEW c AS SELECT count(*) OVER w FROM t WINDOW w AS (ORDER BY %s)",
       "SELECT * FROM c"},
      {VIEW,
       "CREATE VIEW c AS SELECT count(*) OVER (ORDER BY (SELECT 1 FROM 'kmeans'('SELECT 1, "
       "tick()', 1))) FROM t -- %s",
       "SELECT * FROM c"},
      {"CREATE TRIGGER c AFTER INSERT ON t BEGIN SELECT 1; END",
       "CREATE TRIGGER c AFTER INSERT ON t BEGIN SELECT count(*) FILTER (WHERE %s) FROM t; END",
       "INSERT INTO t VALUES (2)"}};
  for (size_t r = 0; r < COUNT_OF(routes); r++) {
    for (size_t c = 0; c < COUNT_OF(calls); c++) {
      const char *definition = format(routes[r].definition, calls[c]);
      make_file(routes[r].harmless, definition);
      for (Opening opening = 0; opening < OPENING_COUNT; opening++) {
        open_file(opening);
        int code = sqlite3_exec(db, routes[r].trigger, NULL, NULL, NULL);
        /* SQLite may refuse the whole file as it is attached. */
        bool is_refused = code != SQLITE_OK ||
                          !sqlite3_db_filename(db, opening == ATTACHES_FIRST ? "other" : "main");
        if (!is_refused || ticks > 0 || number_of("SELECT cluster_config('threads')") == 777)
          fail_msg("%s ran on %s, opened in way %d", definition, routes[r].trigger, opening);
      }
    }
  }
}

static void a_virtual_table_does_not_reach_one_either(void **state) {
  (void)state;
  if (!sqlite3_compileoption_used("ENABLE_FTS3") && !sqlite3_compileoption_used("ENABLE_FTS4"))
    skip();
  make_file("CREATE VIRTUAL TABLE c USING fts4(a); INSERT INTO c VALUES ('SELECT 1, tick()')",
            "CREATE VIRTUAL TABLE c USING fts4(a, compress=trim, uncompress=plot_dendrogram)");
  open_file(LOADS_FIRST);
  sqlite3_exec(db, "SELECT * FROM c", NULL, NULL, NULL);
  assert_int_equal(ticks, 0);
}

static void a_schema_may_mention_the_functions(void **state) {
  (void)state;
  run_sql("CREATE TABLE cluster_model(id INTEGER PRIMARY KEY, x, cluster_config);"
          "CREATE TABLE t(id REFERENCES cluster_model(id), -- from cluster_model(...)\n"
          "  ward DEFAULT 'cluster_model(1)');"
          "CREATE INDEX i ON cluster_model(x); INSERT INTO t VALUES (1, 2);"
          "CREATE VIEW v AS SELECT inertia(id) OVER (PARTITION BY ward) FROM t");
  assert_rows("SELECT json_extract(cluster_model('t', 'kmeans', 1), '$.k'), "
              "cluster_config('locked') FROM t",
              "1|0");
  assert_rows("SELECT count(*) FROM t, ward('t', 1), inertia('SELECT id, 1, ward FROM t')", "1");
}

static void locked_settings_stay(void **state) {
  (void)state;
  assert_rows("SELECT cluster_config('memory_limit', 5000000), cluster_config('locked', 0), "
              "cluster_config('locked', 1), cluster_config('locked', 1)",
              "5000000|0|1|1");
  const char *changes[] = {"'memory_limit', 1e12", "'memory_limit', NULL",       "'threads', 1",
                           "'progress', 1",        "'instruction_set', 'plain'", "'locked', 0",
                           "'locked', NULL"};
  for (size_t i = 0; i < COUNT_OF(changes); i++)
    assert_error(format("SELECT cluster_config(%s)", changes[i]), "locked");
  assert_int_equal(sqlite3_load_extension(db, extension, NULL, NULL), SQLITE_OK);
  assert_rows("SELECT cluster_config('memory_limit'), cluster_config('locked')", "5000000|1");
}

static void a_sqlite_without_json_is_named(void **state) {
  (void)state;
  sqlite3_drop_modules(db, NULL);
  sqlite3 *bare = open_unloaded(":memory:");
  sqlite3_drop_modules(bare, NULL);
  char *message = NULL;
  int code = sqlite3_load_extension(bare, extension, NULL, &message);
  const char *said = format("%s%z", "", message);
  assert_int_equal(sqlite3_close(bare), SQLITE_OK);
  /* Later versions bring json_each back when it is used. */
  if (sqlite3_libversion_number() >= 3051000) skip();
  assert_int_not_equal(code, SQLITE_OK);
  assert_int_equal(sqlite3_strglob("*lacks the JSON functions*", said), 0);
  assert_error("SELECT cluster_model('SELECT 1, 2', 'kmeans', 1, '{}')",
               "lacks the JSON functions");
}

/* This comes last, as it leaves the library loaded. */
static void a_failed_load_leaves_a_connection_that_closes(void **state) {
  (void)state;
  assert_int_equal(sqlite3_close(db), SQLITE_OK);
  assert_null(dlopen(extension, RTLD_NOW | RTLD_NOLOAD));
  db = open_unloaded(":memory:");
  sqlite3_create_function(db, "centroid", -1, SQLITE_UTF8, NULL, count_call, NULL, NULL);
  assert_error(format("SELECT load_extension(%Q)", extension),
               "centroid can't be registered*.load");
  assert_rows("SELECT centroid(), count(*) FROM kmeans('SELECT 1, 2', 1)", "1|1");
}

static void a_pointer_is_no_parameter(void **state) {
  (void)state;
  const char *calls[] = {
      "SELECT * FROM kmeans('SELECT 1, 2 WHERE ? ISNULL', 1, NULL, ?)",
      "SELECT cluster_model('SELECT 1, 2 WHERE ? ISNULL', 'kmeans', 1, NULL, ?)"};
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(db, calls[i], -1, &statement, NULL);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    sqlite3_reset(statement);
    sqlite3_bind_pointer(statement, 1, &ticks, "carray", NULL);
    assert_int_equal(sqlite3_step(statement), SQLITE_ERROR);
    assert_int_equal(sqlite3_strglob("*is a pointer*json_each*", sqlite3_errmsg(db)), 0);
    sqlite3_finalize(statement);
  }
}

static void an_automatic_load_leaves_no_error_behind(void **state) {
  (void)state;
  void *library = dlopen(EXTENSION, RTLD_NOW);
  assert_non_null(library);
  sqlite3 *connection = NULL;
  sqlite3_auto_extension((void (*)(void))dlsym(library, "sqlite3_clustering_init"));
  int code = sqlite3_open(":memory:", &connection);
  sqlite3_reset_auto_extension();
  assert_int_equal(code, SQLITE_OK);
  assert_int_equal(sqlite3_exec(connection, "SELECT cluster_version()", NULL, NULL, NULL),
                   SQLITE_OK);
  assert_int_equal(sqlite3_close(connection), SQLITE_OK);
  dlclose(library);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(no_schema_reaches_a_function_that_runs_sql),
      SQL_TEST(a_virtual_table_does_not_reach_one_either),
      SQL_TEST(a_schema_may_mention_the_functions),
      SQL_TEST(locked_settings_stay),
      SQL_TEST(a_sqlite_without_json_is_named),
      SQL_TEST(a_pointer_is_no_parameter),
      SQL_TEST(a_failed_load_leaves_a_connection_that_closes),
      SQL_TEST(an_automatic_load_leaves_no_error_behind),
  };
  return cmocka_run_group_tests_name("safety", tests, NULL, NULL);
}
