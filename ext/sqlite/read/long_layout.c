/* From rows of id, feature name and value to one row per id. */
#include "core/base/sort.h"
#include "core/base/text.h"
#include "sqlite/read/source.h"

#include <string.h>

typedef struct FeatureOrder {
  const Keys *names;
  double *numbers; /* infinite for a name that is not a number */
} FeatureOrder;

/* Runs of digits compare as numbers, so that q2 precedes q10, and 9:00 precedes 10:00. */
static int compare_naturally(const char *a, const char *b) {
  while (*a && *b) {
    size_t length = 1;
    if (is_digit(*a) && is_digit(*b)) {
      a += strspn(a, "0");
      b += strspn(b, "0");
      length = strspn(a, "0123456789");
      size_t other = strspn(b, "0123456789");
      if (length != other) return length < other ? -1 : 1;
    }
    int order = memcmp(a, b, length);
    if (order) return order;
    a += length;
    b += length;
  }
  return (uint8_t)*a - (uint8_t)*b;
}

static bool feature_precedes(const void *context, size_t a, size_t b) {
  const FeatureOrder *order = context;
  if (order->numbers[a] != order->numbers[b]) return order->numbers[a] < order->numbers[b];
  Value left = keys_at(order->names, a);
  Value right = keys_at(order->names, b);
  int natural = compare_naturally(left.bytes, right.bytes);
  return (natural ? natural : value_compare(left, right)) < 0;
}

/* Names the table's features, numbers first and numerically. Returns each name's column. */
static uint32_t *order_features(Source *source, Table *table) {
  Run *run = &source->query.call->run;
  const Keys *names = &source->feature_names;
  FeatureOrder rule = {names, RUN_NEW(run, double, names->count)};
  uint32_t *order = RUN_NEW(run, uint32_t, names->count);
  uint32_t *columns = RUN_NEW(run, uint32_t, names->count);
  table->names = RUN_NEW(run, char *, names->count);
  for (size_t i = 0; i < names->count && run_ok(run); i++) {
    Numeral numeral = read_numeral(keys_at(names, i), MARK_UNKNOWN);
    rule.numbers[i] = numeral.kind >= NUMERAL_PLAIN ? numeral.number : INFINITY;
  }
  if (!sort_indexes(run, order, names->count, feature_precedes, &rule)) return NULL;
  for (size_t f = 0; f < names->count; f++) {
    columns[order[f]] = (uint32_t)f;
    table->names[f] = (char *)keys_at(names, order[f]).bytes;
  }
  return columns;
}

/* NaN marks what no row has filled yet; a stored gap is MISSING. */
static double *unfilled(Run *run, size_t rows, size_t columns) {
  double *values = run_alloc(run, rows, columns * sizeof(double));
  for (size_t i = 0; values && i < rows * columns; i++) values[i] = NAN;
  return values;
}

static bool place_cell(Source *source, size_t index, const uint32_t *columns, Table *table) {
  Run *run = &source->query.call->run;
  const Points *list = &source->collector.table.rows;
  LongCell cell = source->long_cells[index];
  double *value = &table->rows.doubles[cell.row * table->rows.features + columns[cell.feature]];
  if (!isnan(*value))
    return run_fail(
        run, "id %s has feature \"%.100s\" more than once; combine the rows with GROUP BY",
        value_quote(keys_at(&source->ids, cell.row)).text, table->names[columns[cell.feature]]);
  *value = points_value(list, index, 0);
  if (!table->rows.weights) return true;
  double *weight = &table->rows.weights[cell.row];
  if (!isnan(*weight) && *weight != list->weights[index])
    return run_fail(run, "id %s has more than one weight",
                    value_quote(keys_at(&source->ids, cell.row)).text);
  *weight = list->weights[index];
  return true;
}

static bool mark_absent_cells(Source *source, Table *table) {
  Points *rows = &table->rows;
  for (size_t i = 0; i < rows->count * rows->features; i++) {
    if (!isnan(rows->doubles[i])) continue;
    if (source->rules.cells.refuse_missing)
      return run_fail(&source->query.call->run,
                      "id %s has no row for feature \"%.100s\", and the option \"missing\" is "
                      "\"error\"; add one, or "
                      "choose \"skip\" or \"mean\"",
                      value_quote(keys_at(&source->ids, i / rows->features)).text,
                      table->names[i % rows->features]);
    rows->doubles[i] = MISSING;
    table->has_gaps = true;
  }
  return true;
}

bool pivot_long_layout(Source *source) {
  Run *run = &source->query.call->run;
  Table *list = &source->collector.table;
  if (list->rows.features != 1)
    return run_fail(run, "in the long layout each value must be one number, not a vector");
  size_t count = source->ids.count;
  size_t features = source->feature_names.count;
  Table table = {
      .rows = {.count = count, .features = features, .doubles = unfilled(run, count, features)},
      .has_gaps = list->has_gaps};
  if (list->rows.weights) table.rows.weights = unfilled(run, count, 1);
  uint32_t *columns = order_features(source, &table);
  if (!columns || !table.rows.doubles) return false;
  for (size_t i = 0; i < list->rows.count && run_poll(run, 10); i++)
    place_cell(source, i, columns, &table);
  if (!run_ok(run) || !mark_absent_cells(source, &table)) return false;
  points_free(run, &list->rows);
  run_free(run, source->long_cells);
  *list = table;
  return true;
}
