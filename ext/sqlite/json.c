#include "sqlite/json.h"

#include "core/base/machine.h"
#include "core/base/text.h"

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

bool json_opens_with(Value value, char bracket) {
  return value.type == SQLITE_TEXT && value.bytes[strspn(value.bytes, " \t\r\n")] == bracket;
}

typedef struct Visiting {
  Call *call;
  JsonVisit *visit;
  void *context;
} Visiting;

static void visit_item(sqlite3_context *context, int count, sqlite3_value **arguments) {
  const Visiting *visiting = internal_pointer(
      context, count > ITEM_VALUE ? arguments[ITEM_VISITING] : NULL, VISITING_POINTER);
  if (!visiting) return;
  JsonItem item = {value_of(visiting->call, arguments[ITEM_VALUE]),
                   count > ITEM_KEY ? arguments[ITEM_TYPE] : NULL,
                   count > ITEM_KEY ? arguments[ITEM_KEY] : NULL};
  if (!run_ok(&visiting->call->run) || !visiting->visit(visiting->call, &item, visiting->context))
    sqlite3_result_error(context, "stopped", -1);
}

int json_register(sqlite3 *db) {
  return internal_register(db, "clustering_internal_item", visit_item);
}

/* An array with nothing inside but numbers and nulls, whose items need no type or key. Each other
 * value has one of these characters. */
static bool is_flat_array(Value text) {
  return json_opens_with(text, '[') && !strpbrk(strchr(text.bytes, '[') + 1, "[{\"'ts");
}

/* Items come sooner as a function's arguments than as rows. */
bool json_visit(Call *call, Value text, char bracket, JsonVisit *visit, void *context) {
  if (!json_opens_with(text, bracket) || call->json_depth == JSON_DEPTH) return false;
  Visiting visiting = {call, visit, context};
  if (text.length > MAX_JSON_BYTES)
    return run_fail(&call->run, "the JSON text is over 256 MB, which is the limit");
  sqlite3_stmt *statement = call_service(
      call, is_flat_array(text) ? SERVICE_FLAT_ARRAY : (Service)(SERVICE_JSON + call->json_depth));
  if (!statement) return false;
  call->json_depth++;
  /* Some builds of SQLite, such as Debian 12's, read JSON's 1.5 as 1 under a decimal-comma locale.
   */
  void *hosts_locale = machine_enter_c_locale();
  sqlite3_bind_pointer(statement, 2, &visiting, VISITING_POINTER, NULL);
  int code = sqlite3_bind_text(statement, 1, text.bytes, (int)text.length, SQLITE_STATIC);
  if (code == SQLITE_OK) code = sqlite3_step(statement);
  /* A plain error is a stop, or malformed JSON, which the caller can describe better. */
  if (code != SQLITE_DONE && code != SQLITE_ERROR) call_fail_sqlite(call, code, "");
  machine_leave_c_locale(hosts_locale);
  call->json_depth--;
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return code == SQLITE_DONE;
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

static bool is_same_number(Call *call, const JsonItem *item, void *number) {
  (void)call;
  return value_double(item->value) == *(const double *)number;
}

/* SQL would take bare digits for an INTEGER, and divide it as one. */
static Digits real_digits(Decimal decimal) {
  Digits digits = digits_trimmed(decimal.integer, decimal.exponent);
  size_t length = strcspn(digits.text, ".e");
  if (!digits.text[length]) memcpy(digits.text + length, ".0", sizeof ".0");
  return digits;
}

/* Digits near a multiple of 10,000 hint at a short form. That must come back exactly from the JSON
 * parser, which rounds unlike CAST in some versions. */
static Decimal shortened(Call *call, double number) {
  Decimal decimal = decimal_of(number);
  Decimal fewer = {(decimal.integer + (number < 0 ? -5000 : 5000)) / 10000 * 10000,
                   decimal.exponent};
  if (llabs(decimal.integer - fewer.integer) > 12) return decimal;
  char array[sizeof(Digits) + 2];
  sqlite3_snprintf(sizeof array, array, "[%s]", real_digits(fewer).text);
  return json_visit(call, value_of_text(array, strlen(array)), '[', is_same_number, &number)
             ? fewer
             : decimal;
}

void json_number(JsonWriter *writer, double number) {
  if (!isfinite(number)) {
    sqlite3_str_appendall(writer->text, "null");
    return;
  }
  Decimal decimal = number == floor(number) && fabs(number) < 1e15
                        ? (Decimal){(int64_t)number, 0}
                        : shortened(writer->call, number);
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
