#include "sqlite/read/query.h"

#include "sqlite/base/sql_text.h"
#include "sqlite/base/statement.h"
#include "sqlite/read/spelling.h"

#include <string.h>

#define QUERY_POINTER "sqlite-clustering query"
#define SOURCE_RULE                                                                                \
  "a source is one SELECT, WITH or VALUES statement, or the name of a table or view"

enum { ROWS_BETWEEN_POLLS = 1024 };

static bool take_row(Query *query, sqlite3_value **cells) {
  Run *run = &query->call->run;
  if (++query->rows % ROWS_BETWEEN_POLLS == 0 && run->resources.progress) {
    progress_note(&run->progress, "reading rows", query->rows, 0);
    progress_draw(&run->progress);
  }
  return query->sink(query->context, cells);
}

/* Returns whether the sink asked for a pause. */
static bool feed_sink(sqlite3_context *context, int count, sqlite3_value **arguments) {
  Query *query = internal_pointer(context, count > 0 ? arguments[0] : NULL, QUERY_POINTER);
  if (!query || (size_t)count != query->columns.count + 1) return false;
  bool pause = take_row(query, arguments + 1);
  if (!run_ok(&query->call->run)) sqlite3_result_error(context, "stopped", -1);
  return pause && run_ok(&query->call->run);
}

static void feed_step(sqlite3_context *context, int count, sqlite3_value **arguments) {
  feed_sink(context, count, arguments);
}

static void feed_final(sqlite3_context *context) {
  sqlite3_result_null(context);
}

static void feed_one(sqlite3_context *context, int count, sqlite3_value **arguments) {
  if (feed_sink(context, count, arguments)) sqlite3_result_int(context, 1);
}

int query_register(sqlite3 *db) {
  int code = sqlite3_create_function(db, "clustering_internal_rows", -1, INTERNAL_FLAGS, NULL, NULL,
                                     feed_step, feed_final);
  return code == SQLITE_OK ? internal_register(db, "clustering_internal_row", feed_one) : code;
}

static int prepare_query(Query *query, const char *sql, const char **tail) {
  return sqlite3_prepare_v2(query->call->connection->db, sql, -1, &query->prepared.plain, tail);
}

static char *open_table(Query *query, Value name) {
  Run *run = &query->call->run;
  char *sql = format_name(run, "SELECT * FROM \"%w\"", name.bytes);
  int code = sql ? prepare_query(query, sql, NULL) : SQLITE_NOMEM;
  if (code == SQLITE_ERROR && sql_spells_table(run, name.bytes, &(TableName){0})) {
    sql = format_name(run, "SELECT * FROM %s", name.bytes);
    code = sql ? prepare_query(query, sql, NULL) : SQLITE_NOMEM;
  }
  if (code == SQLITE_OK) return sql;
  call_fail_sqlite(query->call, code, code == SQLITE_ERROR ? SOURCE_RULE "; " : "");
  return NULL;
}

/* The keyword is checked first and the tail is never prepared, because sqlite3_stmt_readonly passes
 * ATTACH, BEGIN and many PRAGMAs, and some PRAGMAs act as soon as they are prepared. */
static char *open_statement(Query *query, Value text) {
  Run *run = &query->call->run;
  const char *tail = NULL;
  int code = prepare_query(query, text.bytes, &tail);
  if (code != SQLITE_OK)
    refuse_source(query->call, code, text.bytes);
  else if (!sqlite3_stmt_readonly(query->prepared.plain))
    run_fail(run, "the source would write to the database; it must be a read-only SELECT");
  else if (!sql_is_empty(tail))
    run_fail(run, "the source has more than one statement; " SOURCE_RULE);
  if (!run_ok(run)) return NULL;
  char *sql = run_copy_text(run, text.bytes, (size_t)(tail - text.bytes) - (tail[-1] == ';'));
  return sql && check_quoted_names(query->call, sql) ? sql : NULL;
}

/* Rows come twice as fast as a function's arguments as through sqlite3_column_value, which locks
 * a mutex for every cell. The comment closes any that the source left open. LIMIT keeps the inner
 * query whole, so that the function runs once for each row, after the source's own conditions. */
static bool wrap_query(Query *query, const char *sql) {
  Call *call = query->call;
  bool pausable = query->prepared.pausable;
  int pointer = sqlite3_bind_parameter_count(query->prepared.plain) + 1;
  sqlite3_str *text = sqlite3_str_new(call->connection->db);
  for (size_t c = 0; c < query->columns.count; c++)
    sqlite3_str_appendf(text, c ? ",c%d" : "c%d", (int)c);
  char *columns = call_finish_text(call, text);
  if (!columns) return false;
  char *wrapped = sqlite3_mprintf(pausable ? "WITH \"the source\"(%s) AS (%s\n/**/) SELECT 1 FROM "
                                             "(SELECT clustering_internal_row(?%d,%s) "
                                             "AS pause FROM \"the source\" LIMIT -1) WHERE pause"
                                           : "WITH \"the source\"(%s) AS (%s\n/**/) SELECT "
                                             "clustering_internal_rows(?%d,%s) FROM \"the source\"",
                                  columns, sql, pointer, columns);
  int code = wrapped ? sqlite3_prepare_v2(call->connection->db, wrapped, -1,
                                          &query->prepared.wrapped, NULL)
                     : SQLITE_NOMEM;
  sqlite3_free(columns);
  sqlite3_free(wrapped);
  return code == SQLITE_OK || call_fail_sqlite(call, code, "in the source: ");
}

/* In a subquery, SQLite drops the subtype by which sqlite-vec tells a vector's type, if the vector
 * comes from a function or passes a LIMIT. With one feature, wrapping gains little. */
static bool suits_wrapping(const Query *query) {
  size_t most = (size_t)sqlite3_limit(query->call->connection->db, SQLITE_LIMIT_FUNCTION_ARG, -1);
  EACH_TOKEN(token, query->new_sql) {
    if ((sqlite3_strnicmp(token.start, "vec_", 4) == 0 && token_is(token_next(token), "(")) ||
        (query->columns.count == 2 && token_is(token, "LIMIT")))
      return false;
  }
  return query->columns.count < most;
}

static sqlite3_stmt *statement_of(const Query *query) {
  return query->cells ? query->prepared.plain : query->prepared.wrapped;
}

static bool bind_parameters(Query *query, const SourceText *source) {
  for (size_t i = 0; i < source->parameter_count; i++) {
    int code = sqlite3_bind_value(statement_of(query), (int)i + 1, source->parameters[i]);
    if (code != SQLITE_OK) return call_fail_sqlite(query->call, code, "");
  }
  return true;
}

static bool take_last_source(Query *query, Value text, bool pausable) {
  Prepared *last = &query->call->services->last_source;
  if (!last->text || last->pausable != pausable ||
      !value_identical(value_of(query->call, last->text), text))
    return false;
  query->prepared = *last;
  *last = (Prepared){0};
  return true;
}

bool query_open(Query *query, Call *call, const SourceText *source, bool pausable) {
  Run *run = &call->run;
  Prepared *prepared = &query->prepared;
  *query = (Query){.call = call, .prepared.pausable = pausable};
  Value text = value_of(call, source->text);
  if (text.type != SQLITE_TEXT || strlen(text.bytes) != text.length)
    return run_fail(run, "the source is %s; " SOURCE_RULE ", as text in single quotes",
                    value_quote(text).text);
  if (!take_last_source(query, text, pausable)) {
    prepared->text = sqlite3_value_dup(source->text);
    query->new_sql =
        sql_is_query(text.bytes) ? open_statement(query, text) : open_table(query, text);
    prepared->has_star =
        query->new_sql && strchr(query->new_sql, '*') && sql_has_star(query->new_sql);
  }
  if (!run_ok(run) || !statement_columns(call, prepared->plain, &query->columns)) return false;
  int parameters = sqlite3_bind_parameter_count(prepared->plain);
  if ((size_t)parameters != source->parameter_count || parameters > MAX_PARAMETERS)
    return run_fail(run,
                    "the source has %d parameter%s but got %zu value%s; give one after the options "
                    "for each ?, up to %d",
                    parameters, parameters == 1 ? "" : "s", source->parameter_count,
                    source->parameter_count == 1 ? "" : "s", MAX_PARAMETERS);
  if (query->new_sql && suits_wrapping(query) && !wrap_query(query, query->new_sql)) return false;
  if (prepared->wrapped)
    sqlite3_bind_pointer(prepared->wrapped, parameters + 1, query, QUERY_POINTER, NULL);
  else
    query->cells = RUN_NEW(run, sqlite3_value *, query->columns.count);
  return run_ok(run) && bind_parameters(query, source);
}

/* Returns whether to pause. */
static bool take_result_row(Query *query) {
  if (!query->cells) return query->prepared.pausable;
  for (size_t c = 0; c < query->columns.count; c++)
    query->cells[c] = sqlite3_column_value(query->prepared.plain, (int)c);
  return take_row(query, query->cells) || !run_ok(&query->call->run);
}

bool query_run(Query *query, RowSink *sink, void *context) {
  Call *call = query->call;
  /* A TEMP view can name itself in a source, which would recurse until the stack overflows. */
  if (call->connection->source_depth == MAX_SOURCE_DEPTH)
    return run_fail(&call->run, "sources are nested more than %d deep, which is the limit",
                    MAX_SOURCE_DEPTH);
  query->sink = sink;
  query->context = context;
  call->connection->source_depth++;
  int code = sqlite3_step(statement_of(query));
  while (code == SQLITE_ROW && !take_result_row(query)) code = sqlite3_step(statement_of(query));
  call->connection->source_depth--;
  query->done = code == SQLITE_DONE;
  if (code != SQLITE_ROW && code != SQLITE_DONE) call_fail_sqlite(call, code, "in the source: ");
  return run_ok(&call->run);
}

void query_close(Query *query) {
  if (query->done && query->prepared.text) {
    Prepared *last = &query->call->services->last_source;
    sqlite3_reset(statement_of(query));
    sqlite3_clear_bindings(statement_of(query));
    prepared_close(last);
    *last = query->prepared;
    query->prepared = (Prepared){0};
  }
  prepared_close(&query->prepared);
}
