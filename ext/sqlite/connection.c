#include "sqlite/connection.h"

#include "core/base/machine.h"
#include "sqlite/model_cache.h"

Resources default_resources(void) {
  return (Resources){.threads = machine_cores(),
                     .memory_limit = machine_memory() / 4 * 3,
                     .kernels = kernels_available(0)};
}

Connection *connection_new(sqlite3 *db) {
  Connection *connection = sqlite3_malloc(sizeof *connection);
  if (connection)
    *connection = (Connection){.db = db, .resources = default_resources(), .references = 1};
  return connection;
}

void connection_release(Connection *connection) {
  if (--connection->references > 0) return;
  model_cache_clear(connection);
  sqlite3_free(connection);
}

bool connection_is_writing(const Connection *connection) {
  sqlite3 *db = connection->db;
  for (sqlite3_stmt *statement = sqlite3_next_stmt(db, NULL); statement;
       statement = sqlite3_next_stmt(db, statement))
    if (sqlite3_stmt_busy(statement) && !sqlite3_stmt_readonly(statement)) return true;
  return false;
}
