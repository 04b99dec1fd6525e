/* Numbers as people write them: with either decimal mark, with groups of digits, and with a
 * currency or a percent sign. A text alone may leave its decimal mark in doubt, which its column
 * settles. */
#ifndef CLUSTERING_NUMERAL_H
#define CLUSTERING_NUMERAL_H

#include "core/base/text.h"
#include "sqlite/base/value.h"

/* Which character is the decimal mark. The other may separate thousands. */
typedef enum Mark { MARK_UNKNOWN, MARK_POINT, MARK_COMMA } Mark;

typedef enum NumeralKind {
  NUMERAL_INVALID,
  NUMERAL_MISSING,  /* blank, NA, N/A, #N/A, NaN or NULL */
  NUMERAL_TRUTH,    /* TRUE or FALSE, which are 1 and 0 */
  NUMERAL_PLAIN,    /* has no mark: 870 */
  NUMERAL_CERTAIN,  /* shows that `mark` is decimal: 1,5 and 1.234,5 */
  NUMERAL_DOUBTFUL, /* its one `mark` was read as decimal, but may separate thousands: 1,234 */
} NumeralKind;

/* Such as "%", "R$" or "EUR"; empty if there is none. */
typedef struct Unit {
  char text[8];
} Unit;

typedef struct Numeral {
  NumeralKind kind;
  Mark mark;
  double number;
  Unit unit;
} Numeral;

/* Only a number as SQL writes it, such as -12.5; any other text is invalid. */
static inline Numeral read_bare_numeral(Value text) {
  const char *end = text.bytes + text.length;
  Scanned scanned = scan_number(text.bytes, end);
  if (scanned.end != end) return (Numeral){.kind = NUMERAL_INVALID};
  if (!scanned.has_point) return (Numeral){.kind = NUMERAL_PLAIN, .number = scanned.number};
  const char *first = text.bytes + !is_digit(*text.bytes);
  bool may_group = end - first > 4 && end - first < 8 && end[-4] == '.' && *first != '0' &&
                   is_digit(end[-2]) && is_digit(end[-3]);
  return (Numeral){.kind = may_group ? NUMERAL_DOUBTFUL : NUMERAL_CERTAIN,
                   .mark = MARK_POINT,
                   .number = scanned.number};
}

/* `decimal` is the mark that the user named, if any. A numeral with the other mark is invalid, and
 * has that `mark`. */
Numeral read_numeral(Value text, Mark decimal);
/* A doubtful number, once the decimal mark is known. */
double settle_doubt(double number, Mark doubt, Mark decimal);

/* Whether the text starts as 2024-01-31, 31.01.2024 and 1/31/24 do, or is a month such as 2024-01.
 */
bool looks_like_date(Value text);

/* Text that SQLite reads as a number becomes the number that it reads, to the last bit. */
Value numeric_affinity(Call *call, Value value);
/* Text without the spaces around it, of any width. It may no longer end in a NUL. */
Value trimmed(Value text);
bool is_blank(Value value);
/* Whether the text is this word, in any letter case. */
bool text_is(Value text, const char *word);

#endif
