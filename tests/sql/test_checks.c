/* The guards that judge the data, the options that choose columns, and too few rows. */
#include "support/samples.h"

#define NO_CHECKS "'{\"checks\":false}'"
#define PRECOMPUTED "'{\"metric\":\"precomputed\"}'"
#define COUNT_TO(n) "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT " #n ") "

static void make_customers(const char *key, const char *values) {
  run_sql(format("DROP TABLE IF EXISTS c; CREATE TABLE c AS " COUNT_TO(
                     8) "SELECT %s AS \"%w\", 3 - 2 * (i %% 2) AS spend FROM n",
                 values, key));
}

static void a_key_is_no_feature(void **state) {
  (void)state;
  const char *keys[] = {
      "CustomerID", "cust_id", "Customer Id", "Unnamed: 0",   "?",   "", "customerid", "userId",
      "id_cliente", "index",   "Invoice No.", "ORDER_NUMBER", "...1"};
  const char *fit = "kmeans('SELECT rowid, * FROM c', 2, %s)";
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    make_customers(keys[i], i % 2 ? "i" : "CAST(900 - 7 * i AS TEXT)");
    assert_error(format("SELECT * FROM %s", format(fit, "NULL")), "looks like a key*\"exclude\"");
    assert_error("SELECT cluster_save('c', '*', 'ward', 2)", "looks like a key*\"exclude\"");
    assert_labels(format(fit, format("json_object('exclude', json_array(%Q))", keys[i])),
                  "1 2 1 2 1 2 1 2");
    assert_rows(format("SELECT count(*) FROM %s", format(fit, NO_CHECKS)), "8");
  }
  const char *features[][2] = {{"acid", "i"},      {"paid", "i"},         {"year", "2000 + i"},
                               {"VALID", "i"},     {"price_index", "i"},  {"NO", "i"},
                               {"keyboards", "i"}, {"store_id", "i % 7"}, {"index", "i + 0.5"}};
  for (size_t i = 0; i < COUNT_OF(features); i++) {
    make_customers(features[i][0], features[i][1]);
    assert_rows(format("SELECT count(*) FROM %s", format(fit, "NULL")), "8");
  }
}

static void columns_can_be_excluded(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id, name, kind, x, w); INSERT INTO t VALUES (1, 'Ann', 'a', 0, 1), "
          "(2, 'Bo', 'a', 2, 3), (3, 'Cy', 'b', 9, 1)");
  assert_labels(
      "kmeans('SELECT rowid, * FROM t', 2, '{\"exclude\":[\"ID\",\"name\",\"kind\",\"w\"]}')",
      "1 1 2");
  assert_rows("SELECT cluster, center FROM inertia('SELECT id, kind, * FROM t', "
              "'{\"exclude\":[\"id\",\"name\",\"kind\"],\"weight\":\"w\"}')",
              "a|[1.5]; b|[9]");
  assert_rows(
      "SELECT id, feature FROM standardize('SELECT 7, name, kind, x, w FROM t WHERE id > 1', "
      "'{\"layout\":\"long\",\"exclude\":[\"name\",\"w\"]}')",
      "7|a; 7|b");
  assert_error("SELECT * FROM kmeans('t', 2, '{\"exclude\":\"nme\"}')",
               "names \"nme\"*id, name, kind");
  assert_error("SELECT * FROM kmeans('SELECT id, x FROM t', 2, '{\"exclude\":\"x\"}')",
               "only 1 column left");
}

static void a_stray_separator_makes_no_feature(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id, x, \"?\", \"Unnamed: 3\"); INSERT INTO t VALUES (1, 0, '', NULL), "
          "(2, 1, '', NULL), (3, 9, ' ', NULL)");
  assert_labels("kmeans('t', 2, '{\"missing\":\"error\"}')", "1 1 2");
  assert_labels("kmeans('SELECT * FROM t WHERE ?', 2, NULL, 1)", "1 1 2");
  assert_labels("cluster_assign('t', cluster_model('VALUES (1, 0), (2, 8)', 'kmeans', 2))",
                "1 1 2");
  assert_rows(
      "SELECT json_extract(cluster_save('t', '*', 'kmeans', 2, '{\"exclude\":\"id\"}'), '$.rows')",
      "3");
  run_sql("UPDATE t SET \"?\" = 5 WHERE id = 3");
  assert_error("SELECT * FROM kmeans('t', 2, '{\"exclude\":\"qcl_1\"}')",
               "column 3*has no name*id 3 has 5*\"exclude\"");
}

static void a_misspelt_name_is_no_constant(void **state) {
  (void)state;
  run_sql("CREATE TABLE e(\"2018 \", \"2019 \", region); INSERT INTO e VALUES (1, 2, 'north'), (9, "
          "2, 'north'), (5, 5, 'south')");
  const char *features[] = {"\"2018\", \"2019 \"", "abs(\"2018\")", "\"2019 \" - \"2018\""};
  for (size_t i = 0; i < COUNT_OF(features); i++) {
    const char *message = "no such column: 2018; the nearest is \"2018 \"";
    assert_error(format("SELECT * FROM kmeans('SELECT rowid, %q FROM e', 2)", features[i]),
                 message);
    assert_error(format("SELECT cluster_save('e', %Q, 'kmeans', 2)", features[i]), message);
  }
  assert_error(
      "SELECT * FROM kmeans('SELECT rowid, [2018 ] FROM e WHERE \"regio\" = ''north''', 2)",
      "nearest is \"region\"");
  assert_error("SELECT * FROM kmeans('SELECT rowid, regoin FROM e', 2)",
               "no such column: regoin; the nearest is \"region\"");
  sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 1, NULL);
  assert_labels("kmeans('SELECT rowid, \"2018 \" AS \"a\"\"b\" FROM \"e\" WHERE region = \"north\" "
                "AND region IN (\"north\", \"west\")', 2)",
                "1 2");
}

static void a_row_of_totals_is_named(void **state) {
  (void)state;
  run_sql("CREATE TABLE t AS " COUNT_TO(
      8) "SELECT 'shop ' || i AS name, 10 + i * i % 17 AS staff, "
         "round(100.0 / i, 2) AS sales, 1990 + i AS opened FROM n;"
         "INSERT INTO t SELECT 'All', sum(staff), round(sum(sales), 1), NULL FROM t");
  assert_error("SELECT * FROM kmeans('t', 2)",
               "id 'All' is the total of the other rows*\"checks\"");
  assert_error("SELECT * FROM choose_k('SELECT rowid, staff, sales FROM t')", "id 9 is the total");
  assert_error("SELECT kmeans_fit(2, staff, sales) FROM t", "row 9 is the total");
  assert_error("SELECT cluster_save('t', 'staff, sales', 'ward', 2)", "id 9 is the total");
  assert_error("SELECT * FROM ward('SELECT replace(name, ''All'', ''Total''), staff FROM t ORDER "
               "BY 2 DESC', 2)",
               "'Total' is the total");
  assert_labels("kmeans('SELECT rowid, staff, sales FROM t', 2, " NO_CHECKS ")",
                "1 1 1 1 1 1 1 1 2");
  assert_error("SELECT * FROM kmeans('" COUNT_TO(
                   20000) ", u AS (SELECT i, i % 7 AS a, i % 11 AS b FROM n) "
                          "SELECT * FROM u UNION ALL SELECT 0, sum(a), sum(b) FROM u', 2)",
               "id 0 is the total");
}

static void small_tables_of_integers_pass(void **state) {
  (void)state;
  const char *sources[] = {
      "VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3), (4, 6, 6)",
      "VALUES (1, 1), (2, 1), (3, 2), (4, 4), (5, 8), (6, 16), (7, 32), (8, 64)",
      "VALUES (1, -2, 1), (2, 2, -1), (3, -5, 3), (4, 5, -3), (5, 0, 0)",
      "VALUES (1, 0, 1, 1), (2, 1, 0, 1), (3, 1, 1, 0)", "VALUES (1, 0, 4), (2, 4, 0)"};
  for (size_t i = 0; i < COUNT_OF(sources); i++)
    run_sql(format("SELECT * FROM kmeans(%Q, 2)", sources[i]));
  run_sql("CREATE TABLE t AS WITH n(i, s) AS (SELECT 0, 7 UNION ALL SELECT i + 1, s * 48271 % "
          "2147483647 FROM n "
          "LIMIT 60000) SELECT i, s % 4 AS a, s / 4 % 6 * (s / 24 % 6) AS b FROM n");
  for (int size = 4; size <= 8; size += 2)
    assert_rows(format("SELECT count(*) FROM (SELECT kmeans_fit(1, a, b) AS m FROM t GROUP BY i / "
                       "%d) WHERE m NOTNULL",
                       size),
                format("%d", 60000 / size));
}

static void make_square(void) {
  run_sql("CREATE TABLE d(name, a, b, c, d); INSERT INTO d VALUES ('a', 0, 1, 3, 7), ('b', 1, 0, "
          "2, 6), "
          "('c', 3, 2, 0, 4), ('d', 7, 6, 4, 0)");
}

static void assert_square_is_read(const char *source) {
  assert_error(format("SELECT * FROM hclust_merges(%Q, 'average')", source),
               "square matrix*\"precomputed\"");
  assert_rows(format("SELECT height FROM hclust_merges(%Q, 'average', " PRECOMPUTED ")", source),
              "1; 2.5; ~5.666667");
}

static void a_square_matrix_holds_distances(void **state) {
  (void)state;
  make_square();
  assert_square_is_read("d");
  assert_square_is_read("SELECT * FROM d ORDER BY name DESC");
  assert_square_is_read("SELECT rowid, json_array(a, b, c, d) FROM d");
  assert_square_is_read(
      "VALUES (1, 0, '', '', ''), (2, 1, 0, '', ''), (3, 3, 2, 0, ''), (4, 7, 6, 4, 0)");
  assert_rows("SELECT count(*) FROM kmeans('d', 2, " NO_CHECKS ")", "4");
  assert_rows("SELECT id, cluster FROM kmedoids('d', 2, " PRECOMPUTED ")", "a|1; b|1; c|1; d|2");
  const char *pairs = "SELECT * FROM distance_matrix(%Q, " PRECOMPUTED ")";
  assert_rows(format(pairs, "VALUES ('a', 0, 1.5), ('b', 1.5, 0)"), "a|b|1.5");
  assert_error(format(pairs, "SELECT * FROM d LIMIT 3"), "3 rows, and 4 columns");
  assert_error(format(pairs, "SELECT name, a, b, c + (name = 'a'), d FROM d"),
               "'a' and 'c'*conflicting");
  assert_error(format(pairs, "VALUES ('a', 'b', 1), ('b', 'c', 1)"), "'a' and 'c' is missing");
}

static void rounding_in_place_of_no_distance(void **state) {
  (void)state;
  const char *distances =
      "SELECT distance = 0, distance > 0 FROM distance_matrix(%Q, " PRECOMPUTED ")";
  assert_rows(
      format(distances,
             "VALUES (1, 2.2e-16, -2.2e-16, 0.5), (2, 2.2e-16, -2.2e-16, 0.5), (3, 0.5, 0.5, 0)"),
      "1|0; 0|1; 0|1");
  assert_rows(format(distances, "VALUES (1, 1, 2.2e-16), (1, 2, 2.2e-16), (1, 3, 1), (2, 3, 1)"),
              "1|0; 0|1; 0|1");
  assert_rows(format(distances, "VALUES (1, 2, 1e-20), (1, 3, 2e-20), (2, 3, 3e-20)"),
              "0|1; 0|1; 0|1");
  assert_error(format(distances, "VALUES (1, 2, -1e-9), (1, 3, 1), (2, 3, 1)"), "negative");
}

static void rounding_is_no_spread(void **state) {
  (void)state;
  run_sql("CREATE TABLE t AS SELECT key AS id, value AS x, iif(key % 2, 0.3, 0.1 + 0.2) AS y FROM "
          "json_each('[1, 2, 3, 5, 6, 7]')");
  const char *scales[] = {"zscore", "range", "robust"};
  for (size_t i = 0; i < COUNT_OF(scales); i++)
    assert_labels(format("kmeans('t', 2, json_object('scale', %Q))", scales[i]), "1 1 1 2 2 2");
  assert_labels("kmedoids('t', 2, '{\"metric\":\"gower\"}')", "1 1 1 2 2 2");
  assert_labels("gmm('t', 2)", "1 1 1 2 2 2");
  assert_error("SELECT * FROM kmeans('t', 2, '{\"metric\":\"mahalanobis\"}')", "\"y\" is constant");
  assert_rows("SELECT f FROM cluster_anova('SELECT id, id % 2, x, y FROM t') WHERE feature = 'y'",
              "NULL");
  assert_rows("SELECT max(value) FROM standardize('VALUES (1, .3), (2, .3), (3, .1 + .2), (4, .1 + "
              ".2), (5, .3), (6, 10)', "
              "'{\"scale\":\"robust\"}')",
              "~2.449");
  assert_error("SELECT * FROM kmeans('VALUES (1, .3, .1 + .2), (2, 1, 2)', 1, "
               "'{\"metric\":\"correlation\"}')",
               "id 1: the row is constant");
  assert_rows("SELECT value FROM standardize('VALUES (1, 1.7e15), (2, 1.7e15 + 1)', "
              "'{\"scale\":\"range\"}')",
              "0; 1");
}

static void too_few_rows_for_k(void **state) {
  (void)state;
  run_sql(
      "CREATE TABLE t(id, x, y); INSERT INTO t VALUES (1, 0, NULL), (2, 0, NULL), (3, 9, NULL)");
  const char *fits[] = {"kmeans(%s, 3, %s)", "ward(%s, 3, %s)",     "hclust(%s, 'average', 3, %s)",
                        "gmm(%s, 3, %s)",    "kmedoids(%s, 3, %s)", "dynamic_clouds(%s, 3, %s)"};
  const char *skips = "'{\"too_few\":\"skip\"}'";
  const char *reduces = "'{\"too_few\":\"reduce\"}'";
  const char *source = "'SELECT id, x FROM t'";
  for (size_t i = 0; i < COUNT_OF(fits); i++) {
    assert_error(format("SELECT * FROM %s", format(fits[i], source, "NULL")),
                 "only 2 distinct*\"too_few\"");
    assert_rows(format("SELECT count(*), count(cluster), count(distance) FROM %s",
                       format(fits[i], source, skips)),
                "3|0|0");
    assert_rows(format("SELECT count(*), count(cluster) FROM %s", format(fits[i], "'t'", skips)),
                "3|0");
    assert_labels(format(fits[i], source, reduces), "1 1 2");
  }
  assert_rows(format("SELECT cluster_model(%s, 'kmeans', 3, %s), json_extract(cluster_model(%s, "
                     "'kmeans', 3, %s), '$.k')",
                     source, skips, source, reduces),
              "NULL|2");
  assert_rows("SELECT cluster FROM hclust('VALUES (1, 2, 0), (1, 3, 5), (2, 3, 5)', 'single', 3, "
              "'{\"metric\":\"precomputed\",\"too_few\":\"reduce\"}')",
              "1; 1; 2");
  const char *window =
      "SELECT json_extract(kmeans_fit(%s, x) OVER (ROWS 20 PRECEDING), '$.k') FROM t";
  assert_error(format(window, "2"), "\"too_few\"");
  assert_rows(format(window, "'{\"k\":2,\"too_few\":\"skip\"}'"), "NULL; NULL; 2");
  assert_rows(format(window, "'{\"k\":2,\"too_few\":\"reduce\"}'"), "1; 1; 2");
  assert_error("SELECT gmm_fit(2, id) FROM t GROUP BY x", "\"too_few\"");
  assert_rows(
      "SELECT json_extract(gmm_fit('{\"k\":2,\"too_few\":\"skip\"}', id), '$.k') FROM t GROUP BY x",
      "2; NULL");
  assert_rows(format("SELECT cluster_save('t', 'x', 'ward', '[2, 3]', %s)", skips),
              "{\"columns\":[\"clu2_1\",\"clu3_1\"],\"rows\":3,\"skipped\":0}");
  assert_rows(format("SELECT cluster_save('t', 'y', 'kmeans', 3, %s)", skips),
              "{\"columns\":[\"qcl_1\"],\"rows\":0,\"skipped\":3}");
  assert_rows("SELECT clu2_1, clu3_1, qcl_1 FROM t", "1|NULL|NULL; 1|NULL|NULL; 2|NULL|NULL");
  assert_rows("SELECT column_name, model NOTNULL FROM cluster_models ORDER BY 1",
              "clu2_1|1; clu3_1|0; qcl_1|0");
}

static void numbered_names_are_those_that_we_give(void **state) {
  (void)state;
  run_sql("CREATE TABLE yr(X2018, X2019, X2020, X2021); INSERT INTO yr VALUES (0, 1, 2, 3), (9, 9, "
          "9, 9)");
  assert_error("SELECT * FROM cluster_assign('SELECT rowid, X2020, X2021 FROM yr', "
               "cluster_model('SELECT rowid, X2018, X2019 FROM yr', 'kmeans', 2))",
               "select the same ones");
  assert_rows("SELECT cluster FROM cluster_assign('SELECT rowid, X2018, X2019 FROM yr', (SELECT "
              "kmeans_fit('{\"k\":2,\"weight\":\"x2\"}', X2018, 1, X2019) FROM yr))",
              "1; 2");
}

static void units_and_marks_belong_to_one_feature(void **state) {
  (void)state;
  assert_error("SELECT centroid(column1, column2) FROM (VALUES ('$1,200', '1,5'), ('$950', '3,5'))",
               "seem to mark thousands");
  assert_rows("SELECT value FROM standardize('VALUES (1, ''price'', ''$5''), (1, ''share'', "
              "''10%''), (1, ''size'', 3)', '{\"layout\":\"long\",\"scale\":\"none\"}')",
              "5.0; 10.0; 3.0");
  assert_error("SELECT * FROM standardize('VALUES (1, ''a'', ''5%''), (1, ''b'', 1), (2, ''a'', "
               "0.1)', '{\"layout\":\"long\"}')",
               "mixed units");
  assert_rows(
      "SELECT cluster_number('1' || char(8195) || '200,5'), cluster_number(char(12288) || '7')",
      "1200.5|7.0");
  assert_error("SELECT * FROM distance_matrix('VALUES (1, ''2020-01''), (2, ''2024-01'')', "
               "'{\"metric\":\"gower\"}')",
               "is a date");
  assert_error("SELECT centroid(column1) FROM (VALUES (x'3233345a40414263'), "
               "(x'5051526040414232'), (x'3c3d3e6140414258'))",
               "int8");
}

static void exclude_copes_with_a_files_header(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id, \" name \", x); INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 5);"
          "CREATE TABLE u(\"id;name;x\"); INSERT INTO u VALUES ('1;a;0')");
  assert_rows("SELECT cluster FROM kmeans('t', 2, '{\"exclude\":\"name\"}')", "1; 2");
  assert_error("SELECT * FROM kmeans('u', 1, '{\"exclude\":\"name\"}')", "separator");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(a_key_is_no_feature),
      SQL_TEST(columns_can_be_excluded),
      SQL_TEST(a_stray_separator_makes_no_feature),
      SQL_TEST(a_misspelt_name_is_no_constant),
      SQL_TEST(a_row_of_totals_is_named),
      SQL_TEST(small_tables_of_integers_pass),
      SQL_TEST(a_square_matrix_holds_distances),
      SQL_TEST(rounding_in_place_of_no_distance),
      SQL_TEST(rounding_is_no_spread),
      SQL_TEST(too_few_rows_for_k),
      SQL_TEST(numbered_names_are_those_that_we_give),
      SQL_TEST(units_and_marks_belong_to_one_feature),
      SQL_TEST(exclude_copes_with_a_files_header),
  };
  return cmocka_run_group_tests_name("checks", tests, NULL, NULL);
}
