/* Table-valued functions in every form of join: the right rows, from as few fits as can be. */
#include "core/base/random.h"
#include "support/samples.h"

#include <string.h>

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

static const char *pick(Random *random, const char *const *choices, size_t count) {
  return choices[random_below(random, count)];
}

#define PICK(random, choices) pick(random, choices, COUNT_OF(choices))

static const char *random_values(Random *random, size_t count) {
  const char *const values[] = {"1",   "2",   "3",   "2.0",  "'1'",   "'2'", "'01'", "' 3'",
                                "'a'", "'A'", "'b'", "'a '", "x'61'", "7",   "'7e0'"};
  const char *list = PICK(random, values);
  while (--count > 0) list = format("%s), (%s", list, PICK(random, values));
  return format("(%s)", list);
}

/* In a condition, @ stands for an expression of p.v. */
static void every_condition_gives_what_it_gives_on_a_stored_copy(void **state) {
  (void)state;
  const char *const types[] = {
      "INTEGER", "TEXT", "REAL", "NUMERIC", "", "TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM"};
  const char *const probes[] = {"p.v",
                                "p.v",
                                "+p.v",
                                "p.v COLLATE NOCASE",
                                "p.v COLLATE RTRIM",
                                "CAST(p.v AS TEXT)",
                                "CAST(p.v AS INTEGER)",
                                "p.v || ''"};
  const char *const conditions[] = {"k.id IN (SELECT @ FROM p)",
                                    "k.id NOT IN (SELECT @ FROM p)",
                                    "k.id COLLATE NOCASE IN (SELECT @ FROM p)",
                                    "k.id IN (SELECT @ FROM p) AND k.id IN (1, '1', 'a', 2)",
                                    "k.id IN (SELECT @ FROM p) OR k.id = 7",
                                    "k.id IN (1, '1', 2.0, 'A')",
                                    "k.id = 1 OR k.id = '1' OR k.id = 'a'",
                                    "k.id = (SELECT @ FROM p)",
                                    "k.id IN (@, 2)",
                                    "k.id = @",
                                    "@ = k.id",
                                    "k.id IS @",
                                    "k.id >= @",
                                    "k.id = @ AND k.id IN (SELECT @ FROM p)",
                                    "k.id IN (SELECT @ FROM p) AND k.id = @",
                                    "k.id IN (SELECT v FROM p AS q WHERE q.rowid <= p.rowid)",
                                    "(k.id, k.cluster) IN (SELECT @, 1 FROM p)",
                                    "(k.id, k.cluster) = (@, '1')",
                                    "k.cluster IN (SELECT @ FROM p)"};
  const char *const queries[] = {
      "SELECT p.rowid, quote(k.id) FROM p JOIN %s AS k ON %s ORDER BY 1, 2",
      "SELECT p.rowid, quote(k.id) FROM p LEFT JOIN %s AS k ON %s ORDER BY 1, 2",
      "SELECT p.rowid, quote(k.id) FROM p CROSS JOIN %s AS k ON %s ORDER BY 1, 2",
      "SELECT (SELECT count(*) FROM %s AS k WHERE %s) FROM p"};
  const char *const fits[] = {"kmeans('SELECT id, 0 FROM ids', 1)",
                              "kmeans('SELECT id, 0 FROM ids WHERE ?', 1, NULL, p.rowid)"};
  run_sql("PRAGMA automatic_index = OFF");
  size_t nonempty = 0;
  for (uint64_t seed = 0; seed < 1500; seed++) {
    Random random = random_stream(seed, 0);
    const char *ids = random_values(&random, 6);
    const char *probed = format("CREATE TABLE p(v %s)", PICK(&random, types));
    probed = format("%s; INSERT INTO p VALUES %s", probed, random_values(&random, 4));
    run_sql(format("CREATE TABLE ids(id %s UNIQUE); INSERT OR IGNORE INTO ids VALUES %s; %s;"
                   "CREATE TABLE copy AS SELECT * FROM %s",
                   PICK(&random, types), ids, probed, fits[0]));
    const char *probe = PICK(&random, probes);
    const char *condition =
        rows_of(format("SELECT replace(%Q, '@', %Q)", PICK(&random, conditions), probe));
    const char *query = PICK(&random, queries);
    const char *sql = format(query, PICK(&random, fits), condition);
    const char *wanted = rows_of(format(query, "copy", condition));
    if (strstr(condition, "cluster) IN") && sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK) {
      assert_error(sql, "write (+id, ...) IN");
      sql = rows_of(format("SELECT replace(%Q, '(k.id, k.', '(+k.id, k.')", sql));
      wanted = rows_of(rows_of(format("SELECT replace(%Q, '(k.id, k.', '(+k.id, k.')",
                                      format(query, "copy", condition))));
    }
    if (strcmp(rows_of(sql), wanted) != 0)
      fail_msg("ids %s; %s; %s\ngives %s\nnot %s", rows_of("SELECT quote(id) FROM ids"), probed,
               sql, rows_of(sql), wanted);
    nonempty += *wanted != '\0';
    run_sql("DROP TABLE ids; DROP TABLE p; DROP TABLE copy");
  }
  assert_true(nonempty > 1000);
}

static void in_has_the_affinity_and_collation_of_its_list(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id TEXT, x); INSERT INTO t VALUES (1, 0), (2, 1), (3, 9), ('a', 9);"
          "CREATE TABLE wanted(id INTEGER); INSERT INTO wanted VALUES (1), (3)");
  assert_rows("SELECT id FROM kmeans('t', 2) WHERE id IN (SELECT id FROM wanted)", "1; 3");
  assert_rows("SELECT id FROM kmeans('t', 2) WHERE id IN (SELECT 'A' COLLATE NOCASE)", "a");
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
      SQL_TEST(every_condition_gives_what_it_gives_on_a_stored_copy),
      SQL_TEST(in_has_the_affinity_and_collation_of_its_list),
  };
  return cmocka_run_group_tests_name("joins", tests, NULL, NULL);
}
