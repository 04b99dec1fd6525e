/* What the extension keeps for each database connection. SQLite's mutex guards it. */
#ifndef CLUSTERING_CONNECTION_H
#define CLUSTERING_CONNECTION_H

#include "core/base/run.h"
#include "sqlite/base/api.h"

typedef struct Connection {
  sqlite3 *db;
  Resources resources;
  size_t source_depth;        /* how many sources are running, one inside another */
  struct CachedModel *models; /* most recently used first */
  void (*clear_models)(struct Connection *connection); /* NULL until there are any */
  const struct Function *(*function_at)(size_t index); /* NULL past the last */
  unsigned plans;            /* numbers the plans of table-valued functions */
  bool locked;               /* the settings can no longer be changed */
  size_t failures;           /* the errors that our functions have reported */
  size_t running_at_failure; /* how many statements were running at the last of them */
  size_t references;
} Connection;

Resources default_resources(void);
/* Starts with one reference; NULL if memory is short. */
Connection *connection_new(sqlite3 *db);
void connection_release(Connection *connection);
/* Whether a statement that writes is running. */
bool connection_is_writing(const Connection *connection);
/* Whether that database, or any if `schema` is NULL, may be in use by a running statement. */
bool connection_uses_database(const Connection *connection, const char *schema);
/* Whether a running statement has `(..., column, ...) IN`. */
bool connection_runs_row_value_in(const Connection *connection, const char *column);

/* An error ends the statement that called the function. */
void connection_note_failure(Connection *connection);
/* Whether the innermost running statement has had such an error since there were `failures`. */
bool connection_has_failed_since(const Connection *connection, size_t failures);

#endif
