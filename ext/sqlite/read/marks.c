/* Deciding which mark is decimal, from all that the cells have shown. */
#include "sqlite/read/cells.h"

#define SAY_WHICH_MARK                                                                             \
  "; say which mark is decimal with the option \"decimal\", or with cluster_number(x, mark)"

/* With no other sign, 1.234 is what SQLite reads it as, unless its column looks like 12.000, 870.
 */
static bool check_unsettled(CellReader *reader) {
  Run *run = &reader->call->run;
  if (reader->doubtful_comma)
    return run_fail(run,
                    "%s is ambiguous, as its comma may mark decimals or thousands" SAY_WHICH_MARK,
                    reader->doubtful_comma);
  for (size_t c = 0; c < reader->column_count; c++) {
    const Column *column = &reader->columns[c];
    if (!column->has_plain_text || column->doubtful_point == 0) continue;
    char digits[16];
    sqlite3_snprintf(sizeof digits, digits, "%.3f", column->doubtful_point);
    return run_fail(
        run,
        "%s: '%s' is ambiguous, as every point in the column may mark thousands" SAY_WHICH_MARK,
        describe_column(reader, c).text, digits);
  }
  return true;
}

bool cells_decimal(CellReader *reader, Mark *decimal) {
  switch (reader->certain_marks) {
  case 0:
    *decimal = reader->rules.decimal ? reader->rules.decimal : reader->rules.habitual;
    if (*decimal || !reader->any_doubts) return true;
    *decimal = MARK_POINT;
    return check_unsettled(reader);
  case 1U << MARK_POINT: *decimal = MARK_POINT; return true;
  case 1U << MARK_COMMA: *decimal = MARK_COMMA; return true;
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
