/* Every scenario gives the same result in each kind of host. */
#include "faults/scenarios.h"

#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define DATABASE EXTENSION ".hosts.db"
#define THREADS "SELECT cluster_config('threads', 3)"

static uint64_t result_on(sqlite3 *connection, const Scenario *scenario) {
  uint64_t digest = 0;
  if (digest_statement(connection, scenario->sql, &digest) != SQLITE_OK)
    fail_msg("%s: %s", scenario->sql, sqlite3_errmsg(connection));
  assert_int_equal(sqlite3_close(connection), SQLITE_OK);
  return digest;
}

typedef struct Trial {
  const Scenario *scenario;
  sqlite3 *connection;
  int code;
  uint64_t digest;
  pthread_t thread;
} Trial;

static void *run_trial(void *argument) {
  Trial *trial = argument;
  trial->code = digest_statement(trial->connection, trial->scenario->sql, &trial->digest);
  return NULL;
}

/* Makes the trial, whose connection is open, in a host of some kind. False if that does not apply.
 */
typedef bool Host(Trial *trial);

static void try_host(Host *host) {
  size_t tried = 0;
  for (const Scenario *scenario = load_scenarios(); scenario->sql; scenario++) {
    if (strstr(scenario->sql, "cluster_config")) continue;
    Trial trial = {scenario, open_scenario(scenario)};
    bool applies = host(&trial);
    if (trial.code != SQLITE_OK)
      fail_msg("%s: %s", scenario->sql, sqlite3_errmsg(trial.connection));
    assert_int_equal(sqlite3_close(trial.connection), SQLITE_OK);
    if (applies && trial.digest != result_on(open_scenario(scenario), scenario))
      fail_msg("%s gives another result", scenario->sql);
    tried += applies;
  }
  assert_true(tried > 10);
}

static void run_on(sqlite3 *connection, const char *sql) {
  if (sqlite3_exec(connection, sql, NULL, NULL, NULL) != SQLITE_OK)
    fail_msg("%.200s: %s", sql, sqlite3_errmsg(connection));
}

static bool with_small_stacks_side_by_side(Trial *trial) {
  Trial trials[4];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
#ifndef __SANITIZE_THREAD__ /* which needs more for itself */
  pthread_attr_setstacksize(&attributes, 256 << 10);
#endif
  for (size_t i = 0; i < COUNT_OF(trials); i++) {
    trials[i] = (Trial){trial->scenario, open_scenario(trial->scenario)};
    run_on(trials[i].connection, THREADS);
  }
  for (Trial *one = trials; one < trials + COUNT_OF(trials); one++)
    assert_int_equal(pthread_create(&one->thread, &attributes, run_trial, one), 0);
  for (Trial *one = trials; one < trials + COUNT_OF(trials); one++) {
    pthread_join(one->thread, NULL);
    assert_true(one->code == SQLITE_OK && one->digest == trials->digest);
    assert_int_equal(sqlite3_close(one->connection), SQLITE_OK);
  }
  pthread_attr_destroy(&attributes);
  trial->digest = trials->digest;
  return true;
}

static void many_connections_work_at_once_on_small_stacks(void **state) {
  (void)state;
  try_host(with_small_stacks_side_by_side);
}

static bool after_a_fit_and_a_fork(Trial *trial) {
  if (!trial->scenario->is_large) return false;
  run_on(trial->connection, THREADS);
  run_trial(trial);
  uint64_t parents = trial->digest;
  pid_t child = fork();
  if (child == 0) {
    alarm(120);
    run_trial(trial);
    _exit(trial->code != SQLITE_OK || trial->digest != parents);
  }
  int status = -1;
  waitpid(child, &status, 0);
  assert_int_equal(status, 0);
  return true;
}

static void a_child_can_fit_after_fork(void **state) {
  (void)state;
  try_host(after_a_fit_and_a_fork);
}

static bool with_decimal_commas(Trial *trial) {
  assert_non_null(setlocale(LC_ALL, "de_DE.UTF-8"));
  assert_string_equal(localeconv()->decimal_point, ",");
  run_trial(trial);
  return setlocale(LC_ALL, "C");
}

static void the_locale_changes_nothing(void **state) {
  (void)state;
  setenv("LOCPATH", "build/locales", 1);
  try_host(with_decimal_commas);
}

static bool in_utf16(Trial *trial) {
  if (trial->scenario->is_large) return false;
  sqlite3_close(trial->connection);
  trial->connection = connect_to(":memory:");
  run_on(trial->connection, format("PRAGMA encoding = 'UTF-16be'; %s; %s",
                                   read_file("tests/faults/tables.sql"), trial->scenario->setup));
  return !run_trial(trial);
}

static void a_database_may_be_utf16(void **state) {
  (void)state;
  try_host(in_utf16);
}

/* What a careful host allows to queries from outside. */
static int allow_reading(void *unused, int action, const char *first, const char *second,
                         const char *schema, const char *trigger) {
  (void)unused, (void)second, (void)schema, (void)trigger;
  /* Before 3.42 SQLite asks this itself, whenever it opens a table-valued function. */
  bool declares = action == SQLITE_UPDATE && strcmp(first, "sqlite_master") == 0;
  return declares || action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION
             ? SQLITE_OK
             : SQLITE_DENY;
}

static void check_write_is_refused(Trial *trial, int code) {
  uint64_t digest = 0;
  assert_int_equal(digest_statement(trial->connection, trial->scenario->sql, &digest), code);
  assert_true(sqlite3_get_autocommit(trial->connection) || strstr(trial->scenario->setup, "BEGIN"));
}

static bool under_guard(Trial *trial) {
  run_on(trial->connection, "PRAGMA trusted_schema = OFF");
  sqlite3_db_config(trial->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config(trial->connection, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
  if (!trial->scenario->writes) sqlite3_set_authorizer(trial->connection, allow_reading, NULL);
  return !run_trial(trial);
}

static bool under_an_authorizer_that_refuses_writes(Trial *trial) {
  sqlite3_set_authorizer(trial->connection, allow_reading, NULL);
  if (trial->scenario->writes) check_write_is_refused(trial, SQLITE_AUTH);
  return !trial->scenario->writes && !run_trial(trial);
}

static void a_host_may_guard_its_connection(void **state) {
  (void)state;
  try_host(under_guard);
}

static void an_authorizer_is_obeyed(void **state) {
  (void)state;
  try_host(under_an_authorizer_that_refuses_writes);
}

static bool in_a_read_only_file(Trial *trial) {
  if (*trial->scenario->setup) return false;
  sqlite3 *file = NULL;
  sqlite3_open(DATABASE, &file);
  assert_int_equal(copy_tables(db, file) | sqlite3_close(file) | sqlite3_close(trial->connection),
                   SQLITE_OK);
  trial->connection = connect_to("file:" DATABASE "?mode=ro");
  if (trial->scenario->writes) check_write_is_refused(trial, SQLITE_READONLY);
  return !trial->scenario->writes && !run_trial(trial);
}

static void a_database_may_be_read_only(void **state) {
  (void)state;
  try_host(in_a_read_only_file);
}

static void the_library_can_be_unloaded_and_loaded_again(void **state) {
  (void)state;
  for (int round = 0; round < 30; round++) {
    assert_int_equal(sqlite3_close(db), SQLITE_OK);
    assert_null(dlopen(extension, RTLD_NOW | RTLD_NOLOAD));
    db = connect_to(":memory:");
    assert_rows(THREADS
                "; SELECT max(cluster) FROM ward('WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 "
                "FROM n LIMIT 5000) SELECT i, i % 97, i % 101 FROM n', 3)",
                "3; 3");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(many_connections_work_at_once_on_small_stacks),
      SQL_TEST(a_child_can_fit_after_fork),
      SQL_TEST(the_locale_changes_nothing),
      SQL_TEST(a_database_may_be_utf16),
      SQL_TEST(a_host_may_guard_its_connection),
      SQL_TEST(an_authorizer_is_obeyed),
      SQL_TEST(a_database_may_be_read_only),
      SQL_TEST(the_library_can_be_unloaded_and_loaded_again),
  };
  return cmocka_run_group_tests_name("hosts", tests, NULL, NULL);
}
