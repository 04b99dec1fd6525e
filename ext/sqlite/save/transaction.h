/* All or nothing, inside the caller's transaction or outside any. */
#ifndef CLUSTERING_TRANSACTION_H
#define CLUSTERING_TRANSACTION_H

#include "sqlite/save/target.h"

typedef struct Transaction {
  Call *call;
  const Target *target;
  bool is_outermost, is_open;
  /* An interrupt also stops ROLLBACK. Any write that it stops rolls back instead, and this is one
   * that changes nothing. */
  sqlite3_stmt *idle_write;
  sqlite3_stmt *idle_read;
} Transaction;

/* Outside a transaction this takes the write lock, so that the rows stay as they are read. Close
 * it even if this fails. */
bool transaction_open(Transaction *transaction, Call *call, const Target *target);
bool transaction_start_writing(Transaction *transaction);
/* Runs a statement that adds a column or a table, and takes it over. It may be NULL after a
 * failure. */
bool transaction_change_schema(Transaction *transaction, sqlite3_stmt *statement);
/* Commits, or rolls back if the call has failed. Returns `run_ok`. */
bool transaction_close(Transaction *transaction);

#endif
