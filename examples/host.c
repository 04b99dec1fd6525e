/* sqlite-clustering linked into a C program: bound parameters, a stored model and cancellation.
 *
 *   make static
 *   cc -Iext examples/host.c build/libclustering.a -lsqlite3 -lm -pthread */
#include "clustering.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void check(sqlite3 *db, int passed) {
  if (passed) return;
  (void)fprintf(stderr, "%s\n", sqlite3_errmsg(db));
  exit(1);
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql) {
  sqlite3_stmt *statement = NULL;
  check(db, sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK);
  return statement;
}

static int is_past(void *deadline) {
  return clock() > *(clock_t *)deadline;
}

int main(void) {
  sqlite3 *db = NULL;
  sqlite3_auto_extension((void (*)(void))sqlite3_clustering_init);
  sqlite3_open(":memory:", &db);
  check(db, sqlite3_exec(db,
                         "CREATE TABLE customers(region, age, income); CREATE TABLE models(model);"
                         "INSERT INTO customers VALUES ('north', 22, 18), ('north', 25, 21),"
                         " ('north', 58, 70), ('north', 61, 64), ('south', 40, 99)",
                         NULL, NULL, NULL) == SQLITE_OK);

  /* Arguments after the options are bound to the source's own parameters. */
  sqlite3_stmt *fit = prepare(db, "INSERT INTO models SELECT cluster_model("
                                  "'SELECT rowid, age, income FROM customers WHERE region = ?',"
                                  " 'kmeans', :k, NULL, :region)");
  sqlite3_bind_int(fit, 1, 2);
  sqlite3_bind_text(fit, 2, "north", -1, SQLITE_STATIC);
  check(db, sqlite3_step(fit) == SQLITE_DONE);
  sqlite3_finalize(fit);

  sqlite3_stmt *predict = prepare(db, "SELECT cluster_predict(model, ?, ?) FROM models");
  sqlite3_bind_double(predict, 1, 55);
  sqlite3_bind_double(predict, 2, 60);
  check(db, sqlite3_step(predict) == SQLITE_ROW);
  printf("The new customer is in cluster %d.\n", sqlite3_column_int(predict, 0));
  sqlite3_finalize(predict);

  /* sqlite3_interrupt, from another thread, stops a fit too. */
  clock_t deadline = clock() + CLOCKS_PER_SEC / 10;
  sqlite3_progress_handler(db, 100, is_past, &deadline);
  sqlite3_exec(db,
               "SELECT * FROM kmeans('SELECT rowid, age, income FROM customers', 2,"
               " '{\"restarts\":2000000000}')",
               NULL, NULL, NULL);
  printf("The long fit was %s.\n", sqlite3_errmsg(db));
  return sqlite3_close(db);
}
