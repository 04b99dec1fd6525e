#include "sqlite/read/matching.h"

#include "core/base/text.h"
#include "sqlite/base/sql_text.h"

#include <stdlib.h>
#include <string.h>

/* The n of a name such as x3 or x3[0], with this stem; -1 for another name. */
static long number_in(const char *name, const char *stem) {
  size_t length = strlen(stem);
  char *end = NULL;
  if (!name || sqlite3_strnicmp(name, stem, (int)length) != 0 || !is_digit(name[length])) return -1;
  long number = strtol(name + length, &end, 10);
  return !*end || *end == '[' ? number : -1;
}

/* As VALUES names them, column2 and so on; or as the aggregates do, from x0 or x1 without a gap but
 * for the weight's. X2018 is a real name. */
static bool are_numbered(Names names, const char *weight) {
  long last = 0;
  for (size_t i = 0; i < names.count; i++) {
    long number = number_in(names.items[i], "x");
    if (number_in(names.items[i], "column") >= 0) continue;
    if (number > last && number_in(weight, "x") == last + 1) last++;
    if (number < last || number > last + 1) return false;
    last = number;
  }
  return true;
}

/* v[0], v[1], and so on. */
static bool are_one_vector(Names names) {
  const char *bracket = strrchr(names.items[0], '[');
  if (!bracket || strcmp(bracket, "[0]") != 0) return false;
  size_t stem = (size_t)(bracket + 1 - names.items[0]);
  for (size_t i = 1; i < names.count; i++)
    if (strncmp(names.items[i], names.items[0], stem) != 0) return false;
  return true;
}

/* In a query of no table, such as SELECT 1, ?, 2.5, a column is called by its value. */
static bool are_values(Source *source, Names columns) {
  const char *sql = sqlite3_sql(source->query.prepared.plain);
  for (size_t c = 0; c < columns.count; c++) {
    Token token = token_first(columns.items[c]);
    bool is_parameter = strchr("?:@$", *token.start) &&
                        sqlite3_bind_parameter_count(source->query.prepared.plain) > 0;
    bool is_name =
        is_letter(*token.start) && !token_is(token, "NULL") && token_next(token).kind == TOKEN_END;
    if (!is_parameter && (is_name || sql_has_keyword(sql, "FROM"))) return false;
  }
  return true;
}

static bool has_no_names(Source *source, Names names) {
  const CellReader *cells = &source->collector.cells;
  if (are_numbered(names, source->rules.choice.ignored) || are_one_vector(names)) return true;
  if (source->rules.layout == LAYOUT_LONG) return false;
  /* A lone column that has only been missing may stand for a vector. */
  return (cells->column_count == 1 && cells->columns[0].width == 0 && !cells->rules.categories) ||
         are_values(source, (Names){(char **)cells->names, cells->column_count});
}

typedef struct NameMatch {
  size_t found; /* of the model's features */
  size_t first_absent;
  bool is_shuffled; /* a name that both sides have is at different places */
  bool is_ambiguous;
} NameMatch;

/* Where a vector has only been missing so far, the source has v in place of v[0], v[1], ... */
static bool is_in_missing_vector(const Source *source, const char *feature) {
  const CellReader *cells = &source->collector.cells;
  for (size_t c = 0; c < cells->column_count && source->columns.are_wanted; c++) {
    size_t length = strlen(cells->names[c]);
    if (cells->columns[c].width == 0 &&
        sqlite3_strnicmp(cells->names[c], feature, (int)length) == 0 && feature[length] == '[')
      return true;
  }
  return false;
}

static NameMatch match_by_name(Source *source, Names features, Names names, uint32_t *places) {
  Run *run = &source->query.call->run;
  NameMatch match = {.first_absent = NO_NAME};
  Keys known = {0};
  uint32_t *place_of_key = RUN_NEW(run, uint32_t, names.count);
  bool *taken = RUN_ZEROED(run, bool, names.count);
  for (size_t i = 0; i < names.count && run_ok(run); i++) {
    size_t before = known.count;
    uint32_t key = keys_find_folded(run, &known, value_of_string(names.items[i]), true);
    if (key != NO_KEY) place_of_key[key] = known.count > before ? (uint32_t)i : NO_POINT;
  }
  for (size_t f = 0; f < features.count && run_ok(run); f++) {
    uint32_t key = keys_find_folded(run, &known, value_of_string(features.items[f]), false);
    places[f] = key == NO_KEY ? NO_POINT : place_of_key[key];
    if (key != NO_KEY || is_in_missing_vector(source, features.items[f]))
      match.found++;
    else if (match.first_absent == NO_NAME)
      match.first_absent = f;
    if (key == NO_KEY) continue;
    match.is_ambiguous |= places[f] == NO_POINT || taken[key];
    match.is_shuffled |=
        f >= names.count || sqlite3_stricmp(names.items[f], features.items[f]) != 0;
    taken[key] = true;
  }
  return match;
}

static bool match_by_position(const Source *source, size_t features, size_t count,
                              uint32_t *places) {
  if (source->rules.layout == LAYOUT_WIDE)
    return cells_align(&source->collector.cells, features, places);
  for (size_t f = 0; f < features; f++) places[f] = (uint32_t)f;
  return count == features;
}

/* A longer vector of the same name is another vector. */
static bool matches(Source *source, Names features, Names names, bool may_be_absent,
                    uint32_t *places, NameMatch *match) {
  *match = match_by_name(source, features, names, places);
  bool is_long = source->rules.layout == LAYOUT_LONG;
  if (match->is_ambiguous)
    return match->found == features.count && !match->is_shuffled &&
           match_by_position(source, features.count, names.count, places);
  if (match->found == features.count) return is_long || names.count <= features.count;
  if (is_long && may_be_absent && match->found == names.count) return true;
  return !match->is_shuffled &&
         (are_numbered(features, source->rules.choice.ignored) || are_one_vector(features) ||
          has_no_names(source, names)) &&
         match_by_position(source, features.count, names.count, places);
}

static void refuse_features(Source *source, Names features, Names names, size_t absent) {
  Run *run = &source->query.call->run;
  const char *alias =
      absent == NO_NAME
          ? ""
          : text_format(run, ", and name an expression as in AS \"%.60s\"", features.items[absent]);
  run_fail(run,
           "the model has %zu feature%s (%.220s) but the source has %zu after its id (%.220s); "
           "select the same ones%s%s",
           features.count, features.count == 1 ? "" : "s",
           list_names(features.items, features.count).text, names.count,
           list_names(names.items, names.count).text, alias,
           source->collector.cells.blob_types ? ". The option \"vector\" names a BLOB's type" : "");
}

bool match_features(Source *source, Names features, bool may_be_absent, uint32_t *places) {
  Run *run = &source->query.call->run;
  const Table *table = &source->collector.table;
  size_t mark = run_mark(run);
  Names names = {table->names ? table->names : collector_feature_names(&source->collector, run),
                 table->rows.features};
  NameMatch match;
  if (names.items && !matches(source, features, names, may_be_absent, places, &match))
    refuse_features(source, features, names, match.first_absent);
  run_release(run, mark);
  return run_ok(run);
}
