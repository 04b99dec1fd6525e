#include "sqlite/read/source.h"

#include "core/base/text.h"
#include "sqlite/read/checks.h"

#include <string.h>

#define SKIP_TITLE ". If a title stood above a file's header, import it again with --skip"

static Run *run_of(const Source *source) {
  return &source->query.call->run;
}

static const char *expected_columns(const Source *source) {
  if (source->rules.layout >= LAYOUT_PAIRS) return "SELECT id, other_id, distance FROM t";
  if (source->rules.layout == LAYOUT_LONG)
    return source->rules.labelled ? "SELECT id, label, feature, value FROM t"
                                  : "SELECT id, feature, value FROM t";
  return source->rules.labelled ? "SELECT rowid, label, x, y FROM t" : "SELECT rowid, x, y FROM t";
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

static bool refuse_few_columns(Source *source) {
  Names all = source->query.columns;
  size_t count = source->columns.names.count;
  const char *first = all.items[0];
  if (all.count == 1 && strpbrk(first, ";,\t|") && !strchr(first, '('))
    return run_fail(run_of(source),
                    "the source has only the column \"%.100s\"; if it was imported, import it "
                    "again with that line's separator, as in .separator ;",
                    first);
  return run_fail(
      run_of(source),
      "the source has only %zu column%s%s; the first is the row's id, so write it as in %s%s",
      count, count == 1 ? "" : "s", count < all.count ? " left" : "", expected_columns(source),
      all.count == 1 || source->columns.empty_count ? SKIP_TITLE : "");
}

/* The shell takes the whole of such a file for its header, or all up to the first zero byte. */
static bool check_header_alone(Source *source) {
  for (size_t c = 0; c < source->query.columns.count; c++) {
    const char *name = source->query.columns.items[c];
    const char *line_end = strchr(name, '\r');
    if ((line_end && line_end[1] && line_end[1] != '\n') || strncmp(name, "\xff\xfe", 2) == 0 ||
        strncmp(name, "\xfe\xff", 2) == 0)
      return run_fail(run_of(source),
                      "the source has no rows, and its header is that of a file in UTF-16 or with "
                      "bare CR line ends; save the file as UTF-8 with LF, and import it again");
  }
  return true;
}

static bool check_cell_layout(Source *source, size_t columns) {
  const SourceRules *rules = &source->rules;
  source->collector.cells.rules.words_need_wide_layout = rules->mixed;
  if (rules->columns.label)
    return run_fail(run_of(source), "a column of starting labels needs the wide layout");
  if (rules->categorical.count > 0)
    return run_fail(run_of(source), "categories need the wide layout");
  return columns == 1U + (rules->columns.weight != NULL) ||
         run_fail(run_of(source),
                  "the source has %zu columns, too many for the long layout; write it as in %s",
                  source->columns.names.count, expected_columns(source));
}

/* `first_row` is NULL if there are no rows. */
static bool open_columns(Source *source, sqlite3_value **first_row) {
  SourceRules *rules = &source->rules;
  Names *chosen = &source->columns.names;
  if ((!first_row && !check_header_alone(source)) ||
      !choose_columns(&source->query, &rules->choice, 1U + rules->labelled, first_row,
                      &source->columns))
    return false;
  if (rules->layout == LAYOUT_PAIRS && chosen->count != 3) rules->layout = LAYOUT_SQUARE;
  bool has_row_per_cell = rules->layout == LAYOUT_LONG || rules->layout == LAYOUT_PAIRS;
  source->first_feature = 1U + rules->labelled + has_row_per_cell;
  if (chosen->count <= source->first_feature) return refuse_few_columns(source);
  size_t count = chosen->count - source->first_feature;
  SpecialColumns special = {rules->columns.weight, has_row_per_cell ? NULL : rules->columns.label};
  if (!collector_open(&source->collector, source->query.call, &rules->cells,
                      chosen->items + source->first_feature, count, special))
    return false;
  if (has_row_per_cell && !check_cell_layout(source, count)) return false;
  if (rules->layout == LAYOUT_WIDE && rules->checks) check_feature_names(source);
  if (rules->layout == LAYOUT_WIDE && rules->mixed) allow_categories(source);
  return run_ok(run_of(source)) &&
         (!rules->hooks.columns_chosen || rules->hooks.columns_chosen(rules->hooks.context));
}

static bool has_open_columns(const Source *source) {
  return source->first_feature > 0;
}

bool source_open(Source *source, Call *call, const SourceText *text, const SourceRules *rules) {
  *source = (Source){.rules = *rules};
  if (rules->layout != LAYOUT_WIDE) source->rules.batch_cells = 0;
  return query_open(&source->query, call, text, source->rules.batch_cells > 0);
}

static bool is_fractional(const Source *source, Value value) {
  if (value.type == SQLITE_FLOAT) return value.real != floor(value.real);
  if (value.type != SQLITE_TEXT || !strpbrk(value.bytes, ".,")) return false;
  Numeral numeral = read_numeral(value, MARK_UNKNOWN);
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
      source->columns.names.items[1], subject, problem, expected_columns(source));
}

/* The empty lines of a CSV file are not rows. */
static bool is_blank_row(Source *source, sqlite3_value **cells) {
  for (size_t c = 0; c < source->query.columns.count; c++)
    if (!is_blank(value_of(source->query.call, cells[c]))) return false;
  return true;
}

static bool check_id(Source *source, Value id) {
  if (id.type == SQLITE_NULL) return refuse_id(source, id, "is among its values");
  return !is_fractional(source, id) || refuse_id(source, id, "is fractional");
}

static bool take_label(Source *source, size_t row, sqlite3_value *origin) {
  Run *run = run_of(source);
  Value label = value_of(source->query.call, origin);
  size_t known = source->labels.count;
  uint32_t index = keys_intern(run, &source->labels, value_simplified(label));
  if (index == NO_KEY || !run_reserve(run, &source->label_of_row, row + 1, sizeof index))
    return false;
  if (index == known && is_fractional(source, label))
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
                   keys_intern(run, &source->feature_names, value_of_string(text))};
  if (source->feature_names.count > MAX_FEATURES)
    run_fail(run, "there are more than %d features, which is the limit", MAX_FEATURES);
  source->long_cells[count] = cell;
  return cell.row;
}

/* One column holds all the features, each of which has its own unit. */
static void add_long_value(Source *source, sqlite3_value **cells) {
  size_t feature = source->long_cells[source->collector.table.rows.count].feature;
  if (feature == source->long_unit_count) {
    if (!run_reserve(run_of(source), &source->long_units, feature + 1, sizeof(Units))) return;
    source->long_units[source->long_unit_count++] = (Units){0};
  }
  source->collector.cells.columns->units = source->long_units[feature];
  collector_add(&source->collector, cells);
  source->long_units[feature] = source->collector.cells.columns->units;
}

static void take_pair(Source *source, Value id, sqlite3_value *origin) {
  Run *run = run_of(source);
  size_t count = source->collector.table.rows.count;
  Value other = value_of(source->query.call, origin);
  if (other.type == SQLITE_NULL || is_fractional(source, other))
    run_fail(run, "the second column must be an id, not %s; write the source as in %s",
             value_quote(other).text, expected_columns(source));
  else if (run_reserve(run, &source->long_cells, count + 1, sizeof(LongCell)))
    source->long_cells[count] =
        (LongCell){keys_intern(run, &source->ids, id), keys_intern(run, &source->ids, other)};
}

/* Under a title the columns have no names, and the real header is a first row of nothing but words.
 */
static void suspect_title(Source *source, sqlite3_value **cells) {
  Call *call = source->query.call;
  Names names = source->columns.names;
  if (!is_unnamed(names.items[names.count - 1])) return;
  for (size_t c = source->first_feature; c < names.count; c++) {
    Value cell = value_of(call, cells[c]);
    if (cell.type != SQLITE_TEXT || strchr("0123456789+-.[", cell.bytes[0])) return;
  }
  run_add_advice(&call->run, SKIP_TITLE);
}

static bool take_source_row(void *context, sqlite3_value **all_cells) {
  Source *source = context;
  Call *call = source->query.call;
  const SourceRules *rules = &source->rules;
  Value id = value_of(call, all_cells[0]);
  if (id.type != SQLITE_INTEGER && is_blank_row(source, all_cells)) return false;
  if (!has_open_columns(source) && !open_columns(source, all_cells)) return false;
  sqlite3_value **cells =
      source->columns.cells ? chosen_cells(&source->query, &source->columns, all_cells) : all_cells;
  if (!cells || (rules->labelled && is_blank(value_of(call, cells[1]))) ||
      (id.type != SQLITE_INTEGER && !check_id(source, id)))
    return false;
  size_t row = source->ids.count;
  if (rules->layout == LAYOUT_LONG)
    row = take_long_cell(source, id, cells[source->first_feature - 1]);
  else if (rules->layout == LAYOUT_PAIRS)
    take_pair(source, id, cells[1]);
  else
    keys_append(&call->run, &source->ids, id);
  if (!run_ok(&call->run) || (rules->labelled && !take_label(source, row, cells[1])) ||
      (rules->hooks.row_read && !rules->hooks.row_read(rules->hooks.context, all_cells)))
    return false;
  const Points *rows = &source->collector.table.rows;
  source->collector.cells.id = cells[0];
  if (rules->layout == LAYOUT_LONG)
    add_long_value(source, cells + source->first_feature);
  else
    collector_add(&source->collector, cells + source->first_feature);
  if (row == 0 && call->run.status == STATUS_INVALID) suspect_title(source, cells);
  return rules->batch_cells && rows->count * rows->features >= rules->batch_cells &&
         !cells_await_mark(&source->collector.cells);
}

bool source_advance(Source *source) {
  if (!query_run(&source->query, take_source_row, source) ||
      (!has_open_columns(source) && !open_columns(source, NULL)) ||
      !collector_settle(&source->collector))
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

static bool build_dataset(Source *source, const SpaceRules *space, Dataset *dataset) {
  Run *run = run_of(source);
  Table *table = &source->collector.table;
  if (!collector_rank_labels(&source->collector, run, &table->rows)) return false;
  if (dataset_build(run, table, space, dataset))
    return !source->rules.labelled || drop_unused_labels(source, &dataset->points);
  if (dataset->empty && source->rules.may_be_empty && run_retract_error(run)) {
    *dataset = (Dataset){.rows = source->ids.count, .skipped = source->ids.count, .empty = true};
    return true;
  }
  source_blame(source, 0);
  return false;
}

static bool load_in_layout(Source *source, Call *call, const SourceText *text,
                           const SourceRules *rules, const SpaceRules *space, Dataset *dataset) {
  Table *table = &source->collector.table;
  *dataset = (Dataset){0};
  bool read = source_open(source, call, text, rules) && source_advance(source);
  source_close(source);
  if (!read || source->ids.count == 0) return read;
  if (!table->names) table->names = collector_feature_names(&source->collector, &call->run);
  if (!table->names || (source->rules.layout != LAYOUT_PAIRS && !source_check_repeats(source)))
    return false;
  if (source->rules.layout >= LAYOUT_PAIRS) return gather_distances(source, space, dataset);
  return settle_categories(source) &&
         (!rules->checks || check_table(&call->run, table, &source->ids)) &&
         (!rules->labelled || order_labels(source)) && build_dataset(source, space, dataset);
}

/* A square matrix of two rows has three columns, as pairs do, and shows itself by failing as pairs.
 */
bool source_load(Source *source, Call *call, const SourceText *text, const SourceRules *rules,
                 const SpaceRules *space, Dataset *dataset) {
  Run *run = &call->run;
  if (load_in_layout(source, call, text, rules, space, dataset)) return true;
  if (source->rules.layout != LAYOUT_PAIRS || source->query.rows == 0 || source->query.rows > 2 ||
      call->code || !run_retract_error(run))
    return false;
  SourceRules square = *rules;
  square.layout = LAYOUT_SQUARE;
  return load_in_layout(source, call, text, &square, space, dataset) ||
         (run_retract_error(run) && load_in_layout(source, call, text, rules, space, dataset));
}
