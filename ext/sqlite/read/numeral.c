#include "sqlite/read/numeral.h"

#include <math.h>
#include <string.h>

enum { LONGEST_REWRITTEN = 400 };

static bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

Value trimmed(Value text) {
  while (text.length > 0 && is_space(text.bytes[text.length - 1])) text.length--;
  for (; text.length > 0 && is_space(text.bytes[0]); text.length--) text.bytes++;
  return text;
}

bool is_blank(Value value) {
  return value.type == SQLITE_NULL || (value.type == SQLITE_TEXT && trimmed(value).length == 0);
}

static bool means_missing(Value text) {
  static const char *const words[] = {"", "NA", "N/A", "NaN", "NULL"};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (text.length == strlen(words[i]) &&
        sqlite3_strnicmp(text.bytes, words[i], (int)text.length) == 0)
      return true;
  return false;
}

/* Eight at a time where it can: only a digit has the upper half 3, both as it is and plus 6. */
static inline size_t count_digits(const char *at, const char *end) {
  const uint64_t each = 0x0101010101010101;
  const char *start = at;
  for (uint64_t word = 0; end - at >= 8; at += 8) {
    memcpy(&word, at, sizeof word);
    if ((word & (word + 6 * each) & 0xf0 * each) != 0x30 * each || word & 0xc0 * each) break;
  }
  while (at < end && *at >= '0' && *at <= '9') at++;
  return (size_t)(at - start);
}

static const char *after_sign(const char *at, const char *end) {
  return at + (at < end && (*at == '+' || *at == '-'));
}

bool is_plain_fraction(const char *text, size_t length) {
  const char *end = text + length;
  const char *at = after_sign(text, end);
  at += count_digits(at, end);
  if (at == end || *at++ != '.' || at == end || end - at == 3) return false;
  return count_digits(at, end) == (size_t)(end - at);
}

const char *after_json_number(const char *at, const char *end) {
  enum { MOST_DIGITS = 40 };
  at += at < end && *at == '-';
  size_t digits = count_digits(at, end);
  if (digits == 0 || digits > MOST_DIGITS || (digits > 1 && *at == '0')) return NULL;
  at += digits;
  if (at == end || *at != '.') return at;
  digits = count_digits(at + 1, end);
  return digits > 0 ? at + 1 + digits : NULL;
}

/* The marks in a text that has the form of a number under either convention. */
typedef struct Form {
  bool valid;
  char grouping; /* 0, or the mark that is followed by groups of exactly three digits */
  size_t groups;
  char decimal; /* 0, or a mark that cannot be separating thousands */
} Form;

static Form form_of(Value text) {
  const char *end = text.bytes + text.length;
  const char *at = after_sign(text.bytes, end);
  size_t digits = count_digits(at, end);
  bool may_group = digits >= 1 && digits <= 3 && *at != '0';
  Form form = {0};
  for (at += digits; at < end && (*at == '.' || *at == ',') && !form.decimal;) {
    char mark = *at++;
    size_t length = count_digits(at, end);
    if (may_group && length == 3 && (!form.grouping || mark == form.grouping)) {
      form.grouping = mark;
      form.groups++;
    } else {
      form.decimal = mark;
    }
    digits += length;
    at += length;
  }
  if (at < end && (*at == 'e' || *at == 'E')) {
    at = after_sign(at + 1, end);
    size_t length = count_digits(at, end);
    if (length == 0) return form;
    at += length;
    /* Nobody groups the digits of 1.234e5. */
    if (form.groups == 1 && !form.decimal) form = (Form){.decimal = form.grouping};
  }
  form.valid = at == end && digits > 0 && !(form.decimal && form.decimal == form.grouping);
  return form;
}

static Value convert_text(Call *call, const char *text, size_t length) {
  Value number = {.type = SQLITE_INTEGER};
  sqlite3_stmt *cast = run_ok(&call->run) ? call_service(call, SERVICE_NUMBER) : NULL;
  if (!cast) return number;
  int code = sqlite3_bind_text(cast, 1, text, (int)length, SQLITE_STATIC);
  if (code == SQLITE_OK) code = sqlite3_step(cast);
  if (code == SQLITE_ROW)
    number = value_of(call, sqlite3_column_value(cast, 0));
  else
    call_fail_sqlite(call, code, "");
  sqlite3_reset(cast);
  return number;
}

static double text_to_double(Call *call, const char *text, size_t length) {
  return value_double(convert_text(call, text, length));
}

Value numeric_affinity(Call *call, Value value) {
  if (value.type != SQLITE_TEXT) return value;
  Value text = trimmed(value);
  Form form = form_of(text);
  if (!form.valid || form.groups > 1 || memchr(text.bytes, ',', text.length)) return value;
  return convert_text(call, text.bytes, text.length);
}

static double convert_rewritten(Call *call, Value text, Mark decimal) {
  char rewritten[LONGEST_REWRITTEN];
  size_t length = 0;
  for (size_t i = 0; i < text.length; i++) {
    if (text.bytes[i] == (decimal == MARK_COMMA ? '.' : ',')) continue;
    rewritten[length++] = (char)(text.bytes[i] == ',' ? '.' : text.bytes[i]);
  }
  return text_to_double(call, rewritten, length);
}

static Numeral classify(Form form) {
  if (form.decimal)
    return (Numeral){NUMERAL_CERTAIN, form.decimal == '.' ? MARK_POINT : MARK_COMMA, 0};
  if (form.groups > 1)
    return (Numeral){NUMERAL_CERTAIN, form.grouping == '.' ? MARK_COMMA : MARK_POINT, 0};
  if (form.groups == 1)
    return (Numeral){NUMERAL_DOUBTFUL, form.grouping == '.' ? MARK_POINT : MARK_COMMA, 0};
  return (Numeral){NUMERAL_PLAIN, MARK_UNKNOWN, 0};
}

Numeral read_numeral(Call *call, Value text, sqlite3_value *origin, Mark decimal) {
  text = trimmed(text);
  Form form = form_of(text);
  if (!form.valid)
    return (Numeral){means_missing(text) ? NUMERAL_MISSING : NUMERAL_INVALID, MARK_UNKNOWN, 0};
  Numeral numeral = classify(form);
  if (decimal && numeral.kind == NUMERAL_DOUBTFUL) numeral = (Numeral){NUMERAL_CERTAIN, decimal, 0};
  bool as_sqlite_writes = numeral.mark != MARK_COMMA && form.grouping != ',';
  if ((decimal && numeral.mark && numeral.mark != decimal) ||
      (!as_sqlite_writes && text.length > LONGEST_REWRITTEN))
    numeral.kind = NUMERAL_INVALID;
  else if (!as_sqlite_writes)
    numeral.number = convert_rewritten(call, text, numeral.mark);
  else
    numeral.number =
        origin ? sqlite3_value_double(origin) : text_to_double(call, text.bytes, text.length);
  return numeral;
}

double settle_doubt(double number, Mark doubt, Mark decimal) {
  return doubt && doubt != decimal ? rint(number * 1000) : number;
}
