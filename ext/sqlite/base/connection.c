#include "sqlite/base/connection.h"

#include "core/platform/machine.h"
#include "core/platform/threads.h"
#include "core/simd/kernels.h"
#include "sqlite/base/sql_text.h"

Resources default_resources(void) {
  return (Resources){.threads = threads_available(),
                     .memory_limit = machine_memory() / 4 * 3,
                     .kernels = kernels_available(0)};
}

Connection *connection_new(sqlite3 *db) {
  Connection *connection = sqlite3_malloc(sizeof *connection);
  if (connection)
    *connection = (Connection){.db = db, .resources = default_resources(), .references = 1};
  return connection;
}

void connection_release(Connection *connection) {
  if (--connection->references > 0) return;
  if (connection->clear_models) connection->clear_models(connection);
  sqlite3_free(connection);
}

/* The running statement after `statement`, or the first if that is NULL. */
static sqlite3_stmt *next_running(const Connection *connection, sqlite3_stmt *statement) {
  do statement = sqlite3_next_stmt(connection->db, statement);
  while (statement && !sqlite3_stmt_busy(statement));
  return statement;
}

#define EACH_RUNNING(statement, connection)                                                        \
  for (sqlite3_stmt * (statement) = NULL; ((statement) = next_running(connection, statement));)

bool connection_is_writing(const Connection *connection) {
  EACH_RUNNING(statement, connection) {
    if (!sqlite3_stmt_readonly(statement)) return true;
  }
  return false;
}

/* SQLite 3.33 can't say. But only FROM and IN bring a table into a SELECT. */
bool connection_uses_database(const Connection *connection, const char *schema) {
#if SQLITE_VERSION_NUMBER >= 3034000
  if (sqlite3_libversion_number() >= 3034000)
    return sqlite3_txn_state(connection->db, schema) > SQLITE_TXN_NONE;
#endif
  (void)schema;
  EACH_RUNNING(statement, connection) {
    const char *sql = sqlite3_sql(statement);
    if (!sql || !token_is(token_first(sql), "SELECT") || sql_has_keyword(sql, "FROM") ||
        sql_has_keyword(sql, "IN"))
      return true;
  }
  return false;
}

static bool opens_row_value_in(Token token, const char *column) {
  bool is_row = false;
  bool has_column = false;
  for (int depth = token_nesting(token); depth > 0 && token.kind != TOKEN_END;) {
    token = token_next(token);
    depth += token_nesting(token);
    is_row |= depth == 1 && token_is(token, ",");
    has_column |= depth == 1 && token_names(token, column);
  }
  return is_row && has_column && token_is(token_next(token), "IN");
}

bool connection_runs_row_value_in(const Connection *connection, const char *column) {
  EACH_RUNNING(statement, connection) {
    const char *sql = sqlite3_sql(statement);
    if (!sql || !sql_has_keyword(sql, "IN")) continue;
    EACH_TOKEN(token, sql) {
      if (opens_row_value_in(token, column)) return true;
    }
  }
  return false;
}

static size_t count_running(const Connection *connection) {
  size_t count = 0;
  EACH_RUNNING(statement, connection) count++;
  return count;
}

void connection_note_failure(Connection *connection) {
  connection->failures++;
  connection->running_at_failure = count_running(connection);
}

bool connection_has_failed_since(const Connection *connection, size_t failures) {
  return connection->failures != failures &&
         connection->running_at_failure == count_running(connection);
}
