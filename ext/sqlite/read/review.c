/* What only all the cells of a column can tell: which mark is decimal, whether its BLOBs are
 * float32, and whether NA is a category. */
#include "sqlite/read/cells.h"

#define SAY_WHICH_MARK                                                                             \
  "; say which mark is decimal with the option \"decimal\", or with cluster_number(x, mark)"

/* With no other sign, 1.234 is what SQLite reads it as, unless its column looks like 12.000, 870
 * or is money. */
static bool check_unsettled(CellReader *reader) {
  Run *run = &reader->call->run;
  if (reader->doubtful_comma)
    return run_fail(run,
                    "%s is ambiguous, as its comma may mark decimals or thousands" SAY_WHICH_MARK,
                    reader->doubtful_comma);
  for (size_t c = 0; c < reader->column_count; c++) {
    const Column *column = &reader->columns[c];
    bool is_money = column->units.unit.text[0] && column->units.unit.text[0] != '%';
    if (!(column->has_plain_text || is_money) || column->doubtful_point == 0) continue;
    char digits[16];
    sqlite3_snprintf(sizeof digits, digits, "%.3f", column->doubtful_point);
    return run_fail(
        run,
        "%s: '%s' is ambiguous, as every point in the column may mark thousands" SAY_WHICH_MARK,
        describe_column(reader, c).text, digits);
  }
  return true;
}

/* Other columns' decimal commas do not make $1,200 a dollar and twenty cents. */
static bool check_money(CellReader *reader) {
  for (size_t c = 0; c < reader->column_count; c++)
    if (reader->columns[c].has_grouped_money && !reader->columns[c].certain_mark)
      return run_fail(&reader->call->run,
                      "%s: its commas seem to mark thousands, but other columns have decimal "
                      "commas; read it with cluster_number(x, '.')",
                      describe_column(reader, c).text);
  return true;
}

static bool review_column(CellReader *reader, size_t c) {
  const Column *column = &reader->columns[c];
  const char *type = blob_sample_verdict(&column->blobs, column->width);
  if (type)
    return run_fail(&reader->call->run,
                    "%s: by their bits, the BLOBs hold %s and not float32" NAME_THE_VECTOR_TYPE,
                    describe_column(reader, c).text, type);
  return !(column->has_na && column->first_word && !column->has_long_word) ||
         run_fail(&reader->call->run,
                  "%s: 'NA' is ambiguous among codes of two letters; if it means missing, list it "
                  "in the option \"missing_values\", and if it is a code, spell it out with "
                  "replace()",
                  describe_column(reader, c).text);
}

bool cells_review(CellReader *reader, Mark *decimal) {
  for (size_t c = 0;
       c < reader->column_count && (reader->any_odd_blobs || reader->rules.categories); c++)
    if (!review_column(reader, c)) return false;
  switch (reader->certain_marks) {
  case 0:
    *decimal = reader->rules.decimal ? reader->rules.decimal : reader->rules.habitual;
    if (*decimal || !reader->any_doubts) return true;
    *decimal = MARK_POINT;
    return check_unsettled(reader);
  case 1U << MARK_POINT: *decimal = MARK_POINT; return true;
  case 1U << MARK_COMMA: *decimal = MARK_COMMA; return check_money(reader);
  default:
    *decimal = MARK_UNKNOWN;
    return !reader->any_doubts ||
           run_fail(&reader->call->run,
                    "some columns have decimal points and others decimal commas, so "
                    "numbers such as 1.234 are ambiguous" SAY_WHICH_MARK);
  }
}

void cells_settle_row(CellReader *reader, Mark decimal, double *out) {
  for (size_t i = 0; i < reader->width; i++)
    out[i] = reader->has_doubts ? settle_doubt(reader->row[i], reader->doubts[i], decimal)
                                : reader->row[i];
}
