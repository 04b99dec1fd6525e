/* Building text, and reading UTF-8. Nothing here depends on the host's locale. */
#ifndef CLUSTERING_TEXT_H
#define CLUSTERING_TEXT_H

#include "core/base/run.h"

/* Grows in the run's memory. */
typedef struct Text {
  Run *run;
  char *bytes;
  size_t length;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
/* As printf, but not for floating point, whose decimal mark would be the locale's. */
void text_print(Text *text, const char *format, ...) PRINTS(2);
/* The same as a new text. Like `text_of`, it is empty once the run has failed. */
const char *text_format(Run *run, const char *format, ...) PRINTS(2);
const char *text_of(const Text *text);

typedef struct Digits {
  char text[40];
} Digits;

/* integer · 10^exponent, with all the integer's digits; in e notation where that is far shorter. */
Digits digits_of(int64_t integer, int exponent);
/* The same without zeros at the end of a fraction. */
Digits digits_trimmed(int64_t integer, int exponent);

typedef struct Decimal {
  int64_t integer;
  int exponent;
} Decimal;

/* The 17 digits that tell a finite number, not 0, from every other double. SQLite's printf gets the
 * last ones wrong on ARM, and the C library's follows the locale and is several times slower. */
Decimal decimal_of(double number);
/* A finite number: whole if it is, and else to four significant digits or the nearest whole. */
Digits digits_rounded(double number);

/* A byte that starts no valid character is one of its own, with the code NOT_A_CHARACTER. */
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
