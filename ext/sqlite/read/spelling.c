#include "sqlite/read/spelling.h"

#include "core/base/text.h"
#include "sqlite/base/sql_text.h"
#include "sqlite/base/statement.h"

#include <string.h>

#define NO_SUCH_COLUMN "no such column: "

/* Levenshtein's distance between their beginnings, in any letter case. */
static size_t edit_distance(const char *a, const char *b) {
  enum { COMPARED_BYTES = 100 };
  size_t length = strnlen(b, COMPARED_BYTES);
  size_t edits[COMPARED_BYTES + 1];
  for (size_t j = 0; j <= length; j++) edits[j] = j;
  for (size_t i = 0; a[i] && i < COMPARED_BYTES; i++) {
    size_t diagonal = edits[0]++;
    for (size_t j = 1; j <= length; j++) {
      size_t by_change = diagonal + (sqlite3_strnicmp(a + i, b + j - 1, 1) != 0);
      diagonal = edits[j];
      edits[j] = smaller_size(by_change, 1 + smaller_size(edits[j], edits[j - 1]));
    }
  }
  return edits[length];
}

/* Of every table and view that the text names after FROM, JOIN, a comma or a schema. */
static void list_columns_in_reach(Call *call, const char *sql, Names *columns) {
  EACH_TOKEN(token, sql) {
    if (!token_is(token, "FROM") && !token_is(token, "JOIN") && !token_is(token, ",") &&
        !token_is(token, "."))
      continue;
    char *table = token_name(&call->run, token_next(token));
    sqlite3_stmt *all = table ? statement_try(call, "SELECT * FROM \"%w\"", table) : NULL;
    statement_columns(call, all, columns);
    sqlite3_finalize(all);
    run_free(&call->run, table);
  }
}

/* Newer versions of SQLite quote the name, and ask a question after it. */
static char *missing_column(Run *run, const char *message) {
  if (strncmp(message, NO_SUCH_COLUMN, strlen(NO_SUCH_COLUMN)) != 0) return NULL;
  const char *name = message + strlen(NO_SUCH_COLUMN);
  const char *question = *name == '"' ? strstr(name, "\" - should") : NULL;
  return question ? run_copy_text(run, name + 1, (size_t)(question - name - 1))
                  : run_copy_text(run, name, strlen(name));
}

static bool refuse_column(Call *call, const char *sql, const char *name, const char *advice) {
  Names columns = {0};
  list_columns_in_reach(call, sql, &columns);
  const char *nearest = NULL;
  for (size_t c = 0; c < columns.count; c++)
    if (!nearest || edit_distance(name, columns.items[c]) < edit_distance(name, nearest))
      nearest = columns.items[c];
  return run_fail(&call->run, "in the source: " NO_SUCH_COLUMN "%.100s%s%.100s%s%s", name,
                  nearest ? "; the nearest is \"" : "", nearest ? nearest : "", nearest ? "\"" : "",
                  advice);
}

bool refuse_source(Call *call, int code, const char *sql) {
  char *name = missing_column(&call->run, sqlite3_errmsg(call->connection->db));
  return name ? refuse_column(call, sql, name, "")
              : call_fail_sqlite(call, code, "in the source: ");
}

static bool compares_with_text(Token token, Token before) {
  return (token_is(token, "=") && !token_is(before, "<") && !token_is(before, ">")) ||
         (token_is(token, ">") && token_is(before, "<")) || token_is(token, "LIKE") ||
         token_is(token, "GLOB") || token_is(token, "IS") ||
         (token_is(token, "NOT") && token_is(before, "IS"));
}

/* A name in backquotes is never taken for a string. */
static const char *with_backquotes(Run *run, const char *sql) {
  Text text = {.run = run};
  Token before = {TOKEN_END, sql, 0};
  bool may_be_text = false;
  bool in_list = false;
  EACH_TOKEN(token, sql) {
    char *name = *token.start == '"' && !may_be_text ? token_name(run, token) : NULL;
    if (name && !strchr(name, '`')) {
      text_append(&text, sql, (size_t)(token.start - sql));
      text_print(&text, "`%s`", name);
      sql = token.start + token.length;
    }
    run_free(run, name);
    in_list = (token_is(token, "(") && token_is(before, "IN")) ||
              (in_list && !token_is(token, ")") && !token_is(token, "SELECT"));
    may_be_text = in_list || compares_with_text(token, before);
    before = token;
  }
  text_append(&text, sql, strlen(sql));
  return text_of(&text);
}

bool check_quoted_names(Call *call, const char *sql) {
  if (!strchr(sql, '"')) return true;
  size_t mark = run_mark(&call->run);
  sqlite3_stmt *strict = statement_try(call, "%s", with_backquotes(&call->run, sql));
  char *name = strict ? NULL : missing_column(&call->run, sqlite3_errmsg(call->connection->db));
  sqlite3_finalize(strict);
  if (name) refuse_column(call, sql, name, ". If it is meant as text, put it in single quotes");
  run_release(&call->run, mark);
  return run_ok(&call->run);
}
