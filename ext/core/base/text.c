/* Growing strings, a UTF-8 decoder, and tables of Unicode ranges. */
#include "core/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* About how many bytes of a long text `text_printable` keeps. */
enum { LONGEST_PRINTED = 1000 };

/* Returns where the added bytes go; NULL on failure. */
static char *lengthen_text(Text *text, size_t length) {
  if (!run_ok(text->run) || !run_reserve(text->run, &text->bytes, text->length + length + 1, 1))
    return NULL;
  text->length += length;
  text->bytes[text->length] = '\0';
  return text->bytes + text->length - length;
}

void text_append(Text *text, const char *bytes, size_t length) {
  char *end = lengthen_text(text, length);
  if (end) memcpy(end, bytes, length);
}

static void print_values(Text *text, const char *format, va_list values) {
  va_list again;
  va_copy(again, values);
  size_t length = (size_t)vsnprintf(NULL, 0, format, again);
  va_end(again);
  char *end = lengthen_text(text, length);
  if (end) (void)vsnprintf(end, length + 1, format, values);
}

void text_print(Text *text, const char *format, ...) {
  va_list values;
  va_start(values, format);
  print_values(text, format, values);
  va_end(values);
}

const char *text_format(Run *run, const char *format, ...) {
  Text text = {.run = run};
  va_list values;
  va_start(values, format);
  print_values(&text, format, values);
  va_end(values);
  return text_of(&text);
}

const char *text_of(const Text *text) {
  return text->bytes && run_ok(text->run) ? text->bytes : "";
}

Character character_at(const char *text) {
  static const uint32_t least_codes[] = {0, 0, 0x80, 0x800, 0x10000};
  const Character invalid = {NOT_A_CHARACTER, 1};
  const unsigned char *bytes = (const unsigned char *)text;
  if (bytes[0] < 0x80) return (Character){bytes[0], 1};
  if (bytes[0] < 0xc0 || bytes[0] > 0xf7) return invalid;
  size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
  uint32_t code = bytes[0] & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return invalid;
    code = code << 6 | (bytes[i] & 0x3fU);
  }
  return code < least_codes[length] || code > 0x10ffff ? invalid : (Character){code, length};
}

/* Pairs of a first and a last code, in order. */
static bool code_is_among(uint32_t code, const uint32_t *ranges, size_t count) {
  for (size_t i = 0; i < count && code >= ranges[i]; i += 2)
    if (code <= ranges[i + 1]) return true;
  return false;
}

bool character_is_printable(uint32_t code) {
  static const uint32_t controls[] = {0,      0x1f,   0x7f,   0x9f,   0x61c,  0x61c,
                                      0x200e, 0x200f, 0x2028, 0x202e, 0x2066, 0x2069,
                                      0xd800, 0xdfff, 0xfffe, 0xffff};
  return !code_is_among(code, controls, COUNT_OF(controls));
}

/* The main blocks of Unicode's nonspacing marks and of its wide characters. wcwidth would need a
 * UTF-8 locale, which only the host may choose. */
unsigned character_columns(uint32_t code) {
  static const uint32_t marks[] = {
      0x300,  0x36f,  0x483,  0x489,  0x591,  0x5bd,  0x5bf,   0x5bf,  0x5c1,  0x5c2,  0x610,
      0x61a,  0x64b,  0x65f,  0x670,  0x670,  0x900,  0x902,   0x93c,  0x93c,  0x941,  0x948,
      0x94d,  0x94d,  0xe31,  0xe31,  0xe34,  0xe3a,  0xe47,   0xe4e,  0x1160, 0x11ff, 0x1ab0,
      0x1aff, 0x1dc0, 0x1dff, 0x200b, 0x200d, 0x2060, 0x2064,  0x20d0, 0x20ff, 0x3099, 0x309a,
      0xfe00, 0xfe0f, 0xfe20, 0xfe2f, 0xfeff, 0xfeff, 0xe0000, 0xe01ef};
  static const uint32_t wide[] = {
      0x1100, 0x115f, 0x231a,  0x231b,  0x2614,  0x2615,  0x26a1,  0x26a1,  0x2705,  0x2705,
      0x2728, 0x2728, 0x274c,  0x274c,  0x2753,  0x2755,  0x2757,  0x2757,  0x2b50,  0x2b50,
      0x2e80, 0xa4cf, 0xac00,  0xd7a3,  0xf900,  0xfaff,  0xfe30,  0xfe6f,  0xff01,  0xff60,
      0xffe0, 0xffe6, 0x1f300, 0x1f64f, 0x1f680, 0x1f6ff, 0x1f900, 0x1faff, 0x20000, 0x3fffd};
  if (code_is_among(code, marks, COUNT_OF(marks))) return 0;
  return code_is_among(code, wide, COUNT_OF(wide)) ? 2 : 1;
}

const char *text_printable(Run *run, const char *bytes, size_t length) {
  Text text = {.run = run};
  for (size_t at = 0; at < length;) {
    Character character = character_at(bytes + at);
    if (at >= LONGEST_PRINTED / 2 && at + LONGEST_PRINTED / 2 < length) {
      text_print(&text, "…");
      at = length - LONGEST_PRINTED / 2;
      while ((bytes[at] & 0xc0) == 0x80) at++;
      continue;
    }
    if (character_is_printable(character.code))
      text_append(&text, bytes + at, character.length);
    else if (character.length == 1)
      text_print(&text, "\\x%02x", (unsigned char)bytes[at]);
    else
      text_print(&text, "\\u%04x", character.code);
    at += character.length;
  }
  return text_of(&text);
}
