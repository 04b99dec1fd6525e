#include "sqlite/table/schema_guard.h"

#include "sqlite/base/sql_text.h"
#include "sqlite/base/statement.h"

#include <string.h>

/* From this version on, SQLite checks the whole of a view or a trigger. */
enum { CHECKS_WINDOWS = 3038000 };

static bool is_call(Token token, const char *name) {
  return token_names(token, name) && token_is(token_next(token), "(");
}

/* A table's own name, and that of one it references, are followed by a parenthesis too. */
static bool table_calls(const char *sql, const char *name) {
  bool in_body = false;
  Token before = token_first(sql);
  EACH_TOKEN(token, sql) {
    if (in_body && is_call(token, name) && !token_is(before, "REFERENCES")) return true;
    in_body |= token_is(token, "(");
    before = token;
  }
  return false;
}

/* Whether the FILTER, OVER or WINDOW clause that starts here uses the function. */
static bool clause_calls(Token keyword, const Function *function) {
  bool in_subquery = false;
  int depth = 0;
  for (Token token = token_next(keyword); token.kind != TOKEN_END; token = token_next(token)) {
    depth += token_nesting(token);
    if (depth < 0 || (depth == 0 && !token_is(keyword, "WINDOW"))) break;
    in_subquery |= token_is(token, "FROM") || token_is(token, "IN");
    if (!function->columns && is_call(token, function->name)) return true;
    /* A table's name may even be written as a string. */
    Token bare = {TOKEN_WORD, token.start + 1, token.length - 2};
    if (function->columns && in_subquery &&
        token_names(token.kind == TOKEN_STRING ? bare : token, function->name))
      return true;
  }
  return false;
}

static bool window_calls(const char *sql, const Function *function) {
  EACH_TOKEN(token, sql) {
    if ((token_is(token, "FILTER") || token_is(token, "OVER") || token_is(token, "WINDOW")) &&
        clause_calls(token, function))
      return true;
  }
  return false;
}

/* The module reads its arguments as it likes, so the name may be anywhere in them. */
static bool module_calls(const char *sql, const char *name) {
  for (const char *at = strchr(sql, '='); at && *at; at++)
    if (sqlite3_strnicmp(at, name, (int)strlen(name)) == 0) return true;
  return false;
}

/* The kind of object is taken from its SQL, as the schema's other columns may lie. */
static bool object_calls(const char *sql, const Function *function) {
  Token kind = token_next(token_first(sql));
  bool by_window = sqlite3_libversion_number() < CHECKS_WINDOWS && window_calls(sql, function);
  if (by_window || function->columns || token_is(kind, "VIEW") || token_is(kind, "TRIGGER"))
    return by_window;
  return (token_is(kind, "VIRTUAL") ? module_calls : table_calls)(sql, function->name);
}

static void check_schema(Call *call, const Function *function, const char *schema) {
  Names found = {0};
  LIST_SQL(call, &found,
           "SELECT name, sql FROM \"%w\".sqlite_master WHERE instr(lower(sql), %Q) OR "
           "typeof(sql) = 'blob'",
           schema, function->name);
  for (size_t i = 0; i + 1 < found.count; i += 2)
    if (object_calls(found.items[i + 1], function))
      run_fail(&call->run,
               "unsafe use: the definition of \"%.100s\" in the database \"%.100s\" calls this "
               "function, which nothing stored in a file may do; drop it",
               found.items[i], schema);
}

bool check_not_called_by_schema(Call *call, const Function *function) {
  if (!function_is_direct_only(function) ||
      (function->columns && sqlite3_libversion_number() >= CHECKS_WINDOWS) ||
      !connection_uses_database(call->connection, NULL))
    return run_ok(&call->run);
  size_t mark = run_mark(&call->run);
  Names schemas = {0};
  list_schemas(call, &schemas);
  /* The first is TEMP, which is the host's own. */
  for (size_t i = 1; i < schemas.count; i++)
    if (connection_uses_database(call->connection, schemas.items[i]))
      check_schema(call, function, schemas.items[i]);
  run_release(&call->run, mark);
  return run_ok(&call->run);
}
