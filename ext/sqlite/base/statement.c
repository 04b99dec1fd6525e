#include "sqlite/base/statement.h"

#include <string.h>

static int prepare_formatted(Call *call, const char *format, va_list values,
                             sqlite3_stmt **statement) {
  if (!run_ok(&call->run)) return SQLITE_OK;
  char *sql = sqlite3_vmprintf(format, values);
  int code =
      sql ? sqlite3_prepare_v2(call->connection->db, sql, -1, statement, NULL) : SQLITE_NOMEM;
  sqlite3_free(sql);
  return code;
}

sqlite3_stmt *statement_prepare(Call *call, const char *format, ...) {
  sqlite3_stmt *statement = NULL;
  va_list values;
  va_start(values, format);
  int code = prepare_formatted(call, format, values, &statement);
  va_end(values);
  if (code != SQLITE_OK) call_fail_sqlite(call, code, "");
  return statement;
}

sqlite3_stmt *statement_try(Call *call, const char *format, ...) {
  sqlite3_stmt *statement = NULL;
  va_list values;
  va_start(values, format);
  int code = prepare_formatted(call, format, values, &statement);
  va_end(values);
  if (code != SQLITE_OK && code != SQLITE_ERROR && code != SQLITE_AUTH)
    call_fail_sqlite(call, code, "");
  return statement;
}

sqlite3_stmt *statement_bind(Call *call, sqlite3_stmt *statement, const char *const *texts,
                             size_t count) {
  for (size_t i = 0; i < count && statement; i++) {
    int code = sqlite3_bind_text(statement, (int)i + 1, texts[i], -1, SQLITE_STATIC);
    if (code != SQLITE_OK) call_fail_sqlite(call, code, "");
  }
  return statement;
}

static void add_cells(Call *call, sqlite3_stmt *statement, Names *names) {
  for (int c = 0; c < sqlite3_column_count(statement); c++) {
    const char *text = sqlite3_column_type(statement, c) == SQLITE_NULL
                           ? ""
                           : (const char *)sqlite3_column_text(statement, c);
    if (text)
      names_append(&call->run, names, text);
    else
      run_stop(&call->run, STATUS_NO_MEMORY);
  }
}

bool statement_finish(Call *call, sqlite3_stmt *statement, Names *names) {
  int code = SQLITE_DONE;
  while (statement && run_ok(&call->run) && (code = sqlite3_step(statement)) == SQLITE_ROW)
    if (names) add_cells(call, statement, names);
  if (code != SQLITE_DONE) call_fail_sqlite(call, code, "");
  sqlite3_finalize(statement);
  return run_ok(&call->run);
}

sqlite3_value *statement_value(Call *call, sqlite3_stmt *statement) {
  int code = statement && run_ok(&call->run) ? sqlite3_step(statement) : SQLITE_ERROR;
  sqlite3_value *value =
      code == SQLITE_ROW ? sqlite3_value_dup(sqlite3_column_value(statement, 0)) : NULL;
  if (!value) call_fail_sqlite(call, code == SQLITE_ROW ? SQLITE_NOMEM : code, "");
  sqlite3_finalize(statement);
  return value;
}

bool statement_columns(Call *call, sqlite3_stmt *statement, Names *names) {
  for (int c = 0; c < sqlite3_column_count(statement); c++) {
    const char *name = sqlite3_column_name(statement, c);
    if (!name) return run_stop(&call->run, STATUS_NO_MEMORY);
    if (!names_append(&call->run, names, name)) return false;
  }
  return run_ok(&call->run);
}

static void add_attached(Call *call, Names *schemas) {
  enum { FIRST_ATTACHED = 2 };
#if SQLITE_VERSION_NUMBER >= 3039000
  if (sqlite3_libversion_number() >= 3039000) {
    const char *name = NULL;
    for (int i = FIRST_ATTACHED; (name = sqlite3_db_name(call->connection->db, i)); i++)
      names_append(&call->run, schemas, name);
    return;
  }
#endif
  enum { NUMBER, NAME, FILE_NAME, CELLS };
  Names list = {0};
  statement_finish(call, statement_try(call, "PRAGMA database_list"), &list);
  for (char **row = list.items; row && row + CELLS <= list.items + list.count; row += CELLS)
    if (strcmp(row[NUMBER], "0") != 0 && strcmp(row[NUMBER], "1") != 0)
      names_append(&call->run, schemas, row[NAME]);
}

bool list_schemas(Call *call, Names *schemas) {
  names_add(&call->run, schemas, "temp", 4);
  names_add(&call->run, schemas, "main", 4);
  add_attached(call, schemas);
  return run_ok(&call->run);
}

bool table_has_column(Call *call, const char *schema, const char *table, const char *column) {
  int code = sqlite3_table_column_metadata(call->connection->db, schema, table, column, NULL, NULL,
                                           NULL, NULL, NULL);
  if (code != SQLITE_OK && code != SQLITE_ERROR) call_fail_sqlite(call, code, "");
  return code == SQLITE_OK;
}
