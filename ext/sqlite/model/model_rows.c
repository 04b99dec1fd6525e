#include "sqlite/model/model_rows.h"

typedef struct RowsReader {
  ModelRows *rows;
  size_t count;
} RowsReader;

static bool take_model_cell(Call *call, const JsonItem *item, void *context) {
  RowsReader *reader = context;
  ModelRows *rows = reader->rows;
  Run *run = &call->run;
  Value value = item->value;
  bool is_word = value.type == SQLITE_TEXT;
  if (json_is_boolean(item) || (value_is_number(value) && !isfinite(value_double(value))) ||
      !run_reserve(run, &rows->matrix.values, reader->count + 1, sizeof(double)) ||
      !run_reserve(run, &rows->words, reader->count + 1, sizeof(bool)))
    return false;
  rows->words[reader->count] = is_word;
  rows->matrix.values[reader->count++] = is_word ? category_add(run, rows->categories, value)
                                         : value.type == SQLITE_NULL ? MISSING
                                                                     : value_double(value);
  return run_ok(run);
}

static bool take_model_row(Call *call, const JsonItem *item, void *context) {
  RowsReader *reader = context;
  Matrix *matrix = &reader->rows->matrix;
  if (!json_visit(call, item->value, '[', take_model_cell, reader)) return false;
  if (matrix->rows++ == 0) matrix->columns = reader->count;
  return reader->count == matrix->rows * matrix->columns;
}

static bool read_model_rows(Call *call, const Field *field, Value value, void *target) {
  (void)field;
  RowsReader reader = {target, 0};
  return json_visit(call, value, '[', take_model_row, &reader) && reader.count > 0;
}

static void write_model_rows(JsonWriter *writer, const Field *field, const void *source) {
  const ModelRows *rows = source;
  const Matrix *matrix = &rows->matrix;
  if (!matrix->values) return;
  json_member(writer, field->name);
  for (size_t i = 0; i < matrix->rows * matrix->columns && run_ok(&writer->call->run); i++) {
    size_t feature = i % matrix->columns;
    sqlite3_str_appendall(writer->text, i == 0 ? "[[" : feature ? "," : "],[");
    if (rows->categorical && rows->categorical[feature] && matrix->values[i] != MISSING)
      json_string(writer, rows->categories->spellings.items[(size_t)matrix->values[i]]);
    else
      json_number(writer, matrix->values[i]);
  }
  sqlite3_str_appendall(writer->text, "]]");
}

const FieldType model_rows_field = {read_model_rows, write_model_rows,
                                    .accepts = "an array of equally long rows"};

bool model_rows_fit(const ModelRows *rows, const Space *space) {
  for (size_t i = 0; i < rows->matrix.rows * rows->matrix.columns; i++) {
    bool categorical = space->categorical && space->categorical[i % space->features];
    if (rows->matrix.values[i] == MISSING ? !metric_has(space->rules.metric, METRIC_IS_MIXED)
                                          : rows->words[i] != categorical)
      return false;
  }
  return true;
}
