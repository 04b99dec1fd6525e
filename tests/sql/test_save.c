/* cluster_save: what it writes, and that it writes all or nothing. */
#include "support/samples.h"

#include <stdio.h>

#define ROWS "VALUES (1, 0), (2, 1), (3, 10), (4, 12), (5, NULL)"
#define SAVE                                                                                       \
  "SELECT cluster_save('t', 'x', 'kmeans', 2, '{\"also\":\"distance\",\"model_table\":\"m\"}')"

static void make_table(void) {
  run_sql("CREATE TABLE t(id INTEGER PRIMARY KEY, x); INSERT INTO t " ROWS);
}

static const char *contents(void) {
  return format(
      "%s / %s",
      rows_of("SELECT sql FROM sqlite_master UNION ALL SELECT sql FROM sqlite_temp_master"),
      rows_of("SELECT * FROM t"));
}

static void assert_refused(const char *sql, const char *message) {
  const char *before = contents();
  int autocommit = sqlite3_get_autocommit(db);
  assert_error(sql, message);
  assert_string_equal(contents(), before);
  assert_int_equal(sqlite3_get_autocommit(db), autocommit);
}

static void columns_are_named_as_in_spss(void **state) {
  (void)state;
  make_table();
  assert_rows(SAVE, "{\"columns\":[\"qcl_1\",\"qcl_1_distance\"],\"rows\":4,\"skipped\":1}");
  assert_rows("SELECT qcl_1, qcl_1_distance, cluster_predict(model, x) FROM t, m WHERE column_name "
              "= 'qcl_1'",
              "1|0.5|1; 1|0.5|1; 2|1|2; 2|1|2; NULL|NULL|NULL");
  const char *cases[][2] = {
      {"'kmeans', '[2, 3]'", "[\"qcl_2\",\"qcl_3\"]"},
      {"'ward', '[3, 2]'", "[\"clu3_1\",\"clu2_1\"]"},
      {"'single', NULL, '{\"height\":1.5}'", "[\"clu3_2\"]"},
      {"'gmm', 2, '{\"also\":[\"PROBABILITY\"]}'", "[\"cluster_1\",\"cluster_1_probability\"]"},
      {"'kmedoids', '[1, 2]', '{\"column\":\"a\\\"b\"}'", "[\"a\\\"b_1\",\"a\\\"b_2\"]"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_rows(format("SELECT json_extract(cluster_save('t', 'x', %s), '$.columns')", cases[i][0]),
                cases[i][1]);
  assert_rows("SELECT clu2_1, clu3_1 FROM t", "1|1; 1|1; 2|2; 2|3; NULL|NULL");
  run_sql("DELETE FROM t");
  assert_rows(SAVE, "{\"columns\":[],\"rows\":0,\"skipped\":0}");
}

static void any_name_and_any_key(void **state) {
  (void)state;
  run_sql("ATTACH ':memory:' AS aux");
  const char *cases[][3] = {
      {"\"a.b \"\"c\"", "(id, x)", "A.b \"c"},
      {"aux.u", "(id, x, PRIMARY KEY (id DESC)) WITHOUT ROWID", "u"},
      {"aux.\"v w\"", "(rowid TEXT, x)", "aux.[v w]"},
      {"temp.w", "(id, x, y DEFAULT 1.5, PRIMARY KEY (y, id)) WITHOUT ROWID", "\"w\""}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    run_sql(format("CREATE TABLE %s%s; INSERT INTO %s(%s, x) " ROWS, cases[i][0], cases[i][1],
                   cases[i][0], i == 2 ? "rowid" : "id"));
    run_sql(format("SELECT cluster_save(%Q, '-x', 'dynamic_clouds', 2)", cases[i][2]));
    assert_rows(format("SELECT cluster_1 FROM %s ORDER BY x", cases[i][0]), "NULL; 2; 2; 1; 1");
  }
}

static const char *save_into(const char *features, const char *column) {
  return format(
      "SELECT cluster_save('t', %Q, 'kmeans', 2, json_object('column', %Q, 'replace', 1))",
      features, column);
}

static void replacing_loses_nothing_else(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id INTEGER PRIMARY KEY, x, old, twice AS (2 * x), lone UNIQUE ON "
          "CONFLICT REPLACE); INSERT INTO t(id, x) " ROWS "; UPDATE t SET old = 9");
  assert_refused("SELECT cluster_save('t', 'x', 'kmeans', 2, '{\"column\":\"OLD\"}')", "exists");
  assert_refused(save_into("x", "id"), "key");
  assert_refused(save_into("x", "twice"), "generated");
  assert_refused(save_into("x", "lone"), "part of a key");
  assert_refused(save_into("x", "RowId"), "can't be named");
  assert_refused(save_into("x, (SELECT old FROM t AS u WHERE u.id = t.id)", "old"),
                 "read by the features");
  run_sql("CREATE VIEW olds AS SELECT id AS n, old AS o FROM t");
  assert_refused(save_into("x, (SELECT o FROM olds WHERE n = id)", "old"), "read by the features");
  assert_refused("SELECT cluster_save('t', 'x', 'kmeans', 2, "
                 "'{\"column\":\"old\\u0000er\",\"replace\":true}')",
                 "u0000");
  run_sql("ALTER TABLE t ADD COLUMN filled NOT NULL ON CONFLICT REPLACE DEFAULT 7");
  assert_refused(save_into("x", "filled"), "NOT NULL constraint");
  const char *readers[] = {"x", "\"X\" + 1", "t.x", "main.t.x", "(SELECT x)", "twice"};
  for (size_t i = 0; i < COUNT_OF(readers); i++)
    assert_refused(save_into(readers[i], "x"), "read by the features");
  const char *unrelated[] = {"x",        "twice",    "x + 0 * rowid",
                             "main.t.x", "x AS old", "x - (SELECT max(x) FROM t)"};
  for (size_t i = 0; i < COUNT_OF(unrelated); i++)
    assert_rows(
        format("UPDATE t SET old = 9; %s; SELECT old FROM t", save_into(unrelated[i], "old")),
        "{\"columns\":[\"old\"],\"rows\":4,\"skipped\":1}; 1; 1; 2; 2; NULL");
}

static void failures_change_nothing(void **state) {
  (void)state;
  make_table();
  const char *obstacles[][2] = {
      {"CREATE TRIGGER o BEFORE UPDATE ON t WHEN old.id = 3 BEGIN SELECT raise(FAIL, 'no'); END",
       "no"},
      {"CREATE TRIGGER o BEFORE UPDATE ON t WHEN old.id = 3 BEGIN SELECT raise(IGNORE); END",
       "kept some rows"},
      {"CREATE TABLE m(other)", "no such column"}};
  for (size_t i = 0; i < 2 * COUNT_OF(obstacles); i++) {
    run_sql(format("%s; %s", i % 2 ? "BEGIN" : "", obstacles[i / 2][0]));
    assert_refused(SAVE, obstacles[i / 2][1]);
    run_sql(format("DROP TRIGGER IF EXISTS o; DROP TABLE IF EXISTS m; %s", i % 2 ? "COMMIT" : ""));
  }
  run_sql("CREATE VIEW v AS SELECT * FROM t; CREATE TABLE log(report)");
  const char *cases[][2] = {
      {"'v', 'x', 'kmeans', 2", "side table"},
      {"'u', 'x', 'kmeans', 2", "no such table: u"},
      {"'t', 'z', 'kmeans', 2", "no such column: z"},
      {"'t', 'x) FROM (t', 'kmeans', 2", "parenthesis"},
      {"'t', 'avg(x)', 'kmeans', 1", "one row for each"},
      {"'t', 'x', 'ward', '[2, 9]'", "only 4 distinct"},
      {"'t', 'x', 'ward', '[2, 2]'", "different whole numbers"},
      {"'t', 'x', 'ward', 2, '{\"also\":\"probability\"}'", "once each: distance;"},
      {"'t', 'x FROM t; DROP TABLE t; SELECT 1', 'ward', 2", "more than one statement"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_refused(format("SELECT cluster_save(%s)", cases[i][0]), cases[i][1]);
  assert_refused("INSERT INTO log " SAVE, "plain SELECT");
}

static void other_schemas_and_tables_stay_whole(void **state) {
  (void)state;
  make_table();
  run_sql("ATTACH ':memory:' AS aux; CREATE TABLE aux.t AS SELECT * FROM t; CREATE VIRTUAL TABLE r "
          "USING rtree(id, a, b)");
  run_sql("SELECT cluster_save(value, 'x', 'kmeans', 2, '{\"model_table\":\"aux.m\"}') FROM "
          "json_each('[\"t\", \"aux.t\"]')");
  assert_rows("SELECT table_name FROM aux.m ORDER BY 1", "aux.t; t");
  assert_refused("SELECT cluster_save('r_rowid', 'nodeno', 'kmeans', 1)",
                 "belongs to a virtual table");
  run_sql("PRAGMA journal_mode = OFF");
  assert_refused(SAVE, "journal_mode is OFF");
}

static void a_reader_blocks_the_commit(void **state) {
  (void)state;
  const char *path = EXTENSION ".busy.db";
  (void)remove(path);
  run_sql(format("ATTACH %Q AS file; CREATE TABLE file.t(id, x); INSERT INTO t " ROWS, path));
  sqlite3 *reader = connect_to(path);
  assert_int_equal(sqlite3_exec(reader, "BEGIN; SELECT * FROM t", NULL, NULL, NULL), SQLITE_OK);
  assert_refused(SAVE, "locked");
  sqlite3_close(reader);
  run_sql(SAVE);
  assert_int_equal(remove(path), 0);
}

static int interrupt_when_due(void *countdown) {
  if (--*(int *)countdown == 0) sqlite3_interrupt(db);
  return 0;
}

static int stop_when_due(void *countdown) {
  return --*(int *)countdown <= 0;
}

/* An interrupt after the commit is still reported, so the outcome may also be all. */
static void interrupts_leave_all_or_nothing(void **state) {
  (void)state;
  for (int mode = 0; mode < 8; mode++) {
    bool nested = mode & 1;
    run_sql(format("CREATE %s TABLE t(id INTEGER PRIMARY KEY, x); INSERT INTO t " ROWS,
                   mode & 2 ? "TEMP" : ""));
    const char *before = contents();
    for (int steps = 1; sqlite3_stricmp(contents(), before) == 0; steps++) {
      int countdown = steps;
      run_sql(nested ? "BEGIN" : "");
      sqlite3_progress_handler(db, 1, mode & 4 ? stop_when_due : interrupt_when_due, &countdown);
      sqlite3_exec(db, SAVE, NULL, NULL, NULL);
      sqlite3_progress_handler(db, 0, NULL, NULL);
      if (!nested && !sqlite3_get_autocommit(db))
        fail_msg("mode %d, step %d: a transaction is left open", mode, steps);
      run_sql(sqlite3_get_autocommit(db) ? "" : "COMMIT");
    }
    assert_rows("SELECT sum(qcl_1), sum(qcl_1_distance), count(model) FROM t, m", "6|3|5");
    run_sql("DROP TABLE t; DROP TABLE m");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(columns_are_named_as_in_spss),        SQL_TEST(any_name_and_any_key),
      SQL_TEST(replacing_loses_nothing_else),        SQL_TEST(failures_change_nothing),
      SQL_TEST(other_schemas_and_tables_stay_whole), SQL_TEST(a_reader_blocks_the_commit),
      SQL_TEST(interrupts_leave_all_or_nothing),
  };
  return cmocka_run_group_tests_name("save", tests, NULL, NULL);
}
