/* The four pictures. The examples and the manual hold whole ones. */
#include "support/samples.h"

#include <string.h>

#define SPECIES "'SELECT rowid, species, " IRIS_FEATURES " FROM iris'"
#define SVG "'{\"format\":\"svg\"}'"

static const char *const pictures[] = {
    "plot_dendrogram('SELECT id, %s FROM t', 'average', json_set(%s, '$.k', 1))",
    "plot_k('SELECT id, %s FROM t', 'ward', %s)",
    "plot_clusters('SELECT id, id %% 2, %s FROM t', %s)",
    "plot_profiles('SELECT id, id %% 2, %s FROM t', %s)"};

static const char *draw(size_t picture, const char *features, const char *options) {
  return rows_of(format("SELECT %s", format(pictures[picture], features, options)));
}

#define assert_shows(text, pattern)                                                                \
  if (sqlite3_strglob("*" pattern "*", text) != 0) fail_msg("no %s in\n%s", pattern, text)

static size_t widest_line(const char *text) {
  size_t widest = 0;
  for (size_t width = 0; *text; text++) {
    width = *text == '\n' ? 0 : width + ((*text & 0xc0) != 0x80);
    if (width > widest) widest = width;
  }
  return widest;
}

static size_t count_of(const char *text, const char *part) {
  size_t count = 0;
  for (; (text = strstr(text, part)); text++) count++;
  return count;
}

/* Single linkage merges at 1, 2 and 4, which are 9, 18 and 36 columns along. */
static void a_tree_is_drawn_to_scale(void **state) {
  (void)state;
  assert_string_equal(rows_of(format("SELECT plot_dendrogram(%s, 'single', '{\"width\":40}')",
                                     line_of("0, 1, 3, 7"))),
                      "1 ─────────┬────────┐\n"
                      "2 ─────────┘        ├─────────────────┐\n"
                      "3 ──────────────────┘                 │\n"
                      "4 ────────────────────────────────────┘\n"
                      "  ┌────────┬────────┬────────┬────────┐\n"
                      "  0        1        2        3        4\n"
                      "                  height");
}

static void the_cut_has_the_clusters_of_hclust(void **state) {
  (void)state;
  make_textbook_tables();
  const char *cases[][3] = {{"ward", "4", "{}"},
                            {"centroid", "5", "{}"},
                            {"average", "3", "{\"metric\":\"gower\"}"},
                            {"complete", "NULL", "{\"height\":60}"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_rows(
        format("SELECT count(*) FROM hclust('arrests', %Q, %s, %Q) WHERE instr("
               "plot_dendrogram('arrests', %Q, json_set(%Q, '$.k', %s)), id || ' ' || cluster)",
               cases[i][0], cases[i][1], cases[i][2], cases[i][0], cases[i][2], cases[i][1]),
        "50");
}

static void a_large_tree_shows_its_top_branches(void **state) {
  (void)state;
  make_textbook_tables();
  const char *text = rows_of("SELECT plot_dendrogram(" IRIS ", NULL, '{\"leaves\":3}')");
  assert_shows(text, "(50 rows)*(64 rows)*(36 rows)*top of a tree with 150 leaves");
  run_sql("CREATE TABLE chain AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n "
          "LIMIT 200000) SELECT i, i * (i + 1) / 2 FROM n");
  assert_shows(rows_of("SELECT plot_dendrogram('chain', 'single')"),
               "(199951 rows)*199952*200000 ");
}

static void ward_can_be_drawn_by_inertia(void **state) {
  (void)state;
  make_textbook_tables();
  assert_shows(
      rows_of("SELECT plot_dendrogram('countries', 'ward', '{\"axis\":\"inertia_gain\"}')"),
      "500 * 600*inertia gain");
  assert_error(
      "SELECT plot_dendrogram('countries', 'single', '{\"axis\":\"within\",\"metric\":\"gower\"}')",
      "no inertia");
}

static void plot_k_names_the_picks_of_choose_k(void **state) {
  (void)state;
  make_textbook_tables();
  const char *methods[][2] = {{"kmeans", "4"}, {"ward", "5"}, {"gmm", "5"}};
  for (size_t i = 0; i < COUNT_OF(methods); i++)
    assert_rows(format("SELECT count(*) FROM choose_k(" IRIS
                       ", %Q), json_each(picked_by) WHERE instr(replace(plot_k(" IRIS
                       ", %Q), 'recommends', 'picks'), value || ' picks k = ' || k)",
                       methods[i][0], methods[i][0]),
                methods[i][1]);
  assert_shows(rows_of("SELECT plot_k(" IRIS ", NULL, '{\"rule\":\"cs\"}')"),
               "cs recommends k = 2");
}

/* R: summary(prcomp(iris[1:4])), and the same with scale = TRUE. */
static void the_components_are_those_of_r(void **state) {
  (void)state;
  make_textbook_tables();
  assert_shows(rows_of("SELECT plot_clusters(" SPECIES ")"), "2 (5.3% of*1 (92.5% of");
  assert_shows(rows_of("SELECT plot_clusters(" SPECIES ", '{\"scale\":\"zscore\"}')"),
               "2 (22.9% of*1 (73.0% of");
}

/* A pair of rows at ±r on each of 300 axes: r is 30 on two of them, 20 on a third and else 1. */
static void equal_components_are_both_found_among_many_features(void **state) {
  (void)state;
  run_sql("CREATE TABLE n AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT "
          "600) SELECT i FROM n;"
          "CREATE TABLE t AS SELECT a.i, a.i % 2, json_group_array((b.i = a.i / 2) * (1 - a.i % 2 "
          "* 2) * "
          "CASE WHEN b.i IN (7, 200) THEN 30 WHEN b.i = 9 THEN 20 ELSE 1 END) FROM n AS a, n AS b "
          "WHERE b.i < 300 GROUP BY a.i");
  assert_shows(rows_of("SELECT plot_clusters('t')"), "2 (36.0% of*1 (36.0% of");
}

static void users_text_stays_text(void **state) {
  (void)state;
  const char *name = "'<b a=\"''\">&' || char(27, 10, 0x202e, 0x9b) || CAST(x'ffc0af' AS TEXT)";
  run_sql(format("CREATE TABLE t(id, \"</svg>\x1b\"); INSERT INTO t VALUES (%s, 1), (2, 2), (4, 4)",
                 name));
  for (size_t i = 0; i < COUNT_OF(pictures); i++) {
    const char *svg = draw(i, "\"</svg>\x1b\"",
                           format("json_object('format', 'svg', 'title', '<b>' || char(27))"));
    assert_int_equal(count_of(svg, "<b") + count_of(svg, "\x1b") + count_of(svg, "\xff"), 0);
    assert_int_equal(count_of(svg, "</svg>"), 1);
    assert_shows(svg, "<title>&#60;b&#62;\\x1b</title>");
  }
  assert_shows(draw(0, "1 + (id = 2)", "'{\"width\":120}'"),
               "<b a=\"'\">&\\x1b\\x0a\\u202e\\u009b\\xff\\xc0\\xaf ");
}

static void names_line_up_in_any_script(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id, x); INSERT INTO t VALUES ('São', 0), ('Sa' || char(0x303) || 'o', "
          "1), ('東京', 3), ('abcde', 7)");
  assert_shows(rows_of("SELECT plot_dendrogram('t', 'single')"),
               "  Sa\u0303o ─*\n  São ─*\n 東京 ─*\nabcde ─");
}

static void long_names_keep_both_ends(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id, x); INSERT INTO t VALUES ('A' || hex(zeroblob(9999)) || '1', 0), "
          "('A' || hex(zeroblob(9999)) || '2', 1)");
  assert_shows(rows_of("SELECT plot_dendrogram('t')"), "A000*0…0*01 ─*\nA000*0…0*02 ─");
}

static void any_values_fit_any_width(void **state) {
  (void)state;
  const char *features[] = {"x0",
                            "x0, x1",
                            "x0, x1, x2",
                            "0, 0, 0",
                            "x0 * 1e99, x1 * 1e-140",
                            "1.7e9 + x0 / 1e5, 1e15 + x1",
                            "-x0 / 1e7, 5"};
  make_sample(SHAPE_UNIFORM, 70, 3, 1, false);
  for (size_t f = 0; f < COUNT_OF(features); f++) {
    for (size_t i = 0; i < COUNT_OF(pictures); i++) {
      for (size_t width = 40; width < 500; width = width * 2 + 1)
        assert_in_range(widest_line(draw(i, features[f], format("'{\"width\":%d}'", (int)width))),
                        width / 4, width);
      const char *svg = draw(i, features[f], SVG);
      assert_int_equal(count_of(svg, "=\"-") + count_of(svg, "M-") + count_of(svg, "e18"), 0);
    }
  }
}

static void clusters_and_features_keep_their_names(void **state) {
  (void)state;
  assert_shows(rows_of("SELECT plot_clusters('VALUES (1, ''Households with low daily use'', 1, 1), "
                       "(2, ''Households with high daily use'', 5, 5), (3, ''Households with high "
                       "daily use'', 6, 5)')"),
               "with high daily use (2 rows)*with low daily use");
  run_sql("CREATE TABLE t AS SELECT a.value, a.value % 3, 'question_' || char(97 + b.key) AS name, "
          "a.value * b.key "
          "FROM json_each('[1,2,3,4]') AS a, "
          "json_each('[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]') AS b");
  assert_int_equal(
      count_of(rows_of("SELECT plot_profiles('t', '{\"layout\":\"long\"}')"), "question_"), 3 * 20);
}

static void degenerate_mixtures_are_left_off_the_curve(void **state) {
  (void)state;
  assert_shows(rows_of(format("SELECT plot_k(%s, 'gmm')", line_of("1, 1, 1, 5, 6, 7"))),
               "bic recommends k = 1*degenerate fits: k = 2, 3, 4.");
}

static void crowded_dots_keep_their_shapes_where_colours_run_out(void **state) {
  (void)state;
  make_sample(SHAPE_UNIFORM, 60000, 2, 2, false);
  const char *svg = rows_of("SELECT plot_clusters('SELECT id, id % 100, x0, x1 FROM t', " SVG ")");
  assert_true(count_of(svg, "h5.4v5.4") > 500 && strlen(svg) < 300000);
}

static void ticks_are_round_at_any_size(void **state) {
  (void)state;
  const char *cases[][2] = {{"(1, 1, 0.013), (2, 1, 0.047)", "*0.010 *0.015 *0.050*"},
                            {"(1, 1, -3e20), (2, 1, 1.2e21)", "*-4e20 * 0 *1.2e21*"},
                            {"(1, 1, 1700000000), (2, 1, 1700000004)", "*1700000000*1700000004*"},
                            {"(1, 1, 1e-9), (2, 1, 9e-9)", "*1e-9 *2e-9 *9e-9*"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *text = rows_of(format("SELECT plot_clusters('VALUES %s')", cases[i][0]));
    if (sqlite3_strglob(cases[i][1], text) != 0) fail_msg("%s", text);
  }
}

static void many_rows_make_a_small_picture_that_ignores_their_order(void **state) {
  (void)state;
  make_sample(SHAPE_UNIFORM, 100000, 3, 2, false);
  const char *svg = draw(2, "x0, x1, x2", SVG);
  assert_in_range(strlen(svg), 10000, 300000);
  assert_shows(svg, "one of them is drawn");
  run_sql("SELECT cluster_config('threads', 1)");
  assert_string_equal(
      svg,
      rows_of("SELECT plot_clusters('SELECT id, id % 2, x0, x1, x2 FROM t ORDER BY x1', " SVG ")"));
  make_sample(SHAPE_UNIFORM, 6, 60000, 2, true);
  assert_in_range(strlen(draw(3, "v", SVG)), 1000, 100000);
}

static void one_row_is_a_picture_and_none_is_null(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id, x)");
  for (size_t i = 0; i < COUNT_OF(pictures); i++) assert_string_equal(draw(i, "x", "'{}'"), "NULL");
  run_sql("INSERT INTO t VALUES (1, NULL), (2, 5), (4, NULL)");
  for (size_t i = 0; i < COUNT_OF(pictures); i++) assert_shows(draw(i, "x", "'{}'"), "┬");
}

static void bad_options_say_what_is_accepted(void **state) {
  (void)state;
  make_sample(SHAPE_UNIFORM, 300, 2, 1, false);
  assert_error("SELECT plot_k('t', NULL, '{\"format\":\"png\"}')", "\"text\" or \"svg\"");
  assert_error("SELECT plot_k('t', NULL, '{\"width\":800}')", "from 40 to 500 columns");
  assert_error("SELECT plot_k('t', NULL, '{\"width\":80,\"format\":\"svg\"}')",
               "from 320 to 4000 pixels");
  assert_error("SELECT * FROM choose_k('t', NULL, '{\"width\":80}')", "does not apply");
  assert_error("SELECT plot_dendrogram('t', NULL, '{\"k\":2,\"height\":1}')", "either");
  assert_error("SELECT plot_dendrogram('t', NULL, '{\"k\":301}')", "only 300 distinct");
  assert_error("SELECT plot_dendrogram('t', NULL, '{\"leaves\":2001}')", "at most 2000");
  assert_error("SELECT plot_profiles('SELECT id, id / 2, x0 FROM t')", "151 clusters*up to 100");
  assert_error("SELECT plot_clusters('t')", "label");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(a_tree_is_drawn_to_scale),
      SQL_TEST(the_cut_has_the_clusters_of_hclust),
      SQL_TEST(a_large_tree_shows_its_top_branches),
      SQL_TEST(ward_can_be_drawn_by_inertia),
      SQL_TEST(plot_k_names_the_picks_of_choose_k),
      SQL_TEST(the_components_are_those_of_r),
      SQL_TEST(equal_components_are_both_found_among_many_features),
      SQL_TEST(users_text_stays_text),
      SQL_TEST(names_line_up_in_any_script),
      SQL_TEST(long_names_keep_both_ends),
      SQL_TEST(any_values_fit_any_width),
      SQL_TEST(clusters_and_features_keep_their_names),
      SQL_TEST(degenerate_mixtures_are_left_off_the_curve),
      SQL_TEST(crowded_dots_keep_their_shapes_where_colours_run_out),
      SQL_TEST(ticks_are_round_at_any_size),
      SQL_TEST(many_rows_make_a_small_picture_that_ignores_their_order),
      SQL_TEST(one_row_is_a_picture_and_none_is_null),
      SQL_TEST(bad_options_say_what_is_accepted),
  };
  return cmocka_run_group_tests_name("pictures", tests, NULL, NULL);
}
