/* The examples, the recipes and the manual, in the real sqlite3 shell. */
#include "support/harness.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OUTPUT EXTENSION ".out"

static const char *output_of(const char *command) {
  /* The commands are this file's own. */
  int status = system(format("%s > " OUTPUT " 2>&1", command)); // NOLINT(cert-env33-c)
  const char *output = read_file(OUTPUT);
  if (status != 0) fail_msg("%s\n%s", command, output);
  return output;
}

static void examples_print_their_expected_output(void **state) {
  (void)state;
  glob_t scripts;
  assert_int_equal(glob("examples/*.sql", 0, NULL, &scripts), 0);
  for (size_t i = 0; i < scripts.gl_pathc; i++) {
    const char *script = scripts.gl_pathv[i];
    const char *output = output_of(format(
        "sed 's|build/clustering|%s|' %s | %s -bail :memory:", EXTENSION, script, SHELL_PROGRAM));
    assert_string_equal(output, read_file(format("%.*s.out", (int)strlen(script) - 4, script)));
  }
  globfree(&scripts);
}

/* In the build folder, since a recipe may write a file. */
static const char *run_recipe(const char *before, const char *recipe, const char *after) {
  FILE *file = fopen(OUTPUT ".sql", "w");
  char *path = realpath(format("sql/%s.sql", recipe), NULL);
  assert_true(fprintf(file,
                      ".load " EXTENSION
                      "\n.cd build\n%s\n.read '%s'\n.mode list\n.headers off\n%s\n",
                      before, path, after) > 0 &&
              fclose(file) == 0);
  free(path);
  return output_of("(rm -f " OUTPUT ".db; " SHELL_PROGRAM " " OUTPUT ".db < " OUTPUT
                   ".sql || true)");
}

static void a_trigger_labels_new_rows(void **state) {
  (void)state;
  const char *keys[] = {"", "WITHOUT ROWID"};
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    assert_string_equal(
        run_recipe(format("CREATE TABLE \"it's\"(a, b, x, PRIMARY KEY (a, b)) %s;"
                          "INSERT INTO \"it's\" VALUES (1, 1, 0), (1, 2, 1), (2, 1, 9);"
                          "SELECT 1 WHERE cluster_save('it''s', '2 * x', 'kmeans', 2, "
                          "'{\"model_table\":\"m\"}') IS NULL;\n"
                          ".parameter set :table \"it's\"\n.parameter set :features '2 * x'\n"
                          ".parameter set :column qcl_1\n.parameter set :model_table m",
                          keys[i]),
                   "label_new_rows",
                   "INSERT INTO \"it's\"(a, b, x) VALUES (2, 2, 6), (3, 1, 3), (3, 2, NULL);"
                   "SELECT group_concat(ifnull(qcl_1, '-')) FROM \"it's\";"),
        "1,1,2,2,1,-\n");
}

static void reports_take_any_column_names_and_name_a_missing_parameter(void **state) {
  (void)state;
  const char *table = "CREATE TABLE report(id, cluster, \"an age\"); INSERT INTO report VALUES (1, "
                      "0, 20), (2, 0, 22), (3, 0, 60), (4, 0, 62);\n"
                      ".parameter set :table main.report\n.parameter set :id id\n.parameter set "
                      ":features '[an age]'";
  const char *recipes[][2] = {{"hierarchical_report", "*an age*21.0*an age*61.0*"},
                              {"kmeans_report", "*an age*1600.0*800.0*"}};
  for (size_t i = 0; i < COUNT_OF(recipes); i++) {
    assert_int_equal(
        sqlite3_strglob(recipes[i][1],
                        run_recipe(format("%s\n.parameter set :k 2", table), recipes[i][0], "")),
        0);
    assert_int_equal(
        sqlite3_strglob("*set the parameters*:k (19)\n", run_recipe(table, recipes[i][0], "")), 0);
  }
}

static void no_trigger_is_made_that_would_break_inserts(void **state) {
  (void)state;
  const char *mistakes[][2] = {
      {":features x", "*2 features*got 1*"},    {":features 'y, x'", "*in its order*"},
      {":features z", "*no such column: z*"},   {":column other", "*no model is stored*"},
      {":model_table n", "*no such table: n*"}, {":table NULL", "*set the parameters*"}};
  for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
    const char *output = run_recipe(
        format("CREATE TABLE t(x, y, other); INSERT INTO t(x, y) VALUES (0, 1), (9, 2);"
               "SELECT cluster_save('t', 'x, y', 'kmeans', 2, '{\"model_table\":\"m\"}');\n"
               ".parameter set :table t\n.parameter set :features 'x, y'\n.parameter set :column "
               "qcl_1\n"
               ".parameter set :model_table m\n.parameter set %s",
               mistakes[i][0]),
        "label_new_rows", "");
    if (sqlite3_strglob(mistakes[i][1], output) != 0) fail_msg("%s", output);
    assert_string_equal(output_of(SHELL_PROGRAM
                                  " " OUTPUT
                                  ".db \"SELECT name FROM sqlite_master WHERE type = 'trigger'\""),
                        "");
  }
}

static void a_side_table_holds_any_methods_memberships(void **state) {
  (void)state;
  const char *methods[] = {"NULL", "GMM", "kmedoids", "dynamic_clouds", "single"};
  for (size_t i = 0; i < COUNT_OF(methods); i++)
    assert_string_equal(
        run_recipe(
            format("CREATE VIEW v(name, x) AS VALUES ('a', 0), ('b', 1), ('c', 2), ('d', 10), "
                   "('e', 11), ('f', 12), ('g', NULL);\n"
                   ".parameter set :source v\n.parameter set :k 2\n.parameter set :method %s",
                   methods[i]),
            "side_table", "SELECT group_concat(id || ifnull(cluster, '-')) FROM cluster_members;"),
        "|1\n1|3\n2|3\na1,b1,c1,d2,e2,f2,g-\n");
}

/* R: quantile(c(1, 2, 4, 10), 0.2) is 1.6. */
static void targets_are_percentiles_as_in_r(void **state) {
  (void)state;
  const char *values = "CREATE TEMP VIEW cluster_values(cluster, value) AS VALUES (1, '10'), (1, "
                       "'2'), (1, '4,0'), (1, 1), (1, ''), (2, 7), (NULL, 3);";
  assert_string_equal(
      run_recipe(format("%s\n.parameter set :percentile 20", values), "cluster_targets", ""),
      "1|4|1.6\n2|1|7.0\n");
  assert_non_null(strstr(run_recipe(values, "cluster_targets", ""), "set :percentile"));
  values = "CREATE TEMP VIEW cluster_values(cluster, value) AS VALUES (1, '12.000'), (1, '870'), "
           "(1, '15.500');\n.parameter set :percentile 50";
  assert_non_null(strstr(run_recipe(values, "cluster_targets", ""), "decimal"));
  assert_string_equal(
      run_recipe(format("%s\n.parameter set :decimal ,", values), "cluster_targets", ""),
      "1|3|12000.0\n");
}

static const char *fit_of_file(const char *contents, const char *import) {
  FILE *file = fopen(OUTPUT ".csv", "w");
  assert_true(fputs(contents, file) >= 0 && fclose(file) == 0);
  file = fopen(OUTPUT ".sql", "w");
  assert_true(
      fprintf(
          file,
          ".load " EXTENSION "\n.mode csv\n%s " OUTPUT ".csv t\n.mode list\n"
          "SELECT group_concat(value, ' ') FROM cluster_centers(cluster_model('t', 'kmeans', 2));",
          import) > 0 &&
      fclose(file) == 0);
  return output_of("(" SHELL_PROGRAM " :memory: < " OUTPUT ".sql || true)");
}

static void files_as_people_save_them_give_the_clean_result_or_the_cause(void **state) {
  (void)state;
  const char *clean = "*1.5 1000.0 9.25 21500.0\n";
  const char *semicolons = "nome;área;vendas\na;1;870\nb;2;1.130\nc;9,25;21.500\n";
  const char *titled = "Sales by shop,,\nname,area,sales\na,1,870\nb,2,1130\nc,9.25,21500\n";
  const char *cases[][3] = {
      {"name,area,sales\na,1,870\nb,2,1130\nc,9.25,21500\n", ".import", clean},
      {"\xef\xbb\xbfname,área,preço\r\na,1,870\r\nb,2,1130\r\nc,9.25,21500\r\n", ".import", clean},
      {"name,area,sales\na, 1 ,870\t\n\n,,\nb,2,\"1,130\"\nc,9.25,\"21,500\"\n\n", ".import",
       clean},
      {"name,area,sales\na,1,870\nb,2,\"1,130\"\nc,9,\"21,500\"\n", ".import",
       "*1,130*\"decimal\"*"},
      {semicolons, ".separator ;\n.import", clean},
      {"name,area,sales\na,1,870\nb,2,1\u00a0130\nc,9.25,21 500\n", ".import", clean},
      {"name,area,sales,\na,1,$870,\nb,2,\"$1,130\",\nc,9.25,\"$21,500\",\n", ".import", clean},
      {"name,area,sales\ra,1,870\rb,2,1130\r", ".import", "*bare CR*"},
      {semicolons, ".import", "*\"nome;área;vendas\"*separator*"},
      {titled, ".import", "*'area' is not a number*title*--skip*"},
      {titled, ".import --skip 1", clean},
      {"Sales by shop\nname,area,sales\na,1,870\n", ".import", "*only 1 column*title*--skip*"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *output = fit_of_file(cases[i][0], cases[i][1]);
    if (sqlite3_strglob(cases[i][2], output) != 0) fail_msg("%s\ngives %s", cases[i][0], output);
  }
}

/* Runs a page's sql blocks in one shell, with iris loaded. Lines that start with "-- " are the
 * output that the page shows. */
static void check_page(const char *path) {
  const char *script = strcmp(path, "README.md") ? ".import --csv examples/iris.csv iris\n" : "";
  const char *shown = "";
  bool in_sql = false;
  for (char *rest = (char *)read_file(path); rest;) {
    const char *line = strsep(&rest, "\n");
    if (strncmp(line, "```", 3) == 0)
      in_sql = strcmp(line, "```sql") == 0;
    else if (in_sql && strncmp(line, "--", 2) == 0)
      shown = format("%s%s\n", shown, line + (line[2] ? 3 : 2));
    else if (in_sql && strncmp(line, ".load", 5) != 0)
      script = format("%s%s\n", script, line);
  }
  FILE *file = fopen(OUTPUT ".sql", "w");
  assert_true(fprintf(file, ".load %s\n%s", EXTENSION, script) > 0 && fclose(file) == 0);
  const char *output = output_of(SHELL_PROGRAM " -bail :memory: < " OUTPUT ".sql");
  if (strcmp(output, shown) != 0)
    fail_msg("%s shows\n%s\nbut its examples print\n%s", path, shown, output);
}

static void documented_examples_print_what_they_show(void **state) {
  (void)state;
  glob_t pages;
  assert_int_equal(glob("docs/*.md", 0, NULL, &pages), 0);
  check_page("README.md");
  for (size_t i = 0; i < pages.gl_pathc; i++) check_page(pages.gl_pathv[i]);
  globfree(&pages);
}

static void the_reference_is_that_of_cluster_help(void **state) {
  (void)state;
  assert_string_equal(read_file("docs/reference.md"),
                      output_of(SHELL_PROGRAM " -bail :memory: '.load " EXTENSION
                                              "' '.read tests/tools/write_reference.sql'"));
}

static void the_manuals_picture_is_what_is_drawn_today(void **state) {
  (void)state;
  run_sql("CREATE TABLE expected(name, value)");
  run_sql(read_file("tests/reference/from_r.sql"));
  assert_string_equal(
      read_file("docs/dendrogram.svg"),
      rows_of("SELECT plot_dendrogram('countries', 'ward', json_object('format', 'svg', 'k', 3, "
              "'title', 'Twelve EU countries, by GNP and farming'))"));
}

/* The C library's inexact functions differ between systems, and even between processors. */
static void no_result_depends_on_the_c_librarys_mathematics(void **state) {
  (void)state;
  const char *imported = output_of("nm -D -u " EXTENSION);
  assert_non_null(strstr(imported, " realloc"));
  const char *inexact[] = {"exp",  "log",    "pow",  "sin",   "cos", "tan",
                           "atan", "lgamma", "cbrt", "hypot", "erf"};
  for (size_t i = 0; i < COUNT_OF(inexact); i++)
    assert_null(strstr(imported, format(" %s", inexact[i])));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(examples_print_their_expected_output),
      SQL_TEST(a_trigger_labels_new_rows),
      SQL_TEST(reports_take_any_column_names_and_name_a_missing_parameter),
      SQL_TEST(no_trigger_is_made_that_would_break_inserts),
      SQL_TEST(a_side_table_holds_any_methods_memberships),
      SQL_TEST(targets_are_percentiles_as_in_r),
      SQL_TEST(files_as_people_save_them_give_the_clean_result_or_the_cause),
      SQL_TEST(documented_examples_print_what_they_show),
      SQL_TEST(the_reference_is_that_of_cluster_help),
      SQL_TEST(the_manuals_picture_is_what_is_drawn_today),
      SQL_TEST(no_result_depends_on_the_c_librarys_mathematics),
  };
  return cmocka_run_group_tests_name("shell", tests, NULL, NULL);
}
