/* JSON in and out. SQLite's JSON functions do the parsing and the quoting. Numbers are converted
 * here, so that they have the same bits on every version of SQLite. */
#ifndef CLUSTERING_JSON_H
#define CLUSTERING_JSON_H

#include "sqlite/base/names.h"
#include "sqlite/base/value.h"

enum { MAX_JSON_BYTES = 256 << 20 };

/* A member of an object or an element of an array. A nested one is its own JSON text, and true and
 * false are 1 and 0. */
typedef struct JsonItem {
  Value value;
  sqlite3_value *type, *key; /* NULL in an array of numbers, which all come as REAL */
} JsonItem;

const char *json_key(Call *call, const JsonItem *item);
bool json_is_boolean(const JsonItem *item);

/* Returns false to stop. */
typedef bool JsonVisit(Call *call, const JsonItem *item, void *context);

/* Whether the value is text that starts, after any spaces, with this bracket, or such JSONB. */
bool json_opens_with(Value value, char bracket);
/* The text of such a value: its own, or a copy in the run. NULL for any other, and on failure. */
const char *json_text(Run *run, Value value, char bracket);
/* Visits the items of the array or object that `bracket` opens. False if the text is not that, or
 * the visitor stopped; the run has no error then, unless the visitor or SQLite set one. */
bool json_visit(Call *call, Value json, char bracket, JsonVisit *visit, void *context);

/* Registers the internal function through which items are visited. */
int json_register(sqlite3 *db);

typedef struct JsonWriter {
  Call *call;
  sqlite3_str *text;
} JsonWriter;

JsonWriter json_writer(Call *call);
/* Writes a comma, unless this is the first member, and the key, which must need no escapes. */
void json_member(JsonWriter *writer, const char *key);
void json_string(JsonWriter *writer, const char *string);
/* With the digits that it takes to read back the same double; null if it is not finite. */
void json_number(JsonWriter *writer, double number);
void json_numbers(JsonWriter *writer, const double *numbers, size_t count);
void json_matrix(JsonWriter *writer, const double *numbers, size_t rows, size_t columns);
void json_names(JsonWriter *writer, Names names);
/* Such an array on its own, in the run's memory; NULL on failure. */
char *json_text_of_names(Call *call, Names names);
/* Ends the writer. Returns text from sqlite3_malloc, or NULL on failure. */
char *json_finish(JsonWriter *writer);
/* Makes JSON text the result, marked so that SQLite's JSON functions nest it. */
void json_return(sqlite3_context *context, const char *text, sqlite3_destructor_type destructor);
/* Makes an array the result, or else the call's error. */
void json_return_numbers(Call *call, sqlite3_context *context, const double *numbers, size_t count);

#endif
