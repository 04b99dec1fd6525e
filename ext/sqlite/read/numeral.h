/* Numbers written as text, with either decimal mark. This file only checks their form; SQLite does
 * the conversion, which ignores the locale. */
#ifndef CLUSTERING_NUMERAL_H
#define CLUSTERING_NUMERAL_H

#include "sqlite/value.h"

/* Which character is the decimal mark. The other may separate thousands. */
typedef enum Mark { MARK_UNKNOWN, MARK_POINT, MARK_COMMA } Mark;

typedef enum NumeralKind {
  NUMERAL_INVALID,
  NUMERAL_MISSING,  /* blank, NA, N/A, NaN or NULL */
  NUMERAL_PLAIN,    /* has no mark: 870 */
  NUMERAL_CERTAIN,  /* shows that `mark` is decimal: 1,5 and 1.234,5 */
  NUMERAL_DOUBTFUL, /* its one `mark` was read as decimal, but may separate thousands: 1,234 */
} NumeralKind;

typedef struct Numeral {
  NumeralKind kind;
  Mark mark;
  double number;
} Numeral;

/* `decimal` is the mark that the user named, if any. `origin` is the SQL value that the text came
 * from, or NULL. */
Numeral read_numeral(Call *call, Value text, sqlite3_value *origin, Mark decimal);

/* A quick test for the commonest certain numeral, such as -1.25, which SQLite reads as it is. */
bool is_plain_fraction(const char *text, size_t length);

/* The end of a JSON number of ordinary size, without an exponent; NULL if none starts there. */
const char *after_json_number(const char *at, const char *end);

/* A doubtful number, once the decimal mark is known. */
double settle_doubt(double number, Mark doubt, Mark decimal);

/* Text that SQLite reads as a number becomes that number; other values stay as they are. */
Value numeric_affinity(Call *call, Value value);
/* Text without the spaces around it. It may no longer end in a NUL. */
Value trimmed(Value text);
bool is_blank(Value value);

#endif
