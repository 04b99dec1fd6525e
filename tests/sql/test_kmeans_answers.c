/* k-means and inertia against textbooks, R and scikit-learn, and cases that other tools get wrong.
 */
#include "support/samples.h"

#define EIGHT "'SELECT rowid, x, y FROM eight'"
#define SPECIES "'SELECT rowid, species, " IRIS_FEATURES " FROM iris'"
#define IRIS_STARTS "\"init\":[[5.1,3.5,1.4,0.2],[7,3.2,4.7,1.4],[6.3,3.3,6,2.5]]"

static const char *const inits[] = {"{}", "{\"init\":\"kmeans++\"}", "{\"init\":\"random\"}",
                                    "{\"init\":\"extreme\"}"};

static const char *figures(const char *source, int k, const char *options, const char *paths) {
  return format("SELECT json_extract(cluster_model(%s, 'kmeans', %d, %Q), %s)", source, k, options,
                paths);
}

#define INERTIAS "'$.within', '$.between', '$.total'"

static void eight_points(void **state) {
  (void)state;
  make_textbook_tables();
  assert_rows("SELECT centroid(x, y), inertia(x, y) FROM eight", "[3.5,3.0625]|75.71875");
  assert_labels("kmeans(" EIGHT ", 2)", "1 1 2 2 1 1 2 2");
  assert_labels("kmeans(" EIGHT ", 3)", "1 1 2 2 1 1 3 3");
  assert_labels("kmeans(" EIGHT ", 4)", "1 1 3 3 2 2 4 4");
  assert_rows(figures(EIGHT, 2, NULL, INERTIAS), "[29.9375,45.78125,75.71875]");
  assert_rows(figures(EIGHT, 3, NULL, INERTIAS), "[7.125,68.59375,75.71875]");
  assert_rows(figures(EIGHT, 4, NULL, INERTIAS), "[3.125,72.59375,75.71875]");
  assert_rows("SELECT * FROM inertia('SELECT rowid, rowid IN (3, 4, 7, 8), x, y FROM eight')",
              "0|4|[1.25,2.25]|4.5|22.890625; 1|4|[5.75,3.875]|25.4375|22.890625");
  assert_rows(
      "SELECT sum(within) FROM inertia('SELECT rowid, rowid IN (1, 2, 7, 8), x, y FROM eight')",
      "52.8125");
  assert_rows("SELECT sum(w) FROM (SELECT inertia(x, y) AS w FROM eight GROUP BY rowid > 4)",
              "71.8125");
}

static void four_objects(void **state) {
  (void)state;
  make_textbook_tables();
  assert_labels("kmeans('four', 2, '{\"init\":[[2,2],[-1,-2]]}')", "1 2 2 2");
  assert_rows(figures("'four'", 2, "{\"init\":[[2,2],[-1,-2]]}",
                      "'$.centers', '$.within', '$.total', '$.converged'"),
              "[[[5,3],[-1,-1]],14,53,true]");
}

static void retailers_are_z_scored(void **state) {
  (void)state;
  make_textbook_tables();
  assert_rows(figures("'retailers'", 2, "{\"scale\":\"zscore\"}", "'$.within', '$.total'"),
              "[~4.208744,20]");
  run_sql("CREATE TABLE m AS SELECT cluster_model('retailers', 'kmeans', 1, "
          "'{\"scale\":\"zscore\",\"metric\":"
          "\"sqeuclidean\",\"max_iter\":0,\"init\":[[1,6000,70,18500]]}') AS model");
  assert_rows("SELECT cluster_distance(model, stores, area, food, sales) FROM retailers, m LIMIT 2",
              "~12.219; ~9.147");
}

static void iris_best_inertia_for_any_seed(void **state) {
  (void)state;
  make_textbook_tables();
  const char *best[] = {"~152.347952", "~78.851441", "~57.228473", "~46.446182"};
  for (int k = 2; k <= 5; k++) {
    for (int seed = 0; seed < 25; seed++)
      assert_rows(figures(IRIS, k, format("{\"seed\":%d}", seed), "'$.within'"), best[k - 2]);
    assert_rows(figures(IRIS, k, "{\"restarts\":200}", "'$.within'"), best[k - 2]);
  }
}

static void assert_lloyd_matches(const char *source, const char *options, const char *labels,
                                 const char *within, const char *centers) {
  assert_labels(format("kmeans(%s, 3, %Q)", source, options), expected(labels));
  assert_rows(figures(source, 3, options, "'$.within'"), expected(within));
  assert_rows(format("SELECT value FROM cluster_centers(cluster_model(%s, 'kmeans', 3, %Q))",
                     source, options),
              expected(centers));
}

static void iris_lloyd_as_in_r(void **state) {
  (void)state;
  make_textbook_tables();
  const char *spaces[] = {"none", "zscore", "range", "robust", "mahalanobis"};
  for (size_t i = 0; i < COUNT_OF(spaces); i++)
    assert_lloyd_matches(
        IRIS, format("{%s,\"%s\":\"%s\"}", IRIS_STARTS, i < 4 ? "scale" : "metric", spaces[i]),
        format("lloyd labels %s", spaces[i]), format("lloyd within %s", spaces[i]),
        format("lloyd centers %s", spaces[i]));
}

static void iris_weighted_as_in_scikit_learn(void **state) {
  (void)state;
  make_textbook_tables();
  assert_lloyd_matches("'SELECT rowid, 0.25 + rowid % 7 AS w, " IRIS_FEATURES " FROM iris'",
                       "{" IRIS_STARTS ",\"weight\":\"W\"}", "weighted labels", "weighted within",
                       "weighted centers");
}

static void every_space_as_in_r(void **state) {
  (void)state;
  make_textbook_tables();
  const char *spaces[][3] = {{"none", "scale", "none"},
                             {"zscore", "scale", "zscore"},
                             {"range", "scale", "range"},
                             {"robust", "scale", "robust"},
                             {"row_mean", "normalize", "mean"},
                             {"row_max", "normalize", "max"},
                             {"row_zscore", "normalize", "zscore"},
                             {"cosine", "metric", "cosine"},
                             {"correlation", "metric", "correlation"},
                             {"mahalanobis", "metric", "mahalanobis"}};
  for (size_t i = 0; i < COUNT_OF(spaces); i++)
    assert_rows(format("SELECT within FROM inertia(" SPECIES ", json_object(%Q, %Q))", spaces[i][1],
                       spaces[i][2]),
                expected(format("species within %s", spaces[i][0])));
  const char *metrics[] = {"mahalanobis", "correlation", "cosine", "manhattan"};
  for (size_t i = 0; i < COUNT_OF(metrics); i++)
    assert_rows(format("SELECT distance FROM kmeans(" IRIS
                       ", 1, '{\"metric\":\"%s\",\"init\":[5,3,4,1],\"max_iter\":0}') LIMIT 3",
                       metrics[i]),
                expected(format("distance %s", metrics[i])));
}

static void k_above_the_distinct_rows(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(inits); i++)
    assert_error(format("SELECT * FROM kmeans(%s, 3, %Q)", line_of("1, 1, 1, 5, 5"), inits[i]),
                 "kmeans: k is 3 *only 2 distinct rows*1 to 2");
  assert_error("SELECT * FROM kmeans('VALUES (1, 1, 3), (2, 0.1, 0.3), (3, 7, 21), (4, 1, 0)', 3, "
               "'{\"metric\":\"cosine\"}')",
               "only 2 distinct");
  assert_error("SELECT * FROM kmeans('VALUES (1, 1, 2, 4), (2, 10.1, 10.2, 10.4)', 2, "
               "'{\"metric\":\"correlation\"}')",
               "only 1 distinct");
  assert_error(
      "SELECT * FROM kmeans('VALUES (1, 1, 3), (2, 0.1, 0.3)', 2, '{\"normalize\":\"mean\"}')",
      "only 1 distinct");
}

static void one_rare_row(void **state) {
  (void)state;
  run_sql("CREATE TABLE t AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100) "
          "SELECT i, i = 37 AS x, 0 AS y FROM n");
  for (size_t i = 0; i < COUNT_OF(inits); i++) {
    for (int seed = 0; seed < 20; seed++) {
      const char *options = rows_of(format("SELECT json_set(%Q, '$.seed', %d)", inits[i], seed));
      assert_rows(figures("'t'", 2, options, "'$.sizes'"), "[99,1]");
      assert_rows(figures("'SELECT i, x FROM t'", 2, options, "'$.sizes'"), "[99,1]");
    }
  }
}

static void empty_centre_moves_to_the_farthest_row(void **state) {
  (void)state;
  assert_rows(figures(line_of("0, 1, 10, 11"), 3, "{\"init\":[0,1,100]}", "'$.sizes', '$.within'"),
              "[[1,1,2],0.5]");
  assert_rows(figures(line_of("0, 1, 10, 11"), 4, "{\"init\":[5,5,5,5]}", "'$.sizes', '$.within'"),
              "[[1,1,1,1],0]");
}

static void weight_zero_is_skipped(void **state) {
  (void)state;
  const char *source = "'VALUES (1, 0, 1), (2, 10, 1), (3, 1000, 0)'";
  assert_rows(figures(source, 2, "{\"weight\":\"column3\"}", "'$.centers', '$.rows', '$.skipped'"),
              "[[[0],[10]],2,1]");
  assert_labels(format("kmeans(%s, 2, '{\"weight\":\"column3\"}')", source), "1 2 -");
}

static void iterations_are_counted(void **state) {
  (void)state;
  const char *line = line_of("0, 2, 3, 5, 10");
  const char *paths = "'$.within', '$.centers', '$.iterations', '$.converged'";
  assert_rows(figures(line, 2, "{\"init\":[0,2]}", paths),
              "[~17.166667,[[~1.666667],[7.5]],3,true]");
  /* Rows follow the reported centres, and inertia is about their means. */
  assert_rows(figures(line, 2, "{\"init\":[0,2],\"max_iter\":1}", paths), "[28,[[0],[5]],1,false]");
  assert_rows(figures(line, 2, "{\"init\":[0,2],\"max_iter\":0}", paths), "[38,[[0],[2]],0,false]");
  /* The cost goes 74, 33, 23: gains of 55% and 30%. */
  assert_rows(figures(line, 2, "{\"init\":[0,2],\"tol\":0.4}", "'$.iterations', '$.converged'"),
              "[2,true]");
}

static void extreme_starts_from_the_most_discrepant_rows(void **state) {
  (void)state;
  assert_rows(figures(line_of("0, 1, 4, 5, 6, 20"), 3, "{\"init\":\"extreme\",\"max_iter\":0}",
                      "'$.centers'"),
              "[[0],[6],[20]]");
}

static void missing_rows(void **state) {
  (void)state;
  const char *line = line_of("0, 1, null, 10, 11");
  assert_rows(format("SELECT * FROM kmeans(%s, 2)", line),
              "1|1|0.5; 2|1|0.5; 3|NULL|NULL; 4|2|0.5; 5|2|0.5");
  assert_rows(figures(line, 2, NULL, "'$.centers'"), "[[0.5],[10.5]]");
  assert_rows(figures(line, 3, "{\"missing\":\"mean\"}", "'$.centers', '$.fill'"),
              "[[[0.5],[5.5],[10.5]],[5.5]]");
  assert_error(format("SELECT * FROM kmeans(%s, 2, '{\"missing\":\"error\"}')", line),
               "id 3: NULL is a missing value");
}

static void far_from_the_origin(void **state) {
  (void)state;
  run_sql(
      "CREATE TABLE t AS SELECT key, 1.7e9 + value AS x FROM json_each('[0, 1, 2, 10, 11, 12]')");
  assert_rows(figures("'t'", 2, NULL, INERTIAS), "[4,150,154]");
  assert_rows(figures("'SELECT key, x, 1.7e9 FROM t'", 2, NULL, INERTIAS), "[4,150,154]");
  assert_rows("SELECT inertia(x) FROM t", "154");
  assert_rows("SELECT sum(within), sum(\"between\") FROM inertia('SELECT key, key > 2, x FROM t')",
              "4|150");
  assert_rows(figures(line_of("0, 1, 2, 10, 11, 12, 1e30, -1e20"), 4, NULL, "'$.within'"), "4");
}

static void one_feature_with_distant_groups(void **state) {
  (void)state;
  assert_labels(format("kmeans(%s, 3)", line_of("0, 1, 3, 1000000000002, 1000000000019")),
                "1 1 1 2 3");
}

static void extreme_magnitudes(void **state) {
  (void)state;
  assert_error(format("SELECT * FROM kmeans(%s, 2)", line_of("-1e200, 1e200, 2e200")),
               "id 1: *too large*1e100");
  assert_error("SELECT * FROM kmeans('VALUES (1, 0), (2, 9e999)', 2)", "id 2: Inf is infinite");
  assert_error("SELECT inertia(column1) FROM (VALUES (-1e200), (1e200))", "too large");
  assert_labels(format("kmeans(%s, 2)", line_of("-1e99, 1e99, 2e99")), "1 2 2");
  assert_labels(
      format("kmeans(%s, 2, '{\"scale\":\"zscore\"}')", line_of("1e-200, 2e-200, 9e-200")),
      "1 1 2");
  assert_error(format("SELECT * FROM kmeans(%s, 2)", line_of("1e-200, 2e-200, 9e-200")),
               "too close together");
}

static void rows_without_direction(void **state) {
  (void)state;
  const char *source = "'VALUES (''a'', 1, 2), (''b'', 0, 0), (''c'', 2, 1)'";
  assert_error(format("SELECT * FROM kmeans(%s, 2, '{\"metric\":\"cosine\"}')", source),
               "id 'b': the row is a zero vector");
  assert_error(format("SELECT * FROM kmeans(%s, 2, '{\"metric\":\"correlation\"}')", source),
               "id 'b': the row is constant");
  assert_error("SELECT * FROM kmeans('VALUES (7, zeroblob(256))', 1, '{\"metric\":\"cosine\"}')",
               "id 7: the row is a zero vector");
  assert_labels(format("kmeans(%s, 2, '{\"normalize\":\"mean\"}')", source), "1 - 2");
  assert_error(
      format("SELECT * FROM kmeans(%s, 2, '{\"normalize\":\"max\",\"missing\":\"error\"}')",
             source),
      "id 'b': the row can't be normalized");
  assert_labels("kmeans('VALUES (1, 1, 0), (2, -1, 0)', 1, '{\"metric\":\"cosine\"}')", "1 1");
}

static void spherical_and_median_centres(void **state) {
  (void)state;
  const char *source = "'VALUES (1, 3, 4), (2, 40, 30), (3, -5, 0), (4, -1, 0)'";
  assert_rows(figures(source, 2, "{\"metric\":\"cosine\"}", "'$.centers', '$.within'"),
              "[[[-1,0],[~0.707107,~0.707107]],0.04]");
  assert_rows(figures(line_of("0, 1, 5, 100, 102"), 2, "{\"metric\":\"manhattan\"}",
                      "'$.centers', '$.within'"),
              "[[[1],[101]],16]");
}

static void constant_and_redundant_features(void **state) {
  (void)state;
  run_sql("CREATE TABLE t AS SELECT key, value AS a, 0.1 AS c, value * value AS b, 3 * value - 1 "
          "AS twin FROM json_each('[0, 1, 2, 10, 11, 12]')");
  assert_rows(
      figures("'SELECT key, a, c FROM t'", 2, "{\"scale\":\"zscore\"}", "'$.centers', '$.total'"),
      "[[[1,0.1],[11,0.1]],5]");
  assert_rows(
      figures(line_of("0, 0, 0, 0, 0, 0, 0, 4"), 2, "{\"scale\":\"robust\"}", "'$.spreads'"),
      "[~1.414214]");
  assert_error(
      "SELECT * FROM kmeans('SELECT key, a, b, twin FROM t', 2, '{\"metric\":\"mahalanobis\"}')",
      "singular*\"twin\"");
  assert_error("SELECT * FROM kmeans('SELECT key, a, c FROM t', 2, '{\"metric\":\"mahalanobis\"}')",
               "singular*\"c\"");
}

/* One start of Lloyd's algorithm almost never gives each of these groups its own centre. */
static void search_finds_every_group(void **state) {
  (void)state;
  run_sql("CREATE TABLE t AS WITH n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 9799) "
          "SELECT i, i % 49 AS truth, i % 7 * 10 + i * i % 997 / 200.0 AS x, i % 49 / 7 * 10 + i * "
          "31 % 991 / 200.0 AS y FROM n");
  const char *truth = rows_of("SELECT sum(within) FROM inertia('t')");
  for (int seed = 0; seed < 5; seed++) {
    assert_rows(figures("'SELECT i, x, y FROM t'", 49, format("{\"seed\":%d}", seed), "'$.within'"),
                truth);
    assert_rows(
        figures("'SELECT i, x, y, 0, 1 FROM t'", 49, format("{\"seed\":%d}", seed), "'$.within'"),
        truth);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(eight_points),
      SQL_TEST(four_objects),
      SQL_TEST(retailers_are_z_scored),
      SQL_TEST(iris_best_inertia_for_any_seed),
      SQL_TEST(iris_lloyd_as_in_r),
      SQL_TEST(iris_weighted_as_in_scikit_learn),
      SQL_TEST(every_space_as_in_r),
      SQL_TEST(k_above_the_distinct_rows),
      SQL_TEST(one_rare_row),
      SQL_TEST(empty_centre_moves_to_the_farthest_row),
      SQL_TEST(weight_zero_is_skipped),
      SQL_TEST(iterations_are_counted),
      SQL_TEST(extreme_starts_from_the_most_discrepant_rows),
      SQL_TEST(missing_rows),
      SQL_TEST(far_from_the_origin),
      SQL_TEST(one_feature_with_distant_groups),
      SQL_TEST(extreme_magnitudes),
      SQL_TEST(rows_without_direction),
      SQL_TEST(spherical_and_median_centres),
      SQL_TEST(constant_and_redundant_features),
      SQL_TEST(search_finds_every_group),
  };
  return cmocka_run_group_tests_name("k-means answers", tests, NULL, NULL);
}
