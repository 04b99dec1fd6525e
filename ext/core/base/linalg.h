/* Small dense linear algebra on row-major square matrices. */
#ifndef CLUSTERING_LINALG_H
#define CLUSTERING_LINALG_H

#include "core/base/run.h"

/* Replaces a symmetric matrix, given by its lower triangle, with the lower factor L of L·Lᵀ.
 * Returns `size`, or the first row that is a linear combination of those before it. */
size_t cholesky(Run *run, double *matrix, size_t size);

/* The same for any matrix that should be positive definite: a pivot that rounding has all but
 * cancelled is raised. Returns the log of the determinant. */
double cholesky_anyway(double *matrix, size_t size);
void invert_lower(const double *lower, size_t size, double *inverse);
void set_identity(double *matrix, size_t size);

/* out ← B·matrix·Bᵀ for a symmetric matrix, whose rows `basis` holds. `spare` is a matrix too. */
void change_basis(const double *matrix, const double *basis, size_t size, double *spare,
                  double *out);
/* One sweep of Jacobi rotations, applied to `count` symmetric matrices and to the rows of `basis`.
 * Each lowers the sum of the matrices' diagonals divided by `variances`, which has a row for each.
 * If that is NULL, each diagonalises their sum, greatest first. Returns the greatest sine. */
double jacobi_sweep(double *matrices, size_t count, size_t size, const double *variances,
                    double *basis);
/* Sweeps until the sum is diagonal. */
void diagonalize(double *matrices, size_t count, size_t size, double *basis);

/* In place: vector ← L⁻¹·vector, and vector ← L·vector. */
void solve_lower(const double *lower, size_t size, double *vector);
void multiply_lower(const double *lower, size_t size, double *vector);

double dot_product(const double *a, const double *b, size_t size);
/* The first, on ties. */
size_t index_of_greatest(const double *values, size_t size);

#endif
