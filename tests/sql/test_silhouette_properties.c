/* Silhouettes against their definition, on seeded samples that reach each way of adding them up. */
#include "support/naive_tree.h"

#include <math.h>

typedef struct Width {
  double cluster, neighbor, width;
} Width;

static void assert_naive_widths(const double *matrix, const Width *rows, size_t n, size_t k) {
  double *totals = test_memory(2 * k * sizeof *totals);
  double *sizes = totals + k;
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < k; j++) totals[j] = sizes[j] = 0;
    for (size_t other = 0; other < n; other++) {
      double weight = (double)(1 + (other + 1) % 3) - (other == i);
      totals[(size_t)rows[other].cluster] += weight * matrix[i * n + other];
      sizes[(size_t)rows[other].cluster] += weight;
    }
    size_t own = (size_t)rows[i].cluster;
    double rival = INFINITY;
    for (size_t j = 0; j < k; j++)
      if (j != own && sizes[j] > 0) rival = fmin(rival, totals[j] / sizes[j]);
    double mean = totals[own] / sizes[own];
    size_t neighbor = (size_t)rows[i].neighbor;
    assert_true(neighbor != own && totals[neighbor] / sizes[neighbor] <= rival * (1 + 1e-9));
    assert_true(fabs(rows[i].width - (sizes[own] > 0 ? (rival - mean) / fmax(rival, mean) : 0)) <
                1e-8);
  }
}

/* Labels that ignore the features want every pair, and those of k-means only some. The first kind
 * has a cluster of one row, one of several spans, and many small ones. */
static void widths_follow_the_definition(void **state) {
  (void)state;
  const char *metrics[] = {"euclidean", "manhattan", "chebyshev", "sqeuclidean", "cosine"};
  const size_t sizes[][3] = {{610, 3, 21}, {203, 150, 5}, {90, 9, 40}};
  for (size_t i = 0; i < 2 * COUNT_OF(metrics) * COUNT_OF(sizes); i++) {
    const size_t *size = sizes[i / 2 % COUNT_OF(sizes)];
    const char *metric = metrics[i / 2 / COUNT_OF(sizes)];
    Sample sample = make_sample(SHAPE_GROUPS, size[0], size[1], i, size[1] > 100);
    run_sql(format("DROP TABLE IF EXISTS l; CREATE TABLE l AS SELECT t.id, %s AS label, %s, "
                   "1 + t.id %% 3 AS w FROM t JOIN kmeans(%s, %d) AS k ON k.id = t.id",
                   i % 2 ? "cluster - 1"
                         : format("CASE WHEN t.id = 3 THEN 0 WHEN t.id %% 2 THEN 2 ELSE "
                                  "1 + t.id / 2 %% %d END",
                                  (int)size[2] - 1),
                   sample.columns, sample.source, (int)size[2]));
    const char *sql = format("SELECT cluster, neighbor, width FROM silhouette('l', "
                             "'{\"metric\":\"%s\",\"weight\":\"w\"}') ORDER BY id",
                             metric);
    Width *rows = test_memory(2 * sample.rows * sizeof *rows);
    run_sql("SELECT cluster_config('instruction_set', NULL), cluster_config('threads', 1)");
    fetch_numbers(sql, (double *)rows, 3 * sample.rows);
    assert_naive_widths(naive_distances(&sample, metric), rows, sample.rows, size[2]);
    for (const char **set = instruction_sets(); *set; set++) {
      run_sql(format("SELECT cluster_config('instruction_set', %Q), cluster_config('threads', 3)",
                     *set));
      fetch_numbers(sql, (double *)(rows + sample.rows), 3 * sample.rows);
      assert_memory_equal(rows, rows + sample.rows, sample.rows * sizeof *rows);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {SQL_TEST(widths_follow_the_definition)};
  return cmocka_run_group_tests_name("silhouette properties", tests, NULL, NULL);
}
