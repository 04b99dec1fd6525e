#include "sqlite/base/numeral.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>

/* Only what SQL would take for a number may be longer. */
enum { LONGEST_NUMERAL = 400 };

#define MINUS_SIGN "\u2212"

/* Removes the prefix if the text has it. */
static bool take_prefix(Value *text, const char *prefix) {
  uint32_t length = (uint32_t)strlen(prefix);
  if (text->length < length || memcmp(text->bytes, prefix, length) != 0) return false;
  text->bytes += length;
  text->length -= length;
  return true;
}

/* In bytes; 0 if no space starts here. Beside ASCII's there are Unicode's, with which spreadsheets
 * group digits. */
static uint32_t space_length(const char *at, size_t room) {
  if (room > 0 && (uint8_t)*at < 0x80) return *at == ' ' || (*at >= '\t' && *at <= '\r');
  /* U+2000 to U+200A. */
  if (room >= 3 && memcmp(at, "\xe2\x80", 2) == 0 && (uint8_t)at[2] >= 0x80 &&
      (uint8_t)at[2] <= 0x8a)
    return 3;
  static const char *const spaces[] = {"\u00a0", "\u202f", "\u205f", "\u3000"};
  for (size_t i = 0; i < COUNT_OF(spaces); i++)
    if (take_prefix(&(Value){.length = (uint32_t)room, .bytes = at}, spaces[i]))
      return (uint32_t)strlen(spaces[i]);
  return 0;
}

Value trimmed(Value text) {
  for (uint32_t length = 0; (length = space_length(text.bytes, text.length)); text.length -= length)
    text.bytes += length;
  while (text.length > 0) {
    uint32_t last = 1;
    while (last < text.length && (text.bytes[text.length - last] & 0xc0) == 0x80) last++;
    if (space_length(text.bytes + text.length - last, last) != last) break;
    text.length -= last;
  }
  return text;
}

bool is_blank(Value value) {
  return value.type == SQLITE_NULL || (value.type == SQLITE_TEXT && trimmed(value).length == 0);
}

bool text_is(Value text, const char *word) {
  return text.length == strlen(word) && sqlite3_strnicmp(text.bytes, word, (int)text.length) == 0;
}

static Numeral read_keyword(Value text) {
  static const char *const missing[] = {"", "NA", "N/A", "#N/A", "NaN", "NULL"};
  for (size_t i = 0; i < COUNT_OF(missing); i++)
    if (text_is(text, missing[i])) return (Numeral){.kind = NUMERAL_MISSING};
  if (text_is(text, "TRUE") || text_is(text, "FALSE"))
    return (Numeral){.kind = NUMERAL_TRUTH, .number = text_is(text, "TRUE")};
  return (Numeral){.kind = NUMERAL_INVALID};
}

static size_t count_digits(const char *at, const char *end) {
  const char *start = at;
  while (at < end && is_digit(*at)) at++;
  return (size_t)(at - start);
}

/* Returns -1 or 1, or 0 if there is no sign. */
static int take_sign(Value *text) {
  if (text->length == 0 || is_digit(*text->bytes)) return 0;
  return take_prefix(text, "-") || take_prefix(text, MINUS_SIGN) ? -1 : take_prefix(text, "+");
}

/* In bytes. Only common currencies go by their letters, which might also be a code of the user's.
 */
static size_t unit_length(Value text) {
  static const char *const units[] = {"%",   "¢",   "£",   "¥",   "USD", "EUR", "GBP", "CHF", "JPY",
                                      "CNY", "INR", "BRL", "CAD", "AUD", "kr",  "zł",  "Kč"};
  if (text.length == 0 || is_digit(*text.bytes)) return 0;
  for (size_t i = 0; i < COUNT_OF(units); i++)
    if (take_prefix(&(Value){.length = text.length, .bytes = text.bytes}, units[i]))
      return strlen(units[i]);
  size_t capitals = 0;
  while (capitals < 3 && capitals + 1 < text.length && is_capital(text.bytes[capitals])) capitals++;
  if (text.bytes[capitals] == '$') return capitals + 1;
  /* Unicode's block of currency signs, such as € and ₹, is U+20A0 to U+20BF. */
  return text.length >= 3 && memcmp(text.bytes, "\xe2\x82", 2) == 0 &&
                 (uint8_t)text.bytes[2] >= 0xa0
             ? 3
             : 0;
}

static void take_unit(Value *text, Unit *unit) {
  size_t length = unit_length(*text);
  if (length == 0) return;
  memcpy(unit->text, text->bytes, length);
  *text = trimmed(value_of_text(text->bytes + length, text->length - length));
}

/* The digits of a numeral, and its marks under either convention. */
typedef struct Form {
  char plain[LONGEST_NUMERAL + 1]; /* as SQL would write it, if its one group were decimals */
  size_t length;
  char grouping; /* 0, or the mark that is followed by groups of exactly three digits */
  size_t groups;
  char decimal; /* 0, or a mark that cannot be separating thousands */
} Form;

static size_t copy_digits(Value *text, Form *form) {
  size_t count = count_digits(text->bytes, text->bytes + text->length);
  memcpy(form->plain + form->length, text->bytes, count);
  form->length += count;
  *text = value_of_text(text->bytes + count, text->length - count);
  return count;
}

/* Returns '.' or ',', or ' ' for a space or an apostrophe before a digit; 0 if there is none. */
static char take_mark(Value *text) {
  if (text->length == 0) return 0;
  if (take_prefix(text, ".")) return '.';
  if (take_prefix(text, ",")) return ',';
  uint32_t space = space_length(text->bytes, text->length);
  Value rest = value_of_text(text->bytes + space, text->length - space);
  if (!(space || take_prefix(&rest, "'") || take_prefix(&rest, "\u2019")) || rest.length == 0 ||
      !is_digit(*rest.bytes))
    return 0;
  *text = rest;
  return ' ';
}

static bool take_exponent(Value *text, Form *form) {
  Value rest = *text;
  if (!take_prefix(&rest, "e") && !take_prefix(&rest, "E")) return false;
  int sign = take_sign(&rest);
  if (rest.length == 0 || !is_digit(*rest.bytes)) return false;
  form->plain[form->length++] = 'e';
  if (sign < 0) form->plain[form->length++] = '-';
  copy_digits(&rest, form);
  *text = rest;
  return true;
}

/* False if no number starts the text. */
static bool take_form(Value *text, Form *form) {
  form->length = form->groups = 0;
  form->grouping = form->decimal = 0;
  size_t leading = copy_digits(text, form);
  bool may_group = leading >= 1 && leading <= 3 && form->plain[0] != '0';
  for (char mark = 0; !form->decimal && (mark = take_mark(text));) {
    if (may_group && count_digits(text->bytes, text->bytes + text->length) == 3 &&
        (!form->grouping || mark == form->grouping)) {
      form->grouping = mark;
      form->groups++;
    } else {
      form->decimal = mark;
      form->plain[form->length++] = '.';
    }
    copy_digits(text, form);
  }
  bool is_one_mark = form->groups == 1 && form->grouping != ' ' && !form->decimal;
  if (is_one_mark) {
    memmove(form->plain + leading + 1, form->plain + leading, form->length++ - leading);
    form->plain[leading] = '.';
  }
  /* Nobody groups the digits of 1.234e5. */
  if (take_exponent(text, form) && is_one_mark) {
    form->decimal = form->grouping;
    form->grouping = 0;
  }
  return form->decimal != ' ' && !(form->decimal && form->decimal == form->grouping);
}

static void classify(const Form *form, Numeral *numeral) {
  numeral->kind = NUMERAL_CERTAIN;
  if (form->decimal) {
    numeral->mark = form->decimal == '.' ? MARK_POINT : MARK_COMMA;
  } else if (form->groups == 0 || form->grouping == ' ') {
    numeral->kind = NUMERAL_PLAIN;
  } else if (form->groups > 1) {
    numeral->mark = form->grouping == '.' ? MARK_COMMA : MARK_POINT;
  } else {
    numeral->kind = NUMERAL_DOUBTFUL;
    numeral->mark = form->grouping == '.' ? MARK_POINT : MARK_COMMA;
  }
}

/* The sign may stand on either side of a currency, and accountants write ($5) for -$5. */
static bool parse_numeral(Value text, Numeral *numeral) {
  Form form;
  bool is_bracketed =
      text.length > 1 && text.bytes[text.length - 1] == ')' && take_prefix(&text, "(");
  text.length -= is_bracketed;
  int sign = is_bracketed ? -1 : take_sign(&text);
  take_unit(&text, &numeral->unit);
  if (!sign) sign = take_sign(&text);
  if (text.length >= LONGEST_NUMERAL || !take_form(&text, &form)) return false;
  text = trimmed(text);
  if (!numeral->unit.text[0]) take_unit(&text, &numeral->unit);
  Scanned scanned = scan_number(form.plain, form.plain + form.length);
  numeral->number = sign < 0 ? -scanned.number : scanned.number;
  classify(&form, numeral);
  return scanned.end && text.length == 0 && (!is_bracketed || numeral->unit.text[0]);
}

Numeral read_numeral(Value text, Mark decimal) {
  Numeral numeral = read_bare_numeral(text);
  if (numeral.kind == NUMERAL_INVALID) {
    text = trimmed(text);
    numeral = (Numeral){0};
    if (!parse_numeral(text, &numeral)) return read_keyword(text);
  }
  if (decimal && numeral.kind == NUMERAL_DOUBTFUL)
    return (Numeral){NUMERAL_CERTAIN, decimal, settle_doubt(numeral.number, numeral.mark, decimal),
                     numeral.unit};
  if (decimal && numeral.mark && numeral.mark != decimal) numeral.kind = NUMERAL_INVALID;
  return numeral;
}

double settle_doubt(double number, Mark doubt, Mark decimal) {
  return doubt && doubt != decimal ? rint(number * 1000) : number;
}

bool looks_like_date(Value text) {
  text = trimmed(text);
  const char *at = text.bytes;
  const char *end = at + text.length;
  size_t first = count_digits(at, end);
  if (first == text.length || !at[first] || !strchr("-/.", at[first])) return false;
  char separator = at[first];
  at += first + 1;
  size_t second = count_digits(at, end);
  at += second;
  if (at == end)
    return first == 4 && separator == '-' && second == 2 && memcmp(at - 2, "01", 2) >= 0 &&
           memcmp(at - 2, "12", 2) <= 0;
  if (second < 1 || second > 2 || *at++ != separator) return false;
  size_t third = count_digits(at, end);
  if (at + third < end && at[third] != ' ' && at[third] != 'T') return false;
  return first == 4 ? third == 1 || third == 2
                    : first >= 1 && first <= 2 && (third == 4 || (third == 2 && separator == '/'));
}

Value numeric_affinity(Call *call, Value value) {
  if (value.type != SQLITE_TEXT) return value;
  Value text = trimmed(value);
  if (scan_number(text.bytes, text.bytes + text.length).end != text.bytes + text.length)
    return value;
  sqlite3_stmt *cast = run_ok(&call->run) ? call_service(call, SERVICE_NUMBER) : NULL;
  if (!cast) return value;
  int code = sqlite3_bind_text(cast, 1, text.bytes, (int)text.length, SQLITE_STATIC);
  if (code == SQLITE_OK) code = sqlite3_step(cast);
  if (code == SQLITE_ROW)
    value = value_of(call, sqlite3_column_value(cast, 0));
  else
    call_fail_sqlite(call, code, "");
  sqlite3_reset(cast);
  return value;
}
