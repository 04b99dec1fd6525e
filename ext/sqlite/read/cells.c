#include "sqlite/read/cells.h"

#include "sqlite/json.h"
#include "sqlite/names.h"

#include <string.h>

/* The cell that is being read. */
typedef struct Cell {
  CellReader *reader;
  size_t column;
  size_t place; /* in the row */
  sqlite3_value *origin;
  Value value;
} Cell;

Description describe_column(const CellReader *reader, size_t column) {
  Description name;
  if (reader->names)
    sqlite3_snprintf(sizeof name.text, name.text, "column \"%.100s\"", reader->names[column]);
  else
    sqlite3_snprintf(sizeof name.text, name.text, "argument %d",
                     (int)(reader->first_argument + column));
  return name;
}

static Description describe_cell(const Cell *cell) {
  const CellReader *reader = cell->reader;
  Description place;
  sqlite3_snprintf(sizeof place.text, place.text, "%s%s%s: %s",
                   describe_column(reader, cell->column).text, reader->id ? ", id " : "",
                   reader->id ? quote_argument(reader->call, reader->id).text : "",
                   value_quote(cell->value).text);
  return place;
}

static bool refuse_cell(const Cell *cell, const char *problem) {
  return run_fail(&cell->reader->call->run, "%s %s", describe_cell(cell).text, problem);
}

static bool is_weight(const Cell *cell) {
  return cell->reader->ends_with_weight && cell->column + 1 == cell->reader->column_count;
}

static bool reserve_row(CellReader *reader, size_t width) {
  Run *run = &reader->call->run;
  return run_reserve(run, &reader->row, width, sizeof(double)) &&
         run_reserve(run, &reader->doubts, width, 1);
}

bool cells_start(CellReader *reader) {
  Run *run = &reader->call->run;
  size_t count = reader->column_count;
  if (count > reader->capacity) {
    if (!run_reserve(run, &reader->columns, count, sizeof(Column)) || !reserve_row(reader, count))
      return false;
    reader->capacity = count;
  }
  memset(reader->columns, 0, count * sizeof(Column));
  if (reader->doubtful_comma) run_free(run, reader->doubtful_comma);
  reader->doubtful_comma = NULL;
  reader->width = count;
  reader->has_doubles = reader->any_doubts = false;
  reader->certain_marks = 0;
  return true;
}

/* Makes the cell's column this wide, if it has no width yet. */
static bool claim_width(const Cell *cell, size_t width) {
  CellReader *reader = cell->reader;
  Run *run = &reader->call->run;
  Column *column = &reader->columns[cell->column];
  if (width == 0) return refuse_cell(cell, "is an empty vector; use NULL for a missing one");
  if (column->width == width) return true;
  if (column->width != 0)
    return run_fail(run,
                    "%s has %zu value%s but earlier rows have %u; vectors must be of equal length",
                    describe_cell(cell).text, width, width == 1 ? "" : "s", column->width);
  if (reader->width + width - 1 - reader->ends_with_weight > MAX_FEATURES)
    return refuse_cell(cell, "makes more than 65536 features, which is the limit");
  reader->width += width - 1;
  column->width = (uint32_t)width;
  if (!reserve_row(reader, reader->width)) return false;
  memset(reader->doubts + cell->place, 0, reader->width - cell->place);
  return true;
}

static bool accept_gap(const Cell *cell) {
  cell->reader->has_gaps = true;
  return !cell->reader->rules.refuse_missing ||
         refuse_cell(cell,
                     "is a missing value, and the option \"missing\" is \"error\"; fill it in, or "
                     "choose \"skip\" or \"mean\"");
}

static bool read_gap(const Cell *cell) {
  CellReader *reader = cell->reader;
  for (size_t i = 0; i < column_places(&reader->columns[cell->column]); i++)
    reader->row[cell->place + i] = MISSING;
  return accept_gap(cell);
}

static bool check_number(const Cell *cell, double number) {
  if (isinf(number)) return refuse_cell(cell, "is infinite; correct it, or make it NULL");
  if (fabs(number) > LARGEST_VALUE && !cell->reader->rules.any_magnitude)
    return refuse_cell(
        cell, "is too large to square: the limit is 1e100; divide the column by a constant");
  if (!is_weight(cell)) return true;
  if (number < 0) return refuse_cell(cell, "is a negative weight; weights must be 0 or more");
  return number <= LARGEST_WEIGHT || refuse_cell(cell, "is too large a weight: the limit is 1e30");
}

static bool read_number(const Cell *cell, double number) {
  cell->reader->has_doubles |= !is_weight(cell);
  cell->reader->row[cell->place] = number;
  return check_number(cell, number) && claim_width(cell, 1);
}

static bool note_doubt(const Cell *cell, Numeral numeral) {
  CellReader *reader = cell->reader;
  if (!reader->has_doubts) memset(reader->doubts, 0, reader->width);
  reader->has_doubts = reader->any_doubts = true;
  reader->doubts[cell->place] = (uint8_t)numeral.mark;
  if (numeral.mark == MARK_POINT) reader->columns[cell->column].doubtful_point = numeral.number;
  if (numeral.mark == MARK_POINT || reader->doubtful_comma || reader->certain_marks) return true;
  Description place = describe_cell(cell);
  reader->doubtful_comma = run_copy_text(&reader->call->run, place.text, strlen(place.text));
  return reader->doubtful_comma != NULL;
}

static bool note_mark(const Cell *cell, Mark mark) {
  Column *column = &cell->reader->columns[cell->column];
  if (column->certain_mark && column->certain_mark != mark)
    return refuse_cell(cell,
                       "has a different decimal mark from earlier rows; make them agree, and name "
                       "the right one with the option \"decimal\"");
  column->certain_mark = (uint8_t)mark;
  cell->reader->certain_marks |= 1U << mark;
  return true;
}

/* Tests the whole vector at once, which vectorises, before it looks at the elements. */
static bool check_elements(const Cell *cell, size_t width) {
  double *values = cell->reader->row + cell->place;
  int64_t unusual = 0;
  for (size_t i = 0; i < width; i++) unusual += !(fabs(values[i]) <= LARGEST_VALUE);
  for (size_t i = 0; unusual && i < width; i++) {
    bool missing = isnan(values[i]);
    if (missing ? !accept_gap(cell) : !check_number(cell, values[i])) return false;
    if (missing) values[i] = MISSING;
  }
  return true;
}

/* Returns whether the elements need no checking. A BLOB's bytes may be misaligned. */
static bool decode_vector(const Cell *cell, VectorType type, size_t width) {
  const char *restrict bytes = cell->value.bytes;
  double *restrict out = cell->reader->row + cell->place;
  if (type == VECTOR_FLOAT32)
    return cell->reader->call->run.resources.kernels->decode_floats(bytes, width, out);
  if (type == VECTOR_FLOAT64) memcpy(out, bytes, width * sizeof *out);
  for (size_t i = 0; type == VECTOR_INT8 && i < width; i++) out[i] = (int8_t)bytes[i];
  return type == VECTOR_INT8;
}

static bool read_blob(const Cell *cell) {
  CellReader *reader = cell->reader;
  VectorType type = reader->rules.vector;
  unsigned size_bits = type == VECTOR_FLOAT32 ? 2 : type == VECTOR_FLOAT64 ? 3 : 0;
  size_t width = cell->value.length >> size_bits;
  if (width << size_bits != cell->value.length)
    return refuse_cell(
        cell, "is not a whole number of elements; name their type with the option \"vector\"");
  if (!claim_width(cell, width)) return false;
  reader->has_doubles |= type == VECTOR_FLOAT64;
  reader->columns[cell->column].is_vector = true;
  return decode_vector(cell, type, width) || check_elements(cell, width);
}

typedef struct Elements {
  const Cell *cell;
  size_t count;
} Elements;

static bool take_element(Call *call, const JsonItem *item, void *context) {
  (void)call;
  Elements *elements = context;
  CellReader *reader = elements->cell->reader;
  size_t place = elements->cell->place + elements->count++;
  if (value_has_bytes(item->value) || json_is_boolean(item)) return false;
  if (elements->count > MAX_FEATURES) return true;
  if (place >= reader->width && !reserve_row(reader, place + 1)) return false;
  reader->row[place] = item->value.type == SQLITE_NULL ? NAN : value_double(item->value);
  return true;
}

static bool read_array(const Cell *cell) {
  Elements elements = {cell, 0};
  cell->reader->has_doubles = cell->reader->columns[cell->column].is_vector = true;
  if (!json_visit(cell->reader->call, cell->value, '[', take_element, &elements))
    return refuse_cell(cell, "is not a flat JSON array of numbers");
  return claim_width(cell, elements.count) && check_elements(cell, elements.count);
}

static bool refuse_text(const Cell *cell, Numeral numeral) {
  if (numeral.mark && cell->reader->rules.decimal)
    return refuse_cell(cell,
                       "is not a number with the decimal mark that was named; correct it, or the "
                       "option \"decimal\"");
  if (cell->reader->rules.words_need_wide_layout)
    return refuse_cell(cell, "is not a number, and categories need the wide layout");
  if (strstr(cell->value.bytes, "\u00a0") || strstr(cell->value.bytes, "\u202f") ||
      sqlite3_strglob("*[0-9] [0-9][0-9][0-9]*", cell->value.bytes) == 0)
    return refuse_cell(cell, "is not a number, as it holds a space; remove that with replace(), "
                             "where a no-break space is char(160) or char(8239)");
  return refuse_cell(
      cell, "is not a number; correct it, make it NULL with nullif(), or leave the column out");
}

static bool take_numeral(const Cell *cell, Numeral numeral) {
  CellReader *reader = cell->reader;
  switch (numeral.kind) {
  case NUMERAL_MISSING: return read_gap(cell);
  case NUMERAL_PLAIN:
    reader->columns[cell->column].has_plain_text = true;
    return read_number(cell, numeral.number);
  case NUMERAL_CERTAIN: return note_mark(cell, numeral.mark) && read_number(cell, numeral.number);
  case NUMERAL_DOUBTFUL: return read_number(cell, numeral.number) && note_doubt(cell, numeral);
  default:
    return json_opens_with(cell->value, '[') && !is_weight(cell) ? read_array(cell)
                                                                 : refuse_text(cell, numeral);
  }
}

static bool read_word(const Cell *cell) {
  Run *run = &cell->reader->call->run;
  const CellRules *rules = &cell->reader->rules;
  uint32_t code =
      (rules->from_model ? category_find : category_add)(run, rules->categories, cell->value);
  Column *column = &cell->reader->columns[cell->column];
  if (!column->first_word && !rules->from_model)
    column->first_word = format_name(run, "%s", describe_cell(cell).text);
  return run_ok(run) && read_number(cell, code == NO_KEY ? -1.0 : code);
}

static bool read_mixed(const Cell *cell) {
  CellReader *reader = cell->reader;
  const CellRules *rules = &reader->rules;
  const Column *column = &reader->columns[cell->column];
  bool is_text = cell->value.type == SQLITE_TEXT;
  bool listed = cell->column < rules->listed_count && rules->listed[cell->column];
  Numeral numeral = is_text ? read_numeral(reader->call, cell->value, cell->origin, rules->decimal)
                            : (Numeral){.kind = NUMERAL_PLAIN};
  if (numeral.kind == NUMERAL_MISSING) return read_gap(cell);
  if (cell->value.type == SQLITE_BLOB ||
      (!listed && json_opens_with(cell->value, '[') &&
       !cell->value.bytes[strspn(cell->value.bytes, "[]0123456789+-.,eE nul")]))
    return refuse_cell(cell,
                       "is a vector, which gower does not take; give each feature its own column");
  bool is_word = numeral.kind == NUMERAL_INVALID && !numeral.mark && !rules->from_model;
  if (listed || (is_word && (column->width == 0 || column->first_word))) return read_word(cell);
  if (is_word || column->first_word)
    return run_fail(&reader->call->run,
                    "%s is a word, but the column also has numbers%s%s; correct the stray value, "
                    "or list the column in the option \"categorical\"",
                    is_word ? describe_cell(cell).text : column->first_word,
                    is_word ? "" : ", such as ", is_word ? "" : value_quote(cell->value).text);
  return is_text ? take_numeral(cell, numeral) && run_ok(&reader->call->run)
                 : read_number(cell, value_double(cell->value));
}

static bool defer_array(const Cell *cell) {
  CellReader *reader = cell->reader;
  const Column *column = &reader->columns[cell->column];
  if (!reader->backlog || !column->is_vector ||
      !backlog_take(reader->call, reader->backlog, cell->column, column->width, cell->value))
    return false;
  memset(reader->row + cell->place, 0, column->width * sizeof(double));
  reader->has_doubles = true;
  return true;
}

static __attribute__((noinline)) bool read_cell(CellReader *reader, size_t column, size_t place,
                                                sqlite3_value *origin) {
  Cell cell = {reader, column, place, origin, value_of(reader->call, origin)};
  if (reader->rules.categories && cell.value.type != SQLITE_NULL && !is_weight(&cell))
    return read_mixed(&cell);
  switch (cell.value.type) {
  case SQLITE_NULL: return read_gap(&cell);
  case SQLITE_TEXT:
    if (defer_array(&cell)) return true;
    return take_numeral(&cell,
                        read_numeral(reader->call, cell.value, origin, reader->rules.decimal)) &&
           run_ok(&reader->call->run);
  case SQLITE_BLOB:
    return is_weight(&cell) ? refuse_cell(&cell, "is not a weight") : read_blob(&cell);
  default: return read_number(&cell, value_double(cell.value));
  }
}

/* Whether the cell is a number that has nothing new to tell about its column. */
static inline bool is_ordinary(const Column *column, sqlite3_value *cell) {
  int type = sqlite3_value_type(cell);
  if (type <= SQLITE_FLOAT) return column->width <= 1;
  if (type != SQLITE_TEXT || column->certain_mark != MARK_POINT) return false;
  const char *text = (const char *)sqlite3_value_text(cell);
  return text && is_plain_fraction(text, (size_t)sqlite3_value_bytes(cell));
}

bool cells_read(CellReader *reader, sqlite3_value **cells) {
  size_t count = reader->column_count;
  size_t plain = reader->rules.categories ? 0 : count;
  size_t features = count - reader->ends_with_weight;
  size_t place = 0;
  reader->has_gaps = reader->has_doubts = false;
  for (size_t c = 0; c < count; c++) {
    Column *column = &reader->columns[c];
    if (c < plain && is_ordinary(column, cells[c])) {
      double number = sqlite3_value_double(cells[c]);
      if (c < features ? fabs(number) <= LARGEST_VALUE : number >= 0 && number <= LARGEST_WEIGHT) {
        reader->row[place++] = number;
        reader->has_doubles |= c < features;
        column->width = 1;
        continue;
      }
    }
    if (!read_cell(reader, c, place, cells[c])) return false;
    place += column_places(column);
  }
  return true;
}

bool cells_align(const CellReader *reader, size_t features, uint32_t *places) {
  size_t width = reader->width - reader->ends_with_weight;
  if (width > features) return false;
  size_t hidden = features - width;
  size_t feature = 0;
  size_t place = 0;
  for (size_t c = 0; c + reader->ends_with_weight < reader->column_count; c++) {
    for (size_t i = 0; i < column_places(&reader->columns[c]); i++)
      places[feature++] = (uint32_t)place++;
    for (; reader->columns[c].width == 0 && hidden > 0; hidden--) places[feature++] = NO_POINT;
  }
  return hidden == 0;
}
