#include "sqlite/save/write.h"

#include <string.h>

#define FILLING_POINTER "sqlite-clustering filling"

typedef struct Filling {
  Call *call;
  const SavedColumn *columns;
  const bool *unchanged;
  uint32_t last_row;
} Filling;

static void saved_cell(sqlite3_context *context, int count, sqlite3_value **arguments) {
  Filling *filling = internal_pointer(context, count == 3 ? arguments[0] : NULL, FILLING_POINTER);
  if (!filling) return;
  const SavedColumn *column = &filling->columns[sqlite3_value_int(arguments[1])];
  uint32_t row = find_row_in_order(&filling->call->run, filling->columns->rows->ids,
                                   value_of(filling->call, arguments[2]), &filling->last_row);
  if (!run_ok(&filling->call->run) || (row == NO_KEY && !filling->unchanged))
    sqlite3_result_error(
        context,
        "the features must give one row for each of the table's, and triggers must keep its keys",
        -1);
  else if (row != NO_KEY && column->field != NO_FIELD &&
           (!filling->unchanged || filling->unchanged[row]))
    column->rows->column(column->rows, row, column->field, context);
}

int write_register(sqlite3 *db) {
  return internal_register(db, "clustering_internal_cell", saved_cell);
}

/* OR ABORT keeps a column's ON CONFLICT REPLACE from deleting rows. It also overrides the clauses
 * in triggers, so new columns, which have no constraints, go without. */
static char *update_text(Call *call, const Target *target, const SavedColumn *columns,
                         size_t count) {
  bool replaces = false;
  for (size_t i = 0; i < count; i++) replaces |= columns[i].exists;
  sqlite3_str *text = sqlite3_str_new(call->connection->db);
  sqlite3_str_appendf(text, "UPDATE %s%s SET ", replaces ? "OR ABORT " : "", target->sql);
  for (size_t i = 0; i < count; i++)
    sqlite3_str_appendf(text, "%s\"%w\" = clustering_internal_cell(?1, %d, %s)", i ? ", " : "",
                        columns[i].name, (int)i, target->key);
  return call_finish_text(call, text);
}

Names names_of_columns(Run *run, const SavedColumn *columns, size_t count) {
  Names names = {0};
  for (size_t i = 0; i < count; i++) names_append(run, &names, columns[i].name);
  return names;
}

bool write_columns(Transaction *transaction, const Target *target, const SavedColumn *columns,
                   size_t count, const Changes *changes) {
  Call *call = transaction->call;
  for (size_t i = 0; i < count; i++)
    if (!columns[i].exists)
      transaction_add_column(transaction, target->schema, target->name, columns[i].name,
                             columns[i].type);
  char *sql = update_text(call, target, columns, count);
  sqlite3_stmt *update = sql ? statement_prepare(call, "%s", sql) : NULL;
  sqlite3_free(sql);
  if (!update) return false;
  Filling filling = {call, columns, changes->unchanged, 0};
  size_t rows = changes->unchanged ? changes->rows_now : columns->rows->count;
  sqlite3_bind_pointer(update, 1, &filling, FILLING_POINTER, NULL);
  return statement_finish(call, update, NULL) &&
         ((size_t)sqlite3_changes(call->connection->db) == rows ||
          run_fail(&call->run,
                   "a trigger or a constraint kept some rows from being updated, so none was"));
}
