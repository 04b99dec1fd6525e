/* What a source may be, and the guards against the likeliest mistakes in one. */
#include "support/samples.h"

static void make_table(void) {
  run_sql("CREATE TABLE t(key INTEGER PRIMARY KEY, x, y); INSERT INTO t VALUES (1, 0.5, 0), (2, "
          "1.5, 0), (3, 9.5, 1)");
}

static const char *fit(const char *source) {
  return format("SELECT cluster FROM kmeans(%Q, 2)", source);
}

static void statements_and_names(void **state) {
  (void)state;
  make_table();
  run_sql(
      "CREATE VIEW \"my \"\"view\" AS SELECT * FROM t; CREATE VIEW selection AS SELECT * FROM t");
  const char *sources[] = {"t",
                           "main.t",
                           "\"T\"",
                           "[main] . `t`",
                           "my \"view",
                           "\"my \"\"view\"",
                           "selection",
                           " /* a */ -- b\n select * from t ; -- c",
                           "SELECT * FROM t -- d",
                           "SELECT * FROM t /* e",
                           "WITH u AS (SELECT * FROM t) SELECT * FROM u;;",
                           "VALUES (1, 0), (2, 1), (3, 9)",
                           "SELECT * FROM t WHERE key < 3 UNION ALL SELECT 3, 9, 1"};
  for (size_t i = 0; i < COUNT_OF(sources); i++) assert_rows(fit(sources[i]), "1; 1; 2");
  assert_rows("SELECT id FROM kmeans('SELECT * FROM t ORDER BY x DESC', 1)", "3; 2; 1");
  assert_error(fit("nothing"), "a source is one SELECT*no such table: nothing");
  assert_error(fit("SELECT z FROM t"), "in the source: no such column: z");
  assert_error(fit("SELECT key, abs(-9223372036854775807 - 1) FROM t"),
               "in the source: integer overflow");
  assert_error("SELECT * FROM kmeans(NULL, 2)", "the source is NULL");
  assert_error("SELECT * FROM kmeans('t')", "an argument is missing; call it as kmeans(source, k ");
}

static void more_columns_than_a_function_takes(void **state) {
  (void)state;
  Sample sample = make_sample(SHAPE_GROUPS, 3000, 40, 1, false);
  const char *model = rows_of(format("SELECT cluster_model(%s, 'kmeans', 3)", sample.source));
  const char *labels = labels_of(format("kmeans(%s, 3)", sample.source));
  sqlite3_limit(db, SQLITE_LIMIT_FUNCTION_ARG, 20);
  assert_labels(format("kmeans(%s, 3)", sample.source), labels);
  assert_labels(format("cluster_assign(%s, %Q)", sample.source, model), labels);
}

static void parameters(void **state) {
  (void)state;
  make_table();
  assert_rows(
      "SELECT id FROM kmeans('SELECT * FROM t WHERE key BETWEEN :low AND ?2', 1, NULL, 2, 3)",
      "2; 3");
  assert_rows("SELECT count(*) FROM kmeans('SELECT ? AS id, ?, ?, ?, ?, ?, ?, ?', 1, "
              "'{\"missing\":\"skip\"}', 1, 2, 3, 4, 5, 6, 7, 8)",
              "1");
  assert_rows(
      "SELECT json_extract(cluster_model('SELECT 1, ?', 'kmeans', 1, NULL, '2,5'), '$.centers')",
      "[[2.5]]");
  assert_error("SELECT * FROM kmeans('SELECT 1, ?', 1)", "has 1 parameter but got 0 values");
  assert_error("SELECT * FROM kmeans('t', 1, NULL, 5)", "has 0 parameters but got 1 value");
}

static void sources_change_nothing(void **state) {
  (void)state;
  make_table();
  const char *sources[] = {
      "DELETE FROM t",           "DROP TABLE t",     "ATTACH ':memory:' AS other", "BEGIN",
      "PRAGMA foreign_keys = 1", "EXPLAIN SELECT 1", "t; DELETE FROM t",           "t WHERE 1"};
  for (size_t i = 0; i < COUNT_OF(sources); i++)
    assert_error(fit(sources[i]), "a source is one SELECT, WITH or VALUES");
  assert_error(fit("WITH u AS (SELECT 1) DELETE FROM t"), "the source would write");
  assert_error(fit("SELECT * FROM t; PRAGMA foreign_keys = 1"), "more than one statement");
  assert_error(fit("SELECT key, cluster_config('threads', 7) FROM t"), "must not change settings");
  assert_rows("SELECT count(*) FROM t; PRAGMA foreign_keys; SELECT count(*) FROM "
              "pragma_database_list WHERE name = 'other'",
              "3; 0; 0");
  assert_true(sqlite3_get_autocommit(db));
}

static void stored_views_cannot_run_sql(void **state) {
  (void)state;
  make_table();
  const char *bodies[] = {"SELECT * FROM kmeans('t', 2)", "SELECT cluster_model('t', 'kmeans', 2)",
                          "SELECT cluster_config('threads')",
                          "SELECT * FROM inertia('SELECT key, y, x FROM t')"};
  for (size_t i = 0; i < COUNT_OF(bodies); i++) {
    assert_error(format("CREATE VIEW v%d AS %s; SELECT * FROM v%d", (int)i, bodies[i], (int)i),
                 "unsafe use");
    assert_rows(format("CREATE TEMP VIEW w%d AS %s; SELECT count(*) > 0 FROM w%d", (int)i,
                       bodies[i], (int)i),
                "1");
  }
  assert_error("SELECT clustering_internal_row(1, 2)", "internal");
}

static void nesting_has_a_limit(void **state) {
  (void)state;
  make_table();
  run_sql("CREATE TEMP VIEW v0 AS SELECT * FROM t; CREATE TEMP VIEW loop AS SELECT id, distance "
          "FROM kmeans('loop', 1)");
  for (int i = 1; i <= 9; i++)
    run_sql(format("CREATE TEMP VIEW v%d AS SELECT id, distance FROM kmeans('v%d', 1)", i, i - 1));
  assert_rows("SELECT count(*) FROM v8", "3");
  assert_error("SELECT * FROM v9", "nested more than 8 deep");
  assert_error("SELECT * FROM loop", "nested more than 8 deep");
}

static void ids_come_back_unchanged(void **state) {
  (void)state;
  assert_rows("SELECT quote(id) FROM kmeans('VALUES (1, 0), (2.0, 0), (''1'', 0), (x''31'', 0), "
              "(''a'', 0), (''A'', 0), ('''', 0)', 1)",
              "1; 2.0; '1'; X'31'; 'a'; 'A'; ''");
  assert_rows("SELECT typeof(id) FROM kmeans('VALUES (2.0, 0)', 1)", "real");
}

static void a_forgotten_id(void **state) {
  (void)state;
  make_table();
  assert_error(fit("SELECT x, y FROM t"),
               "\"x\", is the row's id, but 0.5 is fractional*SELECT rowid, ");
  assert_error(fit("SELECT CAST(x AS TEXT), y FROM t"), "'0.5' is fractional");
  assert_error(fit("SELECT replace(x, '.', ','), y FROM t"), "'0,5' is fractional");
  assert_error(fit("SELECT y, x FROM t"), "0 is repeated*SELECT rowid, ");
  assert_error(fit("VALUES (1, 5), (1.0, 6)"), "is repeated");
  assert_error(fit("VALUES ('a', 5), ('b', 5), ('a', 6)"), "'a' is repeated");
  assert_error(fit("SELECT NULL, x FROM t"), "NULL is among its values");
  assert_error(fit("SELECT x FROM t"), "only 1 column*SELECT rowid, ");
}

static void an_id_among_the_features(void **state) {
  (void)state;
  make_table();
  assert_error(fit("SELECT rowid, * FROM t"), "\"key\" looks like an id");
  assert_error(fit("SELECT * FROM (SELECT key, * FROM t)"), "\"key:1\" looks like an id");
  assert_error(fit("SELECT key, x, y AS ID FROM t"), "\"ID\" looks like an id");
  assert_error(fit("SELECT key, x, y AS QCL_1 FROM t"), "looks like a saved membership");
  assert_error(fit("SELECT key, x, y AS clu3_1 FROM t"), "looks like a saved membership");
  assert_rows(fit("SELECT key, x AS id FROM t"), "1; 1; 2");
  assert_rows(fit("SELECT key, x AS keyboard, y AS idea FROM t"), "1; 1; 2");
}

static void blank_lines_are_not_rows(void **state) {
  (void)state;
  assert_rows("SELECT id FROM kmeans('VALUES (''a'', 1, 2), ('''', NULL, NULL), ('''', '''', '' "
              "''), (NULL, NULL, NULL)', 1)",
              "a");
}

static void labels(void **state) {
  (void)state;
  const char *sizes = "SELECT quote(cluster), size FROM inertia(%Q)";
  assert_rows(format(sizes, "VALUES (1, 'b', 0), (2, 10, 0), (3, 'B', 0), (4, 9, 0), (5, 9.0, 0), "
                            "(6, NULL, 'x'), (7, '', 0), (8, 3, NULL)"),
              "9|2; 10|1; 'B'|1; 'b'|1");
  assert_error(format(sizes, "VALUES (1, 0.5, 0), (2, 0.5, 0)"),
               "cluster label, but 0.5 is fractional*SELECT rowid, label");
  assert_error(format(sizes, "VALUES (1, 5, 0), (2, 6, 0), (3, 7, 0)"), "all different");
  assert_error(format(sizes, "VALUES (1, 5)"), "only 2 columns");
}

#define LONG "'{\"layout\":\"long\"}'"

static void long_layout(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id, hour, load); INSERT INTO t VALUES ('a', '10', 1), ('b', 'peak', 6), "
          "('a', 9, '2,5'), ('b', 9, 5),"
          "('c', 9, 0), ('a', 'peak', 3), ('b', 10, 4)");
  assert_rows("SELECT id, cluster FROM kmeans('t', 2, " LONG ")", "a|1; b|2; c|NULL");
  assert_rows("SELECT feature, value FROM cluster_centers(cluster_model('t', 'kmeans', 2, " LONG
              ")) WHERE cluster = 1",
              "9|2.5; 10|1; peak|3");
  assert_rows("SELECT size, center FROM inertia('SELECT id, 1, hour, load, 1 + 2 * (id = ''a'') AS "
              "w FROM t', '{\"layout\":\"long\",\"weight\":\"w\"}')",
              "4|[3.125,1.75,3.75]");
  assert_rows("SELECT id, cluster FROM cluster_assign('t', cluster_model('t', 'kmeans', 2, " LONG
              "), " LONG ")",
              "a|1; b|2; c|NULL");
  assert_error("SELECT * FROM kmeans('t', 2, '{\"layout\":\"long\",\"missing\":\"error\"}')",
               "id 'c' has no row for feature \"10\"");
  assert_error("SELECT * FROM kmeans('SELECT * FROM t UNION ALL SELECT ''a'', 9, 1', 2, " LONG ")",
               "id 'a' has feature \"9\" more than once");
  assert_error("SELECT * FROM kmeans('SELECT *, 1 FROM t', 2, " LONG ")",
               "too many for the long layout");
  assert_error("SELECT * FROM kmeans('SELECT 1, NULL, 1', 1, " LONG ")", "no feature name");
  assert_error("SELECT * FROM kmeans('SELECT 1, 1, ''[1, 2]''', 1, " LONG ")", "not a vector");
  assert_error("SELECT * FROM inertia('SELECT id, hour, hour, load FROM t', " LONG ")",
               "more than one label");
  assert_error("SELECT * FROM kmeans('SELECT *, rowid AS w FROM t', 1, "
               "'{\"layout\":\"long\",\"weight\":\"w\"}')",
               "more than one weight");
}

static void long_features_are_in_natural_order(void **state) {
  (void)state;
  const char *order = "SELECT group_concat(feature, ' ') FROM standardize('SELECT 1, value, 0 FROM "
                      "json_each(?)', " LONG ", %Q)";
  assert_rows(format(order, "[\"10:00\", \"9:30\", \"0:00\", \"9:05\", \"23:00\", \"1:00\"]"),
              "0:00 1:00 9:05 9:30 10:00 23:00");
  assert_string_equal(
      rows_of(format(order, "[\"q12\", \"q1\", \"q2\", \"q\", \"q01\", \"p9\", 7]")),
      "7 p9 q q01 q1 q2 q12");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(statements_and_names),
      SQL_TEST(more_columns_than_a_function_takes),
      SQL_TEST(parameters),
      SQL_TEST(sources_change_nothing),
      SQL_TEST(stored_views_cannot_run_sql),
      SQL_TEST(nesting_has_a_limit),
      SQL_TEST(ids_come_back_unchanged),
      SQL_TEST(a_forgotten_id),
      SQL_TEST(an_id_among_the_features),
      SQL_TEST(blank_lines_are_not_rows),
      SQL_TEST(labels),
      SQL_TEST(long_layout),
      SQL_TEST(long_features_are_in_natural_order),
  };
  return cmocka_run_group_tests_name("sources", tests, NULL, NULL);
}
