/* How cells are read, by sources, aggregates and scalars alike. */
#include "support/samples.h"

#include <string.h>

static void fill_column(const char *cells) {
  run_sql(format("DROP TABLE IF EXISTS t; CREATE TABLE t(id INTEGER PRIMARY KEY, x); INSERT INTO "
                 "t(x) VALUES %s",
                 cells));
}

static void assert_mean(const char *cells, const char *mean) {
  fill_column(cells);
  assert_rows("SELECT centroid(x) FROM t", mean);
  assert_rows("SELECT json_extract(kmeans_fit(1, x), '$.centers[0]') FROM t", mean);
  assert_rows("SELECT DISTINCT json_extract(kmeans_fit(1, x) OVER (), '$.centers[0]') FROM t",
              mean);
  assert_rows("SELECT json_extract(cluster_model('t', 'kmeans', 1), '$.centers[0]')", mean);
  assert_rows("SELECT center FROM inertia('SELECT id, 1, x FROM t ORDER BY id DESC')", mean);
}

static void assert_refused(const char *cells, const char *pattern) {
  fill_column(cells);
  assert_error("SELECT centroid(x) FROM t", pattern);
  assert_error("SELECT kmeans_fit(1, x) FROM t", pattern);
  assert_error("SELECT * FROM kmeans('t', 1)", pattern);
}

static void numbers_as_text(void **state) {
  (void)state;
  assert_mean("(1), (2.5), ('4'), (' 1.5 '), ('1e1'), ('+.5'), ('-2.'), ('\t0.5\r')", "[2.25]");
  assert_rows("SELECT cluster_number('9,25'), cluster_number('-1,5E2'), cluster_number(',5'), "
              "cluster_number('0,125'), cluster_number('1234,567')",
              "9.25|-150|0.5|0.125|1234.567");
  assert_rows("SELECT typeof(cluster_number(7)), cluster_number(1e200), cluster_number('1.234')",
              "integer|1e200|1.234");
  assert_rows("SELECT cluster_number('5,1') = 5.1, cluster_number('0.3') = CAST('0.3' AS REAL)",
              "1|1");
}

static void a_column_of_fractions_still_checks_each_cell(void **state) {
  (void)state;
  assert_mean("('0.5'), ('-12345678901.25'), ('12345678901.75'), ('2.5e1'), ('.25'), ('-1.25 ')",
              "[4.16666666666667]");
  const char *strays[] = {"1.23456789:", "1.2345/6789", "1.23456789x", "1.5.5",
                          ".",           "-",           "1.2 5",       "..125"};
  for (size_t i = 0; i < COUNT_OF(strays); i++)
    assert_refused(format("('0.5'), ('1.25'), (%Q)", strays[i]), "is not a number");
}

static void many_short_json_vectors(void **state) {
  (void)state;
  make_sample(SHAPE_GROUPS, 1500, 5, 1, false);
  run_sql("UPDATE t SET x0 = round(x0 * 1024) / 1024, x1 = round(x1), x2 = round(x2 * 8) / -8, "
          "x3 = iif(id % 97, round(x3 * 4) / 4, NULL), x4 = iif(id % 89, round(x4), 1e20)");
  run_sql("UPDATE t SET x0 = NULL, x1 = NULL WHERE id < 40");
  const char *vectors = "iif(x0 ISNULL, NULL, json_array(x0, CAST(x1 AS INT))), x2, "
                        "replace(json_array(x3, x4), ',', ', ')";
  const char *plain = "x0, x1, x2, x3, x4";
  const char *forms[] = {
      "SELECT id, value FROM standardize('SELECT id, %q FROM t')",
      "SELECT * FROM cluster_assign('SELECT id, %q FROM t', cluster_model('t', 'kmeans', 3))",
      "SELECT json_extract(kmeans_fit(1, %s), '$.centers') FROM t GROUP BY id %% 3",
      "SELECT json_extract(kmeans_fit(1, %s) OVER (ORDER BY id ROWS 2 PRECEDING), '$.centers') "
      "FROM t WHERE id BETWEEN 40 AND 120"};
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    assert_same_rows(format(forms[i], vectors), format(forms[i], plain));
  const char *sum = format("SELECT sum(distance) FROM kmeans('SELECT id, %q FROM t', 1)", vectors);
  const char *wanted = rows_of(sum);
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 1000);
  assert_rows(sum, wanted);
}

static void a_bad_vector_among_short_ones_is_named(void **state) {
  (void)state;
  const char *strays[] = {"[1,,2]", "[1,2",    "[1,2]]", "[1,-]",
                          "[1 2]",  "[1,2,3]", "[1]",    "[1,1e999]"};
  for (size_t i = 0; i < COUNT_OF(strays); i++) {
    fill_column(format("('[1,2]'), ('[3,4]'), (%Q), ('[5,6]')", strays[i]));
    assert_error("SELECT * FROM kmeans('t', 1)", "column \"x\", id 3: ");
  }
}

static void missing_cells(void **state) {
  (void)state;
  assert_mean("(NULL), (''), ('  '), ('NA'), ('n/a'), (' nan '), ('Null'), (3)", "[3]");
  assert_rows("SELECT cluster_number('NA'), cluster_number(NULL), cluster_number('')",
              "NULL|NULL|NULL");
}

static void other_cells_settle_the_mark(void **state) {
  (void)state;
  assert_mean("('1,234'), ('0,5')", "[0.867]");
  assert_mean("('1,234'), ('0.5')", "[617.25]");
  assert_mean("('12.000'), ('870'), ('1.234,5')", "[4701.5]");
  assert_mean("('12.000'), ('3'), ('1.5')", "[5.5]");
  assert_mean("('1,234'), ('1,000,000')", "[500617]");
  assert_mean("('1.234'), ('2.346')", "[1.79]");
  assert_rows("SELECT centroid('1,234', '2,5')", "[1.234,2.5]");
}

static void ambiguous_cells_name_the_option(void **state) {
  (void)state;
  assert_refused("(5), ('1,234')", "'1,234' is ambiguous*option \"decimal\"");
  assert_refused("('1.5'), ('2,5')", "'2,5' has a different decimal mark*option \"decimal\"");
  assert_refused("('12.000'), ('11.500'), ('870')", "'11.500' is ambiguous*option \"decimal\"");
  assert_error("SELECT cluster_number('1,234')", "ambiguous");
  assert_error("SELECT centroid('1.5', '2,5', '1.234')", "ambiguous");
}

static void the_option_settles_the_mark(void **state) {
  (void)state;
  fill_column("('12.000'), ('870'), ('1.500')");
  const char *mean = "SELECT json_extract(cluster_model('t', 'kmeans', 1, json_object('decimal', "
                     "%Q)), '$.centers[0][0]')";
  assert_rows(format(mean, ","), "4790");
  assert_rows(format(mean, "."), "294.5");
  assert_rows("SELECT cluster_number('1.234,5', ','), cluster_number('1,234', '.'), "
              "cluster_number('1,234', ',')",
              "1234.5|1234|1.234");
  assert_error("SELECT cluster_number('1.5', ',')", "not a number with the decimal mark");
  assert_error("SELECT cluster_number('1', ';')", "\"mark\" must be \".\" or \",\"");
}

static void anything_else_names_the_cell(void **state) {
  (void)state;
  const char *cells[] = {"n.d.",    "0x10",    "1 2", "12abc",  "1.2.3", "1,2,3",
                         "12,34.5", "1.234.5", "1e",  "-",      ".",     "Inf",
                         "5 kg",    "(5)",     "$",   "1 2345", "$5%",   "--5"};
  for (size_t i = 0; i < COUNT_OF(cells); i++)
    assert_refused(format("(1), (%Q)", cells[i]), format("'%s' is not a number", cells[i]));
  assert_refused("('1e999')", "is infinite");
  assert_refused("('1' || char(0) || '2')", "is not a number");
  assert_error("SELECT * FROM kmeans('SELECT 17, ''n.d.'' AS income', 1)",
               "kmeans: column \"income\", id 17: 'n.d.' is not a number; ");
  assert_error("SELECT inertia(1, 'x')", "inertia: argument 2: 'x' is not a number");
}

static void messages_stay_plain_text(void **state) {
  (void)state;
  assert_error("SELECT cluster_number(char(27) || '[2J' || char(10, 155) || 'é')",
               "'[?][[]2J [?][?]é' is not");
  assert_error("SELECT cluster_number('a' || printf('%.100c', 'é'))", "éé[?]...' is not a number");
}

static void vectors(void **state) {
  (void)state;
  assert_mean("(x'0000803f00000040'), (x'0000404000008040')", "[2,3]");
  assert_mean("('[1, 2]'), (' [3, 4.0]'), ('[5, null]')", "[2,3]");
  assert_mean("(NULL), (x'0000803f00000040'), (x'0000c07f00000040'), ('[3, 0.1]'), ('')",
              "[2,1.05]");
  const char *center = "SELECT center FROM inertia('SELECT 1, 1, %q', '{\"vector\":\"%s\"}')";
  assert_rows(format(center, "x'01ff80'", "int8"), "[1,-1,-128]");
  assert_rows(format(center, "x'000000000000f83f'", "FLOAT64"), "[1.5]");
  assert_rows("SELECT feature, value FROM cluster_centers(cluster_model('SELECT 1, 7 AS a, ''[8, "
              "9]'' AS v', 'kmeans', 1))",
              "a|7; v[0]|8; v[1]|9");
}

static void vectors_that_start_missing(void **state) {
  (void)state;
  run_sql("CREATE TABLE t(id, a, v, b, u, w); INSERT INTO t VALUES (1, '1,500', NULL, 10, NULL, "
          "'1,000'),"
          "(2, '2,5', '[1, 2, 3]', 20, NULL, 1), (3, 5, '[3, 4, 5]', 30, '[7, 8]', 1)");
  assert_rows("SELECT json_extract(cluster_model('t', 'kmeans', 1, "
              "'{\"missing\":\"mean\",\"weight\":\"w\"}'), '$.centers[0]')",
              "[3,2,3,4,20,7,8]");
}

static void bad_vectors(void **state) {
  (void)state;
  assert_refused("('[1, 2]'), ('[1, 2, 3]')", "has 3 values but earlier rows have 2");
  assert_refused("(x'0000803f00000040'), (1)", "has 1 value but earlier rows have 2");
  assert_refused("(x'000080')", "a BLOB of 3 bytes*option \"vector\"");
  assert_refused("(x'0000807f')", "is infinite");
  assert_refused("(x'')", "empty vector");
  assert_refused("('[]')", "empty vector");
  assert_refused("(zeroblob(4 * 65537))", "more than 65536 features");
  const char *arrays[] = {"[1,", "[[1]]", "[\"1\"]", "[true]"};
  for (size_t i = 0; i < COUNT_OF(arrays); i++)
    assert_refused(format("(%Q)", arrays[i]), "is not a flat JSON array of numbers");
  assert_error("SELECT cluster_number('[1, 2]')", "is a vector");
}

static void weights(void **state) {
  (void)state;
  const char *sizes = "SELECT size, center FROM inertia('SELECT column1, 1, column2 AS w, column3 "
                      "FROM (VALUES %q)', '{\"weight\":\"w\"}')";
  assert_rows(format(sizes, "(1, '0,5', 0), (2, 2, 5), (3, NULL, 99)"), "2.5|[4]");
  assert_error(format(sizes, "(1, 1, 0), (2, -1, 5)"),
               "column \"w\", id 2: -1 is a negative weight");
  assert_error(format(sizes, "(1, 1e31, 0)"), "too large a weight");
  assert_error(format(sizes, "(1, x'0000803f', 0)"), "is not a weight");
  assert_error("SELECT * FROM kmeans('SELECT 1, 2 AS a, 3 AS b', 1, '{\"weight\":\"n\"}')",
               "names \"n\"*columns: a, b");
  assert_error("SELECT * FROM kmeans('SELECT 1, 2 AS a', 1, '{\"weight\":\"a\"}')",
               "no feature beside the weight");
}

static void numbers_as_they_are_printed(void **state) {
  (void)state;
  const char *cases[][2] = {{"$1,200.50", "1200.5"},
                            {"R$ 1.200,50", "1200.5"},
                            {"12 €", "12"},
                            {"12%", "12"},
                            {"12,5\u00a0%", "12.5"},
                            {"\u22123.5", "-3.5"},
                            {"1e\u22122", "0.01"},
                            {"1 200,5", "1200.5"},
                            {"1\u00a0200,500", "1200.5"},
                            {"1\u202f200\u202f000", "1200000"},
                            {"1\u2009200.5", "1200.5"},
                            {"CHF 1'200.50", "1200.5"},
                            {"-$5", "-5"},
                            {"$-5", "-5"},
                            {"($5.25)", "-5.25"},
                            {"£1,200", "1200"},
                            {"\u00a07\u00a0", "7"},
                            {"TRUE", "1"},
                            {"false", "0"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_rows(format("SELECT cluster_number(%Q)", cases[i][0]), cases[i][1]);
    assert_mean(format("(%Q), ('#N/A')", cases[i][0]), format("[%s]", cases[i][1]));
  }
  assert_mean("('$5'), (7), ('$ 9')", "[7]");
  assert_mean("('0'), ('12%'), (0)", "[4]");
  assert_refused("('$5'), ('5 €')", "'5 €' is in a column of mixed units, with $*and €");
  assert_refused("('0.5'), ('0.12'), ('12%')", "mixed units");
  assert_refused("('12.5%'), ('0.12')", "mixed units");
  assert_refused("('12%'), (0.12)", "mixed units");
  assert_refused("('1.200 €'), ('2.500 €')", "ambiguous");
}

static void errors_point_to_the_fix(void **state) {
  (void)state;
  const char *signs[] = {"?", "-", ".", ":"};
  for (size_t i = 0; i < COUNT_OF(signs); i++)
    assert_refused(format("(1), (%Q)", signs[i]), "\"missing_values\"");
  assert_refused("('red')", "\"categorical\"*\"gower\"");
  assert_null(strstr(sqlite3_errmsg(db), "--skip"));
  assert_refused("('2024-01-31 10:00')", "is a date*julianday");
  assert_null(strstr(sqlite3_errmsg(db), "--skip"));
  assert_error("SELECT * FROM kmeans('SELECT 1, ''1,5'', ''2.5'' ', 1, '{\"decimal\":\",\"}')",
               "cluster_number");
}

static void more_values_may_mean_missing(void **state) {
  (void)state;
  const char *options = "'{\"missing_values\":[\"?\",\"n.d.\",-999,\"99\"],\"k\":1}'";
  fill_column("(1), (' ? '), ('N.D.'), (-999), ('-999,0'), (99.0), ('[-999]'), (x'00c079c4'), (3)");
  run_sql(format("CREATE TABLE m AS SELECT kmeans_fit(%s, x) AS model FROM t", options));
  assert_rows("SELECT json_extract(model, '$.centers', '$.skipped', '$.format') FROM m",
              "[[[2]],7,2]");
  assert_rows("SELECT count(cluster_predict(model, x)) FROM t, m", "2");
  assert_rows("SELECT count(cluster) FROM m, cluster_assign('t', model)", "2");
  assert_rows("SELECT count(cluster) FROM m, cluster_assign('t', model, "
              "'{\"missing_values\":[\"?\",\"n.d.\"]}')",
              "7");
  assert_error("SELECT cluster_predict(json_set(model, '$.format', 1), '?') FROM m",
               "'?' is not a number");
  assert_rows("SELECT count(cluster) FROM kmeans('VALUES (1, 1, -1), (2, 2, 1)', 1, "
              "'{\"weight\":\"column3\",\"missing_values\":-1}')",
              "1");
  const char *doubtful = "SELECT count(cluster) FROM kmeans('VALUES (1, ''9.999''), (2, 5)', 1, "
                         "'{\"missing_values\":[9999]%s}')";
  assert_error(format(doubtful, ""), "may be one of the \"missing_values\"*\"decimal\"");
  assert_rows(format(doubtful, ",\"decimal\":\",\""), "1");
  assert_rows(format(doubtful, ",\"decimal\":\".\""), "2");
  assert_error("SELECT * FROM kmeans('t', 1, '{\"missing_values\":[true]}')", "texts and numbers");
}

static void gower_reads_numbers_by_the_same_rules(void **state) {
  (void)state;
  const char *distances = "SELECT distance FROM distance_matrix('t', '{\"metric\":\"gower\"%s}')";
  fill_column("('10%'), ('11%'), ('90%')");
  assert_rows(format(distances, ""), "0.0125; 1; 0.9875");
  fill_column("('TRUE'), ('maybe'), ('true')");
  assert_rows(format(distances, ""), "1; 0; 1");
  fill_column("('2024-01-31'), ('2024-02-01')");
  assert_error(format(distances, ""), "julianday*\"categorical\"");
  assert_rows(format(distances, ",\"categorical\":\"x\""), "1");
  fill_column("('EU'), ('NA'), ('AS')");
  assert_error(format(distances, ""), "'NA' is ambiguous*\"missing_values\"");
  assert_rows(format(distances, ",\"missing_values\":\"NA\""), "1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(numbers_as_text),
      SQL_TEST(a_column_of_fractions_still_checks_each_cell),
      SQL_TEST(many_short_json_vectors),
      SQL_TEST(a_bad_vector_among_short_ones_is_named),
      SQL_TEST(missing_cells),
      SQL_TEST(other_cells_settle_the_mark),
      SQL_TEST(ambiguous_cells_name_the_option),
      SQL_TEST(the_option_settles_the_mark),
      SQL_TEST(anything_else_names_the_cell),
      SQL_TEST(messages_stay_plain_text),
      SQL_TEST(vectors),
      SQL_TEST(vectors_that_start_missing),
      SQL_TEST(bad_vectors),
      SQL_TEST(weights),
      SQL_TEST(numbers_as_they_are_printed),
      SQL_TEST(errors_point_to_the_fix),
      SQL_TEST(more_values_may_mean_missing),
      SQL_TEST(gower_reads_numbers_by_the_same_rules),
  };
  return cmocka_run_group_tests_name("cells", tests, NULL, NULL);
}
