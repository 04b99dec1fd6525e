/* The examples and the manual, in the real sqlite3 shell. */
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

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(examples_print_their_expected_output),
      SQL_TEST(documented_examples_print_what_they_show),
  };
  return cmocka_run_group_tests_name("shell", tests, NULL, NULL);
}
