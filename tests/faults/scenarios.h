/* The statements that every kind of trouble is tried on: each function's own example from
 * cluster_help, so that a new function needs no new code here, and those of scenarios.sql. */
#ifndef TESTS_SCENARIOS_H
#define TESTS_SCENARIOS_H

#include "support/harness.h"

typedef struct Scenario {
  const char *setup; /* all of its line but the last statement */
  const char *sql;
  bool is_large; /* it reads one of the tables that take the fast paths */
  bool writes;
} Scenario;

/* The list ends with a NULL `sql`. Also fills `db` with the tables. The variable SCENARIO picks
 * those that hold its text. */
const Scenario *load_scenarios(void);

/* These two assert nothing and allocate only through SQLite, so any thread may call them. */
int copy_tables(sqlite3 *from, sqlite3 *to);
/* Runs one statement. The digest stands for all the values that it returned. */
int digest_statement(sqlite3 *connection, const char *sql, uint64_t *digest);

/* A connection with the tables, after the scenario's setup. */
sqlite3 *open_scenario(const Scenario *scenario);
/* Stands for the schema and the small tables' contents. */
uint64_t digest_database(sqlite3 *connection);

#endif
