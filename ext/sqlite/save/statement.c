#include "sqlite/save/statement.h"

#include <string.h>

sqlite3_stmt *statement_prepare(Call *call, const char *format, ...) {
  if (!run_ok(&call->run)) return NULL;
  va_list values;
  va_start(values, format);
  char *sql = sqlite3_vmprintf(format, values);
  va_end(values);
  sqlite3_stmt *statement = NULL;
  int code =
      sql ? sqlite3_prepare_v2(call->connection->db, sql, -1, &statement, NULL) : SQLITE_NOMEM;
  if (code != SQLITE_OK) call_fail_sqlite(call, code, "");
  sqlite3_free(sql);
  return statement;
}

bool statement_finish(Call *call, sqlite3_stmt *statement, Names *names) {
  int code = SQLITE_DONE;
  while (run_ok(&call->run) && (code = sqlite3_step(statement)) == SQLITE_ROW) {
    const char *name = names ? (const char *)sqlite3_column_text(statement, 0) : NULL;
    if (name)
      names_add(&call->run, names, name, strlen(name));
    else if (names)
      run_stop(&call->run, STATUS_NO_MEMORY);
  }
  if (code != SQLITE_DONE) call_fail_sqlite(call, code, "");
  sqlite3_finalize(statement);
  return run_ok(&call->run);
}

sqlite3_value *statement_value(Call *call, sqlite3_stmt *statement) {
  int code = statement ? sqlite3_step(statement) : SQLITE_ERROR;
  sqlite3_value *value =
      code == SQLITE_ROW ? sqlite3_value_dup(sqlite3_column_value(statement, 0)) : NULL;
  if (!value) call_fail_sqlite(call, code == SQLITE_ROW ? SQLITE_NOMEM : code, "");
  sqlite3_finalize(statement);
  return value;
}
