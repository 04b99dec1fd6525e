/* What must hold of a mixture on any data, checked on seeded samples. */
#include "support/samples.h"

#include <math.h>

static const char *const models[] = {"EII", "VII", "EEI", "VEI", "EVI", "VVI", "EEE",
                                     "VEE", "EVE", "VVE", "EEV", "VEV", "EVV", "VVV"};

static const char *model_of(const char *source, const char *covariance, const char *options) {
  return rows_of(format("SELECT cluster_model(%s, 'gmm', 3, '{\"covariance\":\"%s\"%s}')", source,
                        covariance, options));
}

/* Each step must also gain, or the guard against a falling likelihood would have ended the run. */
static void the_likelihood_never_falls(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(models); i++) {
    Sample sample = make_sample(SHAPE_UNIFORM, 300, 3, i, false);
    double previous = -INFINITY;
    for (int steps = 0; steps < 12; steps++) {
      const char *model = model_of(sample.source, models[i],
                                   format(",\"init\":\"random\",\"tol\":0,\"max_iter\":%d", steps));
      double loglik = number_of(format("SELECT json_extract(%Q, '$.loglik')", model));
      assert_true(loglik > previous);
      previous = loglik;
    }
  }
}

/* For two features the density can be written out. */
static void densities_are_the_textbook_ones(void **state) {
  (void)state;
  Sample sample = make_sample(SHAPE_GROUPS, 300, 2, 1, false);
  for (size_t m = 0; m < COUNT_OF(models); m++) {
    const char *model = model_of(sample.source, models[m], "");
    double weights[3];
    double means[3][2];
    double covariances[3][4];
    const char *atoms = "SELECT atom FROM json_tree(%Q, '$.%s') WHERE atom NOTNULL";
    fetch_numbers(format(atoms, model, "weights"), weights, 3);
    fetch_numbers(format(atoms, model, "centers"), means[0], 6);
    fetch_numbers(format(atoms, model, "covariances"), covariances[0], 12);
    double loglik = 0;
    for (size_t i = 0; i < sample.rows; i++) {
      double density = 0;
      for (size_t j = 0; j < 3; j++) {
        const double *c = covariances[j];
        double x = sample.values[2 * i] - means[j][0];
        double y = sample.values[2 * i + 1] - means[j][1];
        double determinant = c[0] * c[3] - c[1] * c[2];
        density += weights[j] *
                   exp(-(c[3] * x * x - 2 * c[1] * x * y + c[0] * y * y) / determinant / 2) /
                   (2 * M_PI * sqrt(determinant));
      }
      loglik += log(density);
    }
    assert_true(fabs(number_of(format("SELECT json_extract(%Q, '$.loglik')", model)) / loglik - 1) <
                1e-13);
    assert_near(number_of(format("SELECT sum(log_density) FROM cluster_assign('t', %Q)", model)),
                loglik);
  }
}

static void a_stored_model_predicts_what_the_fit_labelled(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(models); i++) {
    Sample sample = make_sample((Shape)(i % SHAPE_COUNT), 250, i == 5 ? 120 : 4, i, i == 5);
    const char *options = i % 2 ? ",\"scale\":\"robust\"" : "";
    const char *model = model_of(sample.source, models[i], options);
    const char *fit = format("gmm('t', 3, '{\"covariance\":\"%s\"%s}')", models[i], options);
    assert_string_equal(
        rows_of(format("SELECT *, probability, log_density FROM cluster_assign('t', %Q)", model)),
        rows_of(format("SELECT * FROM %s", fit)));
    assert_similar_rows(
        format("SELECT cluster_predict(m, %s), cluster_distance(m, %s), max(value), sum(value) "
               "FROM (SELECT %Q AS m), t, json_each(cluster_proba(m, %s)) GROUP BY t.id",
               sample.columns, sample.columns, model, sample.columns),
        format("SELECT cluster, distance, probability, 1 FROM %s", fit));
  }
}

/* Every model ignores the origin and a common unit; these ignore each feature's own unit too. */
static void units_and_origin_change_no_label(void **state) {
  (void)state;
  const bool any_units[] = {0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1};
  for (size_t i = 0; i < 2 * COUNT_OF(models); i++) {
    size_t m = i / 2;
    make_sample(SHAPE_GROUPS, i % 2 ? 4000 : 200, 3, i, false);
    const char *moved = any_units[m] ? "x0 * 1000 + 5, x1 / 37 - 40, x2"
                                     : "x0 * 1000 + 5, x1 * 1000 - 4e5, x2 * 1000";
    const char *fit = "gmm('SELECT id, %s FROM t', 3, '{\"covariance\":\"%s\"}')";
    assert_labels(format(fit, moved, models[m]), labels_of(format(fit, "x0, x1, x2", models[m])));
  }
}

static void same_rows_same_mixture(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(models); i++) {
    Sample sample = make_sample(SHAPE_GROUPS, i % 2 ? 9000 : 700, 2 + i / 2, i, false);
    run_sql("SELECT cluster_config('instruction_set', NULL), cluster_config('threads', 1)");
    const char *model = model_of(sample.source, models[i], "");
    int threads = 2;
    for (const char **set = instruction_sets(); *set; set++, threads += 3) {
      run_sql(format("SELECT cluster_config('instruction_set', %Q), cluster_config('threads', %d)",
                     *set, threads));
      assert_string_equal(
          model_of(format("'SELECT * FROM t ORDER BY id * %d %% 1009'", 71 * threads), models[i],
                   ""),
          model);
    }
  }
}

static void weights_act_as_repeated_rows(void **state) {
  (void)state;
  make_sample(SHAPE_GROUPS, 300, 2, 1, false);
  const char *repeated =
      "'SELECT t.id * 4 + value, x0, x1 FROM t, json_each(''[0,1,2]'') WHERE value < t.id % 4'";
  assert_same_rows(
      "SELECT * FROM gmm_select('SELECT *, id % 4 AS w FROM t', '{\"weight\":\"w\",\"k_max\":3}')",
      format("SELECT * FROM gmm_select(%s, '{\"k_max\":3}')", repeated));
}

static void each_row_of_a_selection_is_that_fit(void **state) {
  (void)state;
  make_sample(SHAPE_GROUPS, 400, 3, 2, false);
  assert_same_rows("SELECT bic FROM gmm_select('t', '{\"k_max\":4}')",
                   "SELECT json_extract(cluster_model('t', 'gmm', k, json_object('covariance', "
                   "covariance)), '$.bic') FROM gmm_select('t', '{\"k_max\":4}')");
}

static void memory_does_not_grow_with_rows_times_components(void **state) {
  (void)state;
  make_sample(SHAPE_UNIFORM, 20000, 2, 1, false);
  run_sql("SELECT cluster_config('threads', 2), cluster_config('memory_limit', 20000 * (3 * 16 + "
          "200))");
  assert_rows("SELECT max(cluster) FROM gmm('t', 200, '{\"init\":\"random\",\"max_iter\":2}')",
              "200");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(the_likelihood_never_falls),
      SQL_TEST(densities_are_the_textbook_ones),
      SQL_TEST(a_stored_model_predicts_what_the_fit_labelled),
      SQL_TEST(units_and_origin_change_no_label),
      SQL_TEST(same_rows_same_mixture),
      SQL_TEST(weights_act_as_repeated_rows),
      SQL_TEST(each_row_of_a_selection_is_that_fit),
      SQL_TEST(memory_does_not_grow_with_rows_times_components),
  };
  return cmocka_run_group_tests_name("mixture properties", tests, NULL, NULL);
}
