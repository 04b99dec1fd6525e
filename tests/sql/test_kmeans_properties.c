/* What must hold of k-means on any data, checked on seeded samples of every shape. */
#include "support/naive_kmeans.h"

#include <math.h>
#include <string.h>

static const char *const spaces[] = {"\"scale\":\"none\"",
                                     "\"scale\":\"zscore\"",
                                     "\"scale\":\"robust\",\"metric\":\"manhattan\"",
                                     "\"metric\":\"cosine\"",
                                     "\"metric\":\"mahalanobis\"",
                                     "\"normalize\":\"zscore\",\"scale\":\"range\"",
                                     "\"init\":\"random\",\"restarts\":3",
                                     "\"init\":\"extreme\"",
                                     "\"init\":\"kmeans++\",\"tol\":0.001"};

static const char *model_of(const char *source, size_t k, const char *options) {
  return rows_of(format("SELECT cluster_model(%s, 'kmeans', %d, '{%s}')", source, (int)k, options));
}

/* Starting from rows that are not quite data points avoids ties for the farthest row. */
static void assert_lloyd_is_naive(const Sample *sample, bool manhattan, size_t k, size_t max_iter) {
  size_t size = k * sample->features * sizeof(double);
  double *centers = memcpy(test_memory(size), sample->values, size);
  for (size_t j = 0; j < k; j++) centers[j * sample->features] += (double)j / 1024;
  const char *options = format("{\"init\":%s,\"max_iter\":%d,\"metric\":\"%s\"}",
                               json_rows(centers, k, sample->features), (int)max_iter,
                               manhattan ? "manhattan" : "euclidean");
  double *wanted = test_memory(sample->rows * sizeof(double));
  double *found = test_memory(sample->rows * sizeof(double));
  size_t iterations = naive_lloyd(sample, manhattan, k, max_iter, centers, wanted);
  for (const char **set = instruction_sets(); *set; set++) {
    run_sql(format("SELECT cluster_config('instruction_set', %Q)", *set));
    fetch_numbers(format("SELECT cluster FROM kmeans(%s, %d, %Q)", sample->source, (int)k, options),
                  found, sample->rows);
    if (memcmp(found, wanted, sample->rows * sizeof(double)) != 0)
      fail_msg("labels differ on %s with %zu rows, %zu features and k = %zu", *set, sample->rows,
               sample->features, k);
  }
  const char *model =
      format("cluster_model(%s, 'kmeans', %d, %Q)", sample->source, (int)k, options);
  assert_rows(format("SELECT json_extract(%s, '$.iterations', '$.centers')", model),
              format("[%d,%s]", (int)iterations, json_rows(centers, k, sample->features)));
}

/* Rows, features and k that reach the direct assigner, the tree, and the screen with one group,
 * several groups and a bound per centre. */
static void every_assigner_gives_the_naive_labels(void **state) {
  (void)state;
  const size_t sizes[][3] = {{100, 3, 5},    {3000, 1, 6},  {5000, 2, 30},  {3000, 3, 19},
                             {3001, 4, 3},   {2500, 7, 16}, {2000, 12, 41}, {1500, 33, 90},
                             {1500, 5, 300}, {700, 97, 21}, {500, 130, 70}, {600, 100, 140}};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
      /* With more centres than this, equal starts leave empty clusters, whose refilling ties. */
      if (shape == SHAPE_LATTICE && sizes[i][1] < 12 && sizes[i][2] > 3) continue;
      Sample sample =
          make_sample(shape, sizes[i][0], sizes[i][1], i, sizes[i][1] > 20 && shape % 2);
      assert_lloyd_is_naive(&sample, false, sizes[i][2], 12);
    }
  }
}

static void medians_give_the_naive_labels(void **state) {
  (void)state;
  for (size_t features = 1; features < 12; features += 5) {
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
      Sample sample = make_sample(shape, 1500, features, features, false);
      assert_lloyd_is_naive(&sample, true, shape == SHAPE_LATTICE ? 2 : 11, 30);
    }
  }
}

/* On a lattice many rows are exactly as far from two centres. */
static void ties_go_to_the_first_centre(void **state) {
  (void)state;
  const size_t widths[] = {2, 3, 6, 100};
  for (size_t i = 0; i < COUNT_OF(widths); i++) {
    Sample sample = make_sample(SHAPE_LATTICE, 2000, widths[i], i, false);
    const char *starts = rows_of(
        format("SELECT json_group_array(json_array(%s)) FROM (SELECT DISTINCT %s FROM t LIMIT 20)",
               sample.columns, sample.columns));
    double *centers = test_memory(20 * widths[i] * sizeof(double));
    double *wanted = test_memory(sample.rows * sizeof(double));
    double *found = test_memory(sample.rows * sizeof(double));
    fetch_numbers(format("SELECT atom FROM json_tree(%Q) WHERE atom NOTNULL", starts), centers,
                  20 * widths[i]);
    naive_lloyd(&sample, false, 20, 0, centers, wanted);
    fetch_numbers(format("SELECT cluster FROM kmeans(%s, 20, '{\"init\":%s,\"max_iter\":0}')",
                         sample.source, starts),
                  found, sample.rows);
    assert_memory_equal(found, wanted, sample.rows * sizeof(double));
  }
}

static void centres_far_outside_the_data(void **state) {
  (void)state;
  Sample sample = make_sample(SHAPE_GROUPS, 1000, 5, 3, false);
  run_sql("UPDATE t SET x2 = 1e40 WHERE id = 2");
  sample.values[7] = number_of("SELECT x2 FROM t WHERE id = 2");
  assert_lloyd_is_naive(&sample, false, 6, 20);
}

static void one_feature_is_optimal(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 40; seed++) {
    Shape shape = (Shape)(seed % SHAPE_COUNT);
    Sample sample = make_sample(shape, 20 + 2 * seed, 1, seed, false);
    size_t k = 2 + seed % (shape == SHAPE_LATTICE ? 4 : 17);
    const char *cost = "SELECT total(distance) FROM kmeans(%s, %d, '{\"metric\":\"%s\"}')";
    assert_near(number_of(format(cost, sample.source, (int)k, "sqeuclidean")),
                naive_optimum(&sample, false, k));
    assert_near(number_of(format(cost, sample.source, (int)k, "manhattan")),
                naive_optimum(&sample, true, k));
  }
}

/* Evenly spaced points make many numbers of clusters equally good at one price. */
static void one_feature_with_tied_optima(void **state) {
  (void)state;
  Sample sample = make_sample(SHAPE_UNIFORM, 48, 1, 0, false);
  run_sql("UPDATE t SET x0 = id");
  for (size_t i = 0; i < sample.rows; i++) sample.values[i] = (double)i + 1;
  for (size_t k = 1; k <= sample.rows; k++)
    assert_near(number_of(format("SELECT total(distance * distance) FROM kmeans('t', %d)", (int)k)),
                naive_optimum(&sample, false, k));
}

static void same_rows_same_answer(void **state) {
  (void)state;
  const size_t sizes[][3] = {{9000, 2, 6}, {2500, 6, 9}, {400, 100, 18}};
  for (size_t i = 0; i < COUNT_OF(spaces) * COUNT_OF(sizes); i++) {
    const size_t *size = sizes[i % COUNT_OF(sizes)];
    const char *options = spaces[i / COUNT_OF(sizes)];
    if (size[1] == 2 && strstr(options, "normalize")) continue;
    Sample sample =
        make_sample(i % 2 ? SHAPE_GROUPS : SHAPE_UNIFORM, size[0], size[1], i, size[1] == 100);
    run_sql("SELECT cluster_config('instruction_set', NULL), cluster_config('threads', 1)");
    const char *model = model_of(sample.source, size[2], options);
    int threads = 2;
    for (const char **set = instruction_sets(); *set; set++, threads += 3) {
      run_sql(format("SELECT cluster_config('instruction_set', %Q), cluster_config('threads', %d)",
                     *set, threads));
      const char *shuffled =
          format("'SELECT id, %s FROM t ORDER BY id * %d %% 1009'", sample.columns, 71 * threads);
      assert_string_equal(model_of(shuffled, size[2], options), model);
    }
  }
}

static void gaps_and_fractional_weights_do_not_depend_on_order(void **state) {
  (void)state;
  make_sample(SHAPE_LATTICE, 3000, 3, 1, false);
  const char *source =
      "'SELECT id, x0, nullif(x1, 3), x2, 0.1 * (id %% 13) AS w FROM t ORDER BY %s'";
  const char *options = "\"weight\":\"w\",\"missing\":\"mean\",\"scale\":\"zscore\"";
  assert_string_equal(model_of(format(source, "id"), 5, options),
                      model_of(format(source, "id * 71 % 1009"), 5, options));
}

static void weights_act_as_repeated_rows(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(spaces); i++) {
    Sample sample = make_sample(SHAPE_GROUPS, 600, 3 + i % 3, i, false);
    const char *weighted = format("'SELECT id, %s, id %% 4 AS w FROM t'", sample.columns);
    const char *repeated = format(
        "'SELECT t.id * 4 + value, %s FROM t, json_each(''[0,1,2]'') WHERE value < t.id %% 4'",
        sample.columns);
    const char *figures = "SELECT json_remove(%Q, '$.weight', '$.rows', '$.skipped')";
    assert_same_rows(
        format(figures, model_of(weighted, 5, format("%s,\"weight\":\"w\"", spaces[i]))),
        format(figures, model_of(repeated, 5, spaces[i])));
  }
}

static void within_and_between_make_the_total(void **state) {
  (void)state;
  for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
    Sample sample = make_sample(shape, 1200, 4, shape, false);
    const char *model = model_of(sample.source, 6, "");
    run_sql(format(
        "ALTER TABLE t ADD c; UPDATE t SET c = cluster FROM kmeans(%s, 6) k WHERE k.id = t.id",
        sample.source));
    const char *total = format("SELECT inertia(%s) FROM t", sample.columns);
    const char *within =
        format("SELECT sum(w) FROM (SELECT inertia(%s) AS w FROM t GROUP BY c)", sample.columns);
    const char *table = format("inertia('SELECT id, c, %s FROM t')", sample.columns);
    assert_similar_rows(format("SELECT sum(within) + sum(\"between\") FROM %s", table), total);
    assert_similar_rows(format("SELECT sum(within) FROM %s", table), within);
    assert_similar_rows(format("SELECT json_extract(%Q, '$.total')", model), total);
    assert_similar_rows(format("SELECT json_extract(%Q, '$.within')", model), within);
    assert_same_rows(format("SELECT center FROM %s", table),
                     format("SELECT centroid(%s) FROM t GROUP BY c", sample.columns));
  }
}

static void predicting_the_training_rows_gives_their_labels(void **state) {
  (void)state;
  for (size_t i = 0; i < 3 * COUNT_OF(spaces); i++) {
    bool lattice = i % 3 == 0;
    Sample sample = make_sample(lattice ? SHAPE_LATTICE : SHAPE_GROUPS, 500, i % 3 == 2 ? 40 : 3, i,
                                i % 3 == 2);
    if (lattice) run_sql("UPDATE t SET x0 = x0 + 1");
    const char *options = format("%s%s", spaces[i / 3], i % 2 ? ",\"max_iter\":1" : "");
    const char *model = model_of(sample.source, 8, options);
    const char *fitted =
        rows_of(format("SELECT * FROM kmeans(%s, 8, '{%s}')", sample.source, options));
    assert_string_equal(
        rows_of(format("SELECT * FROM cluster_assign(%s, %Q)", sample.source, model)), fitted);
    assert_string_equal(
        rows_of(format(
            "SELECT id, cluster_predict(m, %s), cluster_distance(m, %s) FROM t, (SELECT %Q AS m)",
            sample.columns, sample.columns, model)),
        fitted);
  }
}

static void clusters_are_numbered_by_centre_and_none_is_empty(void **state) {
  (void)state;
  for (size_t i = 0; i < 2 * COUNT_OF(spaces); i++) {
    Sample sample = make_sample(i % 2 ? SHAPE_OUTLIERS : SHAPE_LATTICE, 60, 3, i, false);
    run_sql("UPDATE t SET x0 = x0 + 1");
    size_t k = 3 + i;
    const char *model = model_of(sample.source, k, spaces[i / 2]);
    const char *centers = format("SELECT key FROM json_each(%Q, '$.centers')", model);
    assert_same_rows(format("%s ORDER BY json_extract(value, '$[0]'), json_extract(value, '$[1]'), "
                            "json_extract(value, '$[2]')",
                            centers),
                     centers);
    assert_rows(format("SELECT count(DISTINCT cluster), min(cluster), max(cluster) FROM kmeans(%s, "
                       "%d, '{%s}')",
                       sample.source, (int)k, spaces[i / 2]),
                format("%d|1|%d", (int)k, (int)k));
  }
}

/* Tries every labelling of the rows. */
static double least_inertia(const Sample *sample, size_t k) {
  double least = INFINITY;
  for (size_t code = 0; code < (size_t)pow((double)k, (double)sample->rows); code++) {
    double pairs[3] = {0};
    double sizes[3] = {0};
    for (size_t a = 0, rest = code; a < sample->rows; a++, rest /= k) {
      sizes[rest % k]++;
      for (size_t b = 0, other = code; b < a; b++, other /= k)
        for (size_t f = 0; f < 2 && other % k == rest % k; f++)
          pairs[rest % k] += pow(sample->values[2 * a + f] - sample->values[2 * b + f], 2);
    }
    least =
        fmin(least, pairs[0] / sizes[0] + pairs[1] / sizes[1] + (k > 2 ? pairs[2] / sizes[2] : 0));
  }
  return least;
}

static void a_handful_of_rows_gets_the_optimum(void **state) {
  (void)state;
  for (size_t seed = 0; seed < 40; seed++) {
    size_t k = 2 + seed % 2;
    Sample sample = make_sample(seed % 4 < 2 ? SHAPE_UNIFORM : SHAPE_GROUPS, 7, 2, seed, false);
    assert_near(number_of(format("SELECT sum(distance * distance) FROM kmeans('t', %d)", (int)k)),
                least_inertia(&sample, k));
  }
  assert_labels("kmeans('VALUES (1, -1e20, -1e20), (2, 8, 39), (3, 79, 60), (4, 30, 55)', 3)",
                "1 2 3 2");
}

/* Hartigan's test, on the means of the labels. */
static void assert_no_move_gains(const Sample *sample, const double *labels, size_t k) {
  size_t features = sample->features;
  double *means = test_memory(k * features * sizeof *means);
  double *sizes = test_memory(k * sizeof *sizes);
  for (size_t i = 0; i < sample->rows; i++) sizes[(size_t)labels[i]]++;
  for (size_t i = 0; i < sample->rows * features; i++)
    means[(size_t)labels[i / features] * features + i % features] +=
        sample->values[i] / sizes[(size_t)labels[i / features]];
  for (size_t i = 0; i < sample->rows; i++) {
    double saving = 0;
    double least = INFINITY;
    for (size_t j = 0; j < k; j++) {
      double square = 0;
      for (size_t f = 0; f < features; f++)
        square += pow(sample->values[i * features + f] - means[j * features + f], 2);
      if (j != (size_t)labels[i])
        least = fmin(least, square * sizes[j] / (sizes[j] + 1));
      else if (sizes[j] > 1)
        saving = square * sizes[j] / (sizes[j] - 1);
    }
    assert_true(saving <= least * (1 + 1e-6));
  }
}

static void few_long_rows_leave_no_move(void **state) {
  (void)state;
  for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
    Sample sample = make_sample(shape, 203, 30, shape, false);
    size_t k = 5 + 2 * shape;
    const char *fit = format("SELECT cluster - 1 FROM kmeans('t', %d)", (int)k);
    double *labels = test_memory(sample.rows * sizeof *labels);
    fetch_numbers(fit, labels, sample.rows);
    assert_no_move_gains(&sample, labels, k);
  }
}

static void few_long_rows_of_any_weight_make_k_clusters(void **state) {
  (void)state;
  for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
    make_sample(shape, 90, 20, shape, false);
    for (int cosine = 0; cosine < 2; cosine++)
      assert_rows(format("SELECT count(DISTINCT cluster) FROM kmeans('SELECT *, CAST(''1e'' || (30 "
                         "- id * 7 %% %d) AS REAL) AS w FROM t', 9, '{\"weight\":\"w\",%s}')",
                         shape % 2 ? 330 : 40, spaces[3 * cosine]),
                  "9");
  }
}

/* QuantizedRows cannot tell these centres apart, so exact distances decide and set the bounds. */
static void many_centres_in_tight_groups_give_the_naive_labels(void **state) {
  (void)state;
  const size_t sizes[][3] = {{4000, 6, 12}, {4000, 6, 40}, {1500, 100, 30}};
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    Sample sample = make_sample(SHAPE_OUTLIERS, sizes[i][0], sizes[i][1], i, false);
    assert_lloyd_is_naive(&sample, false, sizes[i][2], 40);
  }
}

static void heavy_rows_far_from_the_origin(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < 40; seed++) {
    make_sample(SHAPE_UNIFORM, 60, 2, seed, false);
    const char *fit =
        "SELECT cluster FROM kmeans('SELECT id, round(x0 * 1e5) + %s, round(x1 * 1e5) + %s, "
        "CAST(''1e'' || (id * 7 %% 60 - 30) AS REAL) AS w FROM t', 3, '{\"weight\":\"w\"}') WHERE "
        "id * 7 %% 60 > 55";
    assert_same_rows(format(fit, "1.7e15", "1.7e15"), format(fit, "0", "0"));
  }
}

static void equal_fractional_weights_leave_the_median(void **state) {
  (void)state;
  assert_rows("SELECT json_extract(cluster_model('SELECT key, value, 0.1 AS w FROM json_each(''[1, "
              "2, 3, 4, 5, 6]'')', "
              "'kmeans', 1, '{\"metric\":\"manhattan\",\"weight\":\"w\"}'), '$.centers')",
              "[[3.5]]");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(every_assigner_gives_the_naive_labels),
      SQL_TEST(medians_give_the_naive_labels),
      SQL_TEST(ties_go_to_the_first_centre),
      SQL_TEST(centres_far_outside_the_data),
      SQL_TEST(one_feature_is_optimal),
      SQL_TEST(one_feature_with_tied_optima),
      SQL_TEST(same_rows_same_answer),
      SQL_TEST(gaps_and_fractional_weights_do_not_depend_on_order),
      SQL_TEST(weights_act_as_repeated_rows),
      SQL_TEST(within_and_between_make_the_total),
      SQL_TEST(predicting_the_training_rows_gives_their_labels),
      SQL_TEST(clusters_are_numbered_by_centre_and_none_is_empty),
      SQL_TEST(a_handful_of_rows_gets_the_optimum),
      SQL_TEST(few_long_rows_leave_no_move),
      SQL_TEST(few_long_rows_of_any_weight_make_k_clusters),
      SQL_TEST(many_centres_in_tight_groups_give_the_naive_labels),
      SQL_TEST(heavy_rows_far_from_the_origin),
      SQL_TEST(equal_fractional_weights_leave_the_median),
  };
  return cmocka_run_group_tests_name("k-means properties", tests, NULL, NULL);
}
