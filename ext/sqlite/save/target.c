#include "sqlite/save/target.h"

#include "sqlite/base/sql_text.h"

static char *const rowid_names[] = {"rowid", "_rowid_", "oid"};

bool target_find_in(Call *call, const char *schema, const char *name, Target *target) {
  enum { NAME, DEFINITION };
  Names schemas = {0};
  Names found = {0};
  *target = (Target){0};
  list_schemas(call, &schemas);
  for (size_t i = 0; i < schemas.count && !target->sql; i++) {
    char *known = schemas.items[i];
    if (schema && sqlite3_stricmp(schema, known) != 0) continue;
    if (LIST_SQL(call, &found,
                 "SELECT name, iif(rootpage > 0, sql, '') FROM \"%w\".sqlite_master WHERE type IN "
                 "('table', 'view') AND name = %Q COLLATE NOCASE",
                 known, name) &&
        found.count > 0)
      *target = (Target){known, found.items[NAME],
                         .sql = format_name(&call->run, "\"%w\".\"%w\"", known, found.items[NAME]),
                         .definition = found.items[DEFINITION]};
  }
  return run_ok(&call->run);
}

bool target_find(Call *call, const char *name, Target *target) {
  TableName table;
  bool is_spelled = sql_spells_table(&call->run, name, &table);
  *target = (Target){0};
  /* A search of every database would wait for those that are locked. */
  if (is_spelled && table.schema && !table_has_column(call, NULL, name, NULL))
    target_find_in(call, table.schema, table.name, target);
  if (!target->sql) target_find_in(call, NULL, name, target);
  if (!target->sql && is_spelled) target_find_in(call, table.schema, table.name, target);
  return run_ok(&call->run);
}

bool target_is_private(const Call *call, const Target *target) {
  const char *file = sqlite3_db_filename(call->connection->db, target->schema);
  return !file || !*file;
}

bool check_new_column(Run *run, const char *column) {
  return (*column && find_name(rowid_names, COUNT_OF(rowid_names), column) == NO_NAME) ||
         run_fail(run, "a saved column can't be named \"%s\"; choose another \"column\"", column);
}

static bool list_columns(Call *call, const Target *target, const char *condition, Names *names) {
  return LIST_SQL(call, names, "SELECT name FROM temp.pragma_table_xinfo(%Q, %Q) WHERE %s",
                  target->name, target->schema, condition);
}

/* Only a table WITHOUT ROWID is its own index. */
static bool choose_key(Call *call, Target *target) {
  Run *run = &call->run;
  Names indexed = {0};
  if (!LIST_SQL(call, &indexed, "SELECT name FROM temp.pragma_index_info(%Q, %Q)", target->name,
                target->schema))
    return false;
  for (size_t i = 0; i < indexed.count && run_ok(run); i++)
    target->key =
        format_name(run, "%s || ' ' || quote(\"%w\")", i ? target->key : "'key'", indexed.items[i]);
  for (size_t i = 0; i < COUNT_OF(rowid_names) && !target->key; i++)
    if (find_name(target->columns.items, target->columns.count, rowid_names[i]) == NO_NAME)
      target->key = rowid_names[i];
  return target->key
             ? run_ok(run)
             : run_fail(run,
                        "columns named rowid, _rowid_ and oid hide the table's key; rename one");
}

/* Before 3.37 SQLite does not say which tables are a virtual table's own, so their names must. */
static bool is_shadow_table(Call *call, const Target *target) {
  enum { TYPE = 2 };
  Names row = {0};
  if (sqlite3_libversion_number() >= 3037000)
    return LIST_SQL(call, &row, "PRAGMA \"%w\".table_list(%Q)", target->schema, target->name) &&
           row.count > TYPE && sqlite3_stricmp(row.items[TYPE], "shadow") == 0;
  LIST_SQL(call, &row,
           "SELECT name FROM \"%w\".sqlite_master WHERE type = 'table' AND rootpage = 0 AND "
           "instr(%Q, name || '_') = 1",
           target->schema, target->name);
  return row.count > 0;
}

static bool check_writable(Call *call, const Target *target) {
  Names journal = {0};
  LIST_SQL(call, &journal, "PRAGMA \"%w\".journal_mode", target->schema);
  if (is_shadow_table(call, target))
    run_fail(
        &call->run,
        "\"%.100s\" belongs to a virtual table, which a new column would break; fill a side table",
        target->name);
  if (find_name(journal.items, journal.count, "off") != NO_NAME)
    run_fail(&call->run,
             "journal_mode is OFF, so a failed save could not be undone; choose another mode");
  return run_ok(&call->run);
}

bool target_open(Call *call, const char *name, Target *target) {
  if (!target_find(call, name, target)) return false;
  if (!target->sql) return run_fail(&call->run, "no such table: %.100s", name);
  if (!*target->definition)
    return run_fail(
        &call->run,
        "\"%.60s\" is a view or a virtual table, which can't take a column; fill a side table, as "
        "in CREATE TABLE segments AS SELECT id, cluster FROM kmeans('SELECT key, x, y FROM ...', "
        "3)",
        target->name);
  if (sqlite3_db_readonly(call->connection->db, target->schema) == 1)
    return call_fail_sqlite(call, SQLITE_READONLY, "");
  return check_writable(call, target) && list_columns(call, target, "1", &target->columns) &&
         list_columns(call, target, "hidden <> 0", &target->generated) &&
         list_columns(call, target, "pk > 0", &target->primary_key) &&
         LIST_SQL(call, &target->unique,
                  "SELECT i.name FROM temp.pragma_index_list(%Q, %Q) AS l, "
                  "temp.pragma_index_info(l.name, %Q) "
                  "AS i WHERE l.\"unique\" AND i.name NOTNULL",
                  target->name, target->schema, target->schema) &&
         choose_key(call, target);
}
