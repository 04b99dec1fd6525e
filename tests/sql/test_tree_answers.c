/* Trees against textbooks, SciPy and R, and cases that other tools get wrong. */
#include "support/samples.h"

#include <pthread.h>

static const char *const linkages[] = {"single",   "complete", "average", "weighted",
                                       "centroid", "median",   "ward",    "divisive"};

#define ZSCORE "'{\"scale\":\"zscore\"}'"
#define NUMBERED_RETAILERS "'SELECT rowid, stores, area, food, sales FROM retailers'"
#define PRECOMPUTED "'{\"metric\":\"precomputed\"}'"

static void six_retailers(void **state) {
  (void)state;
  make_textbook_tables();
  const char *heights[][3] = {
      {"1.944586", "3.418161", "7.447240"},  {"2.288304", "4.253837", "17.121018"},
      {"2.116445", "3.835999", "11.930419"}, {"2.116445", "3.835999", "12.400806"},
      {"2.037638", "3.734470", "10.527504"}, {"2.037638", "3.734470", "10.867611"}};
  for (size_t i = 0; i < COUNT_OF(heights); i++)
    assert_rows(format("SELECT left_id, right_id, height FROM hclust_merges(" NUMBERED_RETAILERS
                       ", %Q, '{\"scale\":\"zscore\",\"metric\":\"sqeuclidean\"}')",
                       linkages[i]),
                format("1|2|~0.315227; 3|4|~0.406115; 1|5|~%s; 3|6|~%s; 1|3|~%s", heights[i][0],
                       heights[i][1], heights[i][2]));
  assert_rows(
      "SELECT * FROM hclust_merges(" NUMBERED_RETAILERS ", NULL, " ZSCORE ")",
      "1|1|2|0|0|3|~0.561451|2|5|~0.157614|~0.157614; "
      "2|3|4|0|0|4|~0.637272|2|4|~0.20306|~0.360671; "
      "3|1|5|1|0|5|~1.648287|3|3|~1.35843|~1.719097; 4|3|6|2|0|5|~2.231433|3|2|~2.48965|~4.208744; "
      "5|1|3|3|4|0|~5.619832|6|1|~15.791256|20");
  assert_rows("SELECT height FROM hclust_merges('retailers', 'divisive', " ZSCORE ")",
              "~0.561451; ~0.637272; ~1.512714; ~2.062483; ~4.137755");
  assert_rows("SELECT value FROM standardize('retailers') WHERE id = 'Minipreço'",
              "~0.65; ~-0.84; ~1.08; ~-1.66");
  assert_rows("SELECT left_id, distance FROM distance_matrix(" NUMBERED_RETAILERS
              ", '{\"scale\":\"zscore\",\"metric\":\"sqeuclidean\"}') WHERE right_id = 3",
              "1|~12.219; 2|~9.147");
}

static void twelve_countries(void **state) {
  (void)state;
  make_textbook_tables();
  assert_rows("SELECT height FROM hclust_merges('countries') WHERE clusters <= 3",
              "~7.679247; ~12.042633; ~33.591430");
  assert_rows("SELECT id FROM ward('countries', 2) WHERE cluster = 1", "GR; E; IRL; P");
}

static void heights_as_in_scipy_and_r(void **state) {
  (void)state;
  make_textbook_tables();
  const char *heights =
      "SELECT height FROM hclust_merges('arrests', %Q, '{\"scale\":\"zscore\",\"metric\":\"%s\"}')";
  const char *given =
      "SELECT height FROM hclust_merges('SELECT * FROM distance_matrix(''arrests'', "
      "''{\"scale\":\"zscore\",\"metric\":\"%s\"}'')', %Q, " PRECOMPUTED ")";
  const char *metrics[] = {"euclidean",   "sqeuclidean", "manhattan",
                           "mahalanobis", "correlation", "cosine"};
  for (size_t i = 0; i < 6; i++) {
    for (size_t m = 0; m < (i < 4 ? COUNT_OF(metrics) : 1); m++) {
      const char *wanted = expected(format("scipy %s %s", linkages[i], metrics[m]));
      assert_rows(format(heights, linkages[i], metrics[m]), wanted);
      if (i < 4) assert_rows(format(given, metrics[m], linkages[i]), wanted);
    }
  }
  assert_rows(format(heights, "single", "chebyshev"), expected("scipy single chebyshev"));
  assert_rows(format(heights, "divisive", "euclidean"), expected("diana euclidean"));
  assert_rows(format(heights, "divisive", "manhattan"), expected("diana manhattan"));
  assert_rows(format(given, "manhattan", "divisive"), expected("diana manhattan"));
}

static void the_schedule_gives_scipys_linkage_matrix(void **state) {
  (void)state;
  make_textbook_tables();
  run_sql("CREATE TABLE numbered AS SELECT row_number() OVER (ORDER BY name) - 1, murder, assault, "
          "urbanpop, rape FROM arrests");
  assert_rows("SELECT value FROM (SELECT iif(left_step, 49 + left_step, left_id) AS a, "
              "iif(right_step, 49 + right_step, right_id) AS b, height, size "
              "FROM hclust_merges('numbered', 'ward', " ZSCORE
              ")), json_each(json_array(min(a, b), max(a, b), height, size))",
              expected("scipy ward matrix"));
}

static void small_cases(void **state) {
  (void)state;
  assert_rows(format("SELECT height, within FROM hclust_merges(%s)", line_of("0, 1, 3, 7")),
              "1|0.5; ~2.886751|~4.666667; ~6.940221|28.75");
  assert_rows(format("SELECT height FROM hclust_merges(%s, 'ward', '{\"metric\":\"sqeuclidean\"}')",
                     line_of("0, 1, 3")),
              "1; ~8.333333");
  assert_labels("hclust('VALUES (1, 0), (2, 1), (3, 2)', 'complete', 2)", "1 1 2");
  assert_labels("hclust('VALUES (3, 2), (2, 1), (1, 0)', 'complete', 2)", "1 1 2");
  assert_rows("SELECT count(*) FROM hclust_merges('VALUES (1, 5)')", "0");
  assert_rows("SELECT * FROM ward('VALUES (1, 5)', 1)", "1|1|0");
  assert_rows("SELECT height, within FROM hclust_merges('SELECT key, 1.7e9 + value FROM "
              "json_each(''[0, 1, 3, 10, 11, 13]'')') WHERE clusters = 1",
              "~17.3205080757|~159.3333333333");
}

static void extreme_magnitudes(void **state) {
  (void)state;
  assert_rows("SELECT height FROM hclust_merges('SELECT key, 1700000000000000 + value FROM "
              "json_each(''[10, 13, 14, 18, 25, 5]'') "
              "UNION ALL SELECT 9, 0') LIMIT 2 OFFSET 1",
              "~4.041452; ~6.940221");
  assert_rows("SELECT height FROM hclust_merges('VALUES (1, 0, 1e-100), (2, 1, 1e-100)', 'ward', "
              "'{\"weight\":\"column3\"}')",
              "1e-50");
  assert_error(format("SELECT * FROM ward(%s, 2)", line_of("0, 1e-200, 3e-200")),
               "too small to square");
}

static void inversions_break_no_cut(void **state) {
  (void)state;
  const char *source = "'VALUES (1, 0, 0), (2, 2, 0), (3, 1, 1.8)'";
  assert_rows(format("SELECT height FROM hclust_merges(%s, 'centroid')", source), "2; 1.8");
  assert_labels(format("hclust(%s, 'centroid', 2)", source), "1 1 2");
  assert_labels(format("hclust(%s, 'centroid', NULL, '{\"height\":1.9}')", source), "1 3 2");
  assert_labels(format("hclust(%s, 'centroid', NULL, '{\"height\":2}')", source), "1 1 1");
}

static void cuts_give_exactly_k(void **state) {
  (void)state;
  for (size_t i = 0; i < COUNT_OF(linkages); i++) {
    const char *count = "SELECT count(DISTINCT cluster) FROM hclust(%s, %Q, %d)";
    for (int k = 1; k <= 4; k++)
      assert_rows(format(count, line_of("0, 1, 2, 3"), linkages[i], k), format("%d", k));
    assert_error(format(count, line_of("0, 1, 2, 3"), linkages[i], 0), "k must be a whole number");
    assert_error(format(count, line_of("0, 1, 2, 3"), linkages[i], 5), "only 4 distinct rows");
    assert_error(format(count, line_of("1, 1, 1, 5, 5"), linkages[i], 3), "only 2 distinct rows");
  }
}

static void equal_missing_and_weighted_rows(void **state) {
  (void)state;
  const char *source =
      "'VALUES (''d'', 0, 1), (''c'', 4, 2.5), (''b'', NULL, 1), (''a'', 0, 0.5), (''e'', 9, 0)'";
  assert_rows(format("SELECT left_id, right_id, left_step, next_step, size, inertia_gain FROM "
                     "hclust_merges(%s, 'single', '{\"weight\":\"column3\"}')",
                     source),
              "a|d|0|2|1.5|0; a|c|1|0|4|15");
  assert_labels(format("ward(%s, 2, '{\"weight\":\"column3\"}')", source), "1 - 2 1 -");
  assert_rows(format("SELECT * FROM distance_matrix(%s, '{\"weight\":\"column3\"}')", source),
              "a|c|4; a|d|0; c|d|4");
  assert_rows(
      format("SELECT * FROM standardize(%s, '{\"scale\":\"range\"}') WHERE id IN ('b', 'e')",
             source),
      "b|column2|NULL; b|column3|NULL; e|column2|1; e|column3|0");
}

static void *build_long_chains(void *unused) {
  (void)unused;
  const char *numbers =
      "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d) SELECT i, %s FROM n";
  const char *figures =
      "SELECT count(*), max(size), round(max(height)), max(within) FROM hclust_merges(%Q, %Q)";
  const char *evenly = format(numbers, 65537, "i");
  const char *widening = format(numbers, 200000, "i * (i + 1) / 2");
  return (char *)format(
      "%s / %s / %s / %s", rows_of(format(figures, evenly, "single")),
      rows_of(format("SELECT max(within) FROM hclust_merges(%Q)", evenly)),
      rows_of(format("SELECT sum(left_id = 1), max(height) FROM hclust_merges(%Q, 'single')",
                     widening)),
      rows_of(format("SELECT sum(cluster > 1) FROM hclust(%Q, 'single', 3)", widening)));
}

/* n(n² − 1)/12 is the inertia of 1 to n. */
static void long_chains_on_a_small_stack(void **state) {
  (void)state;
  pthread_attr_t attributes;
  pthread_t thread;
  void *results = NULL;
  run_sql("SELECT cluster_config('memory_limit', 45000000)");
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  assert_int_equal(pthread_create(&thread, &attributes, build_long_chains, NULL), 0);
  pthread_join(thread, &results);
  pthread_attr_destroy(&attributes);
  check_text(results, "65536|65537|1|23457321811968 / 23457321811968 / 199999|200000 / 2", "chains",
             __FILE__, __LINE__);
}

static void precomputed_distances(void **state) {
  (void)state;
  const char *pairs = "VALUES ('c', 'a', 9), ('a', 'b', 8), ('b', 'c', '1,5')%s";
  const char *fit = "SELECT * FROM hclust(%Q, 'average', 2, " PRECOMPUTED ")";
  assert_rows(format(fit, format(pairs, ", ('a', 'a', 0), ('a', 'c', 9)")),
              "a|1|NULL; b|2|NULL; c|2|NULL");
  assert_rows(format("SELECT height, size, within FROM hclust_merges(%Q, 'average', " PRECOMPUTED
                     ")",
                     format(pairs, "")),
              "1.5|2|NULL; 8.5|3|NULL");
  const char *cases[][2] = {
      {", ('d', 'a', 1)", "between ids 'b' and 'd' is missing"},
      {", ('d', 'a', 1), ('d', 'b', 1), ('d', 'c', NULL)", "between ids 'c' and 'd' is missing"},
      {", ('a', 'c', 7)", "'a' and 'c' is given twice"},
      {", ('a', 'c', -9)", "is negative"},
      {", ('a', 'a', 1)", "must be 0"},
      {", ('a', NULL, 1)", "must be an id"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_error(format(fit, format(pairs, cases[i][0])), cases[i][1]);
  assert_error(format(fit, "VALUES (1, 2, 0)"), "only 1 distinct row");
  assert_error(format(fit, "VALUES (1, 2, 3, 4)"), "id, id and distance, or a square matrix");
  assert_error("SELECT cluster_model('VALUES (1, 2, 3)', 'single', 1, " PRECOMPUTED ")",
               "does not apply here");
  assert_error("SELECT * FROM hclust_merges('VALUES (1, 2, 3)', 'single', "
               "'{\"metric\":\"precomputed\",\"scale\":\"range\"}')",
               "\"scale\" does not apply");
}

static void mistakes(void **state) {
  (void)state;
  const char *fit = "SELECT * FROM hclust('VALUES (1, 1, 2), (2, 5, 3), (3, 9, 9)', %s)";
  assert_error(format(fit, "'ward', 2, '{\"metric\":\"manhattan\"}'"),
               "\"manhattan\" does not apply*euclidean, sqeuclidean, mahalanobis");
  assert_error(format(fit, "'median', 2, '{\"metric\":\"cosine\"}'"), "does not apply");
  assert_error(format(fit, "'centroid', 2, " PRECOMPUTED), "does not apply");
  assert_error(format(fit, "'kmeans', 2"),
               "\"linkage\" must be \"single\", *\"divisive\", not 'kmeans'");
  assert_error(format(fit, "'ward', NULL"),
               "give the number of clusters, or the option \"height\"");
  assert_error(format(fit, "'ward', 2, '{\"height\":1}'"), "either k or");
  assert_error(format(fit, "'ward', NULL, '{\"height\":-1}'"), "0 or more");
  assert_error(format(fit, "'ward', 3, '{\"preclusters\":2}'"), "only 2 preclusters");
}

static void kmeans_from_a_tree(void **state) {
  (void)state;
  make_textbook_tables();
  assert_rows("SELECT count(*) FROM kmeans('arrests', 4, "
              "'{\"scale\":\"zscore\",\"init\":\"ward\"}') GROUP BY cluster ORDER BY 1",
              expected("ward then lloyd"));
  const char *centers =
      "SELECT value FROM cluster_centers(cluster_model('arrests', %Q, 5, '{\"metric\":\"%s\"%s}'))";
  assert_same_rows(format(centers, "kmeans", "cosine", ",\"init\":\"average\",\"max_iter\":0"),
                   format(centers, "average", "cosine", ""));
  assert_same_rows(format(centers, "kmeans", "manhattan", ",\"init\":\"ward\",\"max_iter\":0"),
                   format(centers, "ward", "euclidean", ""));
}

static void a_tree_on_kmeans_centres(void **state) {
  (void)state;
  Sample sample = make_sample(SHAPE_GROUPS, 1500, 2, 1, false);
  run_sql("CREATE TABLE stage AS SELECT cluster AS center, count(*) AS w, avg(x0), avg(x1) FROM "
          "kmeans('t', 30) JOIN t USING (id) GROUP BY 1");
  assert_labels("ward('t', 4, '{\"preclusters\":30}')",
                labels_of("(SELECT k.id, tree.cluster FROM kmeans('t', 30) k JOIN ward('stage', 4, "
                          "'{\"weight\":\"w\"}') tree ON tree.id = k.cluster)"));
  assert_labels("hclust('t', 'single', 4, '{\"preclusters\":9999}')",
                labels_of("hclust('t', 'single', 4)"));
  assert_rows(format("SELECT json_extract(cluster_model(%s, 'average', 4, "
                     "'{\"preclusters\":30,\"metric\":\"chebyshev\"}'), '$.preclusters', '$.k')",
                     sample.source),
              "[30,4]");
}

static void models_assign_to_the_nearest_centre(void **state) {
  (void)state;
  make_textbook_tables();
  run_sql("CREATE TABLE m AS SELECT cluster_model('SELECT rowid, x, y FROM eight', 'complete', "
          "NULL, '{\"height\":3,\"metric\":\"chebyshev\"}') AS model");
  assert_rows("SELECT json_extract(model, '$.method', '$.k', '$.centers', '$.within'), "
              "cluster_predict(model, 7, 0), cluster_distance(model, 7, 0) FROM m",
              "[\"complete\",3,[[1.25,2.25],[5.5,6.25],[6,1.5]],7.125]|3|1.5");
  assert_rows("SELECT distance FROM hclust('VALUES (1, 1, 0), (2, -1, 0)', 'single', 1, "
              "'{\"metric\":\"cosine\"}')",
              "2; 0");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(six_retailers),
      SQL_TEST(twelve_countries),
      SQL_TEST(heights_as_in_scipy_and_r),
      SQL_TEST(the_schedule_gives_scipys_linkage_matrix),
      SQL_TEST(small_cases),
      SQL_TEST(extreme_magnitudes),
      SQL_TEST(inversions_break_no_cut),
      SQL_TEST(cuts_give_exactly_k),
      SQL_TEST(equal_missing_and_weighted_rows),
      SQL_TEST(long_chains_on_a_small_stack),
      SQL_TEST(precomputed_distances),
      SQL_TEST(mistakes),
      SQL_TEST(kmeans_from_a_tree),
      SQL_TEST(a_tree_on_kmeans_centres),
      SQL_TEST(models_assign_to_the_nearest_centre),
  };
  return cmocka_run_group_tests_name("tree answers", tests, NULL, NULL);
}
