/* Living in someone else's process: cancellation, the memory budget and stderr. */
#include "support/samples.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define ENDLESS_FIT                                                                                \
  "SELECT count(*) FROM kmeans('SELECT id, x0, x1, x2, x3 FROM t WHERE tick(1)', 20, "             \
  "'{\"restarts\":2000000000}')"

/* Stops the statement once the source has been read and the fit has polled a few times. */
static int stop_during_fit(void *rows) {
  static int polls;
  polls = ticks < *(int *)rows ? 0 : polls + 1;
  return polls > 200;
}

static int interrupt_during_fit(void *rows) {
  if (stop_during_fit(rows)) sqlite3_interrupt(db);
  return 0;
}

static void a_fit_can_be_stopped(void **state) {
  (void)state;
  int (*handlers[])(void *) = {stop_during_fit, interrupt_during_fit};
  for (int rows = 500; rows < 100000; rows *= 120) {
    make_sample(SHAPE_UNIFORM, (size_t)rows, 4, 1, false);
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
      ticks = 0;
      sqlite3_progress_handler(db, 1, handlers[i], &rows);
      assert_int_equal(sqlite3_exec(db, ENDLESS_FIT, NULL, NULL, NULL), SQLITE_INTERRUPT);
      sqlite3_progress_handler(db, 0, NULL, NULL);
      assert_rows("SELECT count(*) FROM kmeans('t', 2)", format("%d", rows));
    }
  }
}

static void the_memory_limit_is_an_error(void **state) {
  (void)state;
  make_sample(SHAPE_UNIFORM, 20000, 8, 1, false);
  run_sql("SELECT cluster_config('memory_limit', 2000000)");
  assert_error("SELECT * FROM kmeans('t', 5)",
               "kmeans: *memory_limit (2000000 bytes)*cluster_config");
  assert_error("SELECT kmeans_fit(5, x0, x1, x2, x3, x4, x5, x6, x7) FROM t", "memory_limit");
  assert_error("SELECT * FROM kmeans('WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT "
               "i, i + 1 FROM n', 2)",
               "memory_limit");
  assert_rows("SELECT inertia(x0, x1, x2, x3, x4, x5, x6, x7) > 0 FROM t", "1");
}

/* Three times the points and 200 bytes a row, with float32 kept as float32. */
static void memory_stays_within_its_bound(void **state) {
  (void)state;
  const size_t sizes[][3] = {{50000, 1, 20}, {50000, 2, 20}, {30000, 8, 300}, {4000, 256, 64}};
  const char *options[] = {"{\"restarts\":2,\"max_iter\":3}",
                           "{\"max_iter\":3,\"init\":\"random\",\"scale\":\"robust\"}",
                           "{\"max_iter\":3,\"init\":\"random\",\"metric\":\"cosine\"}"};
  run_sql("SELECT cluster_config('threads', 2)");
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    bool floats = sizes[i][1] > 8;
    Sample sample = make_sample(SHAPE_GROUPS, sizes[i][0], sizes[i][1], i, floats);
    run_sql(format("SELECT cluster_config('memory_limit', %d)",
                   (int)(sample.rows * (3 * sample.features * (floats ? 4 : 8) + 200))));
    for (size_t o = 0; o < COUNT_OF(options) - (i == 0); o++)
      assert_rows(
          format("SELECT max(cluster) FROM kmeans('t', %d, %Q)", (int)sizes[i][2], options[o]),
          format("%d", (int)sizes[i][2]));
    assert_rows("SELECT max(cluster) FROM kmeans('t', 4)", "4");
  }
}

static void a_failed_update_changes_nothing(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(x, segment); INSERT INTO t VALUES (1, 7), (2, 7), ('three', 7)");
  assert_error("UPDATE t SET segment = cluster FROM kmeans('SELECT rowid, x FROM t', 2) k WHERE "
               "k.id = t.rowid",
               "'three'");
  assert_error(
      "UPDATE t SET segment = cluster_predict(cluster_model('VALUES (1, 1)', 'kmeans', 1), x)",
      "'three'");
  assert_rows("SELECT segment FROM t", "7; 7; 7");
}

static void pause_once(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  if (sqlite3_value_int(values[0]) == 2000) sqlite3_sleep(1100);
  sqlite3_result_int(context, 1);
}

static const char *stderr_of(const char *sql) {
  FILE *capture = fopen(EXTENSION ".stderr", "w");
  int saved = dup(STDERR_FILENO);
  dup2(fileno(capture), STDERR_FILENO);
  int code = sqlite3_exec(db, sql, NULL, NULL, NULL);
  dup2(saved, STDERR_FILENO);
  assert_int_equal(code | close(saved) | fclose(capture), 0);
  return read_file(EXTENSION ".stderr");
}

static void the_progress_bar_is_opt_in(void **state) {
  (void)state;
  make_sample(SHAPE_UNIFORM, 5000, 2, 1, false);
  sqlite3_create_function(db, "pause_once", 1, SQLITE_UTF8, NULL, pause_once, NULL, NULL);
  const char *fit = "SELECT * FROM kmeans('SELECT * FROM t WHERE pause_once(id)', 2)";
  assert_string_equal(stderr_of(fit), "");
  run_sql("SELECT cluster_config('progress', 1)");
  assert_int_equal(sqlite3_strglob("\rreading rows: 2048 *\r* \r", stderr_of(fit)), 0);
}

static void utf16_databases(void **state) {
  (void)state;
  run_sql("PRAGMA encoding = 'UTF-16'; CREATE TABLE t(name, \"área\"); INSERT INTO t VALUES ('é', "
          "'1,5'), ('b', '[9]')");
  assert_rows("SELECT id, cluster FROM t LEFT JOIN kmeans('t', 2, '{\"seed\":1}') ON id = name",
              "é|1; b|2");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(a_fit_can_be_stopped),          SQL_TEST(the_memory_limit_is_an_error),
      SQL_TEST(memory_stays_within_its_bound), SQL_TEST(a_failed_update_changes_nothing),
      SQL_TEST(the_progress_bar_is_opt_in),    SQL_TEST(utf16_databases),
  };
  return cmocka_run_group_tests_name("host", tests, NULL, NULL);
}
