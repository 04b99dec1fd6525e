#include "sqlite/read/cells.h"

#include "core/base/text.h"
#include "sqlite/base/json.h"
#include "sqlite/base/jsonb.h"
#include "sqlite/base/names.h"

#include <string.h>

#define NO_VECTORS "is a vector, which gower does not take; give each feature its own column"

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
  reader->has_doubles = reader->any_doubts = reader->any_odd_blobs = false;
  reader->certain_marks = reader->blob_types = 0;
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
  column->is_unusual |= width > 1;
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

static bool is_missing_number(const CellRules *rules, double number) {
  const MissingValues *missing = rules->missing_values;
  for (size_t i = 0; missing && i < missing->number_count; i++)
    if (missing->numbers[i] == number) return true;
  return false;
}

static bool is_missing_word(const CellRules *rules, Value text) {
  const MissingValues *missing = rules->missing_values;
  for (size_t i = 0; missing && i < missing->words.count; i++)
    if (text_is(trimmed(text), missing->words.items[i])) return true;
  return false;
}

static bool check_number(const Cell *cell, double number) {
  if (isinf(number) && cell->value.type == SQLITE_BLOB)
    return refuse_cell(cell, "has an element that is infinite; correct it, or if the BLOB holds "
                             "another type, name that with the option \"vector\"");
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

/* A bare number beside sums of money is more of the same, but 0.12 beside 12% may not be. */
static bool note_unit(const Cell *cell, Unit unit, double number) {
  Column *column = &cell->reader->columns[cell->column];
  if (unit.text[0] && !column->units.unit.text[0]) column->units.unit = unit;
  column->units.has_bare_number |= !unit.text[0] && number != 0;
  bool is_percent = column->units.unit.text[0] == '%';
  column->is_unusual |= is_percent;
  bool differs = unit.text[0] && strcmp(unit.text, column->units.unit.text) != 0;
  if (!differs && !(is_percent && column->units.has_bare_number)) return true;
  return run_fail(
      &cell->reader->call->run,
      "%s is in a column of mixed units, with %s in some cells and %s in others; convert "
      "them to one",
      describe_cell(cell).text, column->units.unit.text, differs ? unit.text : "none");
}

/* Where money is written as $1,200, it has no three decimals after a comma. */
static bool is_grouped_money(Numeral numeral) {
  return !strcmp(numeral.unit.text, "$") || !strcmp(numeral.unit.text, "£") ||
         !strcmp(numeral.unit.text, "¥");
}

static bool note_doubt(const Cell *cell, Numeral numeral) {
  CellReader *reader = cell->reader;
  if (!reader->has_doubts) memset(reader->doubts, 0, reader->width);
  reader->has_doubts = reader->any_doubts = true;
  reader->doubts[cell->place] = (uint8_t)numeral.mark;
  if (numeral.mark == MARK_POINT) reader->columns[cell->column].doubtful_point = numeral.number;
  reader->columns[cell->column].has_grouped_money |=
      numeral.mark == MARK_COMMA && is_grouped_money(numeral);
  if (numeral.mark == MARK_POINT || reader->doubtful_comma || reader->certain_marks ||
      is_grouped_money(numeral))
    return true;
  Description place = describe_cell(cell);
  reader->doubtful_comma = run_copy_text(&reader->call->run, place.text, strlen(place.text));
  return reader->doubtful_comma != NULL;
}

static bool note_mark(const Cell *cell, Mark mark) {
  Column *column = &cell->reader->columns[cell->column];
  if (column->certain_mark && column->certain_mark != mark)
    return refuse_cell(cell,
                       "has a different decimal mark from earlier rows; make them agree, and name "
                       "the right one with the option \"decimal\", or read each kind with "
                       "cluster_number(x, mark)");
  column->certain_mark = (uint8_t)mark;
  cell->reader->certain_marks |= 1U << mark;
  return true;
}

/* Tests the whole vector at once, which vectorises, before it looks at the elements. */
static bool check_elements(const Cell *cell, size_t width) {
  double *values = cell->reader->row + cell->place;
  const CellRules *rules = &cell->reader->rules;
  int64_t unusual = rules->missing_values != NULL;
  for (size_t i = 0; i < width; i++) unusual += !(fabs(values[i]) <= LARGEST_VALUE);
  for (size_t i = 0; unusual && i < width; i++) {
    bool missing = isnan(values[i]) || is_missing_number(rules, values[i]);
    if (missing ? !accept_gap(cell) : !check_number(cell, values[i])) return false;
    if (missing) values[i] = MISSING;
  }
  return true;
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

static bool check_float32(const Cell *cell) {
  CellReader *reader = cell->reader;
  if (blob_holds_integers(cell->value))
    return refuse_cell(cell, "holds integers and not float32, as a NumPy int32 or int64 does; pass "
                             "a plain number, as int(x) gives" NAME_THE_VECTOR_TYPE);
  BlobSample *sample = &reader->columns[cell->column].blobs;
  if (sample->blobs < SAMPLED_BLOBS && !reader->rules.expects_extremes)
    reader->any_odd_blobs |= blob_sample_add(sample, cell->value);
  return true;
}

/* Elements can be valid JSONB by chance: sparse int8 often, a few floats as a string now and then,
 * and one float in a million as a number. */
static bool holds_jsonb(const Cell *cell, BlobLayout layout) {
  enum { LONGEST_BY_CHANCE = 12 };
  Value blob = cell->value;
  if (!may_be_jsonb(blob) || layout.type == VECTOR_INT8 || layout.is_marked) return false;
  if (layout.type == VECTOR_RAGGED || blob.length > LONGEST_BY_CHANCE)
    return jsonb_is(blob, '[') || jsonb_is(blob, '{');
  bool follows_floats = cell->reader->blob_types || cell->reader->rules.trusts_vector;
  return jsonb_is_flat_array(blob) && !(blob.length == sizeof(float) && follows_floats);
}

static bool read_blob(const Cell *cell) {
  CellReader *reader = cell->reader;
  const CellRules *rules = &reader->rules;
  if (is_weight(cell)) return refuse_cell(cell, "is not a weight");
  BlobLayout layout = blob_layout(cell->value, sqlite3_value_subtype(cell->origin), rules->vector);
  if (layout.type == VECTOR_BITS)
    return refuse_cell(cell, "is a bit vector, which can't be clustered; use the float32 or int8 "
                             "vector that it was made from");
  if (holds_jsonb(cell, layout)) return read_array(cell);
  if (layout.type == VECTOR_RAGGED)
    return refuse_cell(cell, "is not a whole number of elements" NAME_THE_VECTOR_TYPE
                             ", as libSQL's vector32() does");
  bool is_assumed = layout.type == VECTOR_FLOAT32 && !layout.is_marked && !rules->trusts_vector;
  if ((is_assumed && !check_float32(cell)) || !claim_width(cell, layout.width)) return false;
  reader->has_doubles |= layout.type == VECTOR_FLOAT64 || layout.type == VECTOR_QUANTIZED;
  reader->blob_types |= 1U << layout.type;
  reader->columns[cell->column].is_vector = true;
  double *out = reader->row + cell->place;
  bool is_sound =
      layout.type == VECTOR_FLOAT32
          ? reader->call->run.resources.kernels->decode_floats(cell->value.bytes, layout.width, out)
          : blob_decode(cell->value, layout, out);
  return (is_sound && !rules->missing_values) || check_elements(cell, layout.width);
}

static bool refuse_date(const Cell *cell) {
  return refuse_cell(cell, "is a date; make it a number of days with julianday(), which takes the "
                           "form 2024-01-31, or leave the column out with the option \"exclude\". "
                           "Under gower it may be listed in \"categorical\"");
}

static bool has_letter(Value text) {
  for (size_t i = 0; i < text.length; i++)
    if (is_letter(text.bytes[i]) || (uint8_t)text.bytes[i] >= 0xc3) return true;
  return false;
}

static bool refuse_text(const Cell *cell, Numeral numeral) {
  if (numeral.mark)
    return refuse_cell(cell, "is not a number with the decimal mark that was named; correct it or "
                             "the option \"decimal\", or give this column its own mark with "
                             "cluster_number(x, mark)");
  if (looks_like_date(cell->value)) return refuse_date(cell);
  if (!has_letter(cell->value))
    return refuse_cell(cell, "is not a number; correct it, or if it means missing, list it in the "
                             "option \"missing_values\" or make it NULL with nullif()");
  if (cell->reader->rules.words_need_wide_layout)
    return refuse_cell(cell, "is not a number, and categories need the wide layout");
  return refuse_cell(cell,
                     "is not a number; leave the column out with the option \"exclude\", or if "
                     "the word means missing, list it in \"missing_values\". For \"categorical\" "
                     "columns, use kmedoids or hclust with the metric \"gower\"");
}

static bool take_numeral(const Cell *cell, Numeral numeral) {
  if (numeral.kind == NUMERAL_MISSING) return read_gap(cell);
  if (numeral.kind == NUMERAL_INVALID)
    return json_opens_with(cell->value, '[') && !is_weight(cell) ? read_array(cell)
                                                                 : refuse_text(cell, numeral);
  cell->reader->columns[cell->column].has_plain_text |=
      numeral.kind == NUMERAL_PLAIN && cell->value.type == SQLITE_TEXT;
  return (numeral.kind != NUMERAL_CERTAIN || note_mark(cell, numeral.mark)) &&
         note_unit(cell, numeral.unit, numeral.number) && read_number(cell, numeral.number) &&
         (numeral.kind != NUMERAL_DOUBTFUL || note_doubt(cell, numeral));
}

/* Whether it is among the user's missing values. That must be known now, also of a doubtful one. */
static bool is_listed_as_missing(const Cell *cell, Numeral numeral) {
  const CellReader *reader = cell->reader;
  const CellRules *rules = &reader->rules;
  if (cell->value.type == SQLITE_TEXT && is_missing_word(rules, cell->value)) return true;
  if (numeral.kind < NUMERAL_PLAIN) return false;
  if (numeral.kind != NUMERAL_DOUBTFUL) return is_missing_number(rules, numeral.number);
  bool by_point = is_missing_number(rules, settle_doubt(numeral.number, numeral.mark, MARK_POINT));
  bool by_comma = is_missing_number(rules, settle_doubt(numeral.number, numeral.mark, MARK_COMMA));
  Mark known = reader->columns[cell->column].certain_mark;
  if (!known) known = rules->habitual;
  if (known || by_point == by_comma) return known == MARK_POINT ? by_point : by_comma;
  return refuse_cell(cell, "may be one of the \"missing_values\"; say which mark is decimal with "
                           "the option \"decimal\"");
}

/* Of a cell that is a number or a text. */
static Numeral numeral_of(const Cell *cell) {
  const CellRules *rules = &cell->reader->rules;
  Numeral numeral = cell->value.type == SQLITE_TEXT
                        ? read_numeral(cell->value, rules->decimal)
                        : (Numeral){.kind = NUMERAL_PLAIN, .number = value_double(cell->value)};
  if (rules->missing_values && is_listed_as_missing(cell, numeral)) numeral.kind = NUMERAL_MISSING;
  return numeral;
}

static bool read_word(const Cell *cell) {
  Run *run = &cell->reader->call->run;
  const CellRules *rules = &cell->reader->rules;
  uint32_t code =
      (rules->from_model ? category_find : category_add)(run, rules->categories, cell->value);
  Column *column = &cell->reader->columns[cell->column];
  if (!column->first_word && !rules->from_model)
    column->first_word = format_name(run, "%s", describe_cell(cell).text);
  Value word = cell->value.type == SQLITE_TEXT ? trimmed(cell->value) : value_of_text("", 0);
  column->has_long_word |=
      word.length != 2 || !is_capital(word.bytes[0]) || !is_capital(word.bytes[1]);
  return run_ok(run) && read_number(cell, code == NO_KEY ? -1.0 : code);
}

/* Under gower, where a column holds numbers or else words. TRUE and FALSE are words there. */
static bool read_mixed(const Cell *cell, Numeral numeral) {
  CellReader *reader = cell->reader;
  const CellRules *rules = &reader->rules;
  Column *column = &reader->columns[cell->column];
  bool listed = cell->column < rules->listed_count && rules->listed[cell->column];
  if (numeral.kind == NUMERAL_MISSING) {
    column->has_na |= cell->value.type == SQLITE_TEXT && strcmp(cell->value.bytes, "NA") == 0 &&
                      !is_missing_word(rules, cell->value);
    /* A model may be older than one of the words for missing. */
    bool is_known = listed && rules->from_model &&
                    category_find(&reader->call->run, rules->categories, cell->value) != NO_KEY;
    return is_known ? read_word(cell) : read_gap(cell);
  }
  if (listed) return read_word(cell);
  if (json_opens_with(cell->value, '[') &&
      !cell->value.bytes[strspn(cell->value.bytes, "[]0123456789+-.,eE nul")])
    return refuse_cell(cell, NO_VECTORS);
  bool is_word = numeral.kind <= NUMERAL_TRUTH && !numeral.mark && !rules->from_model;
  if (is_word && looks_like_date(cell->value)) return refuse_date(cell);
  if (is_word && (column->width == 0 || column->first_word)) return read_word(cell);
  if (!is_word && !column->first_word) return take_numeral(cell, numeral);
  return run_fail(
      &reader->call->run,
      "%s is a word, but the column also has numbers%s%s; correct the stray value, list "
      "it in the option \"missing_values\", or list the column in \"categorical\"",
      is_word ? describe_cell(cell).text : column->first_word, is_word ? "" : ", such as ",
      is_word ? "" : value_quote(cell->value).text);
}

static __attribute__((noinline)) bool read_cell(CellReader *reader, size_t column, size_t place,
                                                sqlite3_value *origin) {
  Cell cell = {reader, column, place, origin, value_of(reader->call, origin)};
  bool may_be_word = reader->rules.categories && !is_weight(&cell);
  if (cell.value.type == SQLITE_NULL) return read_gap(&cell);
  if (cell.value.type == SQLITE_BLOB)
    return may_be_word ? refuse_cell(&cell, NO_VECTORS) : read_blob(&cell);
  Numeral numeral = numeral_of(&cell);
  return (may_be_word ? read_mixed : take_numeral)(&cell, numeral) && run_ok(&reader->call->run);
}

/* Text such as 870 or -1.25, as long as no comma is involved. Gives NaN for any other. */
static double read_ordinary_text(CellReader *reader, Column *column, sqlite3_value *cell) {
  const char *text = (const char *)sqlite3_value_text(cell);
  if (!text || column->certain_mark == MARK_COMMA || reader->rules.decimal == MARK_COMMA)
    return NAN;
  Numeral numeral = read_bare_numeral(value_of_text(text, (size_t)sqlite3_value_bytes(cell)));
  if (numeral.kind == NUMERAL_CERTAIN) {
    column->certain_mark = MARK_POINT;
    reader->certain_marks |= 1U << MARK_POINT;
  } else if (numeral.kind == NUMERAL_DOUBTFUL && column->certain_mark) {
    reader->any_doubts |= !reader->rules.decimal;
  } else if (numeral.kind == NUMERAL_PLAIN) {
    column->has_plain_text = true;
  } else {
    return NAN;
  }
  return numeral.number;
}

bool cells_read(CellReader *reader, sqlite3_value **cells) {
  size_t count = reader->column_count;
  size_t plain = reader->rules.categories || reader->rules.missing_values ? 0 : count;
  size_t features = count - reader->ends_with_weight;
  size_t place = 0;
  reader->has_gaps = reader->has_doubts = false;
  for (size_t c = 0; c < count; c++) {
    Column *column = &reader->columns[c];
    if (c < plain && !column->is_unusual) {
      int type = sqlite3_value_type(cells[c]);
      double number = type <= SQLITE_FLOAT  ? sqlite3_value_double(cells[c])
                      : type == SQLITE_TEXT ? read_ordinary_text(reader, column, cells[c])
                                            : NAN;
      if (c < features ? fabs(number) <= LARGEST_VALUE : number >= 0 && number <= LARGEST_WEIGHT) {
        reader->row[place++] = number;
        if (column->units.has_bare_number) continue;
        column->units.has_bare_number = number != 0;
        column->width = 1;
        reader->has_doubles |= c < features;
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
