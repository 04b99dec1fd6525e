#include "sqlite/save/transaction.h"

/* Once memory has run out not even ROLLBACK can be prepared. But SQLite then rolls back as it ends
 * any statement that is still reading. */
static bool start_idle_read(const Transaction *transaction) {
  int code = sqlite3_step(transaction->idle_read);
  return code == SQLITE_ROW || call_fail_sqlite(transaction->call, code, "");
}

bool transaction_open(Transaction *transaction, Call *call, const Target *target) {
  sqlite3 *db = call->connection->db;
  *transaction = (Transaction){call, target, .is_outermost = sqlite3_get_autocommit(db)};
  if (connection_is_writing(call->connection))
    return run_fail(&call->run, "another statement is writing; call it from a plain SELECT");
  if (call->connection->source_depth > 0)
    return run_fail(&call->run, "a source must not write; call it from a plain SELECT");
  transaction->idle_write = statement_prepare(call, "UPDATE %s SET \"%w\" = NULL WHERE 0",
                                              target->sql, target->writable.items[0]);
  transaction->idle_read =
      statement_prepare(call, "SELECT count(*) FROM \"%w\".sqlite_master", target->schema);
  if (!run_ok(&call->run) || !transaction->is_outermost) return run_ok(&call->run);
  transaction->is_open = true;
  return RUN_SQL(call, "BEGIN IMMEDIATE") && start_idle_read(transaction);
}

bool transaction_start_writing(Transaction *transaction) {
  if (!transaction->is_open)
    transaction->is_open =
        start_idle_read(transaction) && RUN_SQL(transaction->call, "SAVEPOINT cluster_save");
  return run_ok(&transaction->call->run);
}

/* A change of the TEMP schema expires every other statement, and an interrupt keeps them from being
 * prepared again. So this one, which the interrupt will stop before it acts, becomes the idle
 * write. */
bool transaction_change_schema(Transaction *transaction, sqlite3_stmt *statement) {
  if (!statement) return false;
  int code = sqlite3_step(statement);
  if (code != SQLITE_DONE) call_fail_sqlite(transaction->call, code, "");
  sqlite3_reset(statement);
  sqlite3_finalize(transaction->idle_write);
  transaction->idle_write = statement;
  return code == SQLITE_DONE;
}

static void roll_back(const Transaction *transaction) {
  sqlite3 *db = transaction->call->connection->db;
  const char *sql =
      transaction->is_outermost ? "ROLLBACK" : "ROLLBACK TO cluster_save; RELEASE cluster_save";
  if (sqlite3_get_autocommit(db) || sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK ||
      sqlite3_get_autocommit(db))
    return;
  sqlite3_reset(transaction->idle_read);
  if (sqlite3_get_autocommit(db)) return;
  /* It may have been a progress handler, which would not stop the idle write in time. */
  sqlite3_interrupt(db);
  sqlite3_step(transaction->idle_write);
}

bool transaction_close(Transaction *transaction) {
  Call *call = transaction->call;
  if (transaction->is_open &&
      !RUN_SQL(call, transaction->is_outermost ? "COMMIT" : "RELEASE cluster_save"))
    roll_back(transaction);
  sqlite3_finalize(transaction->idle_read);
  sqlite3_finalize(transaction->idle_write);
  return run_ok(&call->run);
}
