#include "sqlite/save/write.h"

#include "sqlite/read/sql_text.h"

#include <string.h>

#define FILLING_POINTER "sqlite-clustering filling"

typedef struct Filling {
  Call *call;
  SavedColumn *columns;
  size_t last_row;
} Filling;

/* The UPDATE mostly visits the rows in the order in which they were read. */
static size_t find_row(Filling *filling, Keys *ids, Value key) {
  for (size_t row = filling->last_row; row < smaller_size(filling->last_row + 2, ids->count); row++)
    if (value_identical(keys_at(ids, row), key)) return row;
  return keys_find(&filling->call->run, ids, key);
}

static void saved_cell(sqlite3_context *context, int count, sqlite3_value **arguments) {
  Filling *filling = internal_pointer(context, count == 3 ? arguments[0] : NULL, FILLING_POINTER);
  if (!filling) return;
  const SavedColumn *column = &filling->columns[sqlite3_value_int(arguments[1])];
  filling->last_row =
      find_row(filling, filling->columns->rows->ids, value_of(filling->call, arguments[2]));
  if (filling->last_row != NO_KEY)
    column->rows->column(column->rows, filling->last_row, column->field, context);
  else
    sqlite3_result_error(
        context,
        "the features must give one row for each of the table's, and triggers must keep its keys",
        -1);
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

bool write_columns(Transaction *transaction, SavedColumn *columns, size_t count) {
  Call *call = transaction->call;
  const Target *target = transaction->target;
  if (!transaction_start_writing(transaction)) return false;
  for (size_t i = 0; i < count; i++)
    if (!columns[i].exists)
      transaction_change_schema(transaction,
                                statement_prepare(call, "ALTER TABLE %s ADD COLUMN \"%w\" %s",
                                                  target->sql, columns[i].name, columns[i].type));
  char *sql = update_text(call, target, columns, count);
  sqlite3_stmt *update = sql ? statement_prepare(call, "%s", sql) : NULL;
  sqlite3_free(sql);
  if (!update) return false;
  Filling filling = {call, columns, 0};
  sqlite3_bind_pointer(update, 1, &filling, FILLING_POINTER, NULL);
  return statement_finish(call, update, NULL) &&
         ((size_t)sqlite3_changes(call->connection->db) == columns->rows->count ||
          run_fail(&call->run,
                   "a trigger or a constraint kept some rows from being updated, so none was"));
}

bool write_models(Transaction *transaction, const char *table, const SavedColumn *columns,
                  size_t count) {
  Call *call = transaction->call;
  const Target *target = transaction->target;
  Target models;
  if (!target_find(call, table, &models)) return false;
  if (!models.sql) {
    TableName spelled;
    if (!sql_spells_table(&call->run, table, &spelled)) spelled = (TableName){NULL, table};
    models.sql = format_name(&call->run, "\"%w\".\"%w\"",
                             spelled.schema ? spelled.schema : target->schema, spelled.name);
    transaction_change_schema(
        transaction,
        statement_prepare(
            call,
            "CREATE TABLE %s(table_name TEXT COLLATE NOCASE, column_name TEXT COLLATE NOCASE, "
            "model TEXT, PRIMARY KEY (table_name, column_name))",
            models.sql));
  }
  const char *name = strcmp(target->schema, "main") == 0
                         ? target->name
                         : format_name(&call->run, "%s.%s", target->schema, target->name);
  sqlite3_int64 users_rowid = sqlite3_last_insert_rowid(call->connection->db);
  for (const SavedColumn *column = columns; column < columns + count; column++)
    if (column->model && RUN_SQL(call, "DELETE FROM %s WHERE table_name = %Q AND column_name = %Q",
                                 models.sql, name, column->name))
      RUN_SQL(call, "INSERT OR ABORT INTO %s(table_name, column_name, model) VALUES (%Q, %Q, %Q)",
              models.sql, name, column->name, column->model);
  sqlite3_set_last_insert_rowid(call->connection->db, users_rowid);
  return run_ok(&call->run);
}
