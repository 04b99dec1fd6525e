#include "support/harness.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

sqlite3 *db;
int ticks;
const char *extension = EXTENSION;

static void **kept;
static size_t kept_count;

static void *keep(void *memory) {
  kept = sqlite3_realloc64(kept, (kept_count + 1024) / 1024 * 1024 * sizeof *kept);
  return kept[kept_count++] = memory;
}

void *test_memory(size_t size) {
  return memset(keep(sqlite3_malloc64(size + 1)), 0, size);
}

static void tick(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  ticks++;
  sqlite3_result_value(context, values[0]);
}

sqlite3 *connect_to(const char *path) {
  sqlite3 *connection = NULL;
  char *error = NULL;
  assert_int_equal(sqlite3_open_v2(path, &connection,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI,
                                   NULL),
                   SQLITE_OK);
  sqlite3_enable_load_extension(connection, 1);
  if (sqlite3_load_extension(connection, extension, NULL, &error) != SQLITE_OK)
    fail_msg("%s", error);
  sqlite3_create_function(connection, "tick", 1, SQLITE_UTF8, NULL, tick, NULL, NULL);
  return connection;
}

int open_database(void **state) {
  (void)state;
  ticks = 0;
  db = connect_to(":memory:");
  return 0;
}

/* Closing fails if the extension has left a statement open. */
int close_database(void **state) {
  (void)state;
  while (kept_count > 0) sqlite3_free(kept[--kept_count]);
  sqlite3_free(kept);
  kept = NULL;
  return sqlite3_close(db);
}

const char *format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char *text = sqlite3_vmprintf(pattern, arguments);
  va_end(arguments);
  return keep(text);
}

static const char *finish(sqlite3_str *text) {
  char *finished = sqlite3_str_finish(text);
  return finished ? keep(finished) : "";
}

const char *read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  sqlite3_str *text = sqlite3_str_new(NULL);
  char buffer[4096];
  for (size_t length; (length = fread(buffer, 1, sizeof buffer, file)) > 0;)
    sqlite3_str_append(text, buffer, (int)length);
  assert_int_equal(fclose(file), 0);
  return finish(text);
}

void run_sql(const char *sql) {
  if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
    fail_msg("%.600s\n  failed: %s", sql, sqlite3_errmsg(db));
}

static int append_row(void *context, int count, char **values, char **names) {
  (void)names;
  sqlite3_str *text = context;
  for (int c = 0; c < count; c++)
    sqlite3_str_appendf(text, "%s%s",
                        c                          ? "|"
                        : sqlite3_str_length(text) ? "; "
                                                   : "",
                        values[c] ? values[c] : "NULL");
  return 0;
}

const char *rows_of(const char *sql) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  int code = sqlite3_exec(db, sql, append_row, text, NULL);
  const char *rows = finish(text);
  if (code != SQLITE_OK) fail_msg("%.600s\n  failed: %s", sql, sqlite3_errmsg(db));
  return rows;
}

double number_of(const char *sql) {
  sqlite3_stmt *statement = NULL;
  sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
  bool found =
      sqlite3_step(statement) == SQLITE_ROW && sqlite3_column_type(statement, 0) != SQLITE_NULL;
  double number = sqlite3_column_double(statement, 0);
  sqlite3_finalize(statement);
  if (!found) fail_msg("%.600s\n  gave no number: %s", sql, sqlite3_errmsg(db));
  return number;
}

static bool starts_number(const char *text) {
  return isdigit((unsigned char)text[*text == '-']);
}

static bool numbers_agree(const char **actual, const char **expected) {
  bool rounded = **expected == '~';
  const char *start = *expected + rounded;
  double wanted = strtod(start, (char **)expected);
  double found = strtod(*actual, (char **)actual);
  const char *point = memchr(start, '.', (size_t)(*expected - start));
  double half_unit = 0.501 * pow(10, point ? (double)(point + 1 - *expected) : 0);
  return fabs(found - wanted) <=
         (rounded ? half_unit : 1e-9 * fabs(wanted) + (wanted == 0 ? 1e-12 : 0));
}

void check_text(const char *actual, const char *expected, const char *about, const char *file,
                int line) {
  const char *left = actual;
  const char *right = expected;
  bool same = true;
  while (same && (*left || *right))
    same = starts_number(left) && starts_number(right + (*right == '~'))
               ? numbers_agree(&left, &right)
               : *left++ == *right++;
  if (same) return;
  print_error("%.300s\n      gave: %.300s\n  expected: %.300s\n", about,
              left - actual > 200 ? left - 50 : actual,
              left - actual > 200 && right - expected > 50 ? right - 50 : expected);
  _fail(file, line);
}

static const char *expected_rows(const char *sql, const char *file, int line) {
  const char *rows = rows_of(sql);
  if (*rows) return rows;
  print_error("%.300s\n  gave nothing to compare with\n", sql);
  _fail(file, line);
  return rows;
}

void check_similar_rows(const char *sql, const char *other, const char *file, int line) {
  check_text(rows_of(sql), expected_rows(other, file, line), sql, file, line);
}

void check_same_rows(const char *sql, const char *other, const char *file, int line) {
  const char *expected = expected_rows(other, file, line);
  const char *actual = rows_of(sql);
  if (strcmp(actual, expected) == 0) return;
  print_error("%.300s\n      gave: %.300s\n  expected: %.300s\n", sql, actual, expected);
  _fail(file, line);
}

void check_error(const char *sql, const char *pattern, const char *file, int line) {
  int code = sqlite3_exec(db, sql, NULL, NULL, NULL);
  if (code != SQLITE_OK && sqlite3_strglob(format("*%s*", pattern), sqlite3_errmsg(db)) == 0)
    return;
  print_error("%.600s\n      gave: %s\n  expected: %s\n", sql, sqlite3_errmsg(db), pattern);
  _fail(file, line);
}

void import_csv(const char *path, const char *table) {
  char *rest = (char *)read_file(path);
  const char *replace = "SELECT replace(%Q, ',', %Q)";
  run_sql(format("CREATE TABLE %s(%s TEXT)", table,
                 rows_of(format(replace, strsep(&rest, "\n"), " TEXT,"))));
  while (rest && *rest)
    run_sql(format("INSERT INTO %s VALUES ('%s')", table,
                   rows_of(format(replace, strsep(&rest, "\n"), "','"))));
}

const char **instruction_sets(void) {
  static const char *const known[] = {"avx512", "avx2", "neon", "plain"};
  static const char *found[COUNT_OF(known) + 1];
  size_t count = 0;
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (sqlite3_exec(db, format("SELECT cluster_config('instruction_set', %Q)", known[i]), NULL,
                     NULL, NULL) == SQLITE_OK)
      found[count++] = known[i];
  run_sql("SELECT cluster_config('instruction_set', NULL)");
  assert_true(count > 0);
  found[count] = NULL;
  return found;
}
