/* The little that must be known about SQL text before SQLite may prepare it. */
#ifndef CLUSTERING_SQL_TEXT_H
#define CLUSTERING_SQL_TEXT_H

#include "core/base/run.h"

/* Starts, after any comments, with SELECT, WITH or VALUES. */
bool sql_is_query(const char *sql);
/* Has only spaces, comments and semicolons. */
bool sql_is_empty(const char *sql);

typedef struct TableName {
  const char *schema; /* may be NULL */
  const char *name;
} TableName;

/* Is a quoted identifier, or two identifiers with a dot between. Users' text is first taken as a
 * table's very name, and only then as this. */
bool sql_spells_table(Run *run, const char *sql, TableName *table);

#endif
