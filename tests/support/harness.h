/* Running SQL against the built extension, and checking what comes back. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sqlite3.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Each test gets a fresh database, in which tick(x) returns x and counts its calls. */
extern sqlite3 *db;
extern int ticks;
int open_database(void **state);
int close_database(void **state);
#define SQL_TEST(test) cmocka_unit_test_setup_teardown(test, open_database, close_database)

extern const char *extension; /* the library that connections load */
sqlite3 *connect_to(const char *path);

/* As sqlite3_mprintf. This and every other returned text lasts until the test ends. */
const char *format(const char *pattern, ...);
void *test_memory(size_t size);
const char *read_file(const char *path);

void run_sql(const char *sql);
/* Columns are joined by "|" and rows by "; ". */
const char *rows_of(const char *sql);
double number_of(const char *sql);

/* Numbers must agree to 1e-9 of their size; one written after "~" must round to its digits. */
void check_text(const char *actual, const char *expected, const char *about, const char *file,
                int line);
void check_error(const char *sql, const char *pattern, const char *file, int line);
#define assert_rows(sql, expected) check_text(rows_of(sql), expected, sql, __FILE__, __LINE__)
/* To the last digit that SQLite prints, and there must be a row. */
#define assert_same_rows(sql, other) check_same_rows(sql, other, __FILE__, __LINE__)
/* Where the two may differ by rounding. */
#define assert_similar_rows(sql, other) check_similar_rows(sql, other, __FILE__, __LINE__)
void check_same_rows(const char *sql, const char *other, const char *file, int line);
void check_similar_rows(const char *sql, const char *other, const char *file, int line);
#define assert_near(actual, expected)                                                              \
  check_text(format("%!.17g", actual), format("%!.17g", expected), #actual, __FILE__, __LINE__)
/* The message must match the pattern, in which * stands for any text. */
#define assert_error(sql, pattern) check_error(sql, pattern, __FILE__, __LINE__)

/* As the shell's .import: every column is TEXT. */
void import_csv(const char *path, const char *table);
/* The instruction sets that this processor has, ending with NULL. */
const char **instruction_sets(void);

#endif
