/* What must hold of medoids and dynamic clouds on any data, checked on seeded samples. */
#include "support/naive_tree.h"

#include <math.h>

static const char *const metrics[] = {"euclidean", "sqeuclidean", "manhattan", "chebyshev",
                                      "cosine"};

typedef struct Row {
  double cluster, distance, represents;
} Row;

static Row *rows_from(const char *call, size_t count) {
  Row *rows = test_memory(count * sizeof *rows);
  fetch_numbers(format("SELECT cluster - 1, distance, is_representative FROM %s", call),
                (double *)rows, 3 * count);
  return rows;
}

static double weight_of(size_t row) {
  return 1 + (double)((row + 1) % 3) / 2;
}

/* Without the medoid `out`, each row's distance to the nearest of the others. */
static double *distances_without(const double *matrix, const Row *rows, size_t n, size_t out) {
  double *nearest = test_memory(n * sizeof *nearest);
  for (size_t i = 0; i < n; i++) nearest[i] = INFINITY;
  for (size_t medoid = 0; medoid < n; medoid++)
    for (size_t i = 0; i < n && rows[medoid].represents && medoid != out; i++)
      nearest[i] = fmin(nearest[i], matrix[medoid * n + i]);
  return nearest;
}

static void assert_no_swap_improves(const double *matrix, const Row *rows, size_t n) {
  const double *nearest = distances_without(matrix, rows, n, n);
  double cost = 0;
  for (size_t i = 0; i < n; i++) {
    assert_true(fabs(rows[i].distance - nearest[i]) <= 1e-9 * nearest[i] + 1e-14);
    cost += weight_of(i) * nearest[i];
  }
  for (size_t out = 0; out < n; out++) {
    const double *others = rows[out].represents ? distances_without(matrix, rows, n, out) : NULL;
    for (size_t in = 0; others && in < n; in++) {
      double swapped = 0;
      for (size_t i = 0; i < n; i++) swapped += weight_of(i) * fmin(others[i], matrix[in * n + i]);
      assert_true(swapped >= cost * (1 - 1e-9));
    }
  }
}

/* The last size starts on samples. */
static void no_single_swap_improves_the_medoids(void **state) {
  (void)state;
  for (size_t i = 0; i <= 20; i++) {
    Shape shape = (Shape)(i / 5);
    const char *metric = metrics[shape == SHAPE_LATTICE ? i % 4 : i % 5];
    Sample sample = make_sample(shape, i < 20 ? 150 : 1700, 2 + i % 7, i, false);
    const char *call = format("kmedoids('SELECT *, 1 + id %% 3 / 2.0 AS w FROM t', %d, "
                              "'{\"metric\":\"%s\",\"weight\":\"w\"}')",
                              (int)(1 + i % 8), metric);
    assert_no_swap_improves(naive_distances(&sample, metric), rows_from(call, sample.rows),
                            sample.rows);
  }
}

/* Taking such distances out of PAM's table would leave nothing of the others. */
static void remote_rows_hide_no_swap(void **state) {
  (void)state;
  const char *factors[] = {"1e15", "1e36", "1e90"};
  for (size_t i = 0; i < 5 * COUNT_OF(factors); i++) {
    Sample sample = make_sample(SHAPE_UNIFORM, 200, 2, 1, false);
    run_sql(format("UPDATE t SET x0 = x0 * %s * id WHERE id %% 50 = 0", factors[i / 5]));
    fetch_numbers("SELECT x0, x1 FROM t", sample.values, 2 * sample.rows);
    const char *fit = format("kmedoids('SELECT *, 1 + id %% 3 / 2.0 AS w FROM t', %d, "
                             "'{\"weight\":\"w\",\"restarts\":1}')",
                             (int)(3 + 6 * (i % 5)));
    assert_no_swap_improves(naive_distances(&sample, "euclidean"), rows_from(fit, sample.rows),
                            sample.rows);
  }
}

/* Past PAM's sizes, one feature gets the optimum, which no search may beat. */
static void one_feature_gets_the_best_medoids(void **state) {
  (void)state;
  const char *remote[] = {"x0", "x0 * -1e15 * id", "x0 * 1e36 * id", "1e90 * (id - 700)"};
  for (size_t i = 0; i < 2 * COUNT_OF(remote); i++) {
    Sample sample = make_sample(i % 2 ? SHAPE_UNIFORM : SHAPE_GROUPS, 1250, 1, i, false);
    run_sql(format("UPDATE t SET x0 = %s WHERE id %% 300 = 0", remote[i / 2]));
    fetch_numbers("SELECT x0 FROM t", sample.values, sample.rows);
    const char *fit = "kmedoids('SELECT *, 1 + id %% 3 / 2.0 AS w FROM t', %d, "
                      "'{\"weight\":\"w\",\"restarts\":%s}')";
    const char *best = format(fit, i % 2 ? 3 : 9, "null");
    assert_no_swap_improves(naive_distances(&sample, "euclidean"), rows_from(best, sample.rows),
                            sample.rows);
    const char *cost = "(SELECT sum(distance * (1 + id %% 3 / 2.0)) FROM %s)";
    assert_rows(format("SELECT %s <= %s * (1 + 1e-12)", format(cost, best),
                       format(cost, format(fit, i % 2 ? 3 : 9, "2"))),
                "1");
  }
}

/* The total with `in` beside the first `count` medoids, in place of the one at `out`. */
static double cost_with(const double *matrix, size_t n, const size_t *medoids, size_t count,
                        size_t out, size_t in) {
  double cost = 0;
  for (size_t i = 0; i < n; i++) {
    double least = matrix[in * n + i];
    for (size_t j = 0; j < count; j++)
      if (j != out && matrix[medoids[j] * n + i] < least) least = matrix[medoids[j] * n + i];
    cost += weight_of(i) * least;
  }
  return cost;
}

static double naive_pam(const double *matrix, size_t n, size_t k) {
  size_t *medoids = test_memory(k * sizeof *medoids);
  double cost = INFINITY;
  for (size_t count = 0;; count += count < k) {
    double before = cost;
    size_t best[2] = {0};
    for (size_t out = count < k ? count : 0; out < k && out <= count; out++) {
      for (size_t in = 0; in < n; in++) {
        double swapped = cost_with(matrix, n, medoids, count, out, in);
        if (!(swapped < cost * (1 - 1e-13))) continue;
        cost = swapped;
        best[0] = out;
        best[1] = in;
      }
    }
    if (cost == before) return cost;
    medoids[best[0]] = best[1];
  }
}

/* Had the table of floats once ruled out the best swap, the path would have gone elsewhere. */
static void one_start_is_naive_pam_at_any_scale(void **state) {
  (void)state;
  const Shape shapes[] = {SHAPE_GROUPS, SHAPE_UNIFORM, SHAPE_OUTLIERS, SHAPE_OFFSET};
  const char *scales[] = {"1", "1e-70", "1e70"};
  for (size_t i = 0; i < 12; i++) {
    size_t k = 8 + i % 5;
    const char *metric = metrics[i / 3];
    Sample sample = make_sample(shapes[i % 4], 230, i % 2 ? 3 : 36, i, false);
    double wanted = naive_pam(naive_distances(&sample, metric), sample.rows, k);
    for (size_t f = 0; f < sample.features; f++)
      run_sql(format("UPDATE t SET x%d = x%d * %s", (int)f, (int)f, scales[i % 3]));
    double found = number_of(format(
        "SELECT sum(distance * (1 + id %% 3 / 2.0)) / %s / %s FROM kmedoids('SELECT *, 1 + id %% 3 "
        "/ 2.0 AS w FROM t', %d, '{\"metric\":\"%s\",\"weight\":\"w\",\"restarts\":1}')",
        scales[i % 3], i / 3 == 1 ? scales[i % 3] : "1", (int)k, metric));
    assert_near(found, wanted);
  }
}

static double mean_to_kernel(const double *distances, const Row *rows, size_t n, double cluster) {
  double total = 0;
  double count = 0;
  for (size_t i = 0; i < n; i++) {
    if (rows[i].cluster != cluster || !rows[i].represents) continue;
    total += distances[i];
    count++;
  }
  return total / count;
}

static void assert_fixed_point(const double *matrix, const Row *rows, size_t n, size_t k,
                               size_t kernel_size) {
  double *totals = test_memory(n * sizeof *totals);
  for (size_t i = 0; i < n; i++) {
    double own = mean_to_kernel(matrix + i * n, rows, n, rows[i].cluster);
    assert_true(fabs(rows[i].distance - own) <= 1e-9 * own + 1e-14);
    for (size_t j = 0; j < k; j++)
      assert_true(mean_to_kernel(matrix + i * n, rows, n, (double)j) >= own * (1 - 1e-9));
    for (size_t other = 0; other < n; other++)
      totals[i] += rows[other].cluster == rows[i].cluster ? matrix[i * n + other] : 0;
  }
  for (size_t i = 0; i < n; i++) {
    size_t members = 0;
    size_t kernel = 0;
    for (size_t other = 0; other < n; other++) {
      if (rows[other].cluster != rows[i].cluster) continue;
      members++;
      kernel += rows[other].represents != 0;
      if (rows[i].represents && !rows[other].represents)
        assert_true(totals[i] <= totals[other] * (1 + 1e-9));
    }
    assert_int_equal(kernel, members < kernel_size ? members : kernel_size);
  }
}

static void clouds_are_a_fixed_point(void **state) {
  (void)state;
  for (size_t i = 0; i < 20; i++) {
    Shape shape = (Shape)(i / 5);
    const char *metric = metrics[shape == SHAPE_LATTICE ? i % 4 : i % 5];
    Sample sample = make_sample(shape, 180, 2 + i % 3, i, false);
    size_t k = 2 + i % 5;
    size_t kernel_size = 1 + i % 7;
    const char *call =
        format("dynamic_clouds('t', %d, '{\"metric\":\"%s\",\"representatives\":%d}')", (int)k,
               metric, (int)kernel_size);
    assert_fixed_point(naive_distances(&sample, metric), rows_from(call, sample.rows), sample.rows,
                       k, kernel_size);
  }
}

/* The first r restarts are the same whatever follows, and one restart's forms are its clusters. */
static void strong_forms_stay_together_in_every_restart(void **state) {
  (void)state;
  make_sample(SHAPE_UNIFORM, 300, 2, 1, false);
  run_sql("CREATE TABLE all_runs AS SELECT * FROM dynamic_clouds('t', 5, '{\"restarts\":8}')");
  assert_rows("SELECT count(DISTINCT strong_form) > 5, max(strong_form) = count(DISTINCT "
              "strong_form) FROM all_runs",
              "1|1");
  assert_rows("SELECT sum(strong_form = cluster) FROM dynamic_clouds('t', 5, '{\"restarts\":1}')",
              "300");
  for (int restarts = 1; restarts <= 8; restarts++)
    assert_rows(
        format(
            "SELECT DISTINCT count(DISTINCT f.cluster), count(DISTINCT f.strong_form) FROM "
            "all_runs a "
            "JOIN dynamic_clouds('t', 5, '{\"restarts\":%d}') f USING (id) GROUP BY a.strong_form",
            restarts),
        "1|1");
}

#define MIXED                                                                                      \
  "'SELECT id, x0, iif(id % 7, x1, NULL), char(97 + abs(CAST(x2 AS INT))) AS word FROM t"

static void same_rows_same_answer_and_models_agree(void **state) {
  (void)state;
  const char *spaces[] = {"{}", "{\"scale\":\"zscore\",\"metric\":\"manhattan\"}",
                          "{\"metric\":\"mahalanobis\"}", "{\"metric\":\"gower\"}"};
  for (size_t i = 0; i < 4 * COUNT_OF(spaces); i++) {
    const char *method = i % 2 ? "kmedoids" : "dynamic_clouds";
    const char *options = spaces[i / 4];
    const char *source = i / 4 == 3 ? MIXED : "'SELECT * FROM t";
    make_sample(i / 2 % 2 ? SHAPE_LATTICE : SHAPE_GROUPS, i == 1 ? 2500 : 400, 3, i, false);
    run_sql("SELECT cluster_config('instruction_set', NULL), cluster_config('threads', 1)");
    const char *fit = "SELECT * FROM %s(%s ORDER BY id * %d %% 1009', 5, %Q) ORDER BY id";
    const char *rows = rows_of(format(fit, method, source, 0, options));
    int threads = 2;
    for (const char **set = instruction_sets(); *set; set++, threads += 3) {
      run_sql(format("SELECT cluster_config('instruction_set', %Q), cluster_config('threads', %d)",
                     *set, threads));
      assert_string_equal(rows_of(format(fit, method, source, 71 * threads, options)), rows);
    }
    assert_same_rows(
        format("SELECT * FROM cluster_assign(%s', cluster_model(%s', %Q, 5, %Q))", source, source,
               method, options),
        format("SELECT id, cluster, distance FROM %s(%s', 5, %Q)", method, source, options));
  }
}

static void gower_trees_are_those_of_their_distances(void **state) {
  (void)state;
  make_sample(SHAPE_GROUPS, 600, 3, 1, false);
  run_sql("CREATE TABLE pairs AS SELECT * FROM distance_matrix(" MIXED
          "', '{\"metric\":\"gower\"}')");
  const char *linkages[] = {"single", "average", "weighted", "divisive"};
  for (size_t i = 0; i < COUNT_OF(linkages); i++) {
    const char *heights = rows_of(
        format("SELECT height FROM hclust_merges('pairs', %Q, '{\"metric\":\"precomputed\"}')",
               linkages[i]));
    assert_rows(format("SELECT height FROM hclust_merges(%s', %Q, '{\"metric\":\"gower\"}')", MIXED,
                       linkages[i]),
                heights);
  }
}

/* The larger size starts on samples of the cache. */
static void the_cache_of_distances_changes_nothing(void **state) {
  (void)state;
  const char *metrics[] = {"euclidean", "chebyshev", "cosine", "gower"};
  for (size_t i = 0; i < COUNT_OF(metrics); i++) {
    make_sample(SHAPE_GROUPS, i % 2 ? 403 : 1250, i % 3 ? 12 : 50, 1, false);
    const char *fit =
        format("SELECT * FROM kmedoids('t', 5, '{\"metric\":\"%s\",\"restarts\":2}')", metrics[i]);
    run_sql("SELECT cluster_config('memory_limit', NULL)");
    const char *cached = rows_of(fit);
    run_sql(format("SELECT cluster_config('memory_limit', %d)", i % 3 ? 1000000 : 3000000));
    assert_string_equal(rows_of(fit), cached);
  }
}

/* What a group would lose without its medoid is 1e16 times what a better one gains. */
static void remote_groups_hide_no_swap(void **state) {
  (void)state;
  Sample sample = make_sample(SHAPE_UNIFORM, 1500, 2, 1, false);
  run_sql("UPDATE t SET x0 = x0 + id % 3 * 1e8");
  fetch_numbers("SELECT x0, x1 FROM t", sample.values, 2 * sample.rows);
  const char *fit = "kmedoids('SELECT *, 1 + id % 3 / 2.0 AS w FROM t', 3, "
                    "'{\"weight\":\"w\",\"metric\":\"sqeuclidean\"}')";
  assert_no_swap_improves(naive_distances(&sample, "sqeuclidean"), rows_from(fit, sample.rows),
                          sample.rows);
}

/* The rows are full of ties, which different algorithms would break differently. */
static void a_memory_limit_gives_the_same_answer_or_none(void **state) {
  (void)state;
  run_sql("CREATE TABLE t AS WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n "
          "WHERE i < 500) SELECT i, i * i * 7919 % 1009 % 9 AS a, i * i * i * 31 % 997 % 9 AS b, i "
          "* 613 % 991 % 9 AS c FROM n");
  const char *fits[] = {
      "hclust('t', 'complete', 6)",
      "hclust('t', 'average', 6)",
      "ward('t', 6)",
      "kmeans('t', 6)",
      "kmedoids('t', 6)",
      "gmm('t', 3)",
      "hclust('t', 'average', 6, '{\"metric\":\"gower\"}')",
      "kmeans('SELECT *, a*b, a*c, b*c, a-b, i%2, i%3, i%5 FROM t LIMIT 100', 6)"};
  for (size_t i = 0; i < COUNT_OF(fits); i++) {
    const char *sql = format("SELECT sum(id * id * cluster) FROM %s", fits[i]);
    run_sql("SELECT cluster_config('memory_limit', NULL), cluster_config('threads', 2)");
    const char *unlimited = rows_of(sql);
    int answers = 0;
    for (int limit = 100000; limit <= 12800000; limit *= 2) {
      run_sql(format("SELECT cluster_config('memory_limit', %d)", limit));
      if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK) {
        assert_error(sql, "memory_limit");
        continue;
      }
      assert_rows(sql, unlimited);
      answers++;
    }
    assert_true(answers >= 2);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(no_single_swap_improves_the_medoids),
      SQL_TEST(remote_rows_hide_no_swap),
      SQL_TEST(one_feature_gets_the_best_medoids),
      SQL_TEST(one_start_is_naive_pam_at_any_scale),
      SQL_TEST(clouds_are_a_fixed_point),
      SQL_TEST(strong_forms_stay_together_in_every_restart),
      SQL_TEST(same_rows_same_answer_and_models_agree),
      SQL_TEST(gower_trees_are_those_of_their_distances),
      SQL_TEST(the_cache_of_distances_changes_nothing),
      SQL_TEST(remote_groups_hide_no_swap),
      SQL_TEST(a_memory_limit_gives_the_same_answer_or_none),
  };
  return cmocka_run_group_tests_name("medoid properties", tests, NULL, NULL);
}
