/* All or nothing, inside the caller's transaction or outside any. Only the databases that are
 * written to are locked. */
#ifndef CLUSTERING_TRANSACTION_H
#define CLUSTERING_TRANSACTION_H

#include "sqlite/base/statement.h"

typedef struct Transaction {
  Call *call;
  bool is_outermost, is_open, is_locked;
  bool has_readers; /* the caller has a database open, in a statement or a transaction */
  /* An interrupt also stops ROLLBACK. Any write that it stops rolls back instead, and this is one
   * that changes nothing. */
  sqlite3_stmt *last_write;
  sqlite3_stmt *idle_read;
  const char *changed_temp_table; /* NULL, or one whose definition has changed */
} Transaction;

/* Where the caller holds a transaction or an open read, this takes the write lock on the table that
 * the user's text names. It must then come before any read: SQLite lets only a connection that has
 * no snapshot wait for a writer. Close it even if this fails. */
bool transaction_open(Transaction *transaction, Call *call, const char *table);
/* Takes the write lock, unless it is held. `table` is quoted. */
bool transaction_lock(Transaction *transaction, const char *table);
bool transaction_start_writing(Transaction *transaction);
/* Runs a statement that makes or changes that table, and takes it over. It may be NULL after a
 * failure. */
bool transaction_change_schema(Transaction *transaction, const char *schema, const char *table,
                               sqlite3_stmt *statement);
bool transaction_add_column(Transaction *transaction, const char *schema, const char *table,
                            const char *column, const char *type);
/* Commits, or rolls back if the call has failed. Returns `run_ok`. */
bool transaction_close(Transaction *transaction);

#endif
