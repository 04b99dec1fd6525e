/* Plain loops in a fixed order, so that results are the same on every host. */
#include "core/base/linalg.h"

#include "core/base/elementary.h"

#include <math.h>

/* A row with less than this share of its variance left unexplained is rounding noise. */
#define SINGULAR_SHARE 1e-10
/* An entry below this share of the diagonal is treated as rounding error. */
#define ROUNDING_SHARE 1e-14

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

/* Computes row i of the Cholesky factor left of the diagonal, and returns the pivot's square. */
static double factor_row(double *matrix, size_t size, size_t i) {
  double *row = matrix + i * size;
  for (size_t j = 0; j < i; j++) {
    const double *above = matrix + j * size;
    row[j] = (row[j] - dot_product(row, above, j)) / above[j];
  }
  for (size_t j = i + 1; j < size; j++) row[j] = 0;
  return row[i] - dot_product(row, row, i);
}

size_t cholesky(Run *run, double *matrix, size_t size) {
  for (size_t i = 0; i < size && run_poll(run, i * i); i++) {
    double rest = factor_row(matrix, size, i);
    if (!(rest > SINGULAR_SHARE * matrix[i * size + i])) return i;
    matrix[i * size + i] = sqrt(rest);
  }
  return size;
}

double cholesky_anyway(double *matrix, size_t size) {
  double log_determinant = 0;
  for (size_t i = 0; i < size; i++) {
    double rest =
        larger(factor_row(matrix, size, i), larger(ROUNDING_SHARE * matrix[i * size + i], 1e-300));
    matrix[i * size + i] = sqrt(rest);
    log_determinant += portable_log(rest);
  }
  return log_determinant;
}

void invert_lower(const double *restrict lower, size_t size, double *restrict inverse) {
  set_identity(inverse, size);
  for (size_t i = 0; i < size; i++) {
    double *row = inverse + i * size;
    for (size_t j = 0; j < i; j++)
      for (size_t f = 0; f <= j; f++) row[f] -= lower[i * size + j] * inverse[j * size + f];
    for (size_t f = 0; f <= i; f++) row[f] /= lower[i * size + i];
  }
}

void set_identity(double *matrix, size_t size) {
  for (size_t i = 0; i < size * size; i++) matrix[i] = 0;
  for (size_t i = 0; i < size; i++) matrix[i * size + i] = 1;
}

void change_basis(const double *matrix, const double *basis, size_t size, double *spare,
                  double *out) {
  for (size_t i = 0; i < size; i++)
    for (size_t j = 0; j < size; j++)
      spare[i * size + j] = dot_product(basis + i * size, matrix + j * size, size);
  for (size_t i = 0; i < size; i++)
    for (size_t j = 0; j <= i; j++)
      out[i * size + j] = out[j * size + i] = dot_product(spare + i * size, basis + j * size, size);
}

typedef struct Rotation {
  double cosine, sine;
} Rotation;

static void rotate_pair(double *a, double *b, size_t count, size_t stride, Rotation rotation) {
  for (size_t i = 0; i < count * stride; i += stride) {
    double first = a[i];
    a[i] = rotation.cosine * first + rotation.sine * b[i];
    b[i] = rotation.cosine * b[i] - rotation.sine * first;
  }
}

/* The leading eigenvector of the symmetric matrix [a, cross; cross, b], given (a − b) / 2. */
static Rotation greatest_direction(double half_difference, double cross) {
  double size = larger(fabs(half_difference), fabs(cross));
  if (!(size > 0)) return (Rotation){1, 0};
  half_difference /= size;
  cross /= size;
  double major = fabs(half_difference) + sqrt(half_difference * half_difference + cross * cross);
  double factor = 1 / sqrt(major * major + cross * cross);
  return half_difference >= 0 ? (Rotation){major * factor, cross * factor}
                              : (Rotation){cross * factor, major * factor};
}

double jacobi_sweep(double *matrices, size_t count, size_t size, const double *variances,
                    double *basis) {
  double greatest_sine = 0;
  for (size_t p = 0; p < size; p++) {
    for (size_t q = p + 1; q < size; q++) {
      double difference = 0;
      double cross = 0;
      double scale = 0;
      for (size_t m = 0; m < count; m++) {
        const double *matrix = matrices + m * size * size;
        double factor = variances ? 1 / variances[m * size + q] - 1 / variances[m * size + p] : 1;
        difference += factor * (matrix[p * size + p] - matrix[q * size + q]);
        cross += factor * matrix[p * size + q];
        scale += fabs(factor) * sqrt(fabs(matrix[p * size + p])) * sqrt(fabs(matrix[q * size + q]));
      }
      if (fabs(cross) <= ROUNDING_SHARE * scale && difference >= -ROUNDING_SHARE * scale) continue;
      Rotation rotation = greatest_direction(difference / 2, cross);
      greatest_sine = larger(greatest_sine, fabs(rotation.sine));
      rotate_pair(basis + p * size, basis + q * size, size, 1, rotation);
      for (double *matrix = matrices; matrix < matrices + count * size * size;
           matrix += size * size) {
        rotate_pair(matrix + p * size, matrix + q * size, size, 1, rotation);
        rotate_pair(matrix + p, matrix + q, size, size, rotation);
      }
    }
  }
  return greatest_sine;
}

/* Convergence is quadratic, so a sweep of tiny rotations leaves only rounding error. */
void diagonalize(double *matrices, size_t count, size_t size, double *basis) {
  enum { MOST_JACOBI_SWEEPS = 30 };
  for (int sweep = 0;
       sweep < MOST_JACOBI_SWEEPS && jacobi_sweep(matrices, count, size, NULL, basis) > 1e-7;
       sweep++)
    continue;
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
