/* Choosing k and judging clusters, against textbooks, scikit-learn, SciPy and plain SQL. */
#include "support/samples.h"

#define SPECIES "'SELECT rowid, species, " IRIS_FEATURES " FROM iris'"
#define EIGHT "'SELECT rowid, x, y FROM eight'"
#define HALVES "'SELECT rowid, x > 3, x, y FROM eight'"

static void eight_points(void **state) {
  (void)state;
  make_textbook_tables();
  assert_rows("SELECT k, within, \"between\", cs, silhouette, calinski_harabasz, picked_by, "
              "recommended FROM choose_k(" EIGHT ", NULL, '{\"k_min\":2,\"k_max\":4}')",
              "2|29.9375|45.78125|~0.163481|~0.499712|~9.175365|[]|0; "
              "3|7.125|68.59375|~0.039041|~0.664319|~24.067982|[\"elbow\",\"explained\",\"cs\","
              "\"silhouette\"]|1; "
              "4|3.125|72.59375|~0.097656|~0.647220|~30.973333|[]|0");
  assert_rows("SELECT k, size, total, cs, silhouette FROM cluster_scores(" HALVES ")",
              "2|8|75.71875|~0.163481|~0.499712");
  assert_rows("SELECT feature, between_df, within_df, f, p FROM cluster_anova(" HALVES ")",
              "x|1|6|162|~0.00001443; y|1|6|~1.11429|~0.33179");
  assert_rows("SELECT max(k), sum(k * recommended) FROM choose_k(" EIGHT
              ", 'kmeans', '{\"rule\":\"explained\",\"threshold\":0.95}')",
              "8|4");
  assert_rows("SELECT k, jump FROM choose_k('retailers', 'ward', "
              "'{\"scale\":\"zscore\",\"rule\":\"jump\"}') WHERE recommended",
              "2|~3.38840");
  assert_rows("SELECT k, bic FROM choose_k(" IRIS
              ", 'gmm', '{\"k_max\":3,\"covariance\":\"auto\"}') WHERE recommended",
              "2|~561.728");
}

static void iris_as_in_scikit_learn(void **state) {
  (void)state;
  make_textbook_tables();
  const char *metrics[] = {"euclidean", "sqeuclidean", "manhattan",
                           "chebyshev", "cosine",      "correlation"};
  for (size_t i = 0; i < COUNT_OF(metrics); i++)
    assert_rows(format("SELECT max(abs(width - value)) < 1e-9 FROM silhouette(" SPECIES
                       ", json_object('metric', %Q)) JOIN json_each('[' || replace(%Q, ';', ',') "
                       "|| ']') AS e ON e.key + 1 = silhouette.id",
                       metrics[i], expected(format("silhouette %s", metrics[i]))),
                "1");
  assert_rows("SELECT silhouette, calinski_harabasz, davies_bouldin FROM cluster_scores(" SPECIES
              ")",
              expected("indices"));
  assert_rows("SELECT adjusted_rand(species, CAST(petal_length AS INTEGER)) FROM iris",
              expected("adjusted rand"));
  assert_rows("SELECT p FROM cluster_anova(" SPECIES ")", expected("anova species"));
  assert_rows("SELECT p FROM cluster_anova('SELECT rowid, rowid % 7, " IRIS_FEATURES " FROM iris')",
              expected("anova remainder"));
}

static void widths_follow_their_definition(void **state) {
  (void)state;
  for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
    make_sample(shape, 220, 3, shape, false);
    run_sql("DROP TABLE IF EXISTS u; CREATE TABLE u AS SELECT id, iif(id % 19, cluster, id % 3 + "
            "1) AS c, x0, x1, x2 FROM t JOIN kmeans('t', 6) USING (id)");
    assert_rows("WITH d AS (SELECT * FROM distance_matrix('t')), pairs(i, j, distance) AS (SELECT "
                "* FROM d UNION ALL SELECT right_id, left_id, distance FROM d), "
                "means AS (SELECT i, v.c = w.c AS own, avg(distance) AS mean FROM pairs CROSS JOIN "
                "u AS v ON v.id = i CROSS JOIN u AS w ON w.id = j GROUP BY i, w.c), "
                "sides AS (SELECT i, min(mean) FILTER (WHERE own) AS a, min(mean) FILTER (WHERE "
                "NOT own) AS b FROM means GROUP BY i) "
                "SELECT sum(abs(width - ifnull((b - a) / max(a, b), 0)) < 1e-9) FROM sides CROSS "
                "JOIN silhouette('u') ON id = i",
                "220");
  }
  assert_rows("SELECT * FROM silhouette('VALUES (1, ''a'', 0), (2, ''a'', 2), (3, ''b'', 10), (4, "
              "''b'', NULL)')",
              "1|a|b|0.8; 2|a|b|0.75; 3|b|a|0; 4|NULL|NULL|NULL");
}

static void weights_are_repeated_rows(void **state) {
  (void)state;
  make_textbook_tables();
  const char *functions[] = {"cluster_scores", "cluster_anova", "cluster_profile"};
  for (size_t i = 0; i < COUNT_OF(functions); i++)
    assert_same_rows(format("SELECT * FROM %s('SELECT rowid, x > 3, x, y, 1 + (y < 3) AS w FROM "
                            "eight', '{\"weight\":\"w\"}')",
                            functions[i]),
                     format("SELECT * FROM %s('SELECT rowid, x > 3, x, y FROM eight UNION ALL "
                            "SELECT -rowid, x > 3, x, y FROM eight WHERE y < 3')",
                            functions[i]));
}

static void each_row_describes_the_methods_own_partition(void **state) {
  (void)state;
  make_sample(SHAPE_GROUPS, 300, 3, 1, false);
  const char *cases[][3] = {{"kmeans", "kmeans(''t''", "{}"},
                            {"gmm", "gmm(''t''", "{}"},
                            {"kmedoids", "kmedoids(''t''", "{\"metric\":\"gower\"}"},
                            {"dynamic_clouds", "dynamic_clouds(''t''", "{}"},
                            {"average", "hclust(''t'', ''average''", "{\"scale\":\"range\"}"},
                            {"ward", "ward(''t''", "{\"preclusters\":20}"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_same_rows(
        format("SELECT within, silhouette, cs FROM choose_k('t', %Q, json_set(%Q, '$.k_max', 5)) "
               "WHERE k = 4",
               cases[i][0], cases[i][2]),
        format("SELECT within, silhouette, cs FROM cluster_scores('SELECT id, cluster, x0, x1, x2 "
               "FROM %s, 4, ?) JOIN t USING (id)', json_remove(%Q, '$.preclusters'), %Q)",
               cases[i][1], cases[i][2], cases[i][2]));
  assert_similar_rows(
      "SELECT silhouette, jump FROM choose_k('SELECT * FROM distance_matrix(''t'')', "
      "'complete', '{\"metric\":\"precomputed\"}')",
      "SELECT silhouette, jump FROM choose_k('t', 'complete')");
}

static void large_tables_sample_the_silhouette(void **state) {
  (void)state;
  make_sample(SHAPE_GROUPS, 20001, 2, 1, false);
  assert_rows("SELECT sampled BETWEEN 8000 AND 10002, abs(silhouette - (SELECT silhouette FROM "
              "cluster_scores('SELECT id, "
              "cluster, x0, x1 FROM ward(''t'', 3) JOIN t USING (id)', "
              "'{\"metric\":\"sqeuclidean\"}'))) < 0.01 "
              "FROM choose_k('t', 'ward', '{\"k_min\":3,\"k_max\":3,\"metric\":\"sqeuclidean\"}')",
              "1|1");
  run_sql("INSERT INTO t VALUES (0, 1e6, 1e6)");
  assert_rows("SELECT k, silhouette FROM choose_k('t', 'ward', "
              "'{\"k_max\":3,\"metric\":\"sqeuclidean\"}') WHERE recommended",
              "2|~1.000");
}

static void profiles_of_numbers_and_categories(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id, c, age, town); INSERT INTO t VALUES (1, 1, '10', 'Faro'), (2, 1, "
          "'20', 'Porto'), (3, 1, '30', 'Porto'), (4, 2, '', 'Porto'), (5, 2, '60', 'Braga')");
  assert_rows(
      "SELECT * FROM cluster_profile('t', '{\"metric\":\"gower\"}')",
      "1|age|3|20|10|10|30|~-0.46291|NULL|NULL; 1|town|3|NULL|NULL|NULL|NULL|NULL|Porto|~0.66667; "
      "2|age|1|60|NULL|60|60|~1.38873|NULL|NULL; 2|town|2|NULL|NULL|NULL|NULL|NULL|Braga|0.5");
}

static void profiles_of_shares_and_sparse_rows(void **state) {
  (void)state;
  assert_rows("SELECT sd, z FROM cluster_profile('VALUES (1, 1, 0, 0.25), (2, 1, 2, 0.25), (3, 2, "
              "1, 0.5)', '{\"weight\":\"column4\"}')",
              "1|0; 0|0");
  assert_rows("SELECT size FROM cluster_profile('VALUES (1, 1, ''a'', NULL), (2, 1, NULL, 2)', "
              "'{\"metric\":\"gower\"}')",
              "1; 1");
  assert_rows("SELECT f > 1e308, p FROM cluster_anova('VALUES (1, 1, 0), (2, 1, 0), (3, 2, 1)')",
              "1|0");
}

static void undefined_figures_are_null(void **state) {
  (void)state;
  assert_rows("SELECT * FROM cluster_scores('VALUES (1, 1, 5), (2, 1, 5)')",
              "1|2|0|0|0|NULL|0|NULL|NULL|NULL|NULL");
  assert_rows("SELECT f, p FROM cluster_anova('VALUES (1, 1, 5), (2, 1, 5), (3, 2, 5)')",
              "NULL|NULL");
  assert_rows("SELECT neighbor, width FROM silhouette('VALUES (1, 1, 5)')", "NULL|NULL");
  assert_rows("SELECT k, picked_by, recommended FROM choose_k('VALUES (1, 5)')", "1|[]|0");
  assert_rows("SELECT count(*) FROM choose_k('SELECT 1, 2 WHERE 0')", "0");
  assert_rows("SELECT adjusted_rand(NULL, 1)", "NULL");
}

static void agreement_slides_over_windows(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x'), (1, 'x'), (2, 'y'), (2, 'x'), "
          "(1.0, 'y'), (NULL, 'y'), (2, 'y')");
  assert_same_rows("SELECT adjusted_rand(a, b) OVER (ORDER BY rowid ROWS 3 PRECEDING) FROM t",
                   "SELECT (SELECT adjusted_rand(a, b) FROM t WHERE rowid BETWEEN u.rowid - 3 AND "
                   "u.rowid) FROM t AS u");
  assert_rows("SELECT adjusted_rand(a, b) FROM t WHERE rowid BETWEEN 2 AND 5", "-0.5");
}

static void mistakes(void **state) {
  (void)state;
  const char *cases[][2] = {{"NULL, '{\"rule\":\"jump\"}'", "\"jump\" does not apply"},
                            {"NULL, '{\"threshold\":80}'", "from 0 to 1"},
                            {"NULL, '{\"k_min\":3}'", "only 2 distinct"},
                            {"NULL, '{\"k_min\":2,\"k_max\":1}'", "raise the second"},
                            {"'ward', '{\"height\":1}'", "height"},
                            {"'{}'", "\"method\" must be"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_error(format("SELECT * FROM choose_k('VALUES (1, 0), (2, 1)', %s)", cases[i][0]),
                 cases[i][1]);
  assert_error("SELECT adjusted_rand(1)", "adjusted_rand(a, b)");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(eight_points),
      SQL_TEST(iris_as_in_scikit_learn),
      SQL_TEST(widths_follow_their_definition),
      SQL_TEST(weights_are_repeated_rows),
      SQL_TEST(each_row_describes_the_methods_own_partition),
      SQL_TEST(large_tables_sample_the_silhouette),
      SQL_TEST(profiles_of_numbers_and_categories),
      SQL_TEST(profiles_of_shares_and_sparse_rows),
      SQL_TEST(undefined_figures_are_null),
      SQL_TEST(agreement_slides_over_windows),
      SQL_TEST(mistakes),
  };
  return cmocka_run_group_tests_name("judging", tests, NULL, NULL);
}
