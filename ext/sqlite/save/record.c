#include "sqlite/save/record.h"

#include "sqlite/base/sql_text.h"
#include "sqlite/read/saved_columns.h"

#include <string.h>

#define MODEL_TABLE_COLUMNS                                                                        \
  "table_name TEXT COLLATE NOCASE, column_name TEXT COLLATE NOCASE, model TEXT, PRIMARY KEY "      \
  "(table_name, column_name)"
#define ITS_ROW " WHERE table_name = %Q AND column_name = %Q"

/* The record is a table of models with these columns added, and may have begun without them. */
static const char *const added_columns[][2] = {
    {"columns", "TEXT"}, {"features", "TEXT"},    {"method", "TEXT"},       {"k", "INTEGER"},
    {"options", "TEXT"}, {"model_table", "TEXT"}, {"model_schema", "TEXT"}, {"model_key", "TEXT"}};

/* Where a model is stored; `table` is NULL for nowhere. */
typedef struct ModelPlace {
  const char *schema, *table;
  const char *key; /* what that table has as the table_name */
} ModelPlace;

static bool holds_models(Call *call, const char *schema, const char *table) {
  return table_has_column(call, schema, table, "table_name") &&
         table_has_column(call, schema, table, "column_name") &&
         table_has_column(call, schema, table, "model");
}

static bool has_record(Call *call, const Target *target) {
  return holds_models(call, target->schema, record_table(target->schema)) &&
         table_has_column(call, target->schema, record_table(target->schema), "model_key");
}

/* For "%w".%s in SQL. */
#define RECORD_OF(target) (target)->schema, record_table((target)->schema)

bool record_check(Call *call, const Target *target) {
  Target record;
  return target_find_in(call, RECORD_OF(target), &record) &&
         (!record.sql || holds_models(call, RECORD_OF(target)) ||
          run_fail(&call->run,
                   "saves are recorded in the table %s, but this one lacks the columns "
                   "table_name, column_name and model; rename it, or set \"model_table\" to false",
                   record_table(target->schema)));
}

static const char *model_key(Run *run, const Target *target) {
  return strcmp(target->schema, "main") == 0
             ? target->name
             : format_name(run, "%s.%s", target->schema, target->name);
}

/* The tables beside the target that a save has made for models, as their definitions show. A copy
 * that the user made, by CREATE TABLE AS, is not among them. */
static void list_model_tables(Call *call, const Target *target, Names *tables) {
  LIST_SQL(call, tables,
           "SELECT name FROM \"%w\".sqlite_master WHERE instr(sql, '(" MODEL_TABLE_COLUMNS ")') OR "
           "name = %Q COLLATE NOCASE",
           RECORD_OF(target));
  for (size_t i = tables->count; i-- > 0;)
    if (!holds_models(call, target->schema, tables->items[i]))
      tables->items[i] = tables->items[--tables->count];
}

bool record_list_columns(Call *call, const Target *target, Names *columns) {
  Names pairs = {0};
  Names tables = {0};
  list_saved_columns(call, target->schema, &pairs);
  for (size_t i = 0; i + 1 < pairs.count; i += 2)
    if (sqlite3_stricmp(pairs.items[i], target->name) == 0)
      names_append(&call->run, columns, pairs.items[i + 1]);
  list_model_tables(call, target, &tables);
  for (size_t i = 0; i < tables.count; i++)
    LIST_SQL(call, columns, "SELECT column_name FROM \"%w\".\"%w\" WHERE table_name = %Q",
             target->schema, tables.items[i], model_key(&call->run, target));
  return run_ok(&call->run);
}

bool was_added_by_save(Run *run, const Target *target, const char *column) {
  const char *as_integer = format_name(run, ", \"%w\" INTEGER", column);
  const char *as_real = format_name(run, ", \"%w\" REAL", column);
  return as_real && as_integer &&
         (strstr(target->definition, as_integer) || strstr(target->definition, as_real));
}

/* Saves from before the record left no trace but the columns' definitions. */
bool record_has_extra(Call *call, const Target *target, const char *column, const char *extra) {
  enum { NAME, LISTS_EXTRA, CELLS };
  Names rows = {0};
  if (!was_added_by_save(&call->run, target, extra)) return false;
  if (has_record(call, target))
    LIST_SQL(
        call, &rows,
        "SELECT column_name, instr(lower(columns), lower(json_quote(%Q))) > 0 FROM \"%w\".%s WHERE "
        "table_name = %Q AND column_name IN (%Q, %Q) AND columns NOTNULL",
        extra, RECORD_OF(target), target->name, column, extra);
  if (rows.count == 0) return was_added_by_save(&call->run, target, column);
  return rows.count == CELLS && sqlite3_stricmp(rows.items[NAME], column) == 0 &&
         *rows.items[LISTS_EXTRA] == '1';
}

/* For a column that was saved before there was a record. */
static ModelPlace search_for_model(Call *call, const Target *target, const char *column,
                                   const SaveDescription *save) {
  Names tables = {0};
  Names holders = {0};
  const char *key = model_key(&call->run, target);
  list_model_tables(call, target, &tables);
  for (size_t i = 0; i < tables.count; i++)
    LIST_SQL(call, &holders, "SELECT %Q FROM \"%w\".\"%w\"" ITS_ROW " LIMIT 1", tables.items[i],
             target->schema, tables.items[i], key, column);
  if (holders.count > 1 && !save->model_table.name && !save->model_table.is_off)
    run_fail(&call->run,
             "the tables %s each have a model of the column \"%.100s\"; say which to renew with "
             "\"model_table\"",
             list_names(holders.items, holders.count).text, column);
  return (ModelPlace){target->schema, holders.count == 1 ? holders.items[0] : NULL, key};
}

/* Where the column's model is now. A table that has been dropped is not made again. */
static ModelPlace locate_model(Call *call, const Target *target, const char *column,
                               const SaveDescription *save) {
  enum { TABLE, SCHEMA, KEY, CELLS };
  Names row = {0};
  Names schemas = {0};
  if (has_record(call, target))
    LIST_SQL(call, &row,
             "SELECT model_table, model_schema, model_key FROM \"%w\".%s" ITS_ROW
             " AND columns NOTNULL",
             RECORD_OF(target), target->name, column);
  if (row.count < CELLS) return search_for_model(call, target, column, save);
  ModelPlace place = {*row.items[SCHEMA] ? row.items[SCHEMA] : target->schema, row.items[TABLE],
                      row.items[KEY]};
  list_schemas(call, &schemas);
  if (!has_name(schemas, place.schema) && !save->model_table.name && !save->model_table.is_off)
    run_fail(&call->run,
             "the model of the column \"%.100s\" is in the database \"%.100s\", which is not "
             "attached; attach it so that the model can be renewed, or give \"model_table\"",
             column, place.schema);
  if (!*place.table || !holds_models(call, place.schema, place.table)) place.table = NULL;
  return place;
}

static bool is_same_place(ModelPlace a, ModelPlace b) {
  return a.table && b.table && sqlite3_stricmp(a.schema, b.schema) == 0 &&
         sqlite3_stricmp(a.table, b.table) == 0 && sqlite3_stricmp(a.key, b.key) == 0;
}

static ModelPlace place_in_record(const Target *target) {
  return (ModelPlace){RECORD_OF(target), target->name};
}

static void forget_model(Call *call, ModelPlace place, const char *column) {
  if (place.table)
    RUN_SQL(call, "DELETE FROM \"%w\".\"%w\"" ITS_ROW, place.schema, place.table, place.key,
            column);
}

static void create_model_table(Transaction *transaction, const char *schema, const char *table) {
  transaction_change_schema(transaction, schema, table,
                            statement_prepare(transaction->call,
                                              "CREATE TABLE \"%w\".\"%w\"(" MODEL_TABLE_COLUMNS ")",
                                              schema, table));
}

static void open_record(Transaction *transaction, const Target *target) {
  Call *call = transaction->call;
  if (!record_check(call, target)) return;
  if (!holds_models(call, RECORD_OF(target))) create_model_table(transaction, RECORD_OF(target));
  for (size_t i = 0; i < COUNT_OF(added_columns); i++)
    if (!table_has_column(call, RECORD_OF(target), added_columns[i][0]))
      transaction_add_column(transaction, RECORD_OF(target), added_columns[i][0],
                             added_columns[i][1]);
}

/* Creates it beside the target if there is none of that name. */
static ModelPlace open_model_table(Transaction *transaction, const Target *target,
                                   const char *name) {
  Call *call = transaction->call;
  Target found;
  TableName spelled;
  target_find(call, name, &found);
  if (found.sql) return (ModelPlace){found.schema, found.name, model_key(&call->run, target)};
  if (!sql_spells_table(&call->run, name, &spelled)) spelled = (TableName){NULL, name};
  if (!spelled.schema) spelled.schema = target->schema;
  create_model_table(transaction, spelled.schema, spelled.name);
  return (ModelPlace){spelled.schema, spelled.name, model_key(&call->run, target)};
}

/* A row that is there keeps what else the user has in it. */
static void store_model(Call *call, ModelPlace place, const SavedColumn *column) {
  const char *texts[] = {place.key, column->name, column->model};
  statement_finish(call,
                   statement_bind(call,
                                  statement_prepare(call,
                                                    "UPDATE OR ABORT \"%w\".\"%w\" SET model = ?3 "
                                                    "WHERE table_name = ?1 AND column_name = ?2",
                                                    place.schema, place.table),
                                  texts, COUNT_OF(texts)),
                   NULL);
  statement_finish(
      call,
      statement_bind(call,
                     statement_prepare(
                         call,
                         "INSERT OR ABORT INTO \"%w\".\"%w\"(table_name, column_name, model) "
                         "SELECT ?1, ?2, ?3 WHERE NOT EXISTS "
                         "(SELECT 1 FROM \"%w\".\"%w\" WHERE table_name = ?1 AND column_name = ?2)",
                         place.schema, place.table, place.schema, place.table),
                     texts, COUNT_OF(texts)),
      NULL);
}

/* The place is recorded even if this fit has no model, so that the next one's goes there. */
static void record_solution(Call *call, const Target *target, const SaveDescription *save,
                            const SavedColumn *columns, size_t count, ModelPlace place) {
  bool is_beside = place.table && sqlite3_stricmp(place.schema, target->schema) == 0;
  bool is_in_record = is_same_place(place, place_in_record(target));
  if (!columns->model) forget_model(call, place, columns->name);
  if (columns->model && place.table && !is_in_record) store_model(call, place, columns);
  const char *texts[] = {target->name,
                         columns->name,
                         is_in_record || !save->model_holds_rows ? columns->model : NULL,
                         json_text_of_names(call, names_of_columns(&call->run, columns, count)),
                         save->features,
                         save->method,
                         save->options,
                         place.table,
                         place.table && !is_beside ? place.schema : NULL,
                         place.table ? place.key : NULL};
  sqlite3_stmt *insert =
      statement_prepare(call,
                        "INSERT OR ABORT INTO \"%w\".%s(table_name, column_name, model, columns, "
                        "features, method, options, model_table, model_schema, model_key, k) "
                        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, %lld)",
                        RECORD_OF(target), (sqlite3_int64)columns->k);
  statement_finish(call, statement_bind(call, insert, texts, COUNT_OF(texts)), NULL);
}

bool record_write(Transaction *transaction, const Target *target, const SaveDescription *save,
                  const SavedColumn *columns, size_t count) {
  Call *call = transaction->call;
  Run *run = &call->run;
  sqlite3_int64 users_rowid = sqlite3_last_insert_rowid(call->connection->db);
  ModelPlace *places = RUN_NEW(run, ModelPlace, count);
  for (size_t i = 0; i < count && run_ok(run); i++)
    places[i] = locate_model(call, target, columns[i].name, save);
  bool records = !save->model_table.is_off;
  if (records && run_ok(run)) open_record(transaction, target);
  ModelPlace named = {0};
  if (save->model_table.name && run_ok(run))
    named = open_model_table(transaction, target, save->model_table.name);
  for (size_t i = 0; i < count && run_ok(run); i++) {
    bool stays = records && columns[i].field == CLUSTER_FIELD &&
                 (!named.table || is_same_place(named, places[i]));
    if (!stays) forget_model(call, places[i], columns[i].name);
    if (has_record(call, target)) forget_model(call, place_in_record(target), columns[i].name);
  }
  for (size_t first = 0, end = 0; records && first < count && run_ok(run); first = end) {
    for (end = first + 1; end < count && columns[end].field != CLUSTER_FIELD;) end++;
    record_solution(call, target, save, columns + first, end - first,
                    named.table ? named : places[first]);
  }
  sqlite3_set_last_insert_rowid(call->connection->db, users_rowid);
  return run_ok(run);
}
