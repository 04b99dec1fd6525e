/* Conversions between doubles and decimal digits. Both ways are correctly rounded and ignore the
 * locale, so they are the same on every host. SQLite's own differ from version to version. */
#ifndef CLUSTERING_DECIMAL_H
#define CLUSTERING_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/* For a finite number other than 0: the power of ten of its first digit. */
int decimal_exponent(double number);
double power_of_ten(int exponent);

typedef struct Scanned {
  double number;
  const char *end; /* NULL if no number starts there */
  bool has_point;
} Scanned;

/* Reads a number as SQL and JSON write it, such as -12.5e3. One that is too large is infinite. */
Scanned scan_number(const char *at, const char *end);

#endif
