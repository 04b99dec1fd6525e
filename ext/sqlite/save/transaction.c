#include "sqlite/save/transaction.h"

#include "sqlite/base/sql_text.h"

/* Once memory has run out not even ROLLBACK can be prepared. But SQLite then rolls back as it ends
 * any statement that is still reading. Reading TEMP takes no lock that matters to others. */
static bool begin(Transaction *transaction, const char *sql) {
  Call *call = transaction->call;
  transaction->idle_read = statement_prepare(call, "SELECT count(*) FROM temp.sqlite_master");
  int code = transaction->idle_read ? sqlite3_step(transaction->idle_read) : SQLITE_ERROR;
  if (code != SQLITE_ROW) return call_fail_sqlite(call, code, "");
  bool has_begun = RUN_SQL(call, sql);
  transaction->is_open = has_begun || transaction->is_outermost;
  return has_begun;
}

/* An UPDATE of no rows, of any column that may be set. Finding one reads no database, and gives
 * NULL if there is no such table. */
static sqlite3_stmt *prepare_idle_write(Call *call, const char *table) {
  Names columns = {0};
  sqlite3_stmt *all = statement_try(call, "SELECT * FROM %s", table);
  statement_columns(call, all, &columns);
  sqlite3_finalize(all);
  sqlite3_stmt *update = NULL;
  for (size_t c = 0; c <= columns.count && !update; c++)
    update = statement_try(call, "UPDATE %s SET \"%w\" = NULL WHERE 0", table,
                           c < columns.count ? columns.items[c] : "rowid");
  return update;
}

/* BEGIN IMMEDIATE would lock every attached database. The idle write locks just the table's. */
static bool lock_by_idle_write(Transaction *transaction) {
  Call *call = transaction->call;
  if (transaction->is_outermost && !begin(transaction, "BEGIN")) return false;
  int code = sqlite3_step(transaction->last_write);
  if (code != SQLITE_DONE) call_fail_sqlite(call, code, "");
  bool has_snapshot = transaction->has_readers ||
                      sqlite3_extended_errcode(call->connection->db) == SQLITE_BUSY_SNAPSHOT;
  sqlite3_reset(transaction->last_write);
  if ((code & 0xff) == SQLITE_BUSY && has_snapshot)
    run_add_advice(&call->run,
                   "; a connection that is already reading can't wait for another's "
                   "write, so finish its open statements, or start with BEGIN IMMEDIATE");
  transaction->is_locked = run_ok(&call->run);
  return transaction->is_locked;
}

bool transaction_open(Transaction *transaction, Call *call, const char *table) {
  Run *run = &call->run;
  *transaction = (Transaction){call, .is_outermost = sqlite3_get_autocommit(call->connection->db),
                               .has_readers = connection_uses_database(call->connection, NULL)};
  if (connection_is_writing(call->connection))
    return run_fail(run, "another statement is writing; call it from a plain SELECT");
  if (call->connection->source_depth > 0)
    return run_fail(run, "a source must not write; call it from a plain SELECT");
  if (transaction->is_outermost && !transaction->has_readers) return run_ok(run);
  transaction->last_write = prepare_idle_write(call, format_name(run, "\"%w\"", table));
  if (!transaction->last_write && sql_spells_table(run, table, &(TableName){0}))
    transaction->last_write = prepare_idle_write(call, format_name(run, "%s\n/**/", table));
  /* Otherwise the caller will find out what is wrong with the table. */
  return transaction->last_write ? lock_by_idle_write(transaction) : run_ok(run);
}

bool transaction_lock(Transaction *transaction, const char *table) {
  Call *call = transaction->call;
  if (transaction->is_locked) return run_ok(&call->run);
  transaction->last_write = prepare_idle_write(call, table);
  return transaction->last_write
             ? lock_by_idle_write(transaction)
             : call_fail_sqlite(call, sqlite3_errcode(call->connection->db), "");
}

bool transaction_start_writing(Transaction *transaction) {
  if (!transaction->is_open && run_ok(&transaction->call->run))
    begin(transaction, "SAVEPOINT cluster_save");
  return run_ok(&transaction->call->run);
}

/* A change of the TEMP schema expires every other statement, and an interrupt keeps them from being
 * prepared again. So this one, which the interrupt will stop before it acts, is kept as the last
 * write, which `roll_back` may need. */
bool transaction_change_schema(Transaction *transaction, const char *schema, const char *table,
                               sqlite3_stmt *statement) {
  if (!statement) return false;
  if (sqlite3_stricmp(schema, "temp") == 0) transaction->changed_temp_table = table;
  int code = sqlite3_step(statement);
  if (code != SQLITE_DONE) call_fail_sqlite(transaction->call, code, "");
  sqlite3_reset(statement);
  sqlite3_finalize(transaction->last_write);
  transaction->last_write = statement;
  return code == SQLITE_DONE;
}

bool transaction_add_column(Transaction *transaction, const char *schema, const char *table,
                            const char *column, const char *type) {
  return transaction_change_schema(
      transaction, schema, table,
      statement_prepare(transaction->call, "ALTER TABLE \"%w\".\"%w\" ADD COLUMN \"%w\" %s", schema,
                        table, column, type));
}

/* After a change of the TEMP schema, SQLite aborts each running statement at the next table that it
 * opens, so the caller's would fail though the save is made. CREATE INDEX also expires them all,
 * but in a way that lets them finish, and the last expiry counts. The index is empty, and can't be
 * dropped while they run. */
static void let_readers_finish(Transaction *transaction) {
  Call *call = transaction->call;
  const char *table = transaction->changed_temp_table;
  Names version = {0};
  if (table && transaction->has_readers && LIST_SQL(call, &version, "PRAGMA temp.schema_version") &&
      version.count > 0)
    transaction_change_schema(
        transaction, "temp", table,
        statement_prepare(call, "CREATE INDEX temp.\"cluster_save %w\" ON \"%w\"(0) WHERE 0",
                          version.items[0], table));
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
  /* It may have been a progress handler, which would not stop the last write in time. */
  sqlite3_interrupt(db);
  sqlite3_step(transaction->last_write);
}

bool transaction_close(Transaction *transaction) {
  Call *call = transaction->call;
  let_readers_finish(transaction);
  if (transaction->is_open &&
      !RUN_SQL(call, transaction->is_outermost ? "COMMIT" : "RELEASE cluster_save"))
    roll_back(transaction);
  sqlite3_finalize(transaction->idle_read);
  sqlite3_finalize(transaction->last_write);
  return run_ok(&call->run);
}
