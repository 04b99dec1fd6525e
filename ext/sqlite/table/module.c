#include "sqlite/table/module.h"

#include "sqlite/table/results.h"

#include <string.h>

/* A plan's number has a bit for each argument that it passes, and this one. */
enum { PLAN_LOOKUP = 1 << MAX_HIDDEN };

typedef struct Cursor Cursor;

typedef struct VirtualTable {
  sqlite3_vtab base;
  Binding binding;
  int visible, hidden; /* columns; the arguments come before any optional ones */
  Cursor *unused;      /* the cursor that was opened last, until it is filtered */
} VirtualTable;

struct Cursor {
  sqlite3_vtab_cursor base;
  Results *results;
  char plan[16]; /* the serial of the plan that the results belong to */
  bool inherited;
  Rows *rows;
  size_t row;
  size_t passed; /* rows in earlier batches */
  bool lookup;
  Matches matches;
  bool has_read_sql, may_be_in; /* see `check_row_value_lookup` */
};

static VirtualTable *table_of(const Cursor *cursor) {
  return (VirtualTable *)cursor->base.pVtab;
}

/* The prefix keeps hidden columns from capturing a user's k or source, or emptying a NATURAL JOIN.
 */
static int declare_columns(sqlite3 *db, const Function *function) {
  sqlite3_str *text = sqlite3_str_new(db);
  sqlite3_str_appendf(text, "CREATE TABLE x(%s", function_columns(function).text);
  for (size_t i = 0; i < function_arity(function); i++)
    sqlite3_str_appendf(text, ", _%s HIDDEN", function->arguments[i]);
  for (int i = 1; function->takes_source && i <= MAX_PARAMETERS; i++)
    sqlite3_str_appendf(text, ", _parameter%d HIDDEN", i);
  if (function->optional_columns) sqlite3_str_appendf(text, ", %s", function->optional_columns);
  sqlite3_str_appendchar(text, 1, ')');
  char *sql = sqlite3_str_finish(text);
  int code = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
  sqlite3_free(sql);
  return code;
}

static int table_connect(sqlite3 *db, void *data, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **error) {
  (void)count;
  (void)arguments;
  (void)error;
  const Binding *binding = data;
  int code = declare_columns(db, binding->function);
  if (code != SQLITE_OK) return code;
  sqlite3_vtab_config(db, binding->function->takes_source ? SQLITE_VTAB_DIRECTONLY
                                                          : SQLITE_VTAB_INNOCUOUS);
  VirtualTable *table = sqlite3_malloc(sizeof *table);
  if (!table) return SQLITE_NOMEM;
  *table = (VirtualTable){.binding = *binding,
                          .visible = 1,
                          .hidden = (int)function_arity(binding->function) +
                                    (binding->function->takes_source ? MAX_PARAMETERS : 0)};
  Listing columns = function_columns(binding->function);
  for (const char *c = columns.text; *c; c++) table->visible += *c == ',';
  *out = &table->base;
  return SQLITE_OK;
}

static int table_disconnect(sqlite3_vtab *table) {
  sqlite3_free(table);
  return SQLITE_OK;
}

static bool is_equality(const sqlite3_index_info *info, int constraint, int column) {
  return info->aConstraint[constraint].iColumn == column &&
         info->aConstraint[constraint].op == SQLITE_INDEX_CONSTRAINT_EQ;
}

enum { NO_CONSTRAINT = -1, ONLY_UNUSABLE = -2 };

/* The first usable `column = ?`. */
static int find_argument(const sqlite3_index_info *info, int column) {
  int found = NO_CONSTRAINT;
  for (int i = 0; i < info->nConstraint; i++) {
    if (!is_equality(info, i, column)) continue;
    if (info->aConstraint[i].usable) return i;
    found = ONLY_UNUSABLE;
  }
  return found;
}

static bool sqlite_tells_in_from_equals(void) {
  return SQLITE_VERSION_NUMBER >= 3038000 && sqlite3_libversion_number() >= 3038000;
}

static bool is_known_as_in(sqlite3_index_info *info, int constraint) {
#if SQLITE_VERSION_NUMBER >= 3038000
  if (sqlite_tells_in_from_equals()) return sqlite3_vtab_in(info, constraint, -1);
#endif
  (void)info;
  (void)constraint;
  return false;
}

/* The `id = ?` by which to look rows up. `id IN (...)` is offered as such a constraint too, but
 * must not be taken: SQLite would check each row found without the list's affinity and collation.
 *
 * Where SQLite can't say which it is, it does ask again after a plan that took an IN, with that
 * constraint unusable. This returns ONLY_UNUSABLE then, and the scan is priced to displace the
 * first plan. An inner join gets a scan as well, and puts it outermost. */
static int find_lookup(sqlite3_index_info *info) {
  int found = NO_CONSTRAINT;
  int equalities = 0;
  for (int i = info->nConstraint; i-- > 0;) {
    if (!is_equality(info, i, 0) || is_known_as_in(info, i) ||
        sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") != 0)
      continue;
    equalities++;
    if (info->aConstraint[i].usable) found = i;
  }
  if (sqlite_tells_in_from_equals()) return found;
  if (equalities != 1) return NO_CONSTRAINT;
  return found == NO_CONSTRAINT ? ONLY_UNUSABLE : found;
}

/* Costs are nearly flat, since the fit dwarfs the scan: a cheap lookup would tempt the planner into
 * orders that change the arguments on every row. A missing argument is reported by the filter, as
 * the planner also asks about the branches of an OR, without any arguments. */
static int table_best_index(sqlite3_vtab *base, sqlite3_index_info *info) {
  VirtualTable *table = (VirtualTable *)base;
  const Function *function = table->binding.function;
  int passed = 0;
  info->idxNum = 0;
  for (int i = 0; i < table->hidden; i++) {
    int constraint = find_argument(info, table->visible + i);
    if (constraint == ONLY_UNUSABLE) return SQLITE_CONSTRAINT;
    if (constraint < 0) continue;
    info->aConstraintUsage[constraint].argvIndex = ++passed;
    info->aConstraintUsage[constraint].omit = 1;
    info->idxNum |= 1 << i;
  }
  int required = (1 << function->required) - 1;
  bool complete = (info->idxNum & required) == required;
  int lookup = function->has_ids && complete ? find_lookup(info) : NO_CONSTRAINT;
  /* SQLite checks the id again, as a lookup finds every row that might match. */
  if (lookup >= 0) info->aConstraintUsage[lookup].argvIndex = ++passed;
  if (lookup >= 0) info->idxNum |= PLAN_LOOKUP;
  info->estimatedCost = !complete                 ? 1e99
                        : lookup == ONLY_UNUSABLE ? 0.2e12
                        : lookup >= 0             ? 0.9e12
                                                  : 1e12;
  info->estimatedRows = lookup >= 0 && sqlite_tells_in_from_equals() ? 1 : 1000;
  info->idxStr = sqlite3_mprintf("%u", ++table->binding.connection->plans);
  info->needToFreeIdxStr = 1;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **out) {
  Cursor *cursor = sqlite3_malloc(sizeof *cursor);
  if (!cursor) return SQLITE_NOMEM;
  *cursor = (Cursor){0};
  ((VirtualTable *)base)->unused = cursor;
  *out = &cursor->base;
  return SQLITE_OK;
}

/* For each run of a correlated subquery, older SQLite opens a new cursor and then closes the last.
 * The results are handed over, and are used only if the plan proves to be the same one. They never
 * pass through an unused cursor, so they cannot reach a later statement, or a later run of it. */
static int cursor_close(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  VirtualTable *table = table_of(cursor);
  Cursor *heir = table->unused;
  if (heir == cursor) table->unused = NULL;
  if (heir && heir != cursor && !heir->results && !cursor->inherited) {
    heir->results = cursor->results;
    heir->inherited = true;
    memcpy(heir->plan, cursor->plan, sizeof heir->plan);
  } else {
    results_free(cursor->results);
  }
  sqlite3_free(cursor);
  return SQLITE_OK;
}

static int report_error(Cursor *cursor, const Call *call) {
  if (run_ok(&call->run)) return SQLITE_OK;
  sqlite3_vtab *table = cursor->base.pVtab;
  sqlite3_free(table->zErrMsg);
  cursor->rows = NULL;
  return call_error(call, &table->zErrMsg);
}

static bool claim_results(Cursor *cursor, const char *plan) {
  VirtualTable *table = table_of(cursor);
  if (table->unused == cursor) table->unused = NULL;
  if (cursor->results && !cursor->inherited) return true;
  if (cursor->inherited && strcmp(cursor->plan, plan) != 0) {
    results_free(cursor->results);
    cursor->results = NULL;
  }
  cursor->inherited = false;
  sqlite3_snprintf(sizeof cursor->plan, cursor->plan, "%s", plan);
  if (!cursor->results) cursor->results = results_new(&table->binding);
  return cursor->results != NULL;
}

static int next_batch(Cursor *cursor) {
  Result *result = cursor->results->current;
  Rows *rows = cursor->rows;
  while (rows && cursor->row >= rows->count && rows->advance && run_ok(&result->call.run)) {
    cursor->passed += rows->count;
    cursor->row = 0;
    result->streamed = true;
    rows->advance(rows);
    run_rest(&result->call.run);
  }
  return report_error(cursor, &result->call);
}

static void go_to_match(Cursor *cursor) {
  uint32_t key = cursor->matches.key;
  cursor->row = key == NO_KEY ? cursor->rows->count : key * (cursor->rows->more_per_id + 1);
}

/* `(id, x) IN (...)` passes for an equality even where SQLite tells IN apart, and loses the ids
 * that match only by affinity or collation. If there are such, the statement is refused. */
static void check_row_value_lookup(Cursor *cursor, Call *call, Value probe) {
  Keys *ids = cursor->rows->ids;
  if (!ids->arena || !sqlite_tells_in_from_equals()) return;
  if (!cursor->has_read_sql)
    cursor->may_be_in = connection_runs_row_value_in(call->connection, "id");
  cursor->has_read_sql = true;
  uint32_t other = cursor->may_be_in ? keys_find_near_miss(call, ids, probe) : NO_KEY;
  if (other != NO_KEY)
    run_fail(&call->run,
             "SQLite may lose the id %s when it looks up %s for a row value; write (+id, ...) IN",
             value_quote(keys_at(ids, other)).text, value_quote(probe).text);
}

static int cursor_filter(sqlite3_vtab_cursor *base, int plan, const char *serial, int count,
                         sqlite3_value **values) {
  Cursor *cursor = (Cursor *)base;
  if (!claim_results(cursor, serial)) return SQLITE_NOMEM;
  Hidden arguments = {0};
  for (int i = 0, passed = 0; i < MAX_HIDDEN; i++)
    if (plan & 1 << i) arguments.values[i] = values[passed++];
  cursor->lookup = plan & PLAN_LOOKUP;
  cursor->row = cursor->passed = 0;
  Call *call = results_select(cursor->results, &arguments, cursor->lookup);
  if (!run_ok(&call->run)) return report_error(cursor, call);
  cursor->rows = cursor->results->current->rows;
  if (!cursor->lookup || !cursor->rows) return next_batch(cursor);
  Value probe = value_of(call, values[count - 1]);
  check_row_value_lookup(cursor, call, probe);
  cursor->matches = keys_match(call, cursor->rows->ids, probe);
  go_to_match(cursor);
  return report_error(cursor, call);
}

static int cursor_next(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  if (!cursor->lookup) return ++cursor->row < cursor->rows->count ? SQLITE_OK : next_batch(cursor);
  if (++cursor->row % (cursor->rows->more_per_id + 1) != 0) return SQLITE_OK;
  matches_next(&cursor->matches);
  go_to_match(cursor);
  return SQLITE_OK;
}

static int cursor_eof(sqlite3_vtab_cursor *base) {
  const Cursor *cursor = (Cursor *)base;
  return !cursor->rows || cursor->row >= cursor->rows->count;
}

/* Hidden columns echo the arguments, because the plan for an OR checks them again. */
static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  const Cursor *cursor = (Cursor *)base;
  int visible = table_of(cursor)->visible;
  Rows *rows = cursor->rows;
  int hidden = table_of(cursor)->hidden;
  if (column >= visible + hidden)
    rows->column(rows, cursor->row, column - hidden, context);
  else if (column >= visible)
    value_return(cursor->results->current->values[column - visible], context);
  else if (column > 0 || !rows->ids)
    rows->column(rows, cursor->row, column, context);
  else if (rows->ids->types || rows->more_per_id)
    value_return(keys_at(rows->ids, cursor->row / (rows->more_per_id + 1)), context);
  else
    sqlite3_result_int64(context, rows->ids->words[cursor->row]);
  return SQLITE_OK;
}

/* The plan for an OR drops rows whose rowid it has seen, so other arguments give other rowids. */
static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  const Cursor *cursor = (Cursor *)base;
  uint32_t arguments = cursor->results->current->hash >> 2;
  *rowid = ((sqlite3_int64)arguments << 32) + (sqlite3_int64)(cursor->passed + cursor->row) + 1;
  return SQLITE_OK;
}

/* With no xCreate the table is eponymous only. */
const sqlite3_module table_module = {.xConnect = table_connect,
                                     .xBestIndex = table_best_index,
                                     .xDisconnect = table_disconnect,
                                     .xOpen = cursor_open,
                                     .xClose = cursor_close,
                                     .xFilter = cursor_filter,
                                     .xNext = cursor_next,
                                     .xEof = cursor_eof,
                                     .xColumn = cursor_column,
                                     .xRowid = cursor_rowid};
