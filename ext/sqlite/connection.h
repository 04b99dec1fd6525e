/* What the extension keeps for each database connection. SQLite's mutex guards it. */
#ifndef CLUSTERING_CONNECTION_H
#define CLUSTERING_CONNECTION_H

#include "core/base/run.h"
#include "sqlite/api.h"

typedef struct Connection {
  sqlite3 *db;
  Resources resources;
  size_t source_depth;        /* how many sources are running, one inside another */
  struct CachedModel *models; /* most recently used first */
  unsigned plans;             /* numbers the plans of table-valued functions */
  size_t references;
} Connection;

Resources default_resources(void);
/* Starts with one reference; NULL if memory is short. */
Connection *connection_new(sqlite3 *db);
void connection_release(Connection *connection);
/* Whether a statement that writes is running. */
bool connection_is_writing(const Connection *connection);

#endif
