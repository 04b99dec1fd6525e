/* Decimal conversion and the elementary functions, against the C library. */
#include "core/base/decimal.h"
#include "core/base/elementary.h"
#include "core/base/random.h"

#include <float.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void assert_read_as_strtod_does(const char *text) {
  char *end = NULL;
  double wanted = strtod(text, &end);
  Scanned scanned = scan_number(text, text + strlen(text));
  if (scanned.end != end || scanned.number != wanted || signbit(scanned.number) != signbit(wanted))
    fail_msg("%.60s gives %a, not %a", text, scanned.number, wanted);
}

static void numbers_are_rounded_correctly(void **state) {
  (void)state;
  const char *edges[] = {"0",
                         "-0.0",
                         "+.5",
                         "5.",
                         "1e",
                         "1e+",
                         "1e22",
                         "1e23",
                         "9007199254740993",
                         "9007199254740993.0000000000000000000001",
                         "9999999999999999999",
                         "18446744073709551617",
                         "0.00000000000000000000000000",
                         "4.9e-324",
                         "2.4e-324",
                         "1.7976931348623157e308",
                         "1.7976931348623159e308",
                         "1e99999999999999999999",
                         "1e-99999999999999999999",
                         "00000000000000000000000001.5,"};
  for (size_t i = 0; i < sizeof edges / sizeof *edges; i++) assert_read_as_strtod_does(edges[i]);
  char text[1100];
  (void)snprintf(text, sizeof text, "9007199254740993.%01000d", 1);
  assert_read_as_strtod_does(text);
  Random random = random_stream(1, 0);
  for (int i = 0; i < 100000; i++) {
    double number = ldexp(random_uniform(&random) - 0.5, (int)random_below(&random, 400) - 200);
    (void)snprintf(text, sizeof text, "%.*e", (int)random_below(&random, 21), number);
    assert_read_as_strtod_does(text);
    (void)snprintf(text, sizeof text, "%.6f", 1000 * random_uniform(&random));
    assert_read_as_strtod_does(text);
    /* Each of these is a tie. */
    (void)snprintf(text, sizeof text, "%llu.5",
                   (unsigned long long)(random_bits(&random) >> 12 | 1ULL << 52));
    assert_read_as_strtod_does(text);
  }
  const char *others[] = {"", "-", ".", "e5", "-.e1", " 1"};
  for (size_t i = 0; i < sizeof others / sizeof *others; i++)
    assert_null(scan_number(others[i], others[i] + strlen(others[i])).end);
}

static void assert_close(double actual, double wanted, double error) {
  if (actual != wanted && !(fabs(actual - wanted) <= error))
    fail_msg("%.17g, not %.17g", actual, wanted);
}

static void elementary_functions_are_accurate(void **state) {
  (void)state;
  Random random = random_stream(2, 0);
  for (int i = 0; i < 100000; i++) {
    double x = 1500 * (random_uniform(&random) - 0.5);
    assert_close(portable_exp(x), exp(x), 4 * DBL_EPSILON * exp(x) + DBL_TRUE_MIN);
    x = ldexp(1 + random_uniform(&random), i % 2 ? (int)random_below(&random, 2098) - 1074 : -1);
    assert_close(portable_log(x), log(x), 4 * DBL_EPSILON * fabs(log(x)));
    x = exp(25 * random_uniform(&random) - 5);
    assert_close(portable_log_gamma(x), lgamma(x), 1e-13 + 4 * DBL_EPSILON * fabs(lgamma(x)));
  }
  assert_true(portable_log(1) == 0 && portable_log(0) == -INFINITY && isnan(portable_log(-1)));
  assert_true(portable_exp(0) == 1 && portable_exp(-INFINITY) == 0 &&
              portable_exp(2000) == INFINITY);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers_are_rounded_correctly),
      cmocka_unit_test(elementary_functions_are_accurate),
  };
  return cmocka_run_group_tests_name("numbers", tests, NULL, NULL);
}
