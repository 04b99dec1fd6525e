/* Fails each allocation in turn, and stops each statement ever later.
 *
 * A sweep takes every occasion that comes from a new chain of calls. With the variable THOROUGH it
 * also takes all the others, or for a large scenario 300 at even steps. */
#include "faults/faults.h"
#include "faults/scenarios.h"

#include <stdlib.h>
#include <string.h>

/* What a scenario does when nothing goes wrong. */
typedef struct Norm {
  uint64_t result, before, after;
  size_t occasions;
} Norm;

static Norm find_norm(const Scenario *scenario, Fault fault) {
  Norm norm = {0};
  sqlite3 *connection = open_scenario(scenario);
  norm.before = digest_database(connection);
  faults_arm(connection, fault, 0, false);
  int code = digest_statement(connection, scenario->sql, &norm.result);
  norm.occasions = faults_disarm(connection);
  if (code != SQLITE_OK) fail_msg("%s: %s", scenario->sql, sqlite3_errmsg(connection));
  norm.after = digest_database(connection);
  assert_int_equal(sqlite3_close(connection), SQLITE_OK);
  return norm;
}

/* NULL if all is well. An interrupt may be noticed only after a write is done. */
static const char *judge_run(sqlite3 *connection, const Scenario *scenario, const Norm *norm,
                             Fault fault, int code, uint64_t result) {
  bool stops = fault >= FAULT_PROGRESS_HANDLER;
  if (code == SQLITE_OK && result != norm->result) return "a wrong result";
  if (code != SQLITE_OK && code != (stops ? SQLITE_INTERRUPT : SQLITE_NOMEM))
    return "the wrong error";
  if (sqlite3_next_stmt(connection, NULL)) return "a statement left open";
  if (!sqlite3_get_autocommit(connection) && !strstr(scenario->setup, "BEGIN"))
    return "a transaction left open";
  uint64_t now = scenario->writes ? digest_database(connection) : norm->before;
  if (code == SQLITE_OK || (stops && scenario->writes && now == norm->after))
    return now == norm->after ? NULL : "a wrong database";
  if (now != norm->before) return "a changed database";
  code = digest_statement(
      connection, scenario->is_large ? "SELECT * FROM kmeans('xy', 2)" : scenario->sql, &result);
  return code == SQLITE_OK && (scenario->is_large || result == norm->result)
             ? NULL
             : "a failure the next time";
}

static bool survives(const Scenario *scenario, const Norm *norm, Fault fault, size_t occasion,
                     bool persists) {
  long live = live_allocations();
  uint64_t result = 0;
  char message[200];
  sqlite3 *connection = open_scenario(scenario);
  if (scenario->writes) digest_database(connection);
  faults_arm(connection, fault, occasion, persists);
  int code = digest_statement(connection, scenario->sql, &result);
  faults_disarm(connection);
  sqlite3_snprintf(sizeof message, message, "%s", sqlite3_errmsg(connection));
  const char *problem = judge_run(connection, scenario, norm, fault, code, result);
  if (sqlite3_close(connection) == SQLITE_OK && !problem && live_allocations() != live)
    problem = "a leak";
  if (problem)
    print_error("%s\n  fault %d%s at %zu of %zu gave %s (%d, %s)\n", scenario->sql, fault,
                persists ? ", persisting," : "", occasion, norm->occasions, problem, code, message);
  return !problem;
}

static void sweep(Fault fault) {
  size_t runs = 0;
  size_t failures = 0;
  /* A run allocates nothing after its first failure, and an interrupt persists by itself. */
  bool persists = getenv("THOROUGH") || (fault != FAULT_OUR_MEMORY && fault != FAULT_INTERRUPT);
  for (const Scenario *scenario = load_scenarios(); scenario->sql; scenario++) {
    Norm norm = find_norm(scenario, fault);
    size_t stride = !getenv("THOROUGH")  ? SIZE_MAX
                    : scenario->is_large ? norm.occasions / 300 + 1
                                         : 1;
    bool sound = true;
    for (size_t occasion = 1; occasion <= norm.occasions && sound; occasion++) {
      if (occasion % stride != 0 && !faults_is_novel(occasion)) continue;
      sound = survives(scenario, &norm, fault, occasion, false) &&
              (!persists || survives(scenario, &norm, fault, occasion, true));
      runs++;
    }
    failures += !sound;
  }
  print_message("%zu occasions\n", runs);
  assert_true(runs > 0 && failures == 0);
}

static void our_allocations_may_fail(void **state) {
  (void)state;
  sweep(FAULT_OUR_MEMORY);
}

static void sqlites_allocations_may_fail(void **state) {
  (void)state;
  sweep(FAULT_SQLITE_MEMORY);
}

static void a_progress_handler_may_stop_anything(void **state) {
  (void)state;
  sweep(FAULT_PROGRESS_HANDLER);
}

static void an_interrupt_may_come_at_any_time(void **state) {
  (void)state;
  sweep(FAULT_INTERRUPT);
}

static void threads_may_fail_to_start(void **state) {
  (void)state;
  size_t threads = 0;
  for (const Scenario *scenario = load_scenarios(); scenario->sql; scenario++) {
    if (!scenario->is_large) continue;
    Norm norm = find_norm(scenario, FAULT_THREAD);
    for (size_t occasion = 1; occasion <= 2; occasion++) {
      uint64_t result = 0;
      sqlite3 *connection =
          open_scenario(&(Scenario){.setup = "SELECT cluster_config('threads', 3)"});
      faults_arm(connection, FAULT_THREAD, occasion, true);
      assert_int_equal(digest_statement(connection, scenario->sql, &result), SQLITE_OK);
      threads += faults_disarm(connection);
      assert_true(result == norm.result && sqlite3_close(connection) == SQLITE_OK);
    }
  }
  if (threads == 0 && getenv("SCENARIO")) skip();
  assert_true(threads > (getenv("SCENARIO") ? 0 : 10));
}

static void loading_may_run_out_of_memory(void **state) {
  (void)state;
  for (size_t occasion = 1, occasions = 1; occasion <= occasions; occasion++) {
    long live = live_allocations();
    sqlite3 *connection = NULL;
    sqlite3_open(":memory:", &connection);
    sqlite3_enable_load_extension(connection, 1);
    faults_arm(connection, FAULT_SQLITE_MEMORY, occasion, false);
    int code = sqlite3_load_extension(connection, extension, NULL, NULL);
    occasions = faults_disarm(connection);
    assert_true(code == SQLITE_OK || occasion <= occasions);
    assert_int_equal(sqlite3_close(connection), SQLITE_OK);
    assert_int_equal(live_allocations(), live);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(our_allocations_may_fail),
      SQL_TEST(sqlites_allocations_may_fail),
      SQL_TEST(a_progress_handler_may_stop_anything),
      SQL_TEST(an_interrupt_may_come_at_any_time),
      SQL_TEST(threads_may_fail_to_start),
      SQL_TEST(loading_may_run_out_of_memory),
  };
  faults_install();
  return cmocka_run_group_tests_name("sweeps", tests, NULL, NULL);
}
