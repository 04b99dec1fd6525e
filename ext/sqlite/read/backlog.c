#include "sqlite/read/backlog.h"

#include "sqlite/json.h"
#include "sqlite/read/numeral.h"

enum { LONGEST_WAITING = 700 };

static bool holds_plain_numbers(Value text, size_t width) {
  const char *end = text.bytes + text.length;
  const char *at = text.bytes;
  for (size_t i = 0; i < width && at; i++) {
    if (*at++ != (i ? ',' : '[')) return false;
    at = after_json_number(at + (*at == ' '), end);
  }
  return at && at + 1 == end && *at == ']';
}

bool backlog_take(Call *call, Backlog *backlog, size_t column, size_t width, Value text) {
  Run *run = &call->run;
  size_t room = (size_t)sqlite3_limit(call->connection->db, SQLITE_LIMIT_LENGTH, -1);
  if (width == 0 || text.length > LONGEST_WAITING || backlog->text.length + text.length >= room ||
      (backlog->count > 0 && column != backlog->column) || !holds_plain_numbers(text, width) ||
      !run_reserve(run, &backlog->rows, backlog->count + 1, sizeof *backlog->rows))
    return false;
  backlog->column = column;
  backlog->width = width;
  backlog->text.run = run;
  text_append(&backlog->text, backlog->count ? "," : "[", 1);
  text_append(&backlog->text, text.bytes + 1, text.length - 2);
  backlog->rows[backlog->count++] = (uint32_t)backlog->row;
  return run_ok(run);
}

typedef struct Clearing {
  const Backlog *backlog;
  double *values;
  size_t features;
  size_t vector, element;
} Clearing;

static bool store_element(Call *call, const JsonItem *item, void *context) {
  (void)call;
  Clearing *work = context;
  if (work->vector == work->backlog->count) return false;
  work->values[work->backlog->rows[work->vector] * work->features + work->element] =
      value_double(item->value);
  if (++work->element < work->backlog->width) return true;
  work->element = 0;
  work->vector++;
  return true;
}

bool backlog_clear(Call *call, Backlog *backlog, const Points *rows, size_t place) {
  if (backlog->count == 0 || !run_ok(&call->run)) return run_ok(&call->run);
  text_append(&backlog->text, "]", 1);
  Clearing work = {backlog, rows->doubles + place, rows->features, 0, 0};
  if (run_ok(&call->run) &&
      (!json_visit(call, value_of_text(backlog->text.bytes, backlog->text.length), '[',
                   store_element, &work) ||
       work.vector < backlog->count))
    run_fail(&call->run, "SQLite's json_each could not read the JSON vectors");
  backlog->count = backlog->text.length = 0;
  return run_ok(&call->run);
}
