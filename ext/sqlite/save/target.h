/* The table that a save writes to. */
#ifndef CLUSTERING_TARGET_H
#define CLUSTERING_TARGET_H

#include "sqlite/save/statement.h"

typedef struct Target {
  char *schema, *name;
  char *sql; /* both, quoted */
  char *key; /* an expression that tells its rows apart */
  Names columns;
  Names writable; /* those that are not generated */
  Names keys;     /* those in the primary key or in a unique index */
} Target;

/* Finds a table or view as SQLite would; `sql` stays NULL if there is none. Returns `run_ok`. */
bool target_find(Call *call, const char *name, Target *target);
/* Finds an ordinary table, and reads its columns and its key. */
bool target_open(Call *call, const char *name, Target *target);
/* Fails if the name would hide the rowid, or is empty. */
bool check_new_column(Run *run, const char *column);
/* Fails if the column is a key, is generated or is read by the features. */
bool target_check_replace(Call *call, const Target *target, const char *column,
                          const char *features);

#endif
