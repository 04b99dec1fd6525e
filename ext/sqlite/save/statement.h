/* Running the statements of a save. Each is formatted as by sqlite3_mprintf, and none runs once
 * the call has failed. */
#ifndef CLUSTERING_STATEMENT_H
#define CLUSTERING_STATEMENT_H

#include "sqlite/names.h"
#include "sqlite/value.h"

/* NULL on failure. */
sqlite3_stmt *statement_prepare(Call *call, const char *format, ...);
/* Runs the statement to its end and finalizes it. Adds the texts of its first column to `names`,
 * unless that is NULL. */
bool statement_finish(Call *call, sqlite3_stmt *statement, Names *names);
/* Finalizes it too. The first cell, to be freed with sqlite3_value_free; NULL on failure. */
sqlite3_value *statement_value(Call *call, sqlite3_stmt *statement);

#define RUN_SQL(call, ...) statement_finish(call, statement_prepare(call, __VA_ARGS__), NULL)
#define LIST_SQL(call, names, ...)                                                                 \
  statement_finish(call, statement_prepare(call, __VA_ARGS__), names)

#endif
