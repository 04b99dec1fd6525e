/* Scales by powers of ten in double-double arithmetic, and leaves hard cases of parsing to
 * strtod. */
#include "core/base/decimal.h"

#include "core/base/double_double.h"
#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* E notation is used beyond this many trailing zeros, or half as many after the point. */
enum { LONGEST_ZEROS = 6 };

/* The powers of ten that a double holds exactly. */
static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Writes `count` figures that end at `end`, with a point before the last `decimals` of them. */
static char *write_figures(char *end, uint64_t integer, int count, int decimals) {
  for (int i = 0; i < count; i++, integer /= 10) {
    if (i == decimals && i > 0) *--end = '.';
    *--end = (char)('0' + integer % 10);
  }
  return end;
}

static int count_figures(uint64_t integer) {
  int count = 1;
  for (uint64_t bound = 10; integer >= bound; bound *= 10) count++;
  return count;
}

Digits digits_of(int64_t integer, int exponent) {
  if (integer == 0) return (Digits){"0"};
  char buffer[2 * sizeof(Digits)] = {0};
  char *text = buffer + sizeof(Digits);
  uint64_t size = (uint64_t)(integer < 0 ? -integer : integer);
  int count = count_figures(size);
  int whole = count + exponent;
  if (exponent > LONGEST_ZEROS || whole < -LONGEST_ZEROS / 2) {
    for (; size % 10 == 0; count--) size /= 10;
    text =
        write_figures(text, (uint64_t)abs(whole - 1), count_figures((uint64_t)abs(whole - 1)), 0);
    if (whole < 1) *--text = '-';
    *--text = 'e';
    text = write_figures(text, size, count, count - 1);
  } else {
    text = write_figures(text, 0, exponent, 0);
    text = write_figures(text, size, whole > 0 ? count : 1 - exponent, -exponent);
  }
  if (integer < 0) *--text = '-';
  Digits digits;
  memcpy(digits.text, text, sizeof digits.text);
  return digits;
}

Digits digits_trimmed(int64_t integer, int exponent) {
  for (; exponent < 0 && integer % 10 == 0; exponent++) integer /= 10;
  return digits_of(integer, exponent);
}

/* number · 10^places in double-double arithmetic; each step errs by a part in 1e31 at most. */
static inline DoubleDouble shift_decimals(DoubleDouble number, int places) {
  /* Scaled by a power of 2, so that splitting it cannot overflow. */
  double scale = places < 0 ? 0x1p-64 : 1;
  DoubleDouble shifted = {number.high * scale, number.low * scale};
  for (size_t left = (size_t)abs(places), step = 0; left > 0; left -= step) {
    step = smaller_size(left, COUNT_OF(exact_powers) - 1);
    DoubleDouble power = {exact_powers[step], 0};
    shifted = places < 0 ? dd_divide(shifted, power) : dd_multiply(shifted, power);
  }
  scale = places < 0 ? 0x1p64 : 1;
  return (DoubleDouble){shifted.high * scale, shifted.low * scale};
}

Decimal decimal_of(double number) {
  int exponent = (int)floor(ilogb(number) * 0.30102999566398120) - 16;
  DoubleDouble shifted = shift_decimals((DoubleDouble){number, 0}, -exponent);
  if (fabs(shifted.high) >= 1e17) shifted = shift_decimals((DoubleDouble){number, 0}, -++exponent);
  return (Decimal){(int64_t)shifted.high + llrint(shifted.low), exponent};
}

Digits digits_rounded(double number) {
  if (fabs(number) < 1e-300) return digits_of(0, 0);
  int exponent = decimal_exponent(number) - 3;
  if (exponent > 0 && fabs(number) < 1e15) exponent = 0;
  return digits_trimmed(llround(number / power_of_ten(exponent)), exponent);
}

int decimal_exponent(double number) {
  return decimal_of(number).exponent + 16;
}

double power_of_ten(int exponent) {
  char text[16];
  (void)snprintf(text, sizeof text, "1e%d", exponent);
  return strtod(text, NULL);
}

/* The digits from `at` to `end`, without their point, times 10^exponent. With no point in it,
 * strtod reads a text alike in every locale. */
static double convert_slowly(const char *at, const char *end, int64_t exponent) {
  /* A tie between two doubles has at most 767 digits. Later ones only tell that it is no tie. */
  enum { DECIDING_DIGITS = 768 };
  char text[DECIDING_DIGITS + 32] = "0";
  size_t length = 1;
  for (; at < end; at++) {
    if (*at == '.' || (*at == '0' && length == 1)) continue;
    if (length <= DECIDING_DIGITS + 1) {
      text[length++] = *at;
      continue;
    }
    exponent++;
    if (*at != '0') text[length - 1] = '1';
  }
  (void)snprintf(text + length, sizeof text - length, "e%lld", (long long)exponent);
  return strtod(text, NULL);
}

/* One operation on exact operands is rounded correctly (Clinger, 1990). Otherwise the product in
 * double-double will do, unless it is so near a tie that its error might matter (Ziv, 1991).
 * Returns -1 then. */
static inline double convert_quickly(uint64_t digits, int64_t exponent) {
  enum { LOW_BITS = 0x7ff, LARGEST_SHIFT = 66 };
  if (digits <= 1ULL << 53 && llabs(exponent) < (int64_t)COUNT_OF(exact_powers))
    return exponent < 0 ? (double)(int64_t)digits / exact_powers[-exponent]
                        : (double)(int64_t)digits * exact_powers[exponent];
  if (llabs(exponent) > LARGEST_SHIFT) return -1;
  DoubleDouble whole =
      exact_sum((double)(digits & ~(uint64_t)LOW_BITS), (double)(digits & LOW_BITS));
  DoubleDouble shifted = shift_decimals(whole, (int)exponent);
  shifted = exact_sum(shifted.high, shifted.low);
  return shifted.high + shifted.low * (1 + 0x1p-30) == shifted.high ? shifted.high : -1;
}

/* Returns what follows the digits. `digits` wraps if there are over 19. */
static inline const char *add_digits(const char *at, const char *end, uint64_t *digits) {
  for (; at < end && is_digit(*at); at++) *digits = 10 * *digits + (uint64_t)(*at - '0');
  return at;
}

/* Returns `at` if no exponent starts there. */
static inline const char *add_exponent(const char *at, const char *end, int64_t *exponent) {
  if (end - at < 2 || (*at != 'e' && *at != 'E')) return at;
  const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
  if (digit == end || !is_digit(*digit)) return at;
  int64_t size = 0;
  for (; digit < end && is_digit(*digit); digit++)
    if (size < INT64_MAX / 100) size = 10 * size + (*digit - '0');
  *exponent += at[1] == '-' ? -size : size;
  return digit;
}

Scanned scan_number(const char *at, const char *end) {
  enum { MOST_DIGITS = 19 };
  bool is_negative = at < end && *at == '-';
  const char *start = at + (is_negative || (at < end && *at == '+'));
  uint64_t digits = 0;
  const char *point = add_digits(start, end, &digits);
  bool has_point = point < end && *point == '.';
  const char *last = has_point ? add_digits(point + 1, end, &digits) : point;
  int64_t exponent = has_point ? point + 1 - last : 0;
  if (last - start == has_point) return (Scanned){0};
  const char *after = add_exponent(last, end, &exponent);
  while (last - start > MOST_DIGITS && (*start == '0' || *start == '.')) start++;
  double number = last - start <= MOST_DIGITS ? convert_quickly(digits, exponent) : -1;
  if (number < 0) number = convert_slowly(start, last, exponent);
  return (Scanned){is_negative ? -number : number, after, has_point};
}
