/* One call of one of our functions: a run that polls the connection and reports to it. */
#ifndef CLUSTERING_CALL_H
#define CLUSTERING_CALL_H

#include "sqlite/base/connection.h"

enum { JSON_DEPTH = 4 };

#define NEEDS_JSON                                                                                 \
  "this SQLite lacks the JSON functions, which are needed; use one that was built with them"

/* The small statements through which SQLite does our parsing and polling. */
typedef enum Service {
  SERVICE_POLL,
  SERVICE_NUMBER,
  SERVICE_QUOTE,
  SERVICE_JSON, /* one for each level of nesting */
  SERVICE_COUNT = SERVICE_JSON + JSON_DEPTH
} Service;

/* A source, ready to run. */
typedef struct Prepared {
  sqlite3_value *text;
  bool pausable;
  bool has_star; /* so the user has not chosen each column */
  sqlite3_stmt *plain;
  sqlite3_stmt *wrapped; /* NULL, or the same query, calling our function with each row */
} Prepared;

void prepared_close(Prepared *prepared);

/* Prepared on first use. They must not outlive the user's statement, or they would keep the
 * connection from closing. */
typedef struct Services {
  sqlite3_stmt *statements[SERVICE_COUNT];
  Prepared last_source; /* a join may run it again for each group */
} Services;

/* Must not move once it is open. */
typedef struct Call {
  Connection *connection;
  const char *name; /* of the function; starts every error */
  Services *services;
  Services own_services;
  size_t json_depth;
  int code; /* SQLite's own result code, where the error came from it */
  Run run;
} Call;

/* `shared` may be NULL; otherwise it must outlive the call. */
void call_open(Call *call, Connection *connection, const char *name, Services *shared);
void call_close(Call *call);

/* NULL on failure. Reset the statement after use. */
sqlite3_stmt *call_service(Call *call, Service service);
/* Records a failure of SQLite with the connection's message after `prefix`. Returns false. */
bool call_fail_sqlite(Call *call, int code, const char *prefix);
void call_inherit_error(Call *call, const Call *other);
/* Returns the result code of a failed call, and a message from sqlite3_malloc or NULL. */
int call_error(const Call *call, char **message);
/* Makes the call's error, if it has one, the function's result. Returns `run_ok`. */
bool call_report(Call *call, sqlite3_context *context);

/* Ends a text that is not empty. Returns it, from sqlite3_malloc; NULL if the call has failed. */
char *call_finish_text(Call *call, sqlite3_str *text);

typedef void SqlCallback(sqlite3_context *context, int count, sqlite3_value **values);

/* Our own statements call back through functions whose first argument is a bound pointer, which SQL
 * cannot make. Without it the second gives NULL, and the function an error. */
#define INTERNAL_FLAGS (SQLITE_UTF8 | SQLITE_DIRECTONLY | SQLITE_SUBTYPE)
int internal_register(sqlite3 *db, const char *name, SqlCallback *callback);
void *internal_pointer(sqlite3_context *context, sqlite3_value *argument, const char *type);

#endif
