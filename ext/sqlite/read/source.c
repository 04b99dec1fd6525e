#include "sqlite/read/source.h"

#include <string.h>

#define SKIP_TITLE ". If a title stood above a file's header, import it again with --skip"

static Run *run_of(const Source *source) {
  return &source->query.call->run;
}

static const char *expected_columns(const Source *source) {
  if (source->rules.layout == LAYOUT_PAIRS) return "SELECT id, other_id, distance FROM t";
  if (source->rules.layout == LAYOUT_LONG)
    return source->rules.labelled ? "SELECT id, label, feature, value FROM t"
                                  : "SELECT id, feature, value FROM t";
  return source->rules.labelled ? "SELECT rowid, label, x, y FROM t" : "SELECT rowid, x, y FROM t";
}

static bool matches_any(const char *const *patterns, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (sqlite3_strglob(patterns[i], name) == 0) return true;
  return false;
}

/* What a feature of this name most likely is, or NULL. Subqueries call a repeated column "id:1". */
static const char *suspect_role(const char *name, const char *id_name) {
  static const char *const ids[] = {"id", "rowid", "_rowid_", "id:[0-9]*", "rowid:[0-9]*"};
  static const char *const memberships[] = {"qcl_[0-9]*", "clu[0-9]*_[0-9]*", "cluster_[0-9]*"};
  char lower[32];
  fold_case(sqlite3_snprintf(sizeof lower, lower, "%s", name));
  size_t length = strlen(id_name);
  if (matches_any(ids, COUNT_OF(ids), lower) ||
      (sqlite3_strnicmp(name, id_name, (int)length) == 0 &&
       (!name[length] || sqlite3_strglob(":[0-9]*", name + length) == 0)))
    return "an id";
  return matches_any(memberships, COUNT_OF(memberships), lower) ? "a saved membership" : NULL;
}

static bool check_feature_names(Source *source) {
  const CellReader *cells = &source->collector.cells;
  size_t features = cells->column_count - cells->ends_with_weight;
  for (size_t f = 0; f < features && features > 1; f++) {
    const char *role = suspect_role(cells->names[f], source->query.columns.items[0]);
    if (role)
      return run_fail(run_of(source),
                      "column \"%.100s\" looks like %s, not a feature; list the features after the "
                      "id, as in %s, or rename it with AS if it is one",
                      cells->names[f], role, expected_columns(source));
  }
  return true;
}

static bool allow_categories(Source *source) {
  Run *run = run_of(source);
  CellReader *cells = &source->collector.cells;
  size_t features = cells->column_count - cells->ends_with_weight;
  bool *listed = RUN_ZEROED(run, bool, features);
  for (size_t i = 0; i < source->rules.categorical.count && listed; i++) {
    const char *name = source->rules.categorical.items[i];
    size_t column = find_name(cells->names, features, name);
    if (column == NO_NAME)
      return run_fail(
          run, "the option \"categorical\" names \"%.100s\", which is not one of the features: %s",
          name, list_names(cells->names, features).text);
    listed[column] = true;
  }
  cells->rules.categories = &source->categories;
  cells->rules.listed = listed;
  cells->rules.listed_count = features;
  return run_ok(run);
}

static bool settle_categories(Source *source) {
  Run *run = run_of(source);
  const CellReader *cells = &source->collector.cells;
  Table *table = &source->collector.table;
  size_t features = table->rows.features;
  if (!cells->rules.categories) return true;
  bool *categorical = RUN_NEW(run, bool, features);
  uint32_t *codes = categories_sort(run, &source->categories);
  if (!codes) return false;
  for (size_t f = 0; f < features; f++)
    categorical[f] = cells->rules.listed[f] || cells->columns[f].first_word;
  for (size_t i = 0; table->rows.doubles && i < table->rows.count * features; i++)
    if (categorical[i % features] && table->rows.doubles[i] != MISSING)
      table->rows.doubles[i] = codes[(size_t)table->rows.doubles[i]];
  table->categorical = categorical;
  return true;
}

bool source_open(Source *source, Call *call, const SourceText *text, const SourceRules *rules) {
  bool is_long = rules->layout != LAYOUT_WIDE;
  *source = (Source){.rules = *rules, .first_feature = 1U + rules->labelled + is_long};
  if (is_long) source->rules.batch_cells = 0;
  if (!query_open(&source->query, call, text, source->rules.batch_cells > 0)) return false;
  Names columns = source->query.columns;
  if (columns.count == 1 && strpbrk(columns.items[0], ";,\t|") && !strchr(columns.items[0], '('))
    return run_fail(&call->run,
                    "the source has only the column \"%.100s\"; if it was imported, import it "
                    "again with that line's separator, as in .separator ;",
                    columns.items[0]);
  if (columns.count <= source->first_feature)
    return run_fail(
        &call->run,
        "the source has only %zu column%s; the first is the row's id, so write it as in %s%s",
        columns.count, columns.count == 1 ? "" : "s", expected_columns(source),
        columns.count == 1 ? SKIP_TITLE : "");
  char **names = columns.items + source->first_feature;
  size_t count = columns.count - source->first_feature;
  SpecialColumns special = rules->columns;
  if (special.weight && rules->weight_is_optional &&
      find_name(names, count, special.weight) == NO_NAME)
    special.weight = NULL;
  if (special.label && is_long)
    return run_fail(&call->run, "a column of starting labels needs the wide layout");
  if (!collector_open(&source->collector, call, &rules->cells, names, count, special)) return false;
  if (!is_long) return check_feature_names(source) && (!rules->mixed || allow_categories(source));
  source->collector.cells.rules.words_need_wide_layout = rules->mixed;
  if (rules->categorical.count > 0) return run_fail(&call->run, "categories need the wide layout");
  return count == 1U + (special.weight != NULL) ||
         run_fail(&call->run, "the source has %zu columns, too many for %s; write it as in %s",
                  columns.count,
                  rules->layout == LAYOUT_LONG ? "the long layout" : "precomputed distances",
                  expected_columns(source));
}

static bool is_fractional(Source *source, Value value, sqlite3_value *origin) {
  if (value.type == SQLITE_FLOAT) return value.real != floor(value.real);
  if (value.type != SQLITE_TEXT || !strpbrk(value.bytes, ".,")) return false;
  Numeral numeral = read_numeral(source->query.call, value, origin, MARK_UNKNOWN);
  Mark decimal = source->rules.cells.decimal;
  if (numeral.kind == NUMERAL_DOUBTFUL && decimal)
    numeral.number = settle_doubt(numeral.number, numeral.mark, decimal);
  return numeral.number != floor(numeral.number);
}

static bool refuse_id(Source *source, Value id, const char *problem) {
  return run_fail(
      run_of(source),
      "the first column, \"%.100s\", is the row's id, but %s %s; start the source with a "
      "unique key, as in %s",
      source->query.columns.items[0], value_quote(id).text, problem, expected_columns(source));
}

static bool refuse_label(Source *source, const char *subject, const char *problem) {
  return run_fail(
      run_of(source),
      "the second column, \"%.100s\", is the cluster label, but %s %s; put the label after "
      "the id, as in %s",
      source->query.columns.items[1], subject, problem, expected_columns(source));
}

/* The empty lines of a CSV file are not rows. */
static bool is_blank_row(Source *source, sqlite3_value **cells) {
  for (size_t c = 0; c < source->query.columns.count; c++)
    if (!is_blank(value_of(source->query.call, cells[c]))) return false;
  return true;
}

static bool check_id(Source *source, Value id, sqlite3_value *origin) {
  if (id.type == SQLITE_NULL) return refuse_id(source, id, "is among its values");
  return !is_fractional(source, id, origin) || refuse_id(source, id, "is fractional");
}

static bool take_label(Source *source, size_t row, sqlite3_value *origin) {
  Run *run = run_of(source);
  Value label = value_of(source->query.call, origin);
  size_t known = source->labels.count;
  uint32_t index = keys_intern(run, &source->labels, value_simplified(label));
  if (index == NO_KEY || !run_reserve(run, &source->label_of_row, row + 1, sizeof index))
    return false;
  if (index == known && is_fractional(source, label, origin))
    return refuse_label(source, value_quote(label).text, "is fractional");
  if (row < source->labelled_rows && source->label_of_row[row] != index)
    return run_fail(run, "id %s has more than one label",
                    value_quote(keys_at(&source->ids, row)).text);
  source->label_of_row[row] = index;
  source->labelled_rows = source->ids.count;
  return true;
}

static uint32_t take_long_cell(Source *source, Value id, sqlite3_value *name) {
  Run *run = run_of(source);
  size_t count = source->collector.table.rows.count;
  if (is_blank(value_of(source->query.call, name))) {
    run_fail(run, "id %s has a row with no feature name", value_quote(id).text);
    return NO_KEY;
  }
  const char *text = (const char *)sqlite3_value_text(name);
  if (!text) run_stop(run, STATUS_NO_MEMORY);
  if (!text || !run_reserve(run, &source->long_cells, count + 1, sizeof(LongCell))) return NO_KEY;
  LongCell cell = {keys_intern(run, &source->ids, id),
                   keys_intern(run, &source->feature_names, value_of_text(text, strlen(text)))};
  if (source->feature_names.count > MAX_FEATURES)
    run_fail(run, "there are more than %d features, which is the limit", MAX_FEATURES);
  source->long_cells[count] = cell;
  return cell.row;
}

static void take_pair(Source *source, Value id, sqlite3_value *origin) {
  Run *run = run_of(source);
  size_t count = source->collector.table.rows.count;
  Value other = value_of(source->query.call, origin);
  if (other.type == SQLITE_NULL || is_fractional(source, other, origin))
    run_fail(run, "the second column must be an id, not %s; write the source as in %s",
             value_quote(other).text, expected_columns(source));
  else if (run_reserve(run, &source->long_cells, count + 1, sizeof(LongCell)))
    source->long_cells[count] =
        (LongCell){keys_intern(run, &source->ids, id), keys_intern(run, &source->ids, other)};
}

/* A header that was imported as data is a first row of nothing but words. */
static void suspect_title(Source *source, sqlite3_value **cells) {
  Call *call = source->query.call;
  for (size_t c = source->first_feature; c < source->query.columns.count; c++) {
    Value cell = value_of(call, cells[c]);
    if (cell.type != SQLITE_TEXT || strchr("0123456789+-.[", cell.bytes[0])) return;
  }
  size_t used = strlen(call->run.message);
  sqlite3_snprintf((int)(sizeof call->run.message - used), call->run.message + used, SKIP_TITLE);
}

static bool take_source_row(void *context, sqlite3_value **cells) {
  Source *source = context;
  Call *call = source->query.call;
  Value id = value_of(call, cells[0]);
  if (source->rules.labelled && is_blank(value_of(call, cells[1]))) return false;
  if (id.type != SQLITE_INTEGER && (is_blank_row(source, cells) || !check_id(source, id, cells[0])))
    return false;
  size_t row = source->ids.count;
  if (source->rules.layout == LAYOUT_LONG)
    row = take_long_cell(source, id, cells[source->first_feature - 1]);
  else if (source->rules.layout == LAYOUT_PAIRS)
    take_pair(source, id, cells[1]);
  else
    keys_append(&call->run, &source->ids, id);
  if (!run_ok(&call->run) || (source->rules.labelled && !take_label(source, row, cells[1])))
    return false;
  const Points *rows = &source->collector.table.rows;
  source->collector.cells.id = cells[0];
  collector_add(&source->collector, cells + source->first_feature);
  if (row == 0 && call->run.status == STATUS_INVALID) suspect_title(source, cells);
  return source->rules.batch_cells && rows->count * rows->features >= source->rules.batch_cells &&
         !cells_await_mark(&source->collector.cells);
}

bool source_advance(Source *source) {
  if (!query_run(&source->query, take_source_row, source) || !collector_settle(&source->collector))
    return false;
  return source->rules.layout != LAYOUT_LONG || source->ids.count == 0 || pivot_long_layout(source);
}

bool source_check_repeats(Source *source) {
  uint32_t repeat = keys_find_repeat(run_of(source), &source->ids);
  return repeat == NO_KEY ? run_ok(run_of(source))
                          : refuse_id(source, keys_at(&source->ids, repeat), "is repeated");
}

void source_close(Source *source) {
  query_close(&source->query);
}

void source_blame(Source *source, size_t first) {
  Run *run = run_of(source);
  if (run->status != STATUS_INVALID || run->culprit == NO_ROW) return;
  char problem[sizeof run->message];
  memcpy(problem, run->message, sizeof problem);
  sqlite3_snprintf(sizeof run->message, run->message, "id %s: %s",
                   value_quote(keys_at(&source->ids, first + run->culprit)).text, problem);
  run->culprit = NO_ROW;
}

/* Numbers the labels in their own order, and hands them to the table as groups. */
static bool order_labels(Source *source) {
  Run *run = run_of(source);
  size_t count = source->labels.count;
  if (count == source->ids.count && count > 1)
    return refuse_label(source, "its values", "are all different");
  uint32_t *ranks = keys_sort(run, &source->labels);
  if (!ranks) return false;
  for (size_t row = 0; row < source->ids.count; row++)
    source->label_of_row[row] = ranks[source->label_of_row[row]];
  source->collector.table.rows.groups = source->label_of_row;
  source->label_of_row = NULL;
  return run_ok(run);
}

/* A label may have lost all its rows to missing cells or to weights of 0. */
static bool drop_unused_labels(Source *source, Points *points) {
  Run *run = run_of(source);
  uint32_t *numbers = RUN_ZEROED(run, uint32_t, source->labels.count);
  if (!numbers) return false;
  for (size_t i = 0; i < points->count; i++) numbers[points->groups[i]] = 1;
  Keys used = {0};
  for (size_t label = 0; label < source->labels.count; label++) {
    if (!numbers[label]) continue;
    numbers[label] = (uint32_t)used.count;
    keys_append(run, &used, keys_at(&source->labels, label));
  }
  for (size_t i = 0; i < points->count; i++) points->groups[i] = numbers[points->groups[i]];
  keys_free(run, &source->labels);
  source->labels = used;
  return run_ok(run);
}

bool source_load(Source *source, Call *call, const SourceText *text, const SourceRules *rules,
                 const SpaceRules *space, Dataset *dataset) {
  Table *table = &source->collector.table;
  *dataset = (Dataset){0};
  bool read = source_open(source, call, text, rules) && source_advance(source);
  source_close(source);
  if (!read || source->ids.count == 0) return read;
  if (rules->layout == LAYOUT_PAIRS) return gather_pairs(source, space, dataset);
  if (!source_check_repeats(source) || !settle_categories(source) ||
      (rules->labelled && !order_labels(source)))
    return false;
  if (!table->names) table->names = collector_feature_names(&source->collector, &call->run);
  if (collector_rank_labels(&source->collector, &call->run, &table->rows) &&
      dataset_build(&call->run, table, space, dataset))
    return !rules->labelled || drop_unused_labels(source, &dataset->points);
  source_blame(source, 0);
  return false;
}
