/* The table that a save writes to. */
#ifndef CLUSTERING_TARGET_H
#define CLUSTERING_TARGET_H

#include "sqlite/base/statement.h"

typedef struct Target {
  char *schema, *name;
  char *sql;        /* both, quoted */
  char *definition; /* its CREATE TABLE; empty for a view or a virtual table */
  char *key;        /* an expression that tells its rows apart */
  Names columns;
  Names generated, primary_key;
  Names unique; /* the columns in any unique index */
} Target;

/* Finds a table or view in that database, or as SQLite would if `schema` is NULL. `sql` stays NULL
 * if there is none. Both return `run_ok`. */
bool target_find_in(Call *call, const char *schema, const char *name, Target *target);
/* The same for the user's text, which may name the database too. */
bool target_find(Call *call, const char *name, Target *target);
/* Finds an ordinary table that can be written, and reads its columns and its key. */
bool target_open(Call *call, const char *name, Target *target);
/* Whether no other connection can have it open. */
bool target_is_private(const Call *call, const Target *target);
/* Fails if the name would hide the rowid, or is empty. */
bool check_new_column(Run *run, const char *column);

#endif
