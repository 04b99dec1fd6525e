/* Times one SQL statement as a host would run it: prepare, step, and fetch every column.
 *
 * Usage: time_statement EXTENSION DATABASE SETUP BETWEEN SQL RUNS LEAST MOST OUTPUT
 * Prints the seconds of each run. They go on for between LEAST and MOST seconds. One more run, not
 * timed, writes the result to OUTPUT as doubles. Then come the most seconds in it between two
 * chances to cancel, and the peak growth of memory in bytes. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Unlike getrusage, this does not count the peak of the process that started us. */
static long peak_bytes(void) {
  char line[256];
  long kilobytes = 0;
  FILE *status = fopen("/proc/self/status", "r");
  while (status && fgets(line, sizeof line, status))
    if (strncmp(line, "VmHWM:", 6) == 0) kilobytes = strtol(line + 6, NULL, 10);
  if (status) (void)fclose(status);
  return kilobytes * 1024;
}

static double last_poll, longest_gap;

static int note_poll(void *unused) {
  (void)unused;
  double now = seconds();
  if (now - last_poll > longest_gap) longest_gap = now - last_poll;
  last_poll = now;
  return 0;
}

static void check(sqlite3 *db, int passed) {
  if (passed) return;
  (void)fprintf(stderr, "%s\n", sqlite3_errmsg(db));
  exit(1);
}

static void run_statement(sqlite3 *db, const char *sql, FILE *output) {
  sqlite3_stmt *statement = NULL;
  check(db, sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK);
  int columns = sqlite3_column_count(statement);
  while (sqlite3_step(statement) == SQLITE_ROW) {
    for (int c = 0; c < columns; c++) {
      double value = sqlite3_column_double(statement, c);
      if (output) check(db, fwrite(&value, sizeof value, 1, output) == 1);
    }
  }
  check(db, sqlite3_finalize(statement) == SQLITE_OK);
}

int main(int count, char **arguments) {
  if (count != 10) return 2;
  sqlite3 *db = NULL;
  sqlite3_open(arguments[2], &db);
  sqlite3_enable_load_extension(db, 1);
  check(db, sqlite3_load_extension(db, arguments[1], NULL, NULL) == SQLITE_OK);
  check(db, sqlite3_exec(db, arguments[3], NULL, NULL, NULL) == SQLITE_OK);
  long before = peak_bytes();
  long peak = 0;
  long runs = strtol(arguments[6], NULL, 10);
  double first = seconds();
  for (long run = 0; seconds() - first < strtod(arguments[run < runs ? 8 : 7], NULL); run++) {
    check(db, sqlite3_exec(db, arguments[4], NULL, NULL, NULL) == SQLITE_OK);
    double start = seconds();
    run_statement(db, arguments[5], NULL);
    printf("%.6f ", seconds() - start);
    if (!peak) peak = peak_bytes();
  }
  FILE *output = fopen(arguments[9], "wb");
  check(db, output != NULL);
  sqlite3_progress_handler(db, 5, note_poll, NULL);
  last_poll = seconds();
  run_statement(db, arguments[5], output);
  printf("%.6f %ld\n", longest_gap, peak - before);
  return fclose(output) != 0 || sqlite3_close(db) != SQLITE_OK;
}
