/* k-medoids, dynamic clouds and Gower's distance against R's cluster package, and by hand. */
#include "support/samples.h"

#define GOWER "'{\"metric\":\"gower\"}'"
#define PLANTS "'SELECT rowid, v1, v2, v3, v4, v5, v6, v7, v8 FROM plants'"
#define PLANT_OPTIONS                                                                              \
  "'{\"metric\":\"gower\",\"categorical\":[\"V1\",\"v2\",\"v3\",\"v5\",\"v6\"]}'"

static void twelve_countries(void **state) {
  (void)state;
  make_textbook_tables();
  assert_rows("SELECT id FROM kmedoids('countries', 2) WHERE is_representative ORDER BY cluster",
              "P; D");
  assert_rows("SELECT sum(distance) FROM kmedoids('countries', 2)", "~40.327321");
  assert_rows("SELECT id, cluster FROM kmedoids('SELECT * FROM distance_matrix(''countries'')', 2, "
              "'{\"metric\":\"precomputed\"}') WHERE is_representative",
              "D|1; P|2");
}

static void never_above_pam(void **state) {
  (void)state;
  make_textbook_tables();
  const char *tables[] = {"arrests", "countries", "faithful", "swiss", "trees"};
  const char *metrics[] = {"euclidean", "manhattan"};
  for (size_t i = 0; i < 2 * COUNT_OF(tables); i++)
    assert_rows(format("SELECT sum((SELECT sum(distance) FROM kmedoids(%Q, key + 2, "
                       "json_object('metric', %Q))) < value * (1 + 1e-10)) FROM json_each('[%s]')",
                       tables[i / 2], metrics[i % 2],
                       expected(format("pam %s %s", tables[i / 2], metrics[i % 2]))),
                "6");
}

static void the_first_start_is_pam(void **state) {
  (void)state;
  make_textbook_tables();
  const char *tables[] = {"arrests", "faithful", "swiss", "trees"};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    assert_rows(format("SELECT sum(abs((SELECT sum(distance) FROM kmedoids(%Q, key + 2, "
                       "'{\"restarts\":1}')) / value - 1) < 1e-10) FROM json_each('[%s]')",
                       tables[i], expected(format("pam %s euclidean", tables[i]))),
                "6");
}

static void gower_as_in_daisy(void **state) {
  (void)state;
  make_textbook_tables();
  assert_rows("SELECT distance FROM distance_matrix(" PLANTS ", " PLANT_OPTIONS ")",
              expected("daisy"));
  assert_rows("SELECT height FROM hclust_merges(" PLANTS ", 'single', " PLANT_OPTIONS ")",
              expected("daisy single"));
  assert_rows("SELECT height FROM hclust_merges(" PLANTS ", 'average', " PLANT_OPTIONS ")",
              expected("daisy average"));
  assert_rows(format("SELECT sum(distance) < %s + 1e-9 FROM kmedoids(" PLANTS ", 3, " PLANT_OPTIONS
                     ")",
                     expected("daisy pam")),
              "1");
}

static void make_people(void) {
  run_sql("CREATE TABLE people(name TEXT, age TEXT, town TEXT); INSERT INTO people VALUES ('g', "
          "'20', 'Porto'), ('f', '22', ' porto '), "
          "('e', '30,0', 'PORTO'), ('d', '60', 'Faro'), ('c', '', 'Faro'), ('b', '58', 'NA'), "
          "('a', '', '')");
}

static void mixed_tables_as_imported(void **state) {
  (void)state;
  make_people();
  run_sql("DELETE FROM people WHERE name = 'b'");
  assert_rows("SELECT * FROM kmedoids('people', 2, " GOWER
              ") WHERE id IN ('g', 'f', 'a') ORDER BY id",
              "a|NULL|NULL|NULL; f|1|0|1; g|1|0.025|0");
}

static void gower_needs_a_feature_in_common(void **state) {
  (void)state;
  make_people();
  assert_error("SELECT * FROM kmedoids('people', 2, " GOWER ")",
               "id '[bc]': the row has no feature in common");
}

static void trees_without_centres_number_by_id(void **state) {
  (void)state;
  make_people();
  run_sql("DELETE FROM people WHERE name = 'b'");
  assert_rows("SELECT * FROM hclust('people', 'average', 2, " GOWER
              ") WHERE id IN ('c', 'g') ORDER BY id",
              "c|1|NULL; g|2|NULL");
  assert_rows("SELECT count(*), count(within) FROM hclust_merges('people', 'divisive', " GOWER ")",
              "4|0");
}

static void models_assign_mixed_rows(void **state) {
  (void)state;
  make_people();
  run_sql("UPDATE people SET town = 'Faro' WHERE name = 'b'; UPDATE people SET age = 59 WHERE name "
          "= 'c';"
          "CREATE TABLE m AS SELECT cluster_model('people', 'kmedoids', 2, " GOWER ") AS model");
  assert_rows("SELECT json_extract(model, '$.centers', '$.within', '$.categorical') FROM m",
              "[[[22,\"PORTO\"],[59,\"Faro\"]],null,[0,1]]");
  assert_rows("SELECT value FROM m, cluster_centers(model)", "22; PORTO; 59; Faro");
  assert_rows("SELECT cluster_predict(model, 40, 'faro'), cluster_distance(model, 18, 'Braga'), "
              "cluster_distance(model, NULL, 'Porto'), "
              "cluster_distance(model, 999, 'Faro'), cluster_predict(model, NULL, NULL) FROM m",
              "2|0.55|0|0.5|NULL");
  assert_rows(
      "SELECT cluster FROM m, cluster_assign('SELECT 1, ''Faro'' AS town, 30 AS age', model)", "2");
  assert_error("SELECT cluster_predict(model, 'old', 'Faro') FROM m",
               "argument 2: 'old' is not a number");
  assert_error("SELECT cluster_predict(json_set(model, '$.centers[0][1]', 7), 1, 'Faro') FROM m",
               "must be words");
  assert_rows("SELECT cluster_distance(cluster_model('VALUES (1, ''7''), (2, ''9'')', 'kmedoids', "
              "2, '{\"metric\":\"gower\",\"categorical\":\"column2\"}'), value) "
              "FROM json_each('[7, 9.0, 8]')",
              "0; 0; 1");
}

static void duplicates_and_large_kernels(void **state) {
  (void)state;
  const char *line = line_of("5, 1, 1, 1, 5, 2");
  assert_rows(format("SELECT id FROM kmedoids(%s, 2) WHERE is_representative", line), "1; 2");
  assert_rows(format("SELECT is_representative, distance FROM dynamic_clouds(%s, 2, "
                     "'{\"representatives\":2}')",
                     line),
              "1|0; 1|0; 1|0; 0|0; 1|0; 0|1");
  assert_rows(format("SELECT sum(is_representative), max(distance) FROM dynamic_clouds(%s, 2, "
                     "'{\"representatives\":99}')",
                     line),
              "6|0.75");
  assert_labels(format("kmedoids(%s, 3)", line), "3 1 1 1 3 2");
  assert_rows(
      format("SELECT id FROM kmedoids(%s, 1) WHERE is_representative", line_of("0, 1, 3, 7, 99")),
      "3");
  assert_error(format("SELECT * FROM kmedoids(%s, 3)", line_of("1, 1, 1, 5, 5")),
               "only 2 distinct rows");
  assert_error(format("SELECT * FROM dynamic_clouds(%s, 3)", line_of("1, 1, 1, 5, 5")),
               "only 2 distinct rows");
  assert_error("SELECT * FROM kmedoids('VALUES (1, 2, 0)', 2, '{\"metric\":\"precomputed\"}')",
               "only 1 distinct row");
}

static void samples_label_every_row_and_the_model_says_so(void **state) {
  (void)state;
  make_sample(SHAPE_GROUPS, 6000, 3, 1, false);
  assert_rows("SELECT count(cluster), sum(is_representative), sum(distance) < 1.03 * (SELECT "
              "sum(distance) FROM kmedoids('t', 7)) "
              "FROM kmedoids('t', 7, '{\"sample\":600}')",
              "6000|7|1");
  assert_rows("SELECT json_extract(cluster_model('t', 'kmedoids', 2, json_object('sample', "
              "value)), '$.sampled') FROM json_each('[100, 6000]')",
              "100; NULL");
  assert_error("SELECT * FROM kmedoids('t', 7, '{\"sample\":3}')", "\"sample\" is too small");
}

static void medoids_at_no_distance_keep_their_clusters(void **state) {
  (void)state;
  run_sql("CREATE TABLE t AS VALUES (1, 4, NULL, 'c'), (2, 4, 4, 'a'), (3, 4, NULL, 'a')");
  assert_labels("kmedoids('t', 3, " GOWER ")", "3 1 2");
  assert_labels("cluster_assign('t', cluster_model('t', 'kmedoids', 3, " GOWER "))", "3 1 2");
}

static void weights_are_repeated_rows(void **state) {
  (void)state;
  run_sql(
      "CREATE TABLE w AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < "
      "300) SELECT i AS id, i * i * 7 % 1009 AS x, i * i * i % 997 AS y, 1 + i % 4 AS w FROM n;"
      "CREATE TABLE r AS SELECT w.id + 1000 * value AS id, x, y FROM w, json_each('[0, 1, 2, 3]') "
      "WHERE value < w");
  const char *methods[] = {"dynamic_clouds", "kmedoids", "kmeans"};
  for (size_t i = 0; i < COUNT_OF(methods); i++)
    assert_same_rows(
        format("SELECT id, cluster, distance FROM %s('w', 8, '{\"weight\":\"w\"}')", methods[i]),
        format("SELECT id, cluster, distance FROM %s('r', 8) WHERE id < 1000 ORDER BY id",
               methods[i]));
}

static void mistakes(void **state) {
  (void)state;
  const char *cases[][2] = {
      {"kmedoids('VALUES (1, 5), (2, ''n.d.'')', 1, " GOWER ")",
       "column \"column2\", id 2: 'n.d.' is a word*\"categorical\""},
      {"kmedoids('VALUES (1, ''n.d.''), (2, 5)', 1, " GOWER ")",
       "id 1: 'n.d.' is a word*such as 5"},
      {"kmedoids('VALUES (1, NULL, 2, 3), (2, 1, NULL, NULL), (3, 1, 2, 3)', 2, " GOWER ")",
       "id 2: the row has no feature in common"},
      {"kmedoids('VALUES (1, ''a'', ''x'')', 1, '{\"metric\":\"gower\",\"layout\":\"long\"}')",
       "categories need the wide layout"},
      {"cluster_assign('VALUES (1, ''column2'', 1)', cluster_model('VALUES (1, ''[x]'')', "
       "'kmedoids', 1, " GOWER "), '{\"layout\":\"long\"}')",
       "need the wide layout"},
      {"kmedoids('VALUES (1, ''[1]'')', 1, " GOWER ")", "gower does not take"},
      {"kmedoids('VALUES (1, 5)', 1, '{\"metric\":\"gower\",\"categorical\":[\"z\"]}')",
       "names \"z\""},
      {"kmedoids('VALUES (1, 5)', 1, '{\"categorical\":[\"column2\"]}')",
       "does not apply under the metric \"euclidean\""},
      {"kmedoids('VALUES (1, 5)', 1, '{\"metric\":\"gower\",\"scale\":\"zscore\"}')",
       "\"scale\" does not apply"},
      {"kmeans('VALUES (1, 5)', 1, " GOWER ")", "\"gower\" does not apply"},
      {"ward('VALUES (1, 5)', 1, " GOWER ")", "\"gower\" does not apply"},
      {"(SELECT cluster_model('VALUES (1, 5)', 'single', 1, " GOWER "))", "must be from kmedoids"},
      {"(SELECT cluster_predict(json_set(cluster_model('VALUES (1, 5)', 'dynamic_clouds', 1), "
       "'$.kernel_sizes[0]', 2), 1))",
       "do not fit"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_error(format("SELECT * FROM %s", cases[i][0]), cases[i][1]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(twelve_countries),
      SQL_TEST(never_above_pam),
      SQL_TEST(the_first_start_is_pam),
      SQL_TEST(gower_as_in_daisy),
      SQL_TEST(mixed_tables_as_imported),
      SQL_TEST(gower_needs_a_feature_in_common),
      SQL_TEST(trees_without_centres_number_by_id),
      SQL_TEST(models_assign_mixed_rows),
      SQL_TEST(duplicates_and_large_kernels),
      SQL_TEST(samples_label_every_row_and_the_model_says_so),
      SQL_TEST(medoids_at_no_distance_keep_their_clusters),
      SQL_TEST(weights_are_repeated_rows),
      SQL_TEST(mistakes),
  };
  return cmocka_run_group_tests_name("medoid answers", tests, NULL, NULL);
}
