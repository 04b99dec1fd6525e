/* Misspelt column names in a source. */
#ifndef CLUSTERING_SPELLING_H
#define CLUSTERING_SPELLING_H

#include "sqlite/base/call.h"

/* Reports why SQLite has just refused the source, with the nearest name if it lacks a column. */
bool refuse_source(Call *call, int code, const char *sql);
/* SQLite takes a "name" that is no column's for a string, which would be a constant feature. That
 * is an error here, except where people do mean text: after = and its like, and in an IN list. */
bool check_quoted_names(Call *call, const char *sql);

#endif
