#include "sqlite/base/jsonb.h"

#include "core/base/text.h"

#include <string.h>

/* The lower half of an element's first byte. Those with a 5 are in JSON5's syntax. */
typedef enum JsonbType {
  JSONB_NULL,
  JSONB_TRUE,
  JSONB_FALSE,
  JSONB_INT,
  JSONB_INT5,
  JSONB_FLOAT,
  JSONB_FLOAT5,
  JSONB_TEXT,
  JSONB_TEXT_ESCAPED,
  JSONB_TEXT5,
  JSONB_TEXT_RAW,
  JSONB_ARRAY,
  JSONB_OBJECT
} JsonbType;

/* Far deeper than any model, and shallow enough for a small stack. */
enum { DEEPEST_JSONB = 100 };

typedef struct JsonbElement {
  JsonbType type;
  const char *start, *end; /* of what follows its header */
} JsonbElement;

/* The upper half of the first byte is the size, or says how many bytes after it hold the size. */
static bool read_jsonb_header(const char *at, const char *end, JsonbElement *element) {
  enum { LARGEST_INLINE_SIZE = 11 };
  if (at == end) return false;
  element->type = (JsonbType)(*at & 0xf);
  uint64_t size = (uint8_t)*at++ >> 4;
  if (size > LARGEST_INLINE_SIZE) {
    size_t bytes = (size_t)1 << (size - LARGEST_INLINE_SIZE - 1);
    if (bytes > (size_t)(end - at)) return false;
    for (size = 0; bytes > 0; bytes--) size = size << 8 | (uint8_t)*at++;
  }
  if (size > (uint64_t)(end - at) || element->type > JSONB_OBJECT) return false;
  element->start = at;
  element->end = at + size;
  return true;
}

/* Without `out`, this and the functions below only check. */
static bool emit(Text *out, const char *bytes, size_t length) {
  if (out) text_append(out, bytes, length);
  return true;
}

static bool emit_number(Text *out, JsonbElement number) {
  size_t length = (size_t)(number.end - number.start);
  bool valid = scan_number(number.start, number.end).end == number.end;
  if (number.type == JSONB_INT5) {
    const char *at = number.start + (length > 0 && *number.start == '-');
    valid = number.end - at > 2 && sqlite3_strnicmp(at, "0x", 2) == 0;
    while (valid && ++at < number.end) valid = is_digit(*at) || is_letter(*at);
  }
  return valid && emit(out, number.start, length);
}

static bool emit_string(Text *out, JsonbElement string) {
  emit(out, "\"", 1);
  for (const char *at = string.start; out && at < string.end; at++) {
    bool is_escape = *at == '\\' && string.type != JSONB_TEXT_RAW && at + 1 < string.end;
    if (is_escape)
      emit(out, at++, 2);
    else if ((uint8_t)*at < ' ' || *at == '"' || *at == '\\')
      text_print(out, "\\u%04x", (unsigned)*at);
    else
      emit(out, at, 1);
  }
  return emit(out, "\"", 1);
}

static bool is_jsonb_string(JsonbElement element) {
  return element.type >= JSONB_TEXT && element.type <= JSONB_TEXT_RAW;
}

static bool emit_element(Text *out, JsonbElement element, int depth) {
  static const char *const words[] = {"null", "true", "false"};
  if (element.type <= JSONB_FALSE)
    return element.start == element.end &&
           emit(out, words[element.type], strlen(words[element.type]));
  if (element.type <= JSONB_FLOAT5) return emit_number(out, element);
  if (is_jsonb_string(element)) return emit_string(out, element);
  bool is_object = element.type == JSONB_OBJECT;
  size_t count = 0;
  emit(out, is_object ? "{" : "[", 1);
  for (JsonbElement item = {.end = element.start}; item.end < element.end; count++) {
    bool is_key = is_object && count % 2 == 0;
    if (count > 0) emit(out, is_object && !is_key ? ":" : ",", 1);
    if (depth == DEEPEST_JSONB || !read_jsonb_header(item.end, element.end, &item) ||
        (is_key && !is_jsonb_string(item)) || !emit_element(out, item, depth + 1))
      return false;
  }
  return !(is_object && count % 2) && emit(out, is_object ? "}" : "]", 1);
}

static bool emit_blob(Text *out, Value blob) {
  JsonbElement whole;
  const char *end = blob.bytes + blob.length;
  return read_jsonb_header(blob.bytes, end, &whole) && whole.end == end &&
         emit_element(out, whole, 0);
}

bool jsonb_is(Value value, char bracket) {
  return value.type == SQLITE_BLOB && value.length > 0 &&
         (value.bytes[0] & 0xf) == (bracket == '[' ? JSONB_ARRAY : JSONB_OBJECT) &&
         emit_blob(NULL, value);
}

bool jsonb_is_flat_array(Value value) {
  JsonbElement item;
  const char *end = value.bytes + value.length;
  if (!jsonb_is(value, '[') || !read_jsonb_header(value.bytes, end, &item)) return false;
  for (item.end = item.start; read_jsonb_header(item.end, end, &item);)
    if (item.type > JSONB_FLOAT5 || item.type == JSONB_TRUE || item.type == JSONB_FALSE)
      return false;
  return true;
}

char *jsonb_to_text(Run *run, Value blob) {
  Text text = {.run = run};
  emit_blob(&text, blob);
  return run_ok(run) ? text.bytes : NULL;
}
