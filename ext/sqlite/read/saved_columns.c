#include "sqlite/read/saved_columns.h"

#include "sqlite/base/fields.h"
#include "sqlite/base/statement.h"

#include <string.h>

const char *record_table(const char *schema) {
  return sqlite3_stricmp(schema, "temp") == 0 ? "temp_" RECORD_TABLE : RECORD_TABLE;
}

bool is_membership_name(const char *name) {
  static const char *const patterns[] = {"qcl_[0-9]*", "clu[0-9]*_[0-9]*", "cluster_[0-9]*"};
  return name_matches_any(name, patterns, COUNT_OF(patterns));
}

bool list_saved_columns(Call *call, const char *schema, Names *pairs) {
  Names rows = {0};
  if (table_has_column(call, schema, record_table(schema), "columns"))
    statement_finish(call,
                     statement_try(call, "SELECT table_name, columns FROM \"%w\".%s", schema,
                                   record_table(schema)),
                     &rows);
  for (size_t i = 0; i + 1 < rows.count && run_ok(&call->run); i += 2) {
    Names columns = {0};
    if (*rows.items[i + 1])
      names_field.read(call, NULL, value_of_string(rows.items[i + 1]), &columns);
    for (size_t c = 0; c < columns.count; c++) {
      names_append(&call->run, pairs, rows.items[i]);
      names_append(&call->run, pairs, columns.items[c]);
    }
  }
  return run_ok(&call->run);
}
