#include "sqlite/base/json.h"

#include "core/base/text.h"
#include "sqlite/base/jsonb.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define VISITING_POINTER "sqlite-clustering visiting"
enum { JSON_SUBTYPE = 'J' };
enum { ITEM_VISITING, ITEM_VALUE, ITEM_TYPE, ITEM_KEY };

const char *json_key(Call *call, const JsonItem *item) {
  Value key = value_of(call, item->key);
  return value_has_bytes(key) ? key.bytes : "";
}

bool json_is_boolean(const JsonItem *item) {
  if (!item->type || item->value.type != SQLITE_INTEGER) return false;
  const unsigned char *type = sqlite3_value_text(item->type);
  return type && type[0] != 'i';
}

#define JSON_SPACES " \t\r\n"

bool json_opens_with(Value value, char bracket) {
  return value.type == SQLITE_TEXT ? value.bytes[strspn(value.bytes, JSON_SPACES)] == bracket
                                   : jsonb_is(value, bracket);
}

const char *json_text(Run *run, Value value, char bracket) {
  if (!json_opens_with(value, bracket)) return NULL;
  return value.type == SQLITE_TEXT ? value.bytes : jsonb_to_text(run, value);
}

typedef struct Visiting {
  Call *call;
  JsonVisit *visit;
  void *context;
  bool is_object;
  size_t visited;         /* items */
  const char *item, *end; /* in the text: the start of the item that `passed` others precede */
  size_t passed;
} Visiting;

/* Passes a string, a comment of JSON5, or else one character. */
static const char *after_json_token(const char *at) {
  if (*at == '"' || *at == '\'') {
    char quote = *at++;
    while (*at && *at != quote) at += 1 + (*at == '\\' && at[1]);
    return at + (*at != '\0');
  }
  if (*at != '/') return at + 1;
  const char *closing = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
  return closing ? closing + 2 : at + strcspn(at, "\n");
}

/* SQLite's versions round a fraction differently, and some follow the locale. So the current item
 * is found in the text, which SQLite has checked, and converted again. */
static double reread_real(Visiting *visiting, double as_sqlite_read) {
  const char *at = visiting->item;
  for (int depth = 0; *at && visiting->passed < visiting->visited; at = after_json_token(at)) {
    depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    visiting->passed += depth == 0 && *at == ',';
  }
  visiting->item = at;
  while (visiting->is_object && *at && *at != ':') at = after_json_token(at);
  while (*at && !is_digit(*at) && !strchr("+-.,", *at)) at = after_json_token(at);
  Scanned scanned = scan_number(at, visiting->end);
  return scanned.end && !is_letter(*scanned.end) ? scanned.number : as_sqlite_read;
}

static void visit_item(sqlite3_context *context, int count, sqlite3_value **arguments) {
  Visiting *visiting = internal_pointer(context, count > ITEM_KEY ? arguments[ITEM_VISITING] : NULL,
                                        VISITING_POINTER);
  if (!visiting) return;
  JsonItem item = {value_of(visiting->call, arguments[ITEM_VALUE]), arguments[ITEM_TYPE],
                   arguments[ITEM_KEY]};
  if (item.value.type == SQLITE_FLOAT) item.value.real = reread_real(visiting, item.value.real);
  visiting->visited++;
  if (!run_ok(&visiting->call->run) || !visiting->visit(visiting->call, &item, visiting->context))
    sqlite3_result_error(context, "stopped", -1);
}

int json_register(sqlite3 *db) {
  return internal_register(db, "clustering_internal_item", visit_item);
}

static inline const char *after_json_spaces(const char *at) {
  while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r') at++;
  return at;
}

/* An array of numbers and nulls needs no parser beyond that of its numbers. Python writes NaN for a
 * missing one. */
static bool visit_numbers(const Visiting *visiting) {
  const char *at = after_json_spaces(visiting->item);
  for (bool more = *at != ']'; more;) {
    Scanned scanned = scan_number(at, visiting->end);
    JsonItem item = {
        .value = {.type = scanned.end ? SQLITE_FLOAT : SQLITE_NULL, .real = scanned.number}};
    if (!scanned.end && strncmp(at, "null", 4) != 0 && strncmp(at, "NaN", 3) != 0) return false;
    at = after_json_spaces(scanned.end ? scanned.end : at + (*at == 'n' ? 4 : 3));
    if (!visiting->visit(visiting->call, &item, visiting->context)) return false;
    more = *at == ',';
    if (more) at = after_json_spaces(at + 1);
  }
  return *at == ']' && after_json_spaces(at + 1) == visiting->end;
}

/* Items come sooner as a function's arguments than as rows. */
static bool visit_with_sqlite(Visiting *visiting, Value text) {
  Call *call = visiting->call;
  sqlite3_stmt *statement = call->json_depth < JSON_DEPTH
                                ? call_service(call, (Service)(SERVICE_JSON + call->json_depth))
                                : NULL;
  if (!statement) return false;
  call->json_depth++;
  sqlite3_bind_pointer(statement, 2, visiting, VISITING_POINTER, NULL);
  int code = sqlite3_bind_text(statement, 1, text.bytes, (int)text.length, SQLITE_STATIC);
  if (code == SQLITE_OK) code = sqlite3_step(statement);
  /* A plain error is a stop, or malformed JSON, which the caller can describe better. */
  if (code != SQLITE_DONE && code != SQLITE_ERROR) call_fail_sqlite(call, code, "");
  call->json_depth--;
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return code == SQLITE_DONE;
}

bool json_visit(Call *call, Value json, char bracket, JsonVisit *visit, void *context) {
  if (!json_opens_with(json, bracket)) return false;
  if (json.length > MAX_JSON_BYTES)
    return run_fail(&call->run, "the JSON text is over 256 MB, which is the limit");
  if (json.type == SQLITE_BLOB) {
    char *text = jsonb_to_text(&call->run, json);
    bool visited = text && json_visit(call, value_of_string(text), bracket, visit, context);
    run_free(&call->run, text);
    return visited;
  }
  Visiting visiting = {call,
                       visit,
                       context,
                       .is_object = bracket == '{',
                       .item = strchr(json.bytes, bracket) + 1,
                       .end = json.bytes + json.length};
  /* Each value but a decimal number or a null has one of these characters, as has a comment. */
  bool is_flat = !visiting.is_object && !strpbrk(visiting.item, "[{\"'ts/xI");
  return is_flat ? visit_numbers(&visiting) : visit_with_sqlite(&visiting, json);
}

JsonWriter json_writer(Call *call) {
  return (JsonWriter){call, sqlite3_str_new(call->connection->db)};
}

void json_member(JsonWriter *writer, const char *key) {
  sqlite3_str_appendall(writer->text, sqlite3_str_length(writer->text) > 1 ? ",\"" : "\"");
  sqlite3_str_appendall(writer->text, key);
  sqlite3_str_appendall(writer->text, "\":");
}

/* Text that needs no escapes is spared preparing a statement. */
void json_string(JsonWriter *writer, const char *string) {
  Call *call = writer->call;
  const char *plain = string;
  while ((unsigned char)*plain >= ' ' && *plain != '"' && *plain != '\\') plain++;
  if (!*plain) {
    sqlite3_str_appendf(writer->text, "\"%s\"", string);
    return;
  }
  sqlite3_stmt *quote = run_ok(&call->run) ? call_service(call, SERVICE_QUOTE) : NULL;
  if (!quote) return;
  int code = sqlite3_bind_text(quote, 1, string, -1, SQLITE_STATIC);
  if (code == SQLITE_OK) code = sqlite3_step(quote);
  if (code == SQLITE_ROW)
    sqlite3_str_appendall(writer->text, value_of(call, sqlite3_column_value(quote, 0)).bytes);
  else
    call_fail_sqlite(call, code, "");
  sqlite3_reset(quote);
  sqlite3_clear_bindings(quote);
}

/* SQL would take bare digits for an INTEGER, and divide it as one. */
static Digits real_digits(Decimal decimal) {
  Digits digits = digits_trimmed(decimal.integer, decimal.exponent);
  size_t length = strcspn(digits.text, ".e");
  if (!digits.text[length]) memcpy(digits.text + length, ".0", sizeof ".0");
  return digits;
}

/* Digits near a multiple of 10,000 hint at a short form, which will do if it reads back exactly. */
static Decimal shortened(double number) {
  Decimal decimal = decimal_of(number);
  Decimal fewer = {(decimal.integer + (number < 0 ? -5000 : 5000)) / 10000 * 10000,
                   decimal.exponent};
  if (llabs(decimal.integer - fewer.integer) > 12) return decimal;
  Digits digits = real_digits(fewer);
  return scan_number(digits.text, digits.text + strlen(digits.text)).number == number ? fewer
                                                                                      : decimal;
}

void json_number(JsonWriter *writer, double number) {
  if (!isfinite(number)) {
    sqlite3_str_appendall(writer->text, "null");
    return;
  }
  Decimal decimal = number == floor(number) && fabs(number) < 1e15 ? (Decimal){(int64_t)number, 0}
                                                                   : shortened(number);
  sqlite3_str_appendall(writer->text, real_digits(decimal).text);
}

static void check_length(JsonWriter *writer) {
  if (sqlite3_str_length(writer->text) > MAX_JSON_BYTES)
    run_fail(&writer->call->run, "the JSON text would be over 256 MB, which is the limit");
}

void json_numbers(JsonWriter *writer, const double *numbers, size_t count) {
  for (size_t i = 0; i < count && run_ok(&writer->call->run); i++) {
    sqlite3_str_appendchar(writer->text, 1, i ? ',' : '[');
    json_number(writer, numbers[i]);
  }
  sqlite3_str_appendchar(writer->text, 1, ']');
  check_length(writer);
}

void json_matrix(JsonWriter *writer, const double *numbers, size_t rows, size_t columns) {
  for (size_t row = 0; row < rows; row++) {
    sqlite3_str_appendchar(writer->text, 1, row ? ',' : '[');
    json_numbers(writer, numbers + row * columns, columns);
  }
  sqlite3_str_appendchar(writer->text, 1, ']');
}

void json_names(JsonWriter *writer, Names names) {
  sqlite3_str_appendchar(writer->text, 1, '[');
  for (size_t i = 0; i < names.count; i++) {
    sqlite3_str_appendall(writer->text, i ? "," : "");
    json_string(writer, names.items[i]);
  }
  sqlite3_str_appendchar(writer->text, 1, ']');
}

char *json_text_of_names(Call *call, Names names) {
  JsonWriter writer = json_writer(call);
  json_names(&writer, names);
  char *text = json_finish(&writer);
  char *copy = text ? run_copy_text(&call->run, text, strlen(text)) : NULL;
  sqlite3_free(text);
  return copy;
}

char *json_finish(JsonWriter *writer) {
  check_length(writer);
  return call_finish_text(writer->call, writer->text);
}

void json_return(sqlite3_context *context, const char *text, sqlite3_destructor_type destructor) {
  sqlite3_result_text(context, text, -1, destructor);
  sqlite3_result_subtype(context, JSON_SUBTYPE);
}

void json_return_numbers(Call *call, sqlite3_context *context, const double *numbers,
                         size_t count) {
  JsonWriter writer = json_writer(call);
  json_numbers(&writer, numbers, count);
  char *text = json_finish(&writer);
  if (call_report(call, context)) json_return(context, text, sqlite3_free);
}
