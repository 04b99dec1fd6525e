/* Building text, and reading UTF-8. Nothing here depends on the host's locale. */
#ifndef CLUSTERING_TEXT_H
#define CLUSTERING_TEXT_H

#include "core/base/decimal.h"
#include "core/base/run.h"

/* In ASCII. The C library's tests would follow the locale. */
static inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

static inline bool is_capital(char c) {
  return c >= 'A' && c <= 'Z';
}

static inline bool is_letter(char c) {
  return is_capital(c) || (c >= 'a' && c <= 'z');
}

/* Grows in the run's memory. */
typedef struct Text {
  Run *run;
  char *bytes;
  size_t length;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
/* As printf, but not for floating point, whose decimal mark would be the locale's. */
void text_print(Text *text, const char *format, ...) PRINTS(2);
/* As `text_print`, into a new string. Like `text_of`, it gives "" once the run has failed. */
const char *text_format(Run *run, const char *format, ...) PRINTS(2);
const char *text_of(const Text *text);

/* A decoded code point and its length in bytes. An invalid byte is NOT_A_CHARACTER, of length 1. */
typedef struct Character {
  uint32_t code;
  size_t length;
} Character;

enum { NOT_A_CHARACTER = 0xffff };

/* The text must end with a NUL. */
Character character_at(const char *text);
/* False for what would steer a terminal, reorder the text around it, or be illegal in XML. */
bool character_is_printable(uint32_t code);
/* In a terminal: 0 for a combining mark, 2 for East Asian scripts and emoji, and else 1. */
unsigned character_columns(uint32_t code);

/* Users' text with what is not printable spelled out, as in \x1b. A NUL must follow the bytes.
 * Only the two ends of a very long text are kept. */
const char *text_printable(Run *run, const char *bytes, size_t length);

#endif
