#include "sqlite/read/collector.h"

#include "sqlite/base/names.h"

#include <string.h>

static size_t find_column(Run *run, char *const *names, size_t count, const char *option,
                          const char *name) {
  size_t column = name ? find_name(names, count, name) : NO_NAME;
  if (name && column == NO_NAME)
    run_fail(run, "the option \"%s\" names \"%.100s\", which is not one of the columns: %s", option,
             name, list_names(names, count).text);
  return column;
}

static bool arrange_columns(Collector *collector, char *const *names, size_t count,
                            SpecialColumns special) {
  Run *run = &collector->cells.call->run;
  size_t weight = find_column(run, names, count, "weight", special.weight);
  size_t label = collector->label_column = find_column(run, names, count, "init", special.label);
  char **arranged = RUN_NEW(run, char *, count);
  collector->sources = RUN_NEW(run, size_t, count);
  collector->arranged = RUN_NEW(run, sqlite3_value *, count);
  if (!run_ok(run)) return false;
  size_t cells = 0;
  for (size_t c = 0; c < count; c++)
    if (c != weight && c != label) collector->sources[cells++] = c;
  if (cells == 0)
    return run_fail(run, "there is no feature beside the %s; add one",
                    special.weight ? "weight" : "starting labels");
  if (special.weight) collector->sources[cells++] = weight;
  for (size_t c = 0; c < cells; c++) arranged[c] = names[collector->sources[c]];
  collector->cells.names = arranged;
  collector->cells.column_count = cells;
  return true;
}

bool collector_open(Collector *collector, Call *call, const CellRules *rules, char *const *names,
                    size_t count, SpecialColumns special) {
  *collector = (Collector){.cells = {.call = call,
                                     .rules = *rules,
                                     .column_count = count,
                                     .names = names,
                                     .ends_with_weight = special.weight != NULL},
                           .label_column = NO_NAME,
                           .places = RUN_NEW(&call->run, size_t, count)};
  if (!run_ok(&call->run) ||
      ((special.weight || special.label) && !arrange_columns(collector, names, count, special)))
    return false;
  for (size_t c = 0; c < count; c++) collector->places[c] = 1;
  collector->table.rows.features =
      collector->cells.column_count - collector->cells.ends_with_weight;
  return cells_start(&collector->cells);
}

static size_t stored_width(const Collector *collector) {
  return collector->table.rows.features + collector->cells.ends_with_weight;
}

static bool reserve_rows(Collector *collector, size_t count) {
  Run *run = &collector->cells.call->run;
  Points *rows = &collector->table.rows;
  if (count > MAX_ROWS)
    return run_fail(run, "there are more than %d rows, which is the limit", MAX_ROWS);
  bool as_floats = !rows->doubles && !collector->cells.has_doubles;
  size_t size = rows->features * (as_floats ? sizeof(float) : sizeof(double));
  if (!run_reserve(run, as_floats ? (void *)&rows->floats : (void *)&rows->doubles, count, size))
    return false;
  size_t capacity = run_capacity(as_floats ? (void *)rows->floats : (void *)rows->doubles, size);
  collector->capacity = capacity = smaller_size(capacity, MAX_ROWS);
  if (collector->cells.ends_with_weight) run_reserve(run, &rows->weights, capacity, sizeof(double));
  if (collector->doubts) run_reserve(run, &collector->doubts, capacity, stored_width(collector));
  return run_ok(run);
}

/* Spreads one stored row over the wider layout, from the back so that it can be done in place. */
static void spread_row(Collector *collector, size_t row, size_t old_features) {
  Points *rows = &collector->table.rows;
  size_t weights = collector->cells.ends_with_weight;
  size_t from = (row + 1) * old_features;
  size_t to = (row + 1) * rows->features;
  uint8_t *doubts = collector->doubts ? collector->doubts + row * weights : NULL;
  if (doubts && weights) doubts[to] = doubts[from];
  for (size_t c = collector->cells.column_count - weights; c-- > 0;) {
    for (size_t i = column_places(&collector->cells.columns[c]); i-- > 0;) {
      bool stored = i < collector->places[c];
      from -= stored;
      to--;
      if (rows->doubles)
        rows->doubles[to] = stored ? rows->doubles[from] : MISSING;
      else
        rows->floats[to] = stored ? rows->floats[from] : INFINITY;
      if (doubts) doubts[to] = stored ? doubts[from] : 0;
    }
  }
}

/* A column that has only been missing has turned out to hold vectors. */
static bool widen_layout(Collector *collector) {
  Points *rows = &collector->table.rows;
  size_t old_features = rows->features;
  rows->features = collector->cells.width - collector->cells.ends_with_weight;
  if (!reserve_rows(collector, rows->count + 1)) return false;
  for (size_t row = rows->count; row-- > 0;) spread_row(collector, row, old_features);
  for (size_t c = 0; c < collector->cells.column_count; c++)
    collector->places[c] = column_places(&collector->cells.columns[c]);
  return true;
}

/* Gets the storage ready for the row that was just read. */
static bool adapt_storage(Collector *collector) {
  Run *run = &collector->cells.call->run;
  const CellReader *cells = &collector->cells;
  Points *rows = &collector->table.rows;
  if (cells->has_doubles && !points_widen(run, rows)) return false;
  if (cells->width != stored_width(collector) && !widen_layout(collector)) return false;
  if (cells->has_doubts && !collector->doubts)
    collector->doubts = run_alloc_zeroed(run, rows->count + 1, cells->width);
  return reserve_rows(collector, rows->count + 1);
}

static bool store_label(Collector *collector, sqlite3_value *origin) {
  Call *call = collector->cells.call;
  Points *rows = &collector->table.rows;
  Value label = value_of(call, origin);
  if (!run_reserve(&call->run, &rows->groups, rows->count + 1, sizeof(uint32_t))) return false;
  rows->groups[rows->count] =
      is_blank(label) ? NO_POINT : keys_intern(&call->run, &collector->labels, label);
  return run_ok(&call->run);
}

static bool read_arranged(Collector *collector, sqlite3_value **values) {
  for (size_t c = 0; c < collector->cells.column_count; c++)
    collector->arranged[c] = values[collector->sources[c]];
  return cells_read(&collector->cells, collector->arranged) &&
         (collector->label_column == NO_NAME ||
          store_label(collector, values[collector->label_column]));
}

static void store_extras(Collector *collector) {
  const CellReader *cells = &collector->cells;
  Points *rows = &collector->table.rows;
  if (rows->weights) {
    double weight = cells->row[rows->features];
    rows->weights[rows->count] = weight == MISSING ? 0 : weight;
  }
  if (!collector->doubts) return;
  uint8_t *doubts = collector->doubts + rows->count * cells->width;
  if (cells->has_doubts)
    memcpy(doubts, cells->doubts, cells->width);
  else
    memset(doubts, 0, cells->width);
}

bool collector_add(Collector *collector, sqlite3_value **values) {
  const CellReader *cells = &collector->cells;
  Points *rows = &collector->table.rows;
  if (!(collector->sources ? read_arranged(collector, values)
                           : cells_read(&collector->cells, values)))
    return false;
  if (rows->count == collector->capacity || cells->width != stored_width(collector) ||
      (rows->floats && cells->has_doubles) || (cells->has_doubts && !collector->doubts)) {
    if (!adapt_storage(collector)) return false;
  }
  size_t features = rows->features;
  const double *restrict row = cells->row;
  if (rows->doubles) {
    double *restrict out = rows->doubles + rows->count * features;
    for (size_t f = 0; f < features; f++) out[f] = row[f];
  } else if (rows->floats) {
    cells->call->run.resources.kernels->narrow(row, features, 1,
                                               rows->floats + rows->count * features);
  }
  if (rows->weights || collector->doubts) store_extras(collector);
  collector->table.has_gaps |= cells->has_gaps;
  rows->count++;
  return true;
}

/* `rows` holds the collector's rows from `first` on. Only text is doubtful, and never a float. */
static void settle_rows_from(const Collector *collector, size_t first, Points *rows) {
  size_t width = stored_width(collector);
  for (size_t row = 0; collector->doubts && row < rows->count; row++) {
    const uint8_t *doubts = collector->doubts + (first + row) * width;
    for (size_t f = 0; f < width; f++) {
      if (!doubts[f]) continue;
      double *cells = f < rows->features ? rows->doubles : rows->weights;
      size_t index = f < rows->features ? row * rows->features + f : row;
      if (cells) cells[index] = settle_doubt(cells[index], doubts[f], collector->decimal);
    }
  }
}

bool collector_settle(Collector *collector) {
  CellReader *cells = &collector->cells;
  Mark assumed = collector->settled_doubts ? collector->decimal : MARK_UNKNOWN;
  if (!cells_review(cells, &collector->decimal)) return false;
  if (assumed && assumed != collector->decimal)
    return run_fail(&cells->call->run,
                    "later rows show that earlier numbers such as 1.234 were read with the "
                    "wrong decimal mark; name it with the option \"decimal\"");
  settle_rows_from(collector, 0, &collector->table.rows);
  collector->settled_doubts = cells->any_doubts;
  run_free(&cells->call->run, collector->doubts);
  collector->doubts = NULL;
  return true;
}

void collector_clear(Collector *collector) {
  collector->table.rows.count = 0;
  collector->table.has_gaps = false;
}

static void drop_first_items(void *array, size_t dropped, size_t count, size_t size) {
  if (array) memmove(array, (char *)array + dropped * size, (count - dropped) * size);
}

void collector_drop_first(Collector *collector, size_t count) {
  Points *rows = &collector->table.rows;
  drop_first_items(rows->doubles, count, rows->count, rows->features * sizeof(double));
  drop_first_items(rows->floats, count, rows->count, rows->features * sizeof(float));
  drop_first_items(rows->weights, count, rows->count, sizeof(double));
  drop_first_items(rows->groups, count, rows->count, sizeof(uint32_t));
  drop_first_items(collector->doubts, count, rows->count, stored_width(collector));
  rows->count -= count;
}

char **collector_feature_names(const Collector *collector, Run *run) {
  const CellReader *cells = &collector->cells;
  char **names = RUN_NEW(run, char *, collector->table.rows.features);
  size_t feature = 0;
  for (size_t c = 0; c + cells->ends_with_weight < cells->column_count && run_ok(run); c++) {
    for (size_t i = 0; i < column_places(&cells->columns[c]); i++)
      names[feature++] = cells->columns[c].is_vector
                             ? format_name(run, "%s[%d]", cells->names[c], (int)i)
                             : cells->names[c];
  }
  return run_ok(run) ? names : NULL;
}

bool collector_rank_labels(const Collector *collector, Run *run, Points *rows) {
  if (collector->label_column == NO_NAME) return run_ok(run);
  uint32_t *ranks = RUN_ZEROED(run, uint32_t, collector->labels.count);
  uint32_t *order = keys_order(run, &collector->labels);
  if (!order) return false;
  for (size_t row = 0; row < rows->count; row++)
    if (rows->groups[row] != NO_POINT && points_weight(rows, row) > 0) ranks[rows->groups[row]] = 1;
  for (uint32_t i = 0, used = 0; i < collector->labels.count; i++)
    ranks[order[i]] = ranks[order[i]] ? used++ : NO_POINT;
  for (size_t row = 0; row < rows->count; row++)
    if (rows->groups[row] != NO_POINT) rows->groups[row] = ranks[rows->groups[row]];
  run_free(run, ranks);
  run_free(run, order);
  return true;
}

bool collector_copy(Collector *collector, size_t first, Run *run, Table *table) {
  if (!cells_review(&collector->cells, &collector->decimal))
    return run_inherit_error(run, &collector->cells.call->run);
  const Points *all = &collector->table.rows;
  Points rows = {.count = all->count - first, .features = all->features};
  size_t start = first * rows.features;
  if (all->doubles)
    rows.doubles = run_copy(run, all->doubles + start, rows.count, rows.features * sizeof(double));
  if (all->floats)
    rows.floats = run_copy(run, all->floats + start, rows.count, rows.features * sizeof(float));
  if (all->weights) rows.weights = run_copy(run, all->weights + first, rows.count, sizeof(double));
  if (all->groups) rows.groups = run_copy(run, all->groups + first, rows.count, sizeof(uint32_t));
  if (!run_ok(run)) return false;
  settle_rows_from(collector, first, &rows);
  *table = (Table){.rows = rows, .has_gaps = collector->table.has_gaps};
  return true;
}
