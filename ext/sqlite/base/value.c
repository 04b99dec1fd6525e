#include "sqlite/base/value.h"

#include "core/base/random.h"

#include <math.h>
#include <string.h>

enum { QUOTED_BYTES = 48 };

Value value_simplified(Value value) {
  if (value.type != SQLITE_FLOAT || !(value.real >= -0x1p63 && value.real < 0x1p63) ||
      value.real != floor(value.real))
    return value;
  return (Value){.type = SQLITE_INTEGER, .integer = (int64_t)value.real};
}

static int compare_numbers(Value a, Value b) {
  a = value_simplified(a);
  b = value_simplified(b);
  if (a.type == SQLITE_INTEGER && b.type == SQLITE_INTEGER)
    return (a.integer > b.integer) - (a.integer < b.integer);
  double left = value_double(a);
  double right = value_double(b);
  /* Only the largest integers round to a REAL that was not simplified. */
  if (left == right) return a.type - b.type;
  return left < right ? -1 : 1;
}

int value_compare(Value a, Value b) {
  if (value_is_number(a) && value_is_number(b)) return compare_numbers(a, b);
  if (a.type != b.type) return a.type % SQLITE_NULL - b.type % SQLITE_NULL;
  if (a.type == SQLITE_NULL) return 0;
  int order = memcmp(a.bytes, b.bytes, smaller_size(a.length, b.length));
  return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool value_identical(Value a, Value b) {
  if (a.type != b.type || a.length != b.length) return false;
  return a.type == SQLITE_INTEGER ? a.integer == b.integer : value_compare(a, b) == 0;
}

uint64_t value_hash(Value value) {
  if (!value_has_bytes(value)) return scramble((uint64_t)value_simplified(value).integer);
  uint64_t hash = value.length;
  uint64_t word = 0;
  size_t at = 0;
  for (; at + sizeof word <= value.length; at += sizeof word) {
    memcpy(&word, value.bytes + at, sizeof word);
    hash = ((hash << 29 | hash >> 35) ^ word) * 0x9e3779b97f4a7c15U;
  }
  for (word = 0; at < value.length; at++) word = word << 8 | (uint8_t)value.bytes[at];
  return scramble(scramble(hash) ^ word);
}

void value_return(Value value, sqlite3_context *context) {
  switch (value.type) {
  case SQLITE_INTEGER: sqlite3_result_int64(context, value.integer); break;
  case SQLITE_FLOAT: sqlite3_result_double(context, value.real); break;
  case SQLITE_TEXT:
    sqlite3_result_text(context, value.bytes, (int)value.length, SQLITE_TRANSIENT);
    break;
  case SQLITE_BLOB:
    sqlite3_result_blob(context, value.bytes, (int)value.length, SQLITE_TRANSIENT);
    break;
  default: sqlite3_result_null(context);
  }
}

Quoted value_quote(Value value) {
  Quoted quoted;
  char *text = quoted.text;
  int size = sizeof quoted.text;
  switch (value.type) {
  case SQLITE_INTEGER: sqlite3_snprintf(size, text, "%lld", (sqlite3_int64)value.integer); break;
  case SQLITE_FLOAT: sqlite3_snprintf(size, text, "%!.15g", value.real); break;
  case SQLITE_TEXT:
    sqlite3_snprintf(size, text, "'%.*q%s'", (int)smaller_size(value.length, QUOTED_BYTES),
                     value.bytes, value.length > QUOTED_BYTES ? "..." : "");
    break;
  case SQLITE_BLOB: sqlite3_snprintf(size, text, "a BLOB of %d bytes", (int)value.length); break;
  default: sqlite3_snprintf(size, text, "NULL");
  }
  return quoted;
}
