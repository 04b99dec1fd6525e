#include "sqlite/read/checks.h"

#include "core/base/text.h"
#include "core/data/totals.h"
#include "sqlite/base/sql_text.h"
#include "sqlite/base/statement.h"
#include "sqlite/read/saved_columns.h"

#include <string.h>

#define OR_NO_CHECKS ", or set \"checks\" to false"

static bool refuse_feature(Run *run, const char *name, const char *role) {
  return run_fail(run,
                  "column \"%.100s\" looks like %s, not a feature; leave it out with the option "
                  "\"exclude\", or list the features after the id. If it is one, rename it with "
                  "AS" OR_NO_CHECKS,
                  name, role);
}

static bool repeats_id(const char *name, const char *id_name) {
  return is_called(name, "id") || is_called(name, "rowid") || is_called(name, "_rowid_") ||
         is_called(name, id_name);
}

/* A * may have taken in a column that a save has added since the source was written. */
static bool check_against_record(Source *source, Names features) {
  Call *call = source->query.call;
  size_t mark = run_mark(&call->run);
  Names schemas = {0};
  Names saved = {0};
  list_schemas(call, &schemas);
  for (size_t i = 0; i < schemas.count; i++)
    if (connection_uses_database(call->connection, schemas.items[i]))
      list_saved_columns(call, schemas.items[i], &saved);
  for (size_t i = 0; i + 1 < saved.count; i += 2)
    if (find_name(features.items, features.count, saved.items[i + 1]) != NO_NAME &&
        sql_mentions(source->query.new_sql, saved.items[i]))
      refuse_feature(&call->run, saved.items[i + 1], "a saved membership");
  run_release(&call->run, mark);
  return run_ok(&call->run);
}

bool check_feature_names(Source *source) {
  Run *run = &source->query.call->run;
  const CellReader *cells = &source->collector.cells;
  Names features = {(char **)cells->names, cells->column_count - cells->ends_with_weight};
  if (features.count < 2) return true;
  for (size_t f = 0; f < features.count; f++) {
    const char *name = features.items[f];
    if (repeats_id(name, source->columns.names.items[0])) return refuse_feature(run, name, "an id");
    if (is_membership_name(name)) return refuse_feature(run, name, "a saved membership");
  }
  return !source->query.new_sql || !source->query.prepared.has_star || source->columns.are_wanted ||
         check_against_record(source, features);
}

/* In lower case, with one space between words, where CustomerID has two. */
static void split_words(const char *name, char *words, size_t size) {
  size_t length = 0;
  for (const char *at = name; *at && length + 2 < size; at++) {
    bool in_word = is_letter(*at) || is_digit(*at) || (uint8_t)*at >= 0x80;
    bool starts = at > name && is_capital(*at) && !is_capital(at[-1]);
    if ((!in_word || starts) && length > 0 && words[length - 1] != ' ') words[length++] = ' ';
    if (in_word) words[length++] = *at;
  }
  words[length - (length > 0 && words[length - 1] == ' ')] = '\0';
  fold_case(words);
}

/* Many a measure ends in "id" or "number", so those count only after a thing that is numbered. */
static bool names_numbered_thing(const char *words) {
  static const char *const things[] = {
      "account",    "case",      "client",  "cust",        "customer", "employee",
      "emp",        "invoice",   "item",    "member",      "movie",    "object",
      "order",      "passenger", "patient", "person",      "product",  "record",
      "respondent", "row",       "sample",  "serial",      "session",  "store",
      "student",    "subject",   "ticket",  "transaction", "user"};
  static const char *const endings[] = {"id", "key", "no", "nr", "num", "number", "code"};
  for (size_t i = 0; i < COUNT_OF(things); i++) {
    if (*words != *things[i]) continue;
    size_t length = strlen(things[i]);
    if (strncmp(words, things[i], length) == 0 &&
        name_matches_any(words + length + (words[length] == ' '), endings, COUNT_OF(endings)))
      return true;
  }
  return false;
}

static bool is_named_like_key(const char *name) {
  static const char *const patterns[] = {"id",   "* id", "id *",  "key", "* key", "pk",
                                         "* pk", "uid",  "* uid", "idx", "index", "rownames"};
  char words[64];
  split_words(name, words, sizeof words);
  /* An expression such as abs(id) is the user's choice. */
  return !strpbrk(name, "(*/+%") && (is_unnamed(name) || names_numbered_thing(words) ||
                                     name_matches_any(words, patterns, COUNT_OF(patterns)));
}

/* Gaps are passed over, as a row of totals has one there. */
static bool holds_different_integers(Run *run, const Points *rows, size_t feature) {
  enum { FEWEST_KEYS = 3 };
  Keys keys = {0};
  bool is_whole = true;
  for (size_t row = 0; row < rows->count && is_whole && run_goes_on(run, row); row++) {
    Value cell = {.type = SQLITE_FLOAT, .real = points_value(rows, row, feature)};
    is_whole = cell.real == floor(cell.real);
    if (cell.real != MISSING) keys_append(run, &keys, value_simplified(cell));
  }
  bool differ = is_whole && keys.count >= FEWEST_KEYS && keys_find_repeat(run, &keys) == NO_KEY;
  keys_free(run, &keys);
  return differ && run_ok(run);
}

static bool check_for_key(Run *run, const Table *table) {
  for (size_t f = 0; f < table->rows.features && table->rows.features > 1; f++) {
    const char *name = table->names[f];
    double first = points_value(&table->rows, 0, f);
    if (first != floor(first)) continue;
    bool is_element = *name && name[strlen(name) - 1] == ']';
    if (!is_element && !(table->categorical && table->categorical[f]) && is_named_like_key(name) &&
        holds_different_integers(run, &table->rows, f))
      return refuse_feature(run, name, "a key (its values are all different whole numbers)");
  }
  return run_ok(run);
}

static bool says_total(Value id) {
  return id.type == SQLITE_TEXT &&
         (sqlite3_strlike("%total%", id.bytes, 0) == 0 || text_is(trimmed(id), "sum"));
}

/* Where a total is expected, less is asked of its numbers. */
static bool check_for_totals(Run *run, const Table *table, const Keys *ids) {
  TotalsRow totals = find_totals_row(run, &table->rows);
  if (totals.row == NO_ROW) return run_ok(run);
  bool is_last = totals.row + 1 == table->rows.count;
  bool is_named = ids && says_total(keys_at(ids, totals.row));
  if (!is_named && (totals.features < 2 || totals.odds < (is_last ? 1e7 : 1e10))) return true;
  Value row = ids ? keys_at(ids, totals.row)
                  : (Value){.type = SQLITE_INTEGER, .integer = (int64_t)totals.row + 1};
  return run_fail(run, "%s %s is the total of the other rows; leave it out with WHERE" OR_NO_CHECKS,
                  ids ? "the row with id" : "row", value_quote(row).text);
}

/* Symmetric, with zeros or gaps on the diagonal. The corners of a simplex are that too. */
static bool check_for_distances(Run *run, const Table *table, const Keys *ids) {
  const Points *rows = &table->rows;
  if (!ids || rows->count != rows->features || rows->count < 3 || table->categorical) return true;
  const uint32_t *columns = columns_of_square(run, table, ids);
  double first = MISSING;
  bool varies = false;
  for (size_t a = 0; a < rows->count && columns && run_poll(run, a); a++) {
    double own = points_value(rows, a, columns[a]);
    if (own != MISSING && fabs(own) > DISTANCE_NOISE) return true;
    for (size_t b = 0; b < a; b++) {
      double below = points_value(rows, a, columns[b]);
      double above = points_value(rows, b, columns[a]);
      double distance = smaller(below, above);
      if (distance == MISSING || distance < -DISTANCE_NOISE ||
          (larger(below, above) != MISSING &&
           fabs(below - above) > 1e-9 * distance + DISTANCE_NOISE))
        return true;
      varies |= first != MISSING && distance != first;
      first = distance;
    }
  }
  return varies ? run_fail(run, "the source looks like a square matrix of distances, not like "
                                "points; give it to hclust or kmedoids with "
                                "\"metric\":\"precomputed\"" OR_NO_CHECKS)
                : run_ok(run);
}

bool check_table(Run *run, const Table *table, const Keys *ids) {
  return check_for_distances(run, table, ids) && check_for_key(run, table) &&
         check_for_totals(run, table, ids);
}
