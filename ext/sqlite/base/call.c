#include "sqlite/base/call.h"

#include "core/base/text.h"

#include <string.h>

/* Stepping any statement notices sqlite3_interrupt and runs the progress handler, on every version
 * of SQLite; sqlite3_is_interrupted came late and misses the handler. */
static bool call_cancelled(void *host) {
  Call *call = host;
  sqlite3_stmt *poll = call_service(call, SERVICE_POLL);
  if (!poll) return true;
  int code = sqlite3_step(poll);
  sqlite3_reset(poll);
  return code == SQLITE_INTERRUPT;
}

void call_open(Call *call, Connection *connection, const char *name, Services *shared) {
  memset(call, 0, offsetof(Call, run));
  call->connection = connection;
  call->name = name;
  call->services = shared ? shared : &call->own_services;
  run_open(&call->run, &connection->resources);
  call->run.resources.cancelled = call_cancelled;
  call->run.resources.host = call;
}

void prepared_close(Prepared *prepared) {
  sqlite3_value_free(prepared->text);
  sqlite3_finalize(prepared->plain);
  sqlite3_finalize(prepared->wrapped);
  *prepared = (Prepared){0};
}

static void services_close(Services *services) {
  if (services->last_source.text) prepared_close(&services->last_source);
  for (size_t i = 0; i < SERVICE_COUNT; i++)
    if (services->statements[i]) sqlite3_finalize(services->statements[i]);
  *services = (Services){0};
}

void call_close(Call *call) {
  run_close(&call->run);
  services_close(&call->own_services);
}

static const char *service_sql(Service service) {
  switch (service) {
  case SERVICE_POLL: return "SELECT 1";
  case SERVICE_NUMBER: return "SELECT CAST(?1 AS NUMERIC)";
  case SERVICE_QUOTE: return "SELECT json_quote(?1)";
  /* Naming the schema gets past a user's table called json_each. */
  default:
    return "SELECT 1 FROM temp.json_each(?1) WHERE clustering_internal_item(?2, value, type, key)";
  }
}

sqlite3_stmt *call_service(Call *call, Service service) {
  sqlite3_stmt **statement = &call->services->statements[service];
  if (*statement) return *statement;
  int code = sqlite3_prepare_v2(call->connection->db, service_sql(service), -1, statement, NULL);
  if (code == SQLITE_ERROR && strstr(sqlite3_errmsg(call->connection->db), "no such table"))
    run_fail(&call->run, NEEDS_JSON);
  if (code != SQLITE_OK) call_fail_sqlite(call, code, "");
  return *statement;
}

bool call_fail_sqlite(Call *call, int code, const char *prefix) {
  if (!run_ok(&call->run)) return false;
  if ((code & 0xff) == SQLITE_NOMEM) return run_stop(&call->run, STATUS_NO_MEMORY);
  if ((code & 0xff) == SQLITE_INTERRUPT) return run_stop(&call->run, STATUS_CANCELLED);
  call->code = code;
  sqlite3 *db = call->connection->db;
  bool current = (sqlite3_errcode(db) & 0xff) == (code & 0xff);
  return run_fail(&call->run, "%s%s", prefix, current ? sqlite3_errmsg(db) : sqlite3_errstr(code));
}

void call_inherit_error(Call *call, const Call *other) {
  if (run_ok(&call->run)) call->code = other->code;
  run_inherit_error(&call->run, &other->run);
}

/* Messages quote users' text, which may be cut short or hold terminal escapes. */
static void make_printable(char *message) {
  for (char *text = message; *text;) {
    Character character = character_at(text);
    if (!character_is_printable(character.code))
      memset(text, *text >= '\t' && *text <= '\r' ? ' ' : '?', character.length);
    text += character.length;
  }
}

int call_error(const Call *call, char **message) {
  const Run *run = &call->run;
  *message = NULL;
  connection_note_failure(call->connection);
  if (run->status == STATUS_NO_MEMORY) return SQLITE_NOMEM;
  if (run->status == STATUS_CANCELLED) return SQLITE_INTERRUPT;
  if (run->status == STATUS_OVER_BUDGET)
    *message =
        sqlite3_mprintf("%s: this needs more memory than memory_limit (%llu bytes); use fewer "
                        "rows, or raise it with cluster_config('memory_limit', bytes)",
                        call->name, (sqlite3_uint64)call->connection->resources.memory_limit);
  else
    *message = sqlite3_mprintf("%s: %s", call->name, run->message);
  if (!*message) return SQLITE_NOMEM;
  make_printable(*message);
  return call->code ? call->code : SQLITE_ERROR;
}

bool call_report(Call *call, sqlite3_context *context) {
  if (run_ok(&call->run)) return true;
  char *message = NULL;
  int code = call_error(call, &message);
  if (message) sqlite3_result_error(context, message, -1);
  sqlite3_free(message);
  if (code == SQLITE_NOMEM)
    sqlite3_result_error_nomem(context);
  else
    sqlite3_result_error_code(context, code);
  return false;
}

char *call_finish_text(Call *call, sqlite3_str *text) {
  int code = sqlite3_str_errcode(text);
  char *finished = sqlite3_str_finish(text);
  if (!finished) call_fail_sqlite(call, code == SQLITE_OK ? SQLITE_NOMEM : code, "");
  if (run_ok(&call->run)) return finished;
  sqlite3_free(finished);
  return NULL;
}

int internal_register(sqlite3 *db, const char *name, SqlCallback *callback) {
  return sqlite3_create_function(db, name, -1, INTERNAL_FLAGS, NULL, callback, NULL, NULL);
}

void *internal_pointer(sqlite3_context *context, sqlite3_value *argument, const char *type) {
  void *pointer = argument ? sqlite3_value_pointer(argument, type) : NULL;
  if (!pointer) sqlite3_result_error(context, "this function is internal to sqlite-clustering", -1);
  return pointer;
}
