/* An SQL value seen without SQLite's wrapper, to compare, store, return or quote in a message. */
#ifndef CLUSTERING_VALUE_H
#define CLUSTERING_VALUE_H

#include "sqlite/base/call.h"

#include <string.h>

/* Small enough to be passed in registers. */
typedef struct Value {
  int type;
  uint32_t length;
  union {
    int64_t integer;
    double real;
    const char *bytes; /* of a TEXT or a BLOB; borrowed */
  };
} Value;

static inline bool value_has_bytes(Value value) {
  return value.type == SQLITE_TEXT || value.type == SQLITE_BLOB;
}

/* A missing argument counts as NULL. */
static inline Value value_of(Call *call, sqlite3_value *source) {
  Value value = {.type = source ? sqlite3_value_type(source) : SQLITE_NULL};
  switch (value.type) {
  case SQLITE_INTEGER: value.integer = sqlite3_value_int64(source); break;
  case SQLITE_FLOAT: value.real = sqlite3_value_double(source); break;
  case SQLITE_NULL: break;
  default:
    value.bytes = value.type == SQLITE_TEXT ? (const char *)sqlite3_value_text(source)
                                            : sqlite3_value_blob(source);
    value.length = (uint32_t)sqlite3_value_bytes(source);
    if (value.bytes) break;
    if (value.type == SQLITE_TEXT || value.length > 0) run_stop(&call->run, STATUS_NO_MEMORY);
    value.bytes = "";
    value.length = 0;
  }
  return value;
}

static inline Value value_of_text(const char *text, size_t length) {
  return (Value){.type = SQLITE_TEXT, .length = (uint32_t)length, .bytes = text};
}

static inline Value value_of_string(const char *text) {
  return value_of_text(text, strlen(text));
}

static inline bool value_is_number(Value value) {
  return value.type == SQLITE_INTEGER || value.type == SQLITE_FLOAT;
}

static inline double value_double(Value number) {
  return number.type == SQLITE_FLOAT ? number.real : (double)number.integer;
}

/* A REAL that is a whole number within range becomes that INTEGER. */
Value value_simplified(Value value);
/* As SQLite orders values under BINARY collation. */
int value_compare(Value a, Value b);
/* Whether the type and the contents are the same. */
bool value_identical(Value a, Value b);
/* Values that compare equal have the same hash. */
uint64_t value_hash(Value value);
void value_return(Value value, sqlite3_context *context);

/* A value as SQL would write it, cut short if it is long. */
typedef struct Quoted {
  char text[104];
} Quoted;

Quoted value_quote(Value value);

static inline Quoted quote_argument(Call *call, sqlite3_value *value) {
  return value_quote(value_of(call, value));
}

#endif
