/* Table-valued functions in every form of join: the right rows, from as few fits as can be. */
#include "support/samples.h"

/* tick() runs once for each time that the source is read. */
#define SOURCE "'SELECT id, x FROM t WHERE (SELECT tick(1))'"
#define FIT "kmeans(" SOURCE ", 2)"
#define GROUP_FIT(region)                                                                          \
  "kmeans('SELECT id, x FROM t WHERE region = ? AND (SELECT tick(1))', 2, NULL, " region ")"

/* Rows 1 to 50 are in cluster 1 and the rest in cluster 2, overall and in each of four regions. */
static void make_tables(void) {
  run_sql("CREATE TABLE t(id INTEGER PRIMARY KEY, x, region, segment);"
          "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100) "
          "INSERT INTO t SELECT i, i + 1000 * (i > 50), 'r' || (i % 4), NULL FROM n;"
          "CREATE TABLE regions AS SELECT DISTINCT region AS name FROM t");
}

#define assert_fits(sql, rows, most)                                                               \
  do {                                                                                             \
    ticks = 0;                                                                                     \
    assert_rows(sql, rows);                                                                        \
    assert_in_range(ticks, 1, most);                                                               \
  } while (0)
#define RIGHT "count(*), sum(cluster = 1 + (t.id > 50))"

static void inner_left_and_cross_joins(void **state) {
  (void)state;
  make_tables();
  assert_fits("SELECT " RIGHT " FROM t JOIN " FIT " k ON k.id = t.id", "100|100", 1);
  assert_fits("SELECT " RIGHT " FROM t JOIN " FIT " USING (id)", "100|100", 1);
  assert_fits("SELECT " RIGHT " FROM t NATURAL JOIN " FIT, "100|100", 1);
  assert_fits("SELECT " RIGHT " FROM t LEFT JOIN " FIT " k ON k.id = t.id", "100|100", 1);
  assert_fits("SELECT " RIGHT " FROM t CROSS JOIN " FIT " k ON k.id = t.id", "100|100", 1);
  assert_fits("SELECT " RIGHT " FROM t CROSS JOIN " FIT " k ON +k.id = t.id", "100|100", 1);
  assert_fits("SELECT " RIGHT " FROM " FIT " k LEFT JOIN t ON k.id = t.id", "100|100", 1);
}

static void subqueries(void **state) {
  (void)state;
  make_tables();
  assert_fits("SELECT count(*) FROM t WHERE id IN (SELECT id FROM " FIT " WHERE cluster = 2)", "50",
              1);
  assert_fits("SELECT sum((SELECT cluster FROM " FIT " k WHERE k.id = t.id)) FROM t", "150", 1);
  assert_fits("SELECT count(*) FROM t WHERE EXISTS (SELECT 1 FROM " FIT
              " k WHERE k.id = t.id AND cluster = 1)",
              "50", 1);
  assert_fits("WITH k AS (SELECT * FROM " FIT
              ") SELECT count(*) FROM k a JOIN k b USING (id, cluster)",
              "100", 2);
}

static void updates(void **state) {
  (void)state;
  make_tables();
  const char *check = "; SELECT sum(segment = 1 + (id > 50)) FROM t; UPDATE t SET segment = NULL";
  assert_fits(
      format("UPDATE t SET segment = k.cluster FROM " FIT " AS k WHERE k.id = t.id%s", check),
      "100", 1);
  assert_fits(
      format("UPDATE t SET segment = (SELECT cluster FROM " FIT " k WHERE k.id = t.id)%s", check),
      "100", 1);
  assert_fits(format("UPDATE t SET segment = k.cluster FROM regions r, " GROUP_FIT(
                         "r.name") " k WHERE k.id = t.id%s",
                     check),
              "100", 4);
  assert_fits(format("UPDATE t SET segment = (SELECT cluster FROM " GROUP_FIT(
                         "t.region") " k WHERE k.id = t.id)%s",
                     check),
              "100", 4);
}

static void outer_joins_on_the_right(void **state) {
  (void)state;
  if (sqlite3_libversion_number() < 3039000) skip();
  make_tables();
  assert_fits("SELECT " RIGHT " FROM " FIT " k RIGHT JOIN t ON k.id = t.id", "100|100", 1);
  assert_fits("SELECT " RIGHT " FROM t FULL JOIN " FIT " k ON k.id = t.id", "100|100", 2);
  const char *right = "SELECT " RIGHT " FROM t RIGHT JOIN " FIT " k ON k.id = t.id";
  if (sqlite3_exec(db, right, NULL, NULL, NULL) == SQLITE_OK)
    assert_fits(right, "100|100", 2);
  else
    assert_error(right, "write a LEFT JOIN instead");
}

static void one_fit_per_group(void **state) {
  (void)state;
  make_tables();
  assert_fits("SELECT count(*), sum(cluster) FROM regions r, " GROUP_FIT("r.name"), "100|150", 4);
  assert_fits("SELECT " RIGHT " FROM regions r, " GROUP_FIT("r.name") " k JOIN t ON t.id = k.id",
              "100|100", 4);
  assert_fits("SELECT " RIGHT " FROM t LEFT JOIN " GROUP_FIT("t.region") " k ON t.id = k.id",
              "100|100", 4);
  assert_rows("SELECT value, max(cluster) FROM json_each('[1, 2, 3]'), kmeans(" SOURCE
              ", value) GROUP BY 1",
              "1|1; 2|2; 3|3");
}

static void or_terms(void **state) {
  (void)state;
  make_tables();
  assert_fits("SELECT id FROM " FIT " WHERE id = 3 OR id = 77 ORDER BY id", "3; 77", 1);
  assert_fits("SELECT count(*) FROM " FIT " WHERE id = 3 OR cluster = 2", "51", 1);
  assert_fits("SELECT count(*) FROM t, " FIT " k WHERE k.id = t.id OR k.id = t.id + 50", "150", 1);
}

static void an_inline_model_is_fitted_once(void **state) {
  (void)state;
  make_tables();
  const char *model = "cluster_model(" SOURCE ", 'kmeans', 2)";
  assert_fits(format("SELECT sum(cluster_predict(%s, x)) FROM t", model), "150", 1);
  assert_fits(format("SELECT count(*) FROM t CROSS JOIN cluster_centers(%s)", model), "200", 1);
  assert_fits("SELECT sum(cluster_predict(cluster_model('SELECT id, x FROM t WHERE region = ? AND "
              "(SELECT tick(1))', 'kmeans', 2, NULL, region), x)) FROM t",
              "150", 4);
}

static void or_over_arguments(void **state) {
  (void)state;
  assert_rows("SELECT count(*) FROM kmeans WHERE (_source = 'VALUES (1, 1)' AND _k = 1) OR "
              "(_source = 'VALUES (1, 2)' AND _k = 1)",
              "2");
}

static void results_never_outlive_their_statement(void **state) {
  (void)state;
  make_tables();
  sqlite3_stmt *statement = NULL;
  sqlite3_prepare_v2(db, "SELECT sum((SELECT cluster FROM " FIT " k WHERE k.id = t.id)) FROM t", -1,
                     &statement, NULL);
  for (int sum = 150; sum <= 190; sum += 40) {
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    assert_int_equal(sqlite3_column_int(statement, 0), sum);
    sqlite3_reset(statement);
    run_sql("UPDATE t SET x = 1000 * (id > 10)");
  }
  sqlite3_finalize(statement);
}

static void assert_lookup_is_a_scan(const char *ids) {
  const char *types[] = {"INTEGER", "TEXT", "REAL", "NUMERIC", "BLOB", "TEXT COLLATE NOCASE"};
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    run_sql(format("DROP TABLE IF EXISTS p; CREATE TABLE p(v %s); INSERT INTO p VALUES (1), (1.0), "
                   "('1'), ('01'), (' 2'), ('2.0'),"
                   "(2.5), ('a'), ('A'), (x'61'), (NULL), (7), (-0.0), (9007199254740993), "
                   "(9007199254740992.0)",
                   types[i]));
    run_sql(format(
        "DROP TABLE IF EXISTS plain; CREATE TABLE plain(id); INSERT INTO plain VALUES %s", ids));
    const char *join = "SELECT p.rowid, quote(k.id) FROM p CROSS JOIN %s k ON %s ORDER BY 1, 2";
    const char *fit = "kmeans('SELECT id, 0 FROM plain', 1)";
    assert_string_equal(rows_of(format(join, fit, "k.id = p.v")),
                        rows_of(format(join, "plain", "k.id = p.v")));
    assert_string_equal(rows_of(format(join, fit, "p.v = k.id")),
                        rows_of(format(join, "plain", "p.v = k.id")));
  }
}

static void lookups_follow_affinity_and_collation(void **state) {
  (void)state;
  assert_lookup_is_a_scan("(0), (1), (2)");
  assert_lookup_is_a_scan("(7), (1), (9007199254740993)");
  assert_lookup_is_a_scan("('1'), ('01'), ('2'), ('a'), ('7e0')");
  assert_lookup_is_a_scan("(1.0), ('1'), (x'61'), ('a'), ('A'), (0)");
}

static void lookups_visit_one_row(void **state) {
  (void)state;
  make_tables();
  const char *ids[] = {"id", "-3 * id", "''k'' || id", "CAST(id AS TEXT)"};
  for (size_t i = 0; i < COUNT_OF(ids); i++) {
    ticks = 0;
    assert_rows(
        format(
            "SELECT count(*) FROM (SELECT id FROM kmeans('SELECT %s, x FROM t', 1)) a CROSS JOIN "
            "kmeans('SELECT %s, x FROM t', 2) k ON tick(k.cluster) AND k.id = a.id",
            ids[i], ids[i]),
        "100");
    assert_int_equal(ticks, 100);
  }
}

static void hidden_columns_stay_out_of_the_way(void **state) {
  (void)state;
  make_tables();
  assert_rows("SELECT count(*), k, source FROM (SELECT 2 AS k, 's' AS source), kmeans(" SOURCE
              ", k)",
              "100|2|s");
  assert_rows("SELECT DISTINCT _k, _options FROM " FIT, "2|NULL");
  run_sql("CREATE TABLE kmeans(a); CREATE TABLE json_each(a)");
  assert_rows("SELECT count(*) FROM temp.kmeans(" SOURCE ", 2, '{\"seed\":1}')", "100");
}

static void assignment_in_joins(void **state) {
  (void)state;
  make_tables();
  run_sql("CREATE TABLE m AS SELECT kmeans_fit(2, x) AS model FROM t");
  const char *assign = "cluster_assign(" SOURCE ", (SELECT model FROM m))";
  assert_fits(format("SELECT " RIGHT " FROM t LEFT JOIN %s k ON k.id = t.id", assign), "100|100",
              1);
  assert_fits(format("SELECT " RIGHT " FROM t CROSS JOIN %s k ON +k.id = t.id", assign), "100|100",
              2);
  assert_fits(
      format(
          "UPDATE t SET segment = cluster FROM %s k WHERE k.id = t.id; SELECT sum(segment) FROM t",
          assign),
      "150", 1);
}

static void no_rows_in_no_rows_out(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id, x)");
  assert_rows("SELECT count(*) FROM kmeans('t', 3)", "0");
  assert_rows("SELECT count(*) FROM kmeans('t', 3) WHERE id = 1", "0");
  assert_rows("SELECT count(*) FROM kmeans('SELECT id, 1, x FROM t', 3, '{\"layout\":\"long\"}')",
              "0");
  assert_rows("SELECT count(*) FROM inertia('SELECT id, 1, x FROM t')", "0");
  assert_rows(
      "SELECT count(*) FROM cluster_assign('t', cluster_model('VALUES (1, 1)', 'kmeans', 1))", "0");
  assert_rows(
      "SELECT inertia(x), centroid(x), kmeans_fit(2, x), cluster_model('t', 'kmeans', 2) FROM t",
      "NULL|NULL|NULL|NULL");
  run_sql("INSERT INTO t VALUES (1, NULL), (2, 'NA')");
  assert_error("SELECT * FROM kmeans('t', 1)",
               "no row is left: feature \"x\" is missing in every row");
  assert_error("SELECT * FROM kmeans('t', 1, '{\"missing\":\"mean\"}')",
               "\"x\" is missing in every row");
  assert_error("SELECT * FROM kmeans('VALUES (1, 1, NULL), (2, NULL, 1)', 1)", "no row is left");
  assert_error("SELECT * FROM cluster_assign('t', cluster_model('VALUES (1, 1)', 'kmeans', 1))",
               "no row is left");
  assert_rows("SELECT inertia(x), centroid(x), kmeans_fit(2, x), "
              "kmeans_fit('{\"k\":1,\"missing\":\"mean\"}', x) FROM t",
              "NULL|NULL|NULL|NULL");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(inner_left_and_cross_joins),
      SQL_TEST(subqueries),
      SQL_TEST(updates),
      SQL_TEST(outer_joins_on_the_right),
      SQL_TEST(one_fit_per_group),
      SQL_TEST(or_terms),
      SQL_TEST(an_inline_model_is_fitted_once),
      SQL_TEST(or_over_arguments),
      SQL_TEST(results_never_outlive_their_statement),
      SQL_TEST(lookups_follow_affinity_and_collation),
      SQL_TEST(lookups_visit_one_row),
      SQL_TEST(hidden_columns_stay_out_of_the_way),
      SQL_TEST(assignment_in_joins),
      SQL_TEST(no_rows_in_no_rows_out),
  };
  return cmocka_run_group_tests_name("joins", tests, NULL, NULL);
}
