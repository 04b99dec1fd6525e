#include "sqlite/json.h"

#include "core/base/machine.h"
#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { JSON_SUBTYPE = 'J' };
enum { COLUMN_VALUE, COLUMN_TYPE, COLUMN_KEY };

const char *json_key(Call *call, const JsonItem *item) {
  Value key = value_of(call, sqlite3_column_value(item->statement, COLUMN_KEY));
  return key.bytes ? key.bytes : "";
}

bool json_is_boolean(const JsonItem *item) {
  if (item->value.type != SQLITE_INTEGER || item->value.integer < 0 || item->value.integer > 1)
    return false;
  const unsigned char *type = sqlite3_column_text(item->statement, COLUMN_TYPE);
  return type && type[0] != 'i';
}

bool json_opens_with(Value value, char bracket) {
  return value.type == SQLITE_TEXT && value.bytes[strspn(value.bytes, " \t\r\n")] == bracket;
}

bool json_visit(Call *call, Value text, char bracket, JsonVisit *visit, void *context) {
  if (!json_opens_with(text, bracket) || call->json_depth == JSON_DEPTH) return false;
  if (text.length > MAX_JSON_BYTES)
    return run_fail(&call->run, "the JSON text is over 256 MB, which is the limit");
  sqlite3_stmt *statement = call_service(call, (Service)(SERVICE_JSON + call->json_depth));
  if (!statement) return false;
  call->json_depth++;
  /* Some builds of SQLite, such as Debian 12's, read JSON's 1.5 as 1 under a decimal-comma locale.
   */
  void *hosts_locale = machine_enter_c_locale();
  int code = sqlite3_bind_text(statement, 1, text.bytes, (int)text.length, SQLITE_STATIC);
  while (code == SQLITE_OK && (code = sqlite3_step(statement)) == SQLITE_ROW) {
    JsonItem item = {value_of(call, sqlite3_column_value(statement, COLUMN_VALUE)), statement};
    if (run_ok(&call->run) && visit(call, &item, context)) code = SQLITE_OK;
  }
  /* A plain error is malformed JSON, which the caller can describe better. */
  if (code != SQLITE_DONE && code != SQLITE_ROW && code != SQLITE_ERROR)
    call_fail_sqlite(call, code, "");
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
  sqlite3_str_appendf(writer->text,
                      sqlite3_str_length(writer->text) > 1 ? ",\"%s\":" : "\"%s\":", key);
}

void json_string(JsonWriter *writer, const char *string) {
  Call *call = writer->call;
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

/* SQLite's printf gets the last digits wrong where long double is no longer than double, as on ARM.
 * The C library's writes the locale's decimal mark, which may be several bytes. */
static Digits exact_digits(double number, int count) {
  Digits digits;
  (void)snprintf(digits.text, sizeof digits.text, "%.*g", count, number);
  char *mark = digits.text + strspn(digits.text, "-0123456789");
  if (*mark == '\0' || *mark == 'e') return digits;
  const char *fraction = mark + strcspn(mark, "0123456789");
  *mark = '.';
  memmove(mark + 1, fraction, strlen(fraction) + 1);
  return digits;
}

static bool is_same_number(Call *call, const JsonItem *item, void *number) {
  (void)call;
  return value_double(item->value) == *(const double *)number;
}

/* A run of zeros or nines hints at a short form. That must come back exactly from the JSON parser,
 * which rounds unlike CAST in some versions. */
void json_number(JsonWriter *writer, double number) {
  if (!isfinite(number)) {
    sqlite3_str_appendall(writer->text, "null");
    return;
  }
  if (number == floor(number) && fabs(number) < 1e15) {
    sqlite3_str_appendf(writer->text, "%lld.0", (sqlite3_int64)number);
    return;
  }
  Digits digits = exact_digits(number, 17);
  if (strstr(digits.text, "0000") || strstr(digits.text, "9999")) {
    Digits fewer = exact_digits(number, 15);
    char array[sizeof fewer + 2];
    sqlite3_snprintf(sizeof array, array, "[%s]", fewer.text);
    if (json_visit(writer->call, value_of_text(array, strlen(array)), '[', is_same_number, &number))
      digits = fewer;
  }
  sqlite3_str_appendall(writer->text, digits.text);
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
