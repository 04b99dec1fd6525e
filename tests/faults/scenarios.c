#include "faults/scenarios.h"

#include <stdlib.h>
#include <string.h>

static Scenario scenario_of(const char *line) {
  const char *last = strrchr(line, ';');
  return (Scenario){last ? format("%.*s", (int)(last - line), line) : "", last ? last + 1 : line,
                    strstr(line, "large_") != NULL,
                    strstr(line, "cluster_save") || strstr(line, "UPDATE")};
}

const Scenario *load_scenarios(void) {
  enum { MOST_SCENARIOS = 300 };
  Scenario *scenarios = test_memory(MOST_SCENARIOS * sizeof *scenarios);
  size_t count = 0;
  const char *wanted = getenv("SCENARIO");
  run_sql(read_file("tests/faults/tables.sql"));
  char *rest =
      (char *)format("%s\n%s", rows_of("SELECT group_concat(example, char(10)) FROM cluster_help"),
                     read_file("tests/faults/scenarios.sql"));
  while (rest) {
    const char *line = strsep(&rest, "\n");
    if (*line && *line != '-' && (!wanted || strstr(line, wanted)))
      scenarios[count++] = scenario_of(line);
    assert_true(count < MOST_SCENARIOS);
  }
  assert_true(count > 0);
  return scenarios;
}

int copy_tables(sqlite3 *from, sqlite3 *to) {
  sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
  sqlite3_backup_step(backup, -1);
  return sqlite3_backup_finish(backup);
}

static void digest_bytes(uint64_t *digest, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    *digest = (*digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
  ++*digest;
}

int digest_statement(sqlite3 *connection, const char *sql, uint64_t *digest) {
  sqlite3_stmt *statement = NULL;
  int code = sqlite3_prepare_v2(connection, sql, -1, &statement, NULL);
  *digest = 1;
  while (code == SQLITE_OK && sqlite3_step(statement) == SQLITE_ROW) {
    for (int c = 0; c < sqlite3_column_count(statement); c++) {
      int type = sqlite3_column_type(statement, c);
      double number = type <= SQLITE_FLOAT ? sqlite3_column_double(statement, c) : type;
      const void *text = type == SQLITE_TEXT ? sqlite3_column_text(statement, c) : (void *)"";
      if (!text) code = SQLITE_NOMEM;
      digest_bytes(digest, &number, sizeof number);
      digest_bytes(digest, text, text ? strlen(text) : 0);
    }
  }
  int last = sqlite3_finalize(statement);
  return code == SQLITE_OK ? last : code;
}

sqlite3 *open_scenario(const Scenario *scenario) {
  sqlite3 *connection = connect_to(":memory:");
  assert_int_equal(copy_tables(db, connection), SQLITE_OK);
  if (sqlite3_exec(connection, "SELECT cluster_config('threads', 1)", NULL, NULL, NULL) ||
      sqlite3_exec(connection, scenario->setup, NULL, NULL, NULL))
    fail_msg("%s: %s", scenario->setup, sqlite3_errmsg(connection));
  return connection;
}

uint64_t digest_database(sqlite3 *connection) {
  const char *const queries[] = {
      "SELECT sql FROM sqlite_master UNION ALL SELECT sql FROM temp.sqlite_master",
      "SELECT * FROM small", "SELECT * FROM keyed", "SELECT * FROM models",
      "SELECT * FROM cluster_models"};
  uint64_t total = 0;
  for (size_t i = 0; i < COUNT_OF(queries); i++) {
    uint64_t digest = 0;
    if (digest_statement(connection, queries[i], &digest) != SQLITE_OK)
      fail_msg("%s: %s", queries[i], sqlite3_errmsg(connection));
    total = 31 * total + digest;
  }
  return total;
}
