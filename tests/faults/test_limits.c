/* Each stated limit, from both sides, in a process that may use 2 GB and two minutes of processor
 * time. */
#include "support/samples.h"

#include <sys/resource.h>

#define COUNTING "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n %s) "

static void an_endless_source_meets_the_default_memory_limit(void **state) {
  (void)state;
  assert_rows("SELECT cluster_config('memory_limit')", "1500000000");
  const char *calls[] = {"* FROM kmeans('%s SELECT i, zeroblob(4000) FROM n', 2)",
                         "* FROM ward('%s SELECT hex(zeroblob(500)) || i, i FROM n', 2)",
                         "* FROM kmeans('%s SELECT i, i %%%% 60000, 1 FROM n LIMIT 200000', 2, "
                         "'{\"layout\":\"long\"}')",
                         "kmeans_fit(2, zeroblob(4000)) FROM (%s SELECT i FROM n)"};
  for (size_t i = 0; i < COUNT_OF(calls); i++)
    assert_error(format(format("SELECT %s", format(calls[i], format(COUNTING, "")))),
                 "memory_limit");
}

static void absent_pairs_are_named_before_the_matrix_is_made(void **state) {
  (void)state;
  assert_error(format("SELECT * FROM hclust(%Q, 'single', 2, '{\"metric\":\"precomputed\"}')",
                      format(COUNTING "SELECT i, -i, 1 FROM n", "LIMIT 200000")),
               "missing");
}

static void the_most_features_fit_with_every_method(void **state) {
  (void)state;
  make_sample(SHAPE_GROUPS, 12, 65536, 1, true);
  const char *methods[] = {"'kmeans'",   "'ward'",     "'average'",       "'single'",
                           "'divisive'", "'kmedoids'", "'dynamic_clouds'"};
  for (size_t i = 0; i < COUNT_OF(methods); i++)
    assert_rows(
        format("SELECT count(*) FROM cluster_assign('t', cluster_model('t', %s, 3))", methods[i]),
        "12");
  assert_rows("SELECT count(*) FROM gmm('t', 2, '{\"covariance\":\"diag\"}')", "12");
  assert_rows(
      "SELECT length(plot_clusters('SELECT id, id % 2, v FROM t')) > 0, inertia(v) > 0 FROM t",
      "1|1");
  assert_error("SELECT * FROM gmm('t', 2)", "memory_limit");
  assert_error("SELECT * FROM kmeans('t', 2, '{\"metric\":\"mahalanobis\"}')", "singular");
  assert_error("SELECT * FROM kmeans('SELECT id, v, 1 FROM t', 2)", "65536");
  assert_error("SELECT inertia(zeroblob(400000000))", "65536");
  assert_error(format("SELECT * FROM kmeans(%Q, 2, '{\"layout\":\"long\"}')",
                      format(COUNTING "SELECT 1, i, 1 FROM n", "")),
               "65536");
}

static void text_past_256_mb_is_refused_unread(void **state) {
  (void)state;
  const char *padded = "'%s' || printf('%%.*c', (256 << 20) + %d, ' ') || '}'";
  assert_rows(
      format("SELECT count(*) FROM kmeans('VALUES (1, 2)', 1, %s)", format(padded, "{", -2)), "1");
  assert_error(format("SELECT * FROM kmeans('VALUES (1, 2)', 1, %s)", format(padded, "{", -1)),
               "256 MB");
  assert_error(format("SELECT cluster_predict(%s, 1)", format(padded, "{", -1)), "256 MB");
}

static void sources_nest_8_deep(void **state) {
  (void)state;
  run_sql("CREATE TEMP VIEW v0 AS VALUES (1, 2)");
  for (int depth = 1; depth <= 9; depth++)
    run_sql(format("CREATE TEMP VIEW v%d AS SELECT id, distance FROM kmeans('v%d', 1)", depth,
                   depth - 1));
  assert_rows("SELECT * FROM v8", "1|0.0");
  assert_error("SELECT * FROM v9", "8 deep");
}

static void the_largest_values_and_weights_give_finite_figures(void **state) {
  (void)state;
  const char *fit =
      "SELECT json_extract(cluster_model('VALUES (1, -%s, %s), (2, 1e100, 1e30)', %Q, 1, "
      "'{\"weight\":\"column3\"}'), '$.total')";
  const char *methods[] = {"kmeans", "ward", "gmm", "kmedoids"};
  for (size_t i = 0; i < COUNT_OF(methods); i++) {
    assert_rows(format(fit, "1e100", "1e30", methods[i]), "2e230");
    assert_error(format(fit, "1.1e100", "1", methods[i]), "1e100");
    assert_error(format(fit, "1", "1.1e30", methods[i]), "1e30");
  }
}

static void pictures_can_be_as_large_as_they_say(void **state) {
  (void)state;
  make_sample(SHAPE_UNIFORM, 20000, 3, 1, false);
  assert_rows("SELECT instr(plot_dendrogram('t', NULL, "
              "'{\"leaves\":2000,\"k\":2000,\"width\":500}'), 'and 1960 more') > 0",
              "1");
  const char *scatter = "SELECT instr(plot_clusters('SELECT id, id %% %d, x0, x1 FROM t', "
                        "'{\"format\":\"svg\",\"width\":4000}'), 'and 4960 more') > 0";
  assert_rows(format(scatter, 5000), "1");
  assert_error(format(scatter, 5001), "up to 5000");
}

static void a_limit_on_data_lowers_the_default(void **state) {
  (void)state;
  struct rlimit limit;
  assert_int_equal(getrlimit(RLIMIT_DATA, &limit), 0);
  assert_int_equal(setrlimit(RLIMIT_DATA, &(struct rlimit){1000000000, limit.rlim_max}), 0);
  assert_rows("SELECT cluster_config('memory_limit', NULL)", "750000000");
  assert_int_equal(setrlimit(RLIMIT_DATA, &limit), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(an_endless_source_meets_the_default_memory_limit),
      SQL_TEST(absent_pairs_are_named_before_the_matrix_is_made),
      SQL_TEST(the_most_features_fit_with_every_method),
      SQL_TEST(text_past_256_mb_is_refused_unread),
      SQL_TEST(sources_nest_8_deep),
      SQL_TEST(the_largest_values_and_weights_give_finite_figures),
      SQL_TEST(pictures_can_be_as_large_as_they_say),
      SQL_TEST(a_limit_on_data_lowers_the_default),
  };
  if (setrlimit(RLIMIT_AS, &(struct rlimit){2000000000, 2000000000}) != 0 ||
      setrlimit(RLIMIT_CPU, &(struct rlimit){120, 120}) != 0)
    return 1;
  return cmocka_run_group_tests_name("limits", tests, NULL, NULL);
}
