#include "sqlite/save/changes.h"

#include "core/base/random.h"
#include "core/base/text.h"

#include <string.h>

sqlite3_value *select_from_target(Call *call, const Target *target, Names list) {
  Text text = {.run = &call->run};
  for (size_t i = 0; i < list.count; i++)
    text_print(&text, "%s %s", i ? "," : "SELECT", list.items[i]);
  text_print(&text, " FROM %s", target->sql);
  const char *sql = text_of(&text);
  return statement_value(call, statement_bind(call, statement_prepare(call, "SELECT ?"), &sql, 1));
}

uint32_t find_row_in_order(Run *run, Keys *ids, Value key, uint32_t *last) {
  for (size_t row = *last; row < smaller_size((size_t)*last + 2, ids->count); row++)
    if (value_identical(keys_at(ids, row), key)) return *last = (uint32_t)row;
  uint32_t row = keys_find(run, ids, key);
  if (row != NO_KEY) *last = row;
  return row;
}

static sqlite3_int64 read_data_version(Call *call, const Target *target) {
  sqlite3_value *value =
      statement_value(call, statement_prepare(call, "PRAGMA \"%w\".data_version", target->schema));
  sqlite3_int64 version = value ? sqlite3_value_int64(value) : 0;
  sqlite3_value_free(value);
  return version;
}

static uint64_t digest_row(const Changes *changes, sqlite3_value **cells) {
  uint64_t digest = 0;
  for (size_t i = 0; i < changes->columns.count; i++) {
    Value cell = value_of(changes->call, cells[changes->places[i]]);
    uint64_t bits = value_has_bytes(cell) ? value_hash(cell) : (uint64_t)cell.integer;
    digest = scramble(digest + (uint64_t)cell.type) ^ bits;
  }
  return digest;
}

static bool keep_digest(void *context, sqlite3_value **cells) {
  Changes *changes = context;
  if (!run_reserve(&changes->call->run, &changes->digests, changes->digest_count + 1,
                   sizeof(uint64_t)))
    return false;
  changes->digests[changes->digest_count++] = digest_row(changes, cells);
  return true;
}

bool changes_watch(Changes *changes, Call *call, const Target *target, const FeatureList *features,
                   SourceRules *rules, Names *list) {
  Run *run = &call->run;
  *changes = (Changes){.call = call,
                       .data_version = read_data_version(call, target),
                       .columns = features->read,
                       .places = RUN_NEW(run, size_t, features->read.count)};
  for (size_t i = 0; i < changes->columns.count && run_ok(run); i++) {
    const char *column = changes->columns.items[i];
    size_t item =
        *column ? find_name(features->columns.items, features->columns.count, column) : NO_NAME;
    changes->places[i] = item == NO_NAME ? list->count : 1 + item;
    if (item == NO_NAME) names_append(run, list, format_name(run, "\"%w\"", column));
  }
  rules->choice.hidden = list->count - 1 - features->items.count;
  rules->hooks = (SourceHooks){.row_read = keep_digest, .context = changes};
  return run_ok(run);
}

typedef struct Comparison {
  Changes *changes;
  Keys *ids;
  uint32_t last_row;
} Comparison;

static bool compare_row(void *context, sqlite3_value **cells) {
  Comparison *comparison = context;
  Changes *changes = comparison->changes;
  uint32_t row = find_row_in_order(&changes->call->run, comparison->ids,
                                   value_of(changes->call, cells[0]), &comparison->last_row);
  changes->rows_now++;
  if (row != NO_KEY && digest_row(changes, cells) == changes->digests[row])
    changes->unchanged[row] = true;
  else
    changes->changed++;
  return false;
}

bool changes_find(Changes *changes, const Target *target, Keys *ids) {
  Call *call = changes->call;
  Run *run = &call->run;
  if (read_data_version(call, target) == changes->data_version) return run_ok(run);
  Names list = {0};
  names_append(run, &list, target->key);
  for (size_t i = 0; i < changes->columns.count; i++) {
    changes->places[i] = list.count;
    names_append(run, &list, format_name(run, "\"%w\"", changes->columns.items[i]));
  }
  changes->unchanged = RUN_ZEROED(run, bool, ids->count);
  SourceText text = {.text = select_from_target(call, target, list)};
  Query query = {.call = call};
  if (text.text && query_open(&query, call, &text, false))
    query_run(&query, compare_row, &(Comparison){changes, ids, 0});
  query_close(&query);
  sqlite3_value_free(text.text);
  return run_ok(run);
}
