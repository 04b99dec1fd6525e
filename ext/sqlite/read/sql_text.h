/* The little that must be known about SQL text before SQLite may prepare it. */
#ifndef CLUSTERING_SQL_TEXT_H
#define CLUSTERING_SQL_TEXT_H

#include <stdbool.h>

/* Starts, after any comments, with SELECT, WITH or VALUES. */
bool sql_is_query(const char *sql);
/* Has only spaces, comments and semicolons. */
bool sql_is_empty(const char *sql);
/* Is one identifier, bare or quoted, or two with a dot between. */
bool sql_is_table_name(const char *sql);

#endif
