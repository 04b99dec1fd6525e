#include "sqlite/save/target.h"

#include "sqlite/read/sql_text.h"

static char *const rowid_names[] = {"rowid", "_rowid_", "oid"};

static void look_for_table(Call *call, TableName table, Target *target) {
  Names schemas = {0};
  Names found = {0};
  LIST_SQL(call, &schemas,
           "SELECT name FROM pragma_database_list WHERE name = ifnull(%Q, name) COLLATE NOCASE "
           "ORDER BY seq <> 1, seq",
           table.schema);
  for (size_t i = 0; i < schemas.count && !target->sql; i++) {
    char *schema = schemas.items[i];
    LIST_SQL(call, &found,
             "SELECT name FROM \"%w\".sqlite_master WHERE type IN ('table', 'view') AND name = %Q "
             "COLLATE NOCASE",
             schema, table.name);
    if (found.count > 0)
      *target = (Target){schema, found.items[0],
                         .sql = format_name(&call->run, "\"%w\".\"%w\"", schema, found.items[0])};
  }
}

bool target_find(Call *call, const char *name, Target *target) {
  TableName table = {NULL, name};
  *target = (Target){0};
  look_for_table(call, table, target);
  if (!target->sql && sql_spells_table(&call->run, name, &table))
    look_for_table(call, table, target);
  return run_ok(&call->run);
}

bool check_new_column(Run *run, const char *column) {
  return (*column && find_name(rowid_names, COUNT_OF(rowid_names), column) == NO_NAME) ||
         run_fail(run, "a saved column can't be named \"%s\"; choose another \"column\"", column);
}

static bool list_columns(Call *call, const Target *target, const char *condition, Names *names) {
  return LIST_SQL(call, names, "SELECT name FROM pragma_table_xinfo(%Q, %Q) WHERE %s", target->name,
                  target->schema, condition);
}

/* Only a table WITHOUT ROWID is its own index. */
static bool choose_key(Call *call, Target *target) {
  Run *run = &call->run;
  Names indexed = {0};
  if (!LIST_SQL(call, &indexed, "SELECT name FROM pragma_index_info(%Q, %Q)", target->name,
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
static bool check_writable(Call *call, const Target *target) {
  Names owned = {0};
  Names journal = {0};
  LIST_SQL(
      call, &owned,
      sqlite3_libversion_number() >= 3037000
          ? "SELECT name FROM pragma_table_list WHERE schema = %Q AND name = %Q AND type = 'shadow'"
          : "SELECT name FROM \"%w\".sqlite_master WHERE type = 'table' AND rootpage = 0 AND "
            "instr(%Q, name || '_') = 1",
      target->schema, target->name);
  LIST_SQL(call, &journal, "PRAGMA \"%w\".journal_mode", target->schema);
  if (owned.count > 0)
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
  Names stored = {0};
  if (!target_find(call, name, target)) return false;
  if (!target->sql) return run_fail(&call->run, "no such table: %.100s", name);
  if (!LIST_SQL(call, &stored,
                "SELECT name FROM \"%w\".sqlite_master WHERE name = %Q AND type = 'table' AND "
                "rootpage > 0",
                target->schema, target->name))
    return false;
  if (stored.count == 0)
    return run_fail(
        &call->run,
        "\"%.60s\" is a view or a virtual table, which can't take a column; fill a side table, as "
        "in "
        "CREATE TABLE segments AS SELECT id, cluster FROM kmeans('SELECT key, x, y FROM ...', 3)",
        target->name);
  char *is_key = format_name(&call->run,
                             "pk > 0 OR name IN (SELECT i.name FROM pragma_index_list(%Q, %Q) AS "
                             "l, pragma_index_info(l.name, %Q) AS i WHERE l.\"unique\")",
                             target->name, target->schema, target->schema);
  return check_writable(call, target) && list_columns(call, target, "1", &target->columns) &&
         list_columns(call, target, "hidden = 0", &target->writable) &&
         list_columns(call, target, is_key, &target->keys) && choose_key(call, target);
}

/* Beside a second table of the same name that has the column too, any use of it is ambiguous. */
static bool features_read(Call *call, const Target *target, const char *column,
                          const char *features) {
  char *sql = format_name(
      &call->run, "SELECT %s\nFROM (SELECT * FROM %s) AS \"%w\", (SELECT NULL AS \"%w\") AS \"%w\"",
      features, target->sql, target->name, column, target->name);
  sqlite3_stmt *statement = NULL;
  int code =
      sql ? sqlite3_prepare_v2(call->connection->db, sql, -1, &statement, NULL) : SQLITE_NOMEM;
  if (code != SQLITE_OK && code != SQLITE_ERROR) call_fail_sqlite(call, code, "");
  sqlite3_finalize(statement);
  return code != SQLITE_OK;
}

bool target_check_replace(Call *call, const Target *target, const char *column,
                          const char *features) {
  const char *problem = NULL;
  if (find_name(target->keys.items, target->keys.count, column) != NO_NAME)
    problem = "is part of a key";
  else if (find_name(target->writable.items, target->writable.count, column) == NO_NAME)
    problem = "is generated";
  else if (features_read(call, target, column, features))
    problem = "is read by the features, or may be";
  else if (sqlite3_strlike("%(%select%", features, 0) == 0)
    problem = "may be read by the features, through a subquery";
  for (size_t i = 0; i < target->columns.count && !problem; i++) {
    const char *other = target->columns.items[i];
    if (find_name(target->writable.items, target->writable.count, other) == NO_NAME &&
        features_read(call, target, other, features))
      problem = "may be read by the features, through a generated column";
  }
  return !problem ||
         run_fail(&call->run,
                  "the column \"%.100s\" %s, so it can't be replaced; choose another \"column\"",
                  column, problem);
}
