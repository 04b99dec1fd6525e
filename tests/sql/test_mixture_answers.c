/* Mixtures against mclust and by hand, and cases that other tools get wrong. */
#include "support/samples.h"

#include <math.h>
#include <string.h>

#define Y "0, 1, 2, 10, 11, 12"
#define SPECIES "'SELECT rowid, species, " IRIS_FEATURES " FROM iris'"
#define FROM_SPECIES "\"init\":\"species\",\"tol\":1e-13"
#define VIRGINICA                                                                                  \
  "'SELECT rowid, sepal_length, petal_length FROM iris WHERE rowid > 100 AND rowid != 107'"

static const char *figures(const char *source, const char *k, const char *options,
                           const char *paths) {
  return format("SELECT json_extract(cluster_model(%s, 'gmm', %s, '{%s}'), %s)", source, k, options,
                paths);
}

static void iris_under_every_model(void **state) {
  (void)state;
  make_textbook_tables();
  const struct {
    const char *model;
    double loglik;
    int parameters;
  } table[] = {{"EII", -401.802, 15}, {"VII", -384.314, 17}, {"EEI", -361.426, 18},
               {"VEI", -339.469, 20}, {"EVI", -340.086, 24}, {"VVI", -306.860, 26},
               {"EEE", -256.354, 24}, {"VEE", -237.560, 26}, {"EVE", -234.140, 30},
               {"VVE", -215.241, 32}, {"EEV", -214.850, 36}, {"VEV", -186.073, 38},
               {"EVV", -205.536, 42}, {"VVV", -180.185, 44}};
  for (size_t i = 0; i < COUNT_OF(table); i++) {
    const char *options = format(FROM_SPECIES ",\"covariance\":\"%s\"", table[i].model);
    double gain = number_of(figures(SPECIES, "3", options, "'$.loglik'")) - table[i].loglik;
    /* With a common orientation, a higher maximum than mclust's may be found. */
    if (gain < -0.00051 || gain > (strcmp(table[i].model + 1, "VE") ? 0.00051 : 2))
      fail_msg("%s is off by %g", table[i].model, gain);
    assert_rows(figures(SPECIES, "3", options, "'$.parameters', '$.degenerate'"),
                format("[%d,false]", table[i].parameters));
  }
}

static void iris_with_the_prior(void **state) {
  (void)state;
  make_textbook_tables();
  const char *models[] = {"EII", "VII", "EEI", "VEI", "EVI", "VVI",
                          "EEE", "EEV", "VEV", "VVV", "E",   "V"};
  for (size_t i = 0; i < COUNT_OF(models); i++) {
    const char *source = models[i][1] ? SPECIES : "'SELECT rowid, species, petal_length FROM iris'";
    const char *options = format(FROM_SPECIES ",\"prior\":true,\"covariance\":\"%s\"", models[i]);
    assert_rows(
        figures(source, "3", options, "'$.loglik'"),
        format("~%.4f", number_of(format("SELECT %s", expected(format("prior %s", models[i]))))));
  }
}

static void iris_by_default(void **state) {
  (void)state;
  make_textbook_tables();
  for (int seed = 0; seed < 10; seed++)
    assert_rows(figures(IRIS, "3", format("\"seed\":%d", seed),
                        "'$.loglik', '$.bic', '$.aic', '$.sizes', '$.covariance'"),
                "[~-180.185,~580.839,~448.371,[50,45,55],\"VVV\"]");
  assert_rows(figures(IRIS, "3", "", "'$.icl'"),
              format("~%.1f", number_of(format("SELECT %s", expected("iris icl")))));
  assert_rows("SELECT k, covariance, bic FROM gmm_select(" IRIS ") WHERE best", "2|VEV|~561.728");
  assert_rows("SELECT count(*), sum(best) FROM gmm_select(" IRIS ")", "126|1");
  assert_rows(figures(IRIS, "'auto'", "", "'$.k', '$.covariance'"), "[2,\"VEV\"]");
}

static void posterior_probabilities_as_in_mclust(void **state) {
  (void)state;
  make_textbook_tables();
  double *found = test_memory(4 * sizeof(double));
  double *wanted = test_memory(4 * sizeof(double));
  fetch_numbers(format("SELECT value FROM json_each('[' || replace(%Q, ';', ',') || ']')",
                       expected("iris row 71")),
                wanted, 4);
  fetch_numbers("SELECT value FROM iris, json_each(cluster_proba(cluster_model(" SPECIES
                ", 'gmm', 3, '{" FROM_SPECIES "}'), " IRIS_FEATURES
                ")) WHERE iris.rowid = 71 UNION ALL SELECT log_density FROM gmm(" SPECIES
                ", 3, '{" FROM_SPECIES "}') WHERE id = 71",
                found, 4);
  for (size_t i = 0; i < 4; i++)
    assert_true(fabs(found[i] - wanted[i]) < 1e-5 * fabs(wanted[i]) + 1e-90);
}

static void the_spurious_maximum_is_degenerate(void **state) {
  (void)state;
  make_textbook_tables();
  const char *source = "'SELECT rowid, iif(rowid IN (23, 25, 44, 84, 97, 135), 2, rowid > 50) AS "
                       "start, " IRIS_FEATURES " FROM iris'";
  assert_rows(figures(source, "3", "\"init\":\"start\"", "'$.loglik', '$.degenerate'"),
              "[~-179.708,true]");
}

static void virginica_is_one_subpopulation(void **state) {
  (void)state;
  make_textbook_tables();
  const char *select = "FROM gmm_select(" VIRGINICA ", '{\"covariance\":\"full\",\"k_max\":2}')";
  assert_rows(format("SELECT loglik, bic, best %s WHERE k = 1", select),
              "~-49.838731|~119.136563|1");
  assert_rows(format("SELECT loglik > -43.7975, degenerate %s WHERE k = 2", select), "1|0");
  assert_rows("SELECT k, statistic > 12.08, p > 0.05 FROM gmm_lrt(" VIRGINICA ")", "1|1|1");
}

static void the_test_stops_at_the_true_k(void **state) {
  (void)state;
  run_sql("CREATE TABLE t AS WITH n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 120) "
          "SELECT i, i % 3 * 10 + (i * 37 % 101 + i * 53 % 103 + i * 29 % 107) / 60.0 FROM n");
  assert_rows("SELECT k, iif(p > 0.05, 'kept', p) FROM gmm_lrt('t', "
              "'{\"replicates\":39,\"covariance\":\"E\"}')",
              "1|0.025; 2|0.025; 3|kept");
  assert_rows(format("SELECT * FROM gmm_lrt(%s)", line_of("1, 1, 1, 5, 5, 5")), "1|NULL|NULL");
}

static void bic_is_never_worse_than_mclusts(void **state) {
  (void)state;
  make_textbook_tables();
  const char *tables[] = {"arrests", "countries", "faithful", "swiss", "trees"};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    assert_rows(format("SELECT bic < %s + 1e-6, degenerate FROM gmm_select(%Q) WHERE best",
                       expected(format("mclust bic %s", tables[i])), tables[i]),
                "1|0");
}

static void two_groups_on_a_line_in_any_unit(void **state) {
  (void)state;
  assert_rows(
      figures(line_of(Y), "2", "",
              "'$.covariance', '$.loglik', '$.parameters', '$.bic', '$.weights', '$.centers', "
              "'$.covariances', '$.within'"),
      "[\"V\",~-11.456119,5,~31.871035,[0.5,0.5],[[1],[11]],[[[~0.666667]],[[~0.666667]]],4]");
  const double factors[] = {1e-9, 1e-6, 1e6};
  for (size_t i = 0; i < COUNT_OF(factors); i++) {
    const char *source = format("'SELECT key, value * %g FROM json_each(''[" Y "]'')'", factors[i]);
    assert_labels(format("gmm(%s, 2)", source), "1 1 1 2 2 2");
    assert_rows(format("%s + %.15g", figures(source, "2", "", "'$.loglik'"), 6 * log(factors[i])),
                "~-11.456119");
  }
}

static void tight_distant_groups_are_sound(void **state) {
  (void)state;
  assert_rows(figures(line_of("0, 1, 2, 1000000000, 1000000001, 1000000002"), "2", "",
                      "'$.loglik', '$.degenerate'"),
              "[~-11.456119,false]");
  assert_rows(figures(line_of("0, 1, 2, 100, 100.01, 100.02"), "2", "", "'$.degenerate'"), "0");
}

static void a_collapsed_component_never_wins(void **state) {
  (void)state;
  assert_rows(format("SELECT covariance, degenerate, best, iif(best, bic, 0) FROM gmm_select(%s, "
                     "'{\"k_min\":2,\"k_max\":2}')",
                     line_of("1, 1, 1, 5, 6, 7")),
              "E|0|1|~25.920393; V|1|0|0");
  assert_rows(figures(line_of("1, 1, 1, 5, 6, 7"), "2", "\"prior\":1", "'$.degenerate'"), "0");
  assert_error(format("SELECT * FROM gmm(%s, 3)", line_of("1, 1, 1, 5, 5")),
               "only 2 distinct rows");
}

static void long_parallel_lines(void **state) {
  (void)state;
  run_sql("CREATE TABLE t AS WITH n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 20) "
          "SELECT i, -20 + i % 10 * 40.0 / 9 AS x, iif(i < 10, -0.1 + i % 2 * 0.2, 2.1 - i % 2 * "
          "0.2) AS y FROM n");
  const char *sources[] = {"'t'", "'SELECT i, 0.6 * x + 0.8 * y, 0.6 * y - 0.8 * x FROM t'"};
  for (size_t i = 0; i < COUNT_OF(sources); i++) {
    assert_rows(figures(sources[i], "2", "\"covariance\":\"EEE\"", "'$.loglik'"), "~-75.504013");
    assert_rows(format("SELECT count(*) FROM gmm(%s, 2, '{\"covariance\":\"tied\"}') GROUP BY "
                       "cluster, id < 10",
                       sources[i]),
                "10; 10");
  }
}

static void awkward_data_gives_finite_fits(void **state) {
  (void)state;
  Sample sample = make_sample(SHAPE_GROUPS, 60, 12, 1, false);
  const char *cases[][2] = {{"SELECT id, x0, x1, 7 FROM t", "1"},
                            {"SELECT id, x0, x1, 2 * x0 - x1 FROM t", "1"},
                            {"SELECT id, id % 2, id % 3 > 0 FROM t", "1"},
                            {"SELECT id, x0, iif(id = 9, 1e90, x1) FROM t", "1"},
                            {format("SELECT id, %s FROM t LIMIT 5", sample.columns), "1"},
                            {"SELECT id, x0 * 1e-60, x1 * 1e60 FROM t", "0"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *source = format("%Q", cases[i][0]);
    assert_rows(format("SELECT count(*), sum(abs(loglik) < 1e300 AND abs(icl) < 1e300) FROM "
                       "gmm_select(%s, '{\"k_max\":3}')",
                       source),
                "42|42");
    assert_rows(figures(source, "2", "", "'$.degenerate'"), cases[i][1]);
    assert_rows(format("SELECT min(probability BETWEEN 0.5 AND 1), count(*) = count(log_density) "
                       "FROM gmm(%s, 2)",
                       source),
                "1|1");
    assert_labels(format("cluster_assign(%s, cluster_model(%s, 'gmm', 2))", source, source),
                  labels_of(format("gmm(%s, 2)", source)));
  }
  assert_rows(figures("'VALUES (1, 5)'", "1", "", "'$.degenerate'"), "1");
}

static void aggregates_and_starts(void **state) {
  (void)state;
  make_textbook_tables();
  assert_rows("SELECT json_extract(gmm_fit('auto', " IRIS_FEATURES
              "), '$.k'), json_extract(gmm_fit('{\"k\":3,\"init\":\"x1\"}', "
              "iif(rowid % 2, species, NULL), " IRIS_FEATURES "), '$.loglik') FROM iris",
              "2|~-180.185");
  const char *starts[] = {"\"ward\"", "\"kmeans++\",\"restarts\":3", "\"extreme\"", "[1,11]"};
  for (size_t i = 0; i < COUNT_OF(starts); i++)
    assert_labels(format("gmm(%s, 2, '{\"init\":%s}')", line_of(Y), starts[i]), "1 1 1 2 2 2");
  assert_labels(format("gmm(%s, 2, '{\"init\":[11,1]}')", line_of(Y)), "2 2 2 1 1 1");
  assert_rows(
      "SELECT covariance, k FROM gmm_select(" IRIS
      ", '{\"covariance\":[\"diag\",\"eii\"],\"k_min\":2,\"k_max\":3,\"criterion\":\"aic\"}') "
      "ORDER BY best DESC, aic",
      "VVI|3; VVI|2; EII|3; EII|2");
}

static void mistakes(void **state) {
  (void)state;
  make_textbook_tables();
  const char *cases[][2] = {
      {"gmm(" IRIS ", 2, '{\"covariance\":\"round\"}')", "\"covariance\" must be \"EII\""},
      {"gmm(" IRIS ", 2, '{\"metric\":\"cosine\"}')", "the metrics are euclidean"},
      {"gmm(" IRIS ", 2, '{\"init\":\"kind\"}')",
       "\"init\" names \"kind\", which is not one of the columns"},
      {"gmm(" IRIS ", 2, '{\"k_max\":4}')", "only where k is 'auto'"},
      {"gmm(" SPECIES ", 2, '{\"init\":\"species\"}')", "3 different labels but k is 2"},
      {"gmm(" SPECIES ", 'auto', '{\"init\":\"species\"}')", "give k"},
      {"gmm_select(" IRIS ", '{\"k_min\":4,\"k_max\":3}')", "raise the second"},
      {"gmm_lrt(" IRIS ", '{\"covariance\":\"auto\"}')", "name just one"},
      {"(SELECT kmeans_fit('{\"k\":\"auto\"}', 1))", "k must be a whole number"},
      {"(SELECT cluster_proba(kmeans_fit(1, 1), 1))", "only a mixture has probabilities"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_error(format("SELECT * FROM %s", cases[i][0]), cases[i][1]);
  const char *damage[][2] = {
      {"json_set(m, '$.covariances[0][1][0]', 99)", "positive definite"},
      {"json_set(m, '$.weights[1]', 0)", "positive weight"},
      {"json_remove(m, '$.covariances[1]')", "\"covariances\" must have 2 by 4"},
      {"json_remove(m, '$.covariance')", "no \"covariance\""}};
  for (size_t i = 0; i < COUNT_OF(damage); i++)
    assert_error(
        format("SELECT cluster_predict(%s, 1, 1) FROM (SELECT gmm_fit(2, x, y) AS m FROM eight)",
               damage[i][0]),
        damage[i][1]);
}

static void redundant_features_change_no_label(void **state) {
  (void)state;
  import_csv("examples/iris.csv", "flowers");
  const char *extras[] = {"7", "0.1", "sepal_length + sepal_width"};
  const char *options[] = {"{}", "{\"init\":\"ward\"}", "{\"covariance\":\"tied\"}"};
  for (size_t i = 0; i < COUNT_OF(extras) * COUNT_OF(options); i++) {
    const char *source =
        format("SELECT rowid, " IRIS_FEATURES ", %s AS extra FROM flowers", extras[i / 3]);
    assert_same_rows(format("SELECT cluster FROM gmm(%Q, 3, %Q)", source, options[i % 3]),
                     format("SELECT cluster FROM gmm('SELECT rowid, " IRIS_FEATURES
                            " FROM flowers', 3, %Q)",
                            options[i % 3]));
    assert_rows(format("SELECT json_extract(cluster_model(%Q, 'gmm', 3, %Q), '$.degenerate')",
                       source, options[i % 3]),
                "1");
  }
}

static void selection_needs_rows_to_count(void **state) {
  (void)state;
  make_textbook_tables();
  assert_rows("SELECT sum(value = 1) <= 4 FROM json_each(cluster_model('countries', 'gmm', "
              "'auto'), '$.sizes')",
              "1");
  assert_error(
      "SELECT * FROM gmm_select('SELECT *, 0.05 AS w FROM countries', '{\"weight\":\"w\"}')",
      "add up to less than 2");
  assert_error("SELECT * FROM gmm_lrt('countries', '{\"replicates\":9}')", "can never be as low");
  assert_rows("SELECT count(*) FROM gmm_select('countries', "
              "'{\"init\":[[5,20],[18,4]],\"k_min\":2,\"k_max\":2}')",
              "14");
  assert_error("SELECT cluster_predict(json_set(cluster_model('countries', 'gmm', 1), "
               "'$.weights[0]', 5), 1, 1)",
               "must add up to 1");
  assert_error("SELECT cluster_predict(json_set(cluster_model('countries', 'gmm', 1), "
               "'$.covariances[0][0][1]', 9), 1, 1)",
               "positive definite");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(iris_under_every_model),
      SQL_TEST(iris_with_the_prior),
      SQL_TEST(iris_by_default),
      SQL_TEST(posterior_probabilities_as_in_mclust),
      SQL_TEST(the_spurious_maximum_is_degenerate),
      SQL_TEST(virginica_is_one_subpopulation),
      SQL_TEST(the_test_stops_at_the_true_k),
      SQL_TEST(bic_is_never_worse_than_mclusts),
      SQL_TEST(two_groups_on_a_line_in_any_unit),
      SQL_TEST(tight_distant_groups_are_sound),
      SQL_TEST(a_collapsed_component_never_wins),
      SQL_TEST(long_parallel_lines),
      SQL_TEST(awkward_data_gives_finite_fits),
      SQL_TEST(aggregates_and_starts),
      SQL_TEST(mistakes),
      SQL_TEST(redundant_features_change_no_label),
      SQL_TEST(selection_needs_rows_to_count),
  };
  return cmocka_run_group_tests_name("mixture answers", tests, NULL, NULL);
}
