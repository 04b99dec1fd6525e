/* Small helpers that C lacks. */
#ifndef CLUSTERING_BASICS_H
#define CLUSTERING_BASICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#ifdef __MINGW32__
#define PRINTS(format_place) __attribute__((format(gnu_printf, format_place, (format_place) + 1)))
#else
#define PRINTS(format_place) __attribute__((format(printf, format_place, (format_place) + 1)))
#endif

static inline size_t smaller_size(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t larger_size(size_t a, size_t b) {
  return a > b ? a : b;
}

static inline size_t divide_up(size_t count, size_t divisor) {
  return (count + divisor - 1) / divisor;
}

/* Unlike fmin and fmax these compile to one instruction. No NaN reaches them. */
static inline double smaller(double a, double b) {
  return a < b ? a : b;
}

static inline double larger(double a, double b) {
  return a > b ? a : b;
}

#endif
