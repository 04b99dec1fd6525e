/* Options, settings and help. */
#include "support/samples.h"

static const char *with_options(const char *options) {
  return format("SELECT cluster FROM kmeans('VALUES (1, 0, 1), (2, 1, 0), (3, 9, 9)', 2, %Q)",
                options);
}

static void accepted_spellings(void **state) {
  (void)state;
  const char *options[] = {NULL,
                           "",
                           " {} ",
                           "{\"SCALE\":\"ZScore\"}",
                           "{\"weight\":null}",
                           "{\"restarts\":2.0,\"seed\":-5,\"tol\":0}",
                           "{\"init\":\"[[0,0],[9,9]]\"}"};
  for (size_t i = 0; i < COUNT_OF(options); i++) assert_rows(with_options(options[i]), "1; 1; 2");
  assert_rows("SELECT max(cluster) FROM kmeans('VALUES (1, 0), (2, 1)', '2')", "2");
}

static void mistakes_say_what_is_accepted(void **state) {
  (void)state;
  const char *cases[][2] = {
      {"{\"scal\":\"zscore\"}",
       "kmeans: unknown option \"scal\"; the options are normalize, scale, metric, *tol"},
      {"{\"k\":3}", "\"k\" does not apply here; the options are"},
      {"{\"scale\":\"z\"}",
       "\"scale\" must be \"none\", \"zscore\", \"range\" or \"robust\", not 'z'"},
      {"{\"scale\":\"none\",\"Scale\":\"range\"}", "given twice"},
      {"{\"metric\":\"chebyshev\"}", "\"chebyshev\" does not apply*euclidean, sqeuclidean, "
                                     "manhattan, mahalanobis, correlation, cosine"},
      {"{\"restarts\":0}", "\"restarts\" must be a whole number from 1"},
      {"{\"restarts\":true}", "not 'true'"},
      {"{\"max_iter\":-1}", "\"max_iter\" must be a whole number from 0"},
      {"{\"tol\":-1}", "\"tol\" must be a number, 0 or more"},
      {"{\"seed\":1.5}", "\"seed\" must be an integer"},
      {"{\"init\":\"best\"}", "\"init\" must be \"kmeans++\", *or an array of centres"},
      {"{\"init\":[[0,0],[1]]}", "\"init\" must be"},
      {"{\"init\":[[0,0]]}", "has 1 centres but k is 2"},
      {"{\"init\":[0,1]}", "1 values each but the rows have 2 features"},
      {"{\"init\":[[0,0],[1,1]],\"metric\":\"cosine\"}", "centre 1: the row is a zero vector"},
      {"{\"init\":[[0,0],[1,1e300]]}", "centre 2: *beyond 1e100"},
      {"{scale", "must be one JSON object"},
      {"[1]", "must be one JSON object"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) assert_error(with_options(cases[i][0]), cases[i][1]);
  const char *bad_k[] = {"0", "-1", "1.5", "NULL", "'auto'", "1e18"};
  for (size_t i = 0; i < COUNT_OF(bad_k); i++)
    assert_error(format("SELECT * FROM kmeans('VALUES (1, 0)', %s)", bad_k[i]),
                 "k must be a whole number");
  assert_error("SELECT cluster_model('VALUES (1, 0)', 'means', 1)",
               "\"method\" must be *\"kmeans\"");
  assert_error("SELECT * FROM inertia('VALUES (1, 1, 0)', '{\"restarts\":2}')", "does not apply");
}

static void the_seed_matters(void **state) {
  (void)state;
  Sample sample = make_sample(SHAPE_UNIFORM, 200, 2, 1, false);
  const char *call = "kmeans(%s, 9, '{\"init\":\"random\",\"seed\":%d}')";
  assert_string_not_equal(labels_of(format(call, sample.source, 1)),
                          labels_of(format(call, sample.source, 2)));
}

static void settings_belong_to_the_connection(void **state) {
  (void)state;
  const char *threads = rows_of("SELECT cluster_config('threads')");
  assert_rows("SELECT cluster_config('progress'), cluster_config('memory_limit') > 1e6", "0|1");
  assert_rows("SELECT cluster_config('THREADS', 77), cluster_config('progress', 1), "
              "cluster_config('instruction_set', 'Plain')",
              "77|1|plain");
  assert_error("SELECT cluster_config('threads', 0)", "from 1 to 1024");
  assert_error("SELECT cluster_config('memory_limit', 'lots')", "whole number");
  assert_error("SELECT cluster_config('instruction_set', 'mmx')", "on this processor*\"plain\"");
  assert_error("SELECT cluster_config('cores')", "\"threads\", \"memory_limit\"");
  assert_error("SELECT cluster_config()", "call it as cluster_config(name ");
  sqlite3 *first = db;
  db = connect_to(":memory:");
  assert_rows("SELECT cluster_config('threads')", threads);
  sqlite3_close(db);
  db = first;
  assert_rows("SELECT cluster_config('threads'); SELECT cluster_config('threads', NULL)",
              format("77; %s", threads));
}

static void help_covers_every_function(void **state) {
  (void)state;
  const char *listed = "SELECT name FROM pragma_function_list WHERE NOT builtin UNION SELECT name "
                       "FROM pragma_module_list";
  sqlite3 *plain = NULL;
  sqlite3_stmt *names = NULL;
  assert_int_equal(sqlite3_open(":memory:", &plain), SQLITE_OK);
  assert_int_equal(sqlite3_prepare_v2(plain, listed, -1, &names, NULL), SQLITE_OK);
  run_sql(format("CREATE TABLE added AS %s", listed));
  while (sqlite3_step(names) == SQLITE_ROW)
    run_sql(format("DELETE FROM added WHERE name = %Q", sqlite3_column_text(names, 0)));
  sqlite3_finalize(names);
  sqlite3_close(plain);
  assert_rows("SELECT name FROM added WHERE name <> 'tick' AND name NOT GLOB 'clustering_*' AND "
              "name NOT GLOB "
              "'pragma_*' AND name NOT GLOB 'json*' ORDER BY name",
              rows_of("SELECT DISTINCT name FROM cluster_help ORDER BY name"));
  assert_rows("SELECT signature FROM cluster_help WHERE name = 'inertia'",
              "inertia(labelled [, options [, parameter, ...]]); inertia(x, ...)");
  assert_rows("SELECT instr(options, 'scale: \"none\", \"zscore\"') > 0, instr(options, 'gower') "
              "FROM cluster_help WHERE name = 'kmeans'",
              "1|0");
  for (int i = 1; i <= number_of("SELECT count(*) FROM cluster_help"); i++)
    assert_true(*rows_of(rows_of(
        format("SELECT example FROM cluster_help WHERE rowid = %d AND instr(example, name)", i))));
  assert_rows("SELECT cluster_version() GLOB '[0-9]*.[0-9]*.[0-9]*'", "1");
}

static void help_gives_each_methods_meaning(void **state) {
  (void)state;
  assert_rows("SELECT options GLOB '*tol: *k-means stops*tol: *a mixture stops*', "
              "options GLOB '*init: *k-means starts*init: *a mixture starts*' FROM cluster_help "
              "WHERE name = 'cluster_model'",
              "1|1");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(accepted_spellings),         SQL_TEST(mistakes_say_what_is_accepted),
      SQL_TEST(the_seed_matters),           SQL_TEST(settings_belong_to_the_connection),
      SQL_TEST(help_covers_every_function), SQL_TEST(help_gives_each_methods_meaning),
  };
  return cmocka_run_group_tests_name("options", tests, NULL, NULL);
}
