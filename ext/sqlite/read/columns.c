#include "sqlite/read/columns.h"

#include "sqlite/base/keys.h"
#include "sqlite/base/numeral.h"

#include <string.h>

bool is_unnamed(const char *name) {
  static const char *const patterns[] = {"", "[?]", "[?]_[0-9]*", "unnamed: [0-9]*", "...[0-9]*"};
  return name_matches_any(name, patterns, COUNT_OF(patterns));
}

bool is_called(const char *column, const char *name) {
  size_t length = strlen(name);
  if (text_is(trimmed(value_of_string(column)), name)) return true;
  return sqlite3_strnicmp(column, name, (int)length) == 0 &&
         (!column[length] || sqlite3_strglob(":[1-9]*", column + length) == 0);
}

static bool drop_called(Names columns, size_t fixed, const char *name, bool *dropped) {
  bool found = false;
  for (size_t c = 0; c < columns.count; c++) {
    if (!is_called(columns.items[c], name)) continue;
    dropped[c] = c >= fixed;
    found = true;
  }
  return found;
}

/* The column that gives the feature: the one of its name, or for v[3] the vector v. */
static uint32_t find_giver(Run *run, Keys *columns, const char *feature) {
  size_t length = strlen(feature);
  uint32_t column = keys_find_folded(run, columns, value_of_text(feature, length), false);
  if (column != NO_KEY || sqlite3_strglob("*[[][0-9]*]", feature) != 0) return column;
  length = (size_t)(strrchr(feature, '[') - feature);
  return keys_find_folded(run, columns, value_of_text(feature, length), false);
}

/* Returns whether the columns give every wanted feature, and if so drops the others. */
static bool drop_unwanted(Run *run, Names columns, size_t fixed, Names wanted, bool *dropped) {
  Keys known = {0};
  uint32_t *keys = RUN_NEW(run, uint32_t, columns.count);
  bool *gives = RUN_ZEROED(run, bool, columns.count);
  for (size_t c = fixed; c < columns.count && run_ok(run); c++)
    if (!dropped[c])
      keys[c] = keys_find_folded(run, &known, value_of_string(columns.items[c]), true);
  for (size_t f = 0; f < wanted.count && run_ok(run); f++) {
    uint32_t giver = find_giver(run, &known, wanted.items[f]);
    if (giver == NO_KEY) return false;
    gives[giver] = true;
  }
  for (size_t c = fixed; c < columns.count && run_ok(run); c++)
    dropped[c] = dropped[c] || !gives[keys[c]];
  return run_ok(run);
}

/* A parameter's column is called "?" too. */
static void drop_empty(const Query *query, Names columns, size_t fixed, sqlite3_value **first_row,
                       bool *dropped, ChosenColumns *chosen) {
  Run *run = &query->call->run;
  bool has_parameters = sqlite3_bind_parameter_count(query->prepared.plain) > 0;
  for (size_t c = fixed; c < columns.count; c++) {
    const char *name = columns.items[c];
    if (dropped[c] || !is_blank(value_of(query->call, first_row[c])) || !is_unnamed(name) ||
        (has_parameters && strcmp(name, "?") == 0 && !query->prepared.has_star) ||
        !run_reserve(run, &chosen->empty, chosen->empty_count + 1, sizeof *chosen->empty))
      continue;
    chosen->empty[chosen->empty_count++] = c;
    dropped[c] = true;
  }
}

bool choose_columns(const Query *query, const ColumnRules *rules, size_t fixed,
                    sqlite3_value **first_row, ChosenColumns *chosen) {
  Run *run = &query->call->run;
  Names columns = {query->columns.items, query->columns.count - rules->hidden};
  bool *dropped = RUN_ZEROED(run, bool, columns.count);
  *chosen = (ChosenColumns){.names.items = RUN_NEW(run, char *, columns.count),
                            .places = RUN_NEW(run, size_t, columns.count)};
  /* A lone column is a file with another separator, as the caller will say. */
  for (size_t i = 0; i < rules->excluded.count && columns.count > 1 && run_ok(run); i++)
    if (!drop_called(columns, fixed, rules->excluded.items[i], dropped))
      run_fail(run, "the option \"exclude\" names \"%.100s\", which is not one of the columns: %s",
               rules->excluded.items[i], list_names(columns.items, columns.count).text);
  if (!run_ok(run)) return false;
  if (rules->ignored) drop_called(columns, fixed, rules->ignored, dropped);
  chosen->are_wanted =
      rules->wanted.count > 0 && drop_unwanted(run, columns, fixed, rules->wanted, dropped);
  if (first_row && !chosen->are_wanted)
    drop_empty(query, columns, fixed, first_row, dropped, chosen);
  for (size_t c = 0; c < columns.count; c++) {
    if (dropped[c]) continue;
    chosen->places[chosen->names.count] = c;
    chosen->names.items[chosen->names.count++] = columns.items[c];
  }
  if (chosen->names.count < columns.count)
    chosen->cells = RUN_NEW(run, sqlite3_value *, chosen->names.count);
  return run_ok(run);
}

sqlite3_value **chosen_cells(const Query *query, const ChosenColumns *chosen, sqlite3_value **row) {
  for (size_t i = 0; i < chosen->empty_count; i++) {
    Value cell = value_of(query->call, row[chosen->empty[i]]);
    if (is_blank(cell)) continue;
    run_fail(&query->call->run,
             "column %zu, \"%.100s\", has no name and is empty at first, but id %s has %s in it; "
             "name it with AS, or leave it out with the option \"exclude\"",
             chosen->empty[i] + 1, query->columns.items[chosen->empty[i]],
             quote_argument(query->call, row[0]).text, value_quote(cell).text);
    return NULL;
  }
  for (size_t c = 0; c < chosen->names.count; c++) chosen->cells[c] = row[chosen->places[c]];
  return chosen->cells;
}
