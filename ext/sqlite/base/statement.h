/* Running statements of our own. Each is formatted as by sqlite3_mprintf, and none runs once the
 * call has failed. A function that is given a NULL statement, after a failure, does nothing. */
#ifndef CLUSTERING_STATEMENT_H
#define CLUSTERING_STATEMENT_H

#include "sqlite/base/names.h"
#include "sqlite/base/value.h"

/* NULL on failure. */
sqlite3_stmt *statement_prepare(Call *call, const char *format, ...);
/* The same, to learn whether SQLite accepts it: if not, the result is NULL and the call goes on. */
sqlite3_stmt *statement_try(Call *call, const char *format, ...);
/* Binds texts, or NULL, to its first parameters. They must last while it runs. Returns it. */
sqlite3_stmt *statement_bind(Call *call, sqlite3_stmt *statement, const char *const *texts,
                             size_t count);
/* Runs the statement to its end and finalizes it. Unless `names` is NULL, adds every cell to it as
 * text, row by row. NULL is added as an empty text. */
bool statement_finish(Call *call, sqlite3_stmt *statement, Names *names);
/* Finalizes it too. The first cell, to be freed with sqlite3_value_free; NULL on failure. */
sqlite3_value *statement_value(Call *call, sqlite3_stmt *statement);
/* Adds the names of its result's columns. */
bool statement_columns(Call *call, sqlite3_stmt *statement, Names *names);

#define RUN_SQL(call, ...) statement_finish(call, statement_prepare(call, __VA_ARGS__), NULL)
#define LIST_SQL(call, names, ...)                                                                 \
  statement_finish(call, statement_prepare(call, __VA_ARGS__), names)

/* Adds the names of the connection's databases, in the order in which SQLite looks for a table:
 * temp, main, and those attached. It locks none of them. */
bool list_schemas(Call *call, Names *schemas);
/* Whether there is a table with this column. `schema` may be NULL. It reads no database. */
bool table_has_column(Call *call, const char *schema, const char *table, const char *column);

#endif
