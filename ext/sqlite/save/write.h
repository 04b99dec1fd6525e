/* Writing memberships into a table. */
#ifndef CLUSTERING_WRITE_H
#define CLUSTERING_WRITE_H

#include "sqlite/save/changes.h"
#include "sqlite/save/transaction.h"
#include "sqlite/table/function.h"

enum { NO_FIELD = -1, CLUSTER_FIELD = 1 };

/* One column of the table, and the column of a result that fills it. */
typedef struct SavedColumn {
  char *name;
  const char *type;
  bool exists;
  Rows *rows; /* with the table's keys as ids */
  int field;  /* NO_FIELD fills it with NULL */
  size_t k;
  char *model; /* NULL if the fit has none */
} SavedColumn;

/* Their names; in the run's memory. */
Names names_of_columns(Run *run, const SavedColumn *columns, size_t count);
/* Adds the columns that are new, and fills them all. Rows that have changed get NULL. */
bool write_columns(Transaction *transaction, const Target *target, const SavedColumn *columns,
                   size_t count, const Changes *changes);

/* Registers the internal function through which the UPDATE reads the memberships. */
int write_register(sqlite3 *db);

#endif
