/* Writing memberships and models into tables. */
#ifndef CLUSTERING_WRITE_H
#define CLUSTERING_WRITE_H

#include "sqlite/function.h"
#include "sqlite/save/transaction.h"

/* One column of the table, and the column of a result that fills it. */
typedef struct SavedColumn {
  char *name;
  const char *type;
  bool exists;
  Rows *rows; /* with the table's keys as ids */
  int field;
  char *model; /* NULL, or the model to store under its name */
} SavedColumn;

/* Adds the columns that are new, and fills them all. */
bool write_columns(Transaction *transaction, SavedColumn *columns, size_t count);
/* Creates the table beside the target, if there is none of that name. */
bool write_models(Transaction *transaction, const char *table, const SavedColumn *columns,
                  size_t count);

/* Registers the internal function through which the UPDATE reads the memberships. */
int write_register(sqlite3 *db);

#endif
