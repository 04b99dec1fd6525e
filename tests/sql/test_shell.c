/* The examples, in the real sqlite3 shell. */
#include "support/harness.h"

#include <glob.h>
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

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(examples_print_their_expected_output),
  };
  return cmocka_run_group_tests_name("shell", tests, NULL, NULL);
}
