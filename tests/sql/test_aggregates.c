/* Aggregates in groups, windows, views and triggers. */
#include "support/samples.h"

static void groups_and_filters(void **state) {
  (void)state;
  make_textbook_tables();
  assert_rows("SELECT x > 3, inertia(x, y), centroid(x, y), inertia(x) FILTER (WHERE y > 3.2) FROM "
              "eight GROUP BY 1",
              "0|4.5|[1.25,2.25]|0; 1|25.4375|[5.75,3.875]|0.5");
  assert_rows("SELECT json_extract(kmeans_fit(2, x, y), '$.centers') FROM eight GROUP BY x > 3",
              "[[1.25,1.25],[1.25,3.25]]; [[5.5,6.25],[6,1.5]]");
  assert_rows("SELECT json_object('c', centroid(x)), json_type(json_array(kmeans_fit(1, x)), "
              "'$[0]') FROM eight",
              "{\"c\":[3.5]}|object");
}

static void an_aggregate_fits_as_a_source_does(void **state) {
  (void)state;
  make_textbook_tables();
  assert_string_equal(rows_of("SELECT "
                              "kmeans_fit('{\"k\":3,\"scale\":\"zscore\",\"names\":[\"a\",\"w\","
                              "\"b\"],\"weight\":\"w\"}',"
                              "sepal_length, sepal_width, petal_length) FROM iris"),
                      rows_of("SELECT cluster_model('SELECT rowid, sepal_length AS a, sepal_width "
                              "AS w, petal_length AS b FROM iris',"
                              "'kmeans', 3, '{\"scale\":\"zscore\",\"weight\":\"w\"}')"));
}

static void feature_names(void **state) {
  (void)state;
  const char *names = "SELECT json_extract(kmeans_fit(%Q, 1, '[2, 3]'), '$.features')";
  assert_rows(format(names, "1"), "[\"x1\",\"x2\",\"x3\"]");
  assert_rows(format(names, "{\"k\":1,\"names\":[\"a\\\"\",\"v\"]}"),
              "[\"a\\\"\",\"v[0]\",\"v[1]\"]");
  assert_rows(format(names, "{\"k\":1,\"names\":[\"a\",\"b\",\"c\"]}"), "[\"a\",\"b\",\"c\"]");
  assert_error(format(names, "{\"k\":1,\"names\":[\"a\"]}"), "1 names for 2 arguments");
}

static void every_frame_equals_its_group(void **state) {
  (void)state;
  make_sample(SHAPE_OUTLIERS, 40, 2, 1, false);
  run_sql("UPDATE t SET x1 = NULL WHERE id % 9 = 0");
  const char *calls[] = {"inertia(x0, x1)", "centroid(x0, x1)", "kmeans_fit(1, x0, x1)"};
  const char *frames[][2] = {
      {"PARTITION BY id % 3", "id % 3 = outer_row.id % 3"},
      {"ORDER BY id", "id <= outer_row.id"},
      {"ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 FOLLOWING",
       "id BETWEEN outer_row.id - 3 AND outer_row.id + 1"},
      {"ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1 FOLLOWING", "id = outer_row.id + 1"}};
  for (size_t i = 0; i < COUNT_OF(calls); i++)
    for (size_t f = 0; f < COUNT_OF(frames); f++)
      assert_same_rows(
          format("SELECT %s OVER (%s) FROM t ORDER BY id", calls[i], frames[f][0]),
          format("SELECT (SELECT %s FROM t WHERE %s) FROM t AS outer_row", calls[i], frames[f][1]));
}

static void huge_values_leave_no_trace_in_a_window(void **state) {
  (void)state;
  run_sql("CREATE TABLE t AS SELECT key, value AS x FROM json_each('[9.96921e36, 0.1, "
          "999999999999999, 1e30, 1.1, 2.2, 2.2]')");
  assert_rows("SELECT inertia(x) OVER w, centroid(x) OVER w FROM t WINDOW w AS (ORDER BY key ROWS "
              "1 PRECEDING) LIMIT 2 OFFSET 5",
              "0.605|[1.65]; 0|[2.2]");
}

static void untrusted_views_and_triggers(void **state) {
  (void)state;
  run_sql("PRAGMA trusted_schema = 0; CREATE TABLE t(x); CREATE TABLE log(w, model);"
          "CREATE VIEW v AS SELECT centroid(x) FROM t;"
          "CREATE TRIGGER note AFTER INSERT ON t BEGIN INSERT INTO log SELECT inertia(x), "
          "kmeans_fit(1, x) FROM t; END;"
          "INSERT INTO t VALUES (0), (2), (4)");
  assert_rows("SELECT * FROM v; SELECT w, value FROM log, cluster_centers(model)",
              "[2]; 0|0; 2|1; 8|2");
}

static void mistakes(void **state) {
  (void)state;
  make_textbook_tables();
  assert_error("SELECT inertia() FROM eight", "call it as inertia(x, ...)");
  assert_error("SELECT kmeans_fit(2) FROM eight", "call it as kmeans_fit(spec, x, ...)");
  assert_error("SELECT kmeans_fit(x, y) FROM eight", "must be the same in every row");
  assert_error("SELECT kmeans_fit('{\"seed\":1}', x) FROM eight", "must have k");
  assert_error("SELECT kmeans_fit(9, x, y) FROM eight", "kmeans_fit: k is 9*8 distinct");
  assert_error("SELECT kmeans_fit(9, x, y) OVER () FROM eight", "8 distinct");
  assert_error("SELECT kmeans_fit('{\"k\":1,\"layout\":\"long\"}', x) FROM eight",
               "does not apply");
}

static void the_whole_spec_must_stay_the_same(void **state) {
  (void)state;
  assert_error(
      "SELECT kmeans_fit(printf('{%300s\"k\":%d}', '', value), value) FROM json_each('[1, 2]')",
      "must be the same in every row");
}

static void rows_that_leave_a_frame_are_freed(void **state) {
  (void)state;
  run_sql("SELECT cluster_config('memory_limit', 100000)");
  assert_rows(
      "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 20000) SELECT count(*) FROM "
      "(SELECT i, kmeans_fit('{\"k\":1,\"weight\":\"x2\"}', i || ',000', '1,0') OVER (ROWS 2 "
      "PRECEDING) AS m FROM n) "
      "WHERE json_extract(m, '$.centers[0][0]') = i - 1",
      "19998");
}

/* The fits would never end. */
static void no_fit_runs_while_a_failed_statement_is_cleaned_up(void **state) {
  (void)state;
  make_sample(SHAPE_UNIFORM, 500, 2, 1, false);
  const char *others[][2] = {
      {"centroid(iif(id < 500, 1, 'x'))", "centroid: *not a number"},
      {"max(cluster_number(iif(id < 500, 1, 'x')))", "cluster_number: *not a number"},
      {"kmeans_fit(501, x0)", "only 500 distinct"}};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    assert_error(format("SELECT %s, kmeans_fit('{\"k\":9,\"restarts\":2000000000}', x0, x1) FROM t",
                        others[i][0]),
                 others[i][1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(groups_and_filters),
      SQL_TEST(an_aggregate_fits_as_a_source_does),
      SQL_TEST(feature_names),
      SQL_TEST(every_frame_equals_its_group),
      SQL_TEST(huge_values_leave_no_trace_in_a_window),
      SQL_TEST(untrusted_views_and_triggers),
      SQL_TEST(mistakes),
      SQL_TEST(the_whole_spec_must_stay_the_same),
      SQL_TEST(rows_that_leave_a_frame_are_freed),
      SQL_TEST(no_fit_runs_while_a_failed_statement_is_cleaned_up),
  };
  return cmocka_run_group_tests_name("aggregates", tests, NULL, NULL);
}
