#include "core/base/linalg.h"

#include <math.h>

/* A row with less than this share of its variance left unexplained is rounding noise. */
#define SINGULAR_SHARE 1e-10

double dot_product(const double *a, const double *b, size_t size) {
  double sum = 0;
  for (size_t i = 0; i < size; i++) sum += a[i] * b[i];
  return sum;
}

size_t index_of_greatest(const double *values, size_t size) {
  size_t greatest = 0;
  for (size_t i = 1; i < size; i++)
    if (values[i] > values[greatest]) greatest = i;
  return greatest;
}

size_t cholesky(Run *run, double *matrix, size_t size) {
  for (size_t i = 0; i < size && run_poll(run, i * i); i++) {
    double *row = matrix + i * size;
    for (size_t j = 0; j < i; j++) {
      const double *above = matrix + j * size;
      row[j] = (row[j] - dot_product(row, above, j)) / above[j];
    }
    double rest = row[i] - dot_product(row, row, i);
    if (!(rest > SINGULAR_SHARE * row[i])) return i;
    row[i] = sqrt(rest);
    for (size_t j = i + 1; j < size; j++) row[j] = 0;
  }
  return size;
}

void solve_lower(const double *lower, size_t size, double *vector) {
  for (size_t i = 0; i < size; i++) {
    const double *row = lower + i * size;
    vector[i] = (vector[i] - dot_product(row, vector, i)) / row[i];
  }
}

void multiply_lower(const double *lower, size_t size, double *vector) {
  for (size_t i = size; i-- > 0;) vector[i] = dot_product(lower + i * size, vector, i + 1);
}
