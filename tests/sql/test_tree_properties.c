/* What must hold of a tree on any data, checked on seeded samples of every shape. */
#include "support/naive_tree.h"

static const char *const linkages[] = {"single",   "complete", "average", "weighted",
                                       "centroid", "median",   "ward",    "divisive"};
enum { ANY_METRIC = 4, AGGLOMERATIVE = 7 };

static const char *merges_of(const char *source, const char *linkage, const char *options) {
  return format("hclust_merges(%s, %Q, '{%s}')", source, linkage, options);
}

static void every_merge_is_a_true_minimum(void **state) {
  (void)state;
  const char *metrics[] = {"sqeuclidean", "manhattan", "chebyshev", "cosine"};
  const struct {
    size_t rows, features;
  } sizes[] = {{60, 1},  {60, 3},  {230, 115}, /* in a matrix */
               {230, 1}, {230, 2}, {230, 3},   /* through a kd-tree */
               {230, 6}, {230, 13}};           /* by a scan, unless the groups are tight */
  for (size_t s = 0; s < COUNT_OF(sizes); s++) {
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
      Sample sample =
          make_sample(shape, sizes[s].rows, sizes[s].features, s * SHAPE_COUNT + shape, false);
      bool has_angles = shape <= SHAPE_UNIFORM && sizes[s].features > 1;
      for (size_t i = 0; i < AGGLOMERATIVE; i++) {
        const char *other = metrics[i < ANY_METRIC ? (s + i + shape) % (has_angles ? 4 : 3) : 0];
        assert_true_minima(&sample, linkages[i], "euclidean",
                           merges_of(sample.source, linkages[i], ""));
        assert_true_minima(
            &sample, linkages[i], other,
            merges_of(sample.source, linkages[i], format("\"metric\":\"%s\"", other)));
      }
    }
  }
}

/* Kd-trees, scans of quantized rows, and under Manhattan the handover to Prim's method. */
static void larger_trees_are_true_too(void **state) {
  (void)state;
  const struct {
    Shape shape;
    size_t rows, features;
    const char *linkage, *metric;
  } cases[] = {{SHAPE_GROUPS, 1800, 2, "single", "euclidean"},
               {SHAPE_OUTLIERS, 1700, 3, "single", "chebyshev"},
               {SHAPE_LATTICE, 1300, 14, "single", "euclidean"},
               {SHAPE_UNIFORM, 1200, 14, "single", "manhattan"},
               {SHAPE_UNIFORM, 800, 14, "ward", "euclidean"},
               {SHAPE_OFFSET, 800, 14, "average", "sqeuclidean"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Sample sample = make_sample(cases[i].shape, cases[i].rows, cases[i].features, i, false);
    assert_true_minima(
        &sample, cases[i].linkage, cases[i].metric,
        merges_of(sample.source, cases[i].linkage, format("\"metric\":\"%s\"", cases[i].metric)));
  }
}

static void lattices_and_widening_gaps(void **state) {
  (void)state;
  const char *layouts[] = {"x0 = id % 8, x1 = (id - 1) / 8", "x0 = id % 16, x1 = (id - 1) / 16",
                           "x0 = id * id, x1 = 0", "x0 = id, x1 = id % 2"};
  enum { IN_A_MATRIX = 64, SEARCHED = 256 };
  for (size_t layout = 0; layout < COUNT_OF(layouts); layout++) {
    for (size_t rows = IN_A_MATRIX; rows <= SEARCHED; rows += SEARCHED - IN_A_MATRIX) {
      Sample sample = make_sample(SHAPE_UNIFORM, rows, 2, 0, false);
      run_sql(format("UPDATE t SET %s", layouts[layout]));
      fetch_numbers("SELECT x0, x1 FROM t", sample.values, 2 * sample.rows);
      for (size_t i = 0; i < AGGLOMERATIVE; i++)
        assert_true_minima(&sample, linkages[i], "euclidean", merges_of("'t'", linkages[i], ""));
    }
  }
}

static void division_is_the_naive_one(void **state) {
  (void)state;
  const char *metrics[] = {"euclidean", "sqeuclidean", "manhattan", "chebyshev"};
  for (size_t i = 0; i < 8; i++) {
    Sample sample = make_sample(i % 2 ? SHAPE_OUTLIERS : SHAPE_GROUPS, 90, 3 + i, i, false);
    const char *tree =
        merges_of(sample.source, "divisive", format("\"metric\":\"%s\"", metrics[i / 2]));
    assert_rows(format("SELECT json_group_array(json_array(height)) FROM %s", tree),
                json_rows(naive_diana(&sample, metrics[i / 2]), 89, 1));
  }
}

static void same_rows_same_tree(void **state) {
  (void)state;
  const size_t sizes[][2] = {{6000, 2}, {1500, 7}, {900, 24}};
  for (size_t s = 0; s < 2 * COUNT_OF(sizes); s++) {
    Sample sample = make_sample(s % 2 ? SHAPE_LATTICE : SHAPE_GROUPS, sizes[s / 2][0],
                                sizes[s / 2][1], s, false);
    for (size_t i = 0; i < COUNT_OF(linkages) - (s == 0); i++) {
      run_sql("SELECT cluster_config('instruction_set', NULL), cluster_config('threads', 1)");
      const char *tree =
          rows_of(format("SELECT * FROM %s", merges_of(sample.source, linkages[i], "")));
      int threads = 2;
      for (const char **set = instruction_sets(); *set; set++, threads += 3) {
        run_sql(
            format("SELECT cluster_config('instruction_set', %Q), cluster_config('threads', %d)",
                   *set, threads));
        const char *shuffled =
            format("'SELECT id, %s FROM t ORDER BY id * %d %% 1009'", sample.columns, 71 * threads);
        assert_string_equal(
            rows_of(format("SELECT * FROM %s", merges_of(shuffled, linkages[i], ""))), tree);
      }
    }
  }
}

static void weights_act_as_repeated_rows(void **state) {
  (void)state;
  make_sample(SHAPE_GROUPS, 200, 2, 1, false);
  const char *repeated =
      "'SELECT t.id * 4 + value, x0, x1 FROM t, json_each(''[0,1,2]'') WHERE value < t.id % 4'";
  const char *figures = "SELECT height, size, within FROM %s WHERE height > 0";
  for (size_t i = 0; i < COUNT_OF(linkages); i++)
    assert_same_rows(format(figures, merges_of("'SELECT *, id % 4 AS w FROM t'", linkages[i],
                                               "\"weight\":\"w\"")),
                     format(figures, merges_of(repeated, linkages[i], "")));
}

static void a_cut_has_the_schedules_inertia(void **state) {
  (void)state;
  make_sample(SHAPE_GROUPS, 400, 3, 1, false);
  for (size_t i = 0; i < COUNT_OF(linkages); i++)
    assert_similar_rows(
        format("SELECT sum(distance * distance) FROM hclust('t', %Q, 9)", linkages[i]),
        format("SELECT within FROM hclust_merges('t', %Q) WHERE clusters = 9", linkages[i]));
}

static int stop_at_poll(void *last) {
  static int polls;
  polls = ticks < 3000 ? 0 : polls + 1;
  return polls > *(int *)last;
}

static void any_tree_can_be_stopped(void **state) {
  (void)state;
  for (size_t features = 4; features < 20; features += 12) {
    Sample sample = make_sample(SHAPE_UNIFORM, 3000, features, 1, false);
    run_sql("SELECT cluster_config('threads', 1)");
    for (size_t i = 0; i < COUNT_OF(linkages); i++) {
      int last = 60;
      ticks = 0;
      sqlite3_progress_handler(db, 1, stop_at_poll, &last);
      const char *fit =
          format("SELECT 1 FROM hclust('SELECT id, %s FROM t WHERE tick(1)', %Q, 2) LIMIT 1",
                 sample.columns, linkages[i]);
      assert_int_equal(sqlite3_exec(db, fit, NULL, NULL, NULL), SQLITE_INTERRUPT);
      sqlite3_progress_handler(db, 0, NULL, NULL);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(every_merge_is_a_true_minimum),
      SQL_TEST(larger_trees_are_true_too),
      SQL_TEST(lattices_and_widening_gaps),
      SQL_TEST(division_is_the_naive_one),
      SQL_TEST(same_rows_same_tree),
      SQL_TEST(weights_act_as_repeated_rows),
      SQL_TEST(a_cut_has_the_schedules_inertia),
      SQL_TEST(any_tree_can_be_stopped),
  };
  return cmocka_run_group_tests_name("tree properties", tests, NULL, NULL);
}
