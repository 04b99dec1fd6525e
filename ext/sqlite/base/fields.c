#include "sqlite/base/fields.h"

#include "core/data/points.h"
#include "sqlite/base/numeral.h"

#include <string.h>

enum { LARGEST_COUNT = 2000000000 };

static bool read_choice(Call *call, const Field *field, Value value, void *target) {
  (void)call;
  if (value.type != SQLITE_TEXT) return false;
  size_t index = find_name(field->choices->names, field->choices->count, value.bytes);
  unsigned choice = (unsigned)index;
  _Static_assert(sizeof choice == sizeof(PropertyType), "enums are as large as an int");
  if (index != NO_NAME) memcpy(target, &choice, sizeof choice);
  return index != NO_NAME;
}

/* 3.0 and '3' will do for 3: tables straight from a CSV file hold nothing but text. */
static bool read_integer(Call *call, const Field *field, Value value, void *target) {
  (void)field;
  value = value_simplified(numeric_affinity(call, value));
  *(uint64_t *)target = (uint64_t)value.integer;
  return value.type == SQLITE_INTEGER;
}

static bool read_count(Call *call, const Field *field, Value value, void *target) {
  uint64_t integer = 0;
  if (!read_integer(call, field, value, &integer) || integer > LARGEST_COUNT) return false;
  *(size_t *)target = (size_t)integer;
  return true;
}

static bool read_positive(Call *call, const Field *field, Value value, void *target) {
  return read_count(call, field, value, target) && *(size_t *)target > 0;
}

static bool read_real(Call *call, const Field *field, Value value, void *target) {
  (void)field;
  value = numeric_affinity(call, value);
  if (!value_is_number(value)) return false;
  *(double *)target = value_double(value);
  return isfinite(value_double(value));
}

static bool read_amount(Call *call, const Field *field, Value value, void *target) {
  return read_real(call, field, value, target) && *(double *)target >= 0;
}

static bool read_flag(Call *call, const Field *field, Value value, void *target) {
  size_t count = 0;
  if (!read_count(call, field, value, &count)) return false;
  *(bool *)target = count == 1;
  return count <= 1;
}

static bool read_string(Call *call, const Field *field, Value value, void *target) {
  (void)field;
  if (value.type != SQLITE_TEXT) return false;
  *(char **)target = run_copy_text(&call->run, value.bytes, value.length);
  return run_ok(&call->run);
}

static bool take_name(Call *call, const JsonItem *item, void *context) {
  Names *names = context;
  return item->value.type == SQLITE_TEXT && names->count <= MAX_FEATURES &&
         names_add(&call->run, names, item->value.bytes, item->value.length);
}

static bool read_names(Call *call, const Field *field, Value value, void *target) {
  (void)field;
  if (value.type == SQLITE_TEXT && !json_opens_with(value, '['))
    return names_add(&call->run, target, value.bytes, value.length);
  return json_visit(call, value, '[', take_name, target);
}

typedef struct MatrixBuilder {
  double **values;
  size_t *count;
  size_t rows, columns;
} MatrixBuilder;

static bool take_number(Call *call, const JsonItem *item, MatrixBuilder *builder) {
  if (!value_is_number(item->value) || json_is_boolean(item)) return false;
  double number = value_double(item->value);
  if (!isfinite(number) ||
      !run_reserve(&call->run, builder->values, *builder->count + 1, sizeof number))
    return false;
  (*builder->values)[(*builder->count)++] = number;
  return true;
}

/* Items of one array must hold equally many numbers. */
static bool take_matrix_row(Call *call, const JsonItem *item, void *context) {
  MatrixBuilder *builder = context;
  size_t before = *builder->count;
  MatrixBuilder inner = {builder->values, builder->count, 0, 0};
  if (!(value_has_bytes(item->value) ? json_visit(call, item->value, '[', take_matrix_row, &inner)
                                     : take_number(call, item, builder)))
    return false;
  if (builder->rows++ == 0) builder->columns = *builder->count - before;
  return builder->columns > 0 && *builder->count - before == builder->columns;
}

static bool read_matrix(Call *call, const Field *field, Value value, void *target) {
  (void)field;
  Matrix *matrix = target;
  size_t count = 0;
  MatrixBuilder builder = {&matrix->values, &count, 0, 0};
  bool read = json_visit(call, value, '[', take_matrix_row, &builder);
  matrix->rows = builder.rows;
  matrix->columns = builder.columns;
  return read && count > 0;
}

static void write_choice(JsonWriter *writer, const Field *field, const void *source) {
  unsigned choice = 0;
  memcpy(&choice, source, sizeof choice);
  if (!field->choices->names[choice]) return;
  json_member(writer, field->name);
  sqlite3_str_appendf(writer->text, "\"%s\"", field->choices->names[choice]);
}

static void write_count(JsonWriter *writer, const Field *field, const void *source) {
  json_member(writer, field->name);
  sqlite3_str_appendf(writer->text, "%llu", (sqlite3_uint64) * (const size_t *)source);
}

static void write_positive(JsonWriter *writer, const Field *field, const void *source) {
  if (*(const size_t *)source > 0) write_count(writer, field, source);
}

static void write_amount(JsonWriter *writer, const Field *field, const void *source) {
  json_member(writer, field->name);
  json_number(writer, *(const double *)source);
}

static void write_flag(JsonWriter *writer, const Field *field, const void *source) {
  json_member(writer, field->name);
  sqlite3_str_appendall(writer->text, *(const bool *)source ? "true" : "false");
}

static void write_true(JsonWriter *writer, const Field *field, const void *source) {
  if (*(const bool *)source) write_flag(writer, field, source);
}

static void write_string(JsonWriter *writer, const Field *field, const void *source) {
  const char *string = *(char *const *)source;
  if (!string) return;
  json_member(writer, field->name);
  json_string(writer, string);
}

static void write_names(JsonWriter *writer, const Field *field, const void *source) {
  const Names *names = source;
  if (names->count == 0) return;
  json_member(writer, field->name);
  json_names(writer, *names);
}

static void write_matrix(JsonWriter *writer, const Field *field, const void *source) {
  const Matrix *matrix = source;
  if (!matrix->values) return;
  json_member(writer, field->name);
  if (matrix->columns)
    json_matrix(writer, matrix->values, matrix->rows, matrix->columns);
  else
    json_numbers(writer, matrix->values, matrix->rows);
}

const FieldType choice_field = {read_choice, write_choice, .accepts = ""};
const FieldType count_field = {read_count, write_count,
                               .accepts = "a whole number from 0 to 2000000000"};
const FieldType positive_field = {read_positive, write_positive,
                                  .accepts = "a whole number from 1 to 2000000000"};
const FieldType integer_field = {read_integer, NULL, .accepts = "an integer"};
const FieldType amount_field = {read_amount, write_amount, .accepts = "a number, 0 or more"};
/* Each row is written as a square matrix. */
static void write_squares(JsonWriter *writer, const Field *field, const void *source) {
  const Matrix *matrix = source;
  size_t side = (size_t)rint(sqrt((double)matrix->columns));
  if (!matrix->values) return;
  json_member(writer, field->name);
  for (size_t row = 0; row < matrix->rows; row++) {
    sqlite3_str_appendchar(writer->text, 1, row ? ',' : '[');
    json_matrix(writer, matrix->values + row * matrix->columns, side, side);
  }
  sqlite3_str_appendchar(writer->text, 1, ']');
}

const FieldType squares_field = {read_matrix, write_squares,
                                 .accepts = "an array of square matrices"};
const FieldType real_field = {read_real, write_amount, .accepts = "a number"};
const FieldType flag_field = {read_flag, write_flag, .accepts = "true or false (1 or 0)"};
const FieldType true_field = {read_flag, write_true, .accepts = "true or false (1 or 0)"};
const FieldType text_field = {read_string, write_string, .accepts = "text"};
const FieldType names_field = {read_names, write_names, .accepts = "an array of names"};
const FieldType matrix_field = {read_matrix, write_matrix,
                                .accepts =
                                    "an array of numbers, or of equally long arrays of numbers"};

size_t find_field(const Field *fields, size_t count, FieldSet among, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (among & FIELD_BIT(i) && sqlite3_stricmp(fields[i].name, name) == 0) return i;
  return NO_NAME;
}

static size_t count_choices(const Field *field) {
  size_t count = field->choices ? field->choices->count : 0;
  while (!field->choices && field->type->choice_at && field->type->choice_at(count)) count++;
  return count;
}

Listing field_accepts(const Field *field) {
  Listing listing = {""};
  size_t used = 0;
  for (size_t i = 0, count = count_choices(field); i < count; i++) {
    const char *name = field->choices ? field->choices->names[i] : field->type->choice_at(i);
    if (!name) continue;
    const char *joint = used == 0 ? "" : i + 1 < count ? ", " : " or ";
    used += strlen(sqlite3_snprintf((int)(sizeof listing.text - used), listing.text + used,
                                    "%s\"%s\"", joint, name));
  }
  sqlite3_snprintf((int)(sizeof listing.text - used), listing.text + used, "%s",
                   field->type->accepts);
  return listing;
}

bool field_read(Call *call, const Field *field, const char *subject, Value value, void *record) {
  if (field->type->read(call, field, value, (char *)record + field->offset))
    return run_ok(&call->run);
  return run_fail(&call->run, "%s\"%s\" must be %s, not %s", subject, field->name,
                  field_accepts(field).text, value_quote(value).text);
}

void field_write(JsonWriter *writer, const Field *field, const void *record) {
  field->type->write(writer, field, (const char *)record + field->offset);
}
