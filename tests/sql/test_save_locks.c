/* cluster_save beside another connection. That one acts from callbacks, so that nothing depends on
 * timing. */
#include "support/samples.h"

#include <stdio.h>
#include <string.h>

#define FILE_PATH EXTENSION ".locks.db"
#define SAVE                                                                                       \
  "SELECT cluster_save('t', 'x + 0 * random(), meanwhile()', 'kmeans', 2, '{\"seed\":1}')"

static sqlite3 *other;
static const char *others_sql; /* what it runs, once, at the next occasion */
static int others_code, waits;

static int let_other_act(void) {
  const char *sql = others_sql;
  others_sql = NULL;
  if (sql) others_code = sqlite3_exec(other, sql, NULL, NULL, NULL);
  return sql != NULL;
}

static void meanwhile(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count, (void)values;
  if (sqlite3_user_data(context)) let_other_act();
  sqlite3_result_int(context, 0);
}

static int on_busy(void *unused, int count) {
  (void)unused, (void)count;
  waits++;
  return let_other_act();
}

static int before_the_lock(unsigned event, void *unused, void *statement, void *sql) {
  (void)event, (void)unused, (void)sql;
  if (strcmp(sqlite3_sql(statement), "BEGIN") == 0) let_other_act();
  return 0;
}

static void act_while_rows_are_read(bool does) {
  sqlite3_create_function(db, "meanwhile", 0, SQLITE_UTF8, does ? &other : NULL, meanwhile, NULL,
                          NULL);
}

static void open_both(const char *journal_mode) {
  assert_int_equal(sqlite3_close(db) | sqlite3_close(other), SQLITE_OK);
  (void)remove(FILE_PATH);
  db = connect_to(FILE_PATH);
  other = connect_to(FILE_PATH);
  run_sql(format("PRAGMA journal_mode = %s; PRAGMA synchronous = OFF; CREATE TABLE t(id INTEGER "
                 "PRIMARY KEY, x, note);"
                 "INSERT INTO t(x) VALUES (0), (1), (2), (10), (11), (NULL)",
                 journal_mode));
  sqlite3_busy_handler(db, on_busy, NULL);
  act_while_rows_are_read(false);
  others_sql = NULL;
  others_code = -1;
  waits = 0;
}

static int close_both(void **state) {
  int code = sqlite3_close(other);
  other = NULL;
  return code | close_database(state);
}

static void run_on_other(const char *sql) {
  assert_int_equal(sqlite3_exec(other, sql, NULL, NULL, NULL), SQLITE_OK);
}

static const char *const journal_modes[] = {"WAL", "DELETE"};

static void others_write_during_the_fit(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(journal_modes); i++) {
    open_both(journal_modes[i]);
    if (i == 0) act_while_rows_are_read(true);
    sqlite3_trace_v2(db, SQLITE_TRACE_STMT, before_the_lock, NULL);
    others_sql = "UPDATE t SET x = 12 WHERE id = 1; UPDATE t SET note = 'seen' WHERE id = 2;"
                 "DELETE FROM t WHERE id = 3; INSERT INTO t(x) VALUES (3)";
    assert_rows(SAVE, "{\"columns\":[\"qcl_1\"],\"rows\":3,\"skipped\":1,\"changed\":2}");
    assert_int_equal(others_code, SQLITE_OK);
    assert_rows("SELECT id, qcl_1 FROM t", "1|NULL; 2|1; 4|2; 5|2; 6|NULL; 7|NULL");
  }
}

static void a_caller_that_holds_the_database_locks_first(void **state) {
  (void)state;
  const char *saves[] = {"BEGIN; " SAVE "; COMMIT", SAVE " FROM t WHERE id = 1"};
  for (size_t i = 0; i < COUNT_OF(saves); i++) {
    open_both("WAL");
    act_while_rows_are_read(true);
    others_sql = "DELETE FROM t";
    run_sql(saves[i]);
    assert_int_equal(others_code, SQLITE_BUSY);
    assert_rows("SELECT count(qcl_1) FROM t", "5");
  }
}

static void a_save_waits_for_a_writer(void **state) {
  (void)state;
  const char *saves[] = {SAVE, "BEGIN; " SAVE "; COMMIT"};
  for (size_t mode = 0; mode < COUNT_OF(journal_modes); mode++) {
    for (size_t i = 0; i < COUNT_OF(saves); i++) {
      open_both(journal_modes[mode]);
      run_on_other("BEGIN IMMEDIATE; UPDATE t SET note = 1");
      others_sql = "COMMIT";
      run_sql(saves[i]);
      assert_int_equal(waits, 1);
      assert_rows("SELECT count(qcl_1), count(note) FROM t", "5|6");
    }
  }
}

static void a_stale_snapshot_fails_before_the_fit(void **state) {
  (void)state;
  open_both("WAL");
  run_on_other("BEGIN IMMEDIATE; UPDATE t SET note = 1");
  assert_error("SELECT cluster_save('t', 'tick(x)', 'kmeans', 2) FROM t",
               "locked; *already reading*BEGIN IMMEDIATE");
  assert_true(sqlite3_get_autocommit(db));
  run_sql("BEGIN; SELECT * FROM t");
  run_on_other("COMMIT");
  assert_error("SELECT cluster_save('t', 'tick(x)', 'kmeans', 2)",
               "locked; *already reading*BEGIN IMMEDIATE");
  assert_int_equal(ticks, 0);
}

static void only_the_targets_database_is_locked(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(journal_modes); i++) {
    open_both(journal_modes[i]);
    run_sql("CREATE TEMP TABLE near AS SELECT * FROM t; ATTACH ':memory:' AS aux; CREATE TABLE "
            "aux.far AS SELECT * FROM t");
    run_on_other("BEGIN IMMEDIATE; UPDATE t SET note = 1");
    run_sql("SELECT cluster_save('near', 'x', 'kmeans', 2, '{}'); SELECT cluster_save('far', 'x', "
            "'kmeans', 2)");
    assert_int_equal(waits, 0);
    assert_rows("SELECT count(near.qcl_1), count(far.qcl_1) FROM near JOIN far USING (id)", "5|5");
  }
}

static void the_second_of_two_saves_takes_the_next_name(void **state) {
  (void)state;
  open_both("WAL");
  run_on_other("BEGIN; SELECT cluster_save('t', 'x', 'kmeans', 2)");
  others_sql = "COMMIT";
  assert_rows(SAVE, "{\"columns\":[\"qcl_2\"],\"rows\":5,\"skipped\":1}");
  assert_rows("SELECT sum(qcl_1 = qcl_2), (SELECT count(*) FROM cluster_models) FROM t", "5|2");
}

static void a_save_to_temp_lets_its_statement_finish(void **state) {
  (void)state;
  open_both("WAL");
  run_sql("CREATE TEMP TABLE u AS SELECT * FROM t");
  for (int run = 1; run <= 2; run++)
    assert_rows("SELECT json_extract(cluster_save('u', 'x', 'kmeans', 2), '$.columns[0]'), (SELECT "
                "count(*) FROM t)",
                format("qcl_%d|6", run));
  assert_rows("SELECT json_extract(cluster_save('t', 'x', 'kmeans', 2, "
              "'{\"model_table\":\"temp.m\"}'), '$.rows'), "
              "(SELECT count(qcl_2) FROM u)",
              "5|5");
}

#define BOTH_TEST(test) cmocka_unit_test_setup_teardown(test, open_database, close_both)

static void another_databases_lock_does_not_matter(void **state) {
  (void)state;
  open_both("DELETE");
  assert_int_equal(sqlite3_close(db), SQLITE_OK);
  db = connect_to(":memory:");
  sqlite3_busy_handler(db, on_busy, NULL);
  run_sql("ATTACH '" FILE_PATH "' AS aux; CREATE TABLE u AS SELECT x FROM t");
  assert_int_equal(sqlite3_exec(other, "BEGIN EXCLUSIVE", NULL, NULL, NULL), SQLITE_OK);
  run_sql("SELECT cluster_save('u', 'x', 'kmeans', 2), cluster_save('main.u', 'x', 'kmeans', 2)");
  assert_int_equal(waits, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      BOTH_TEST(others_write_during_the_fit),
      BOTH_TEST(a_caller_that_holds_the_database_locks_first),
      BOTH_TEST(a_save_waits_for_a_writer),
      BOTH_TEST(a_stale_snapshot_fails_before_the_fit),
      BOTH_TEST(only_the_targets_database_is_locked),
      BOTH_TEST(the_second_of_two_saves_takes_the_next_name),
      BOTH_TEST(a_save_to_temp_lets_its_statement_finish),
      BOTH_TEST(another_databases_lock_does_not_matter),
  };
  return cmocka_run_group_tests_name("save_locks", tests, NULL, NULL);
}
