/* Small dense linear algebra on row-major square matrices. Nothing here allocates memory. */
#ifndef CLUSTERING_LINALG_H
#define CLUSTERING_LINALG_H

#include "core/base/run.h"

/* Replaces a symmetric matrix, given by its lower triangle, with the lower factor L of L·Lᵀ.
 * Returns `size`, or the first row that is a linear combination of those before it. */
size_t cholesky(Run *run, double *matrix, size_t size);

/* As `cholesky`, for a matrix that should be positive definite, but it never fails: a pivot that
 * rounding has all but cancelled is raised. Returns the log of the determinant. */
double cholesky_anyway(double *matrix, size_t size);
void invert_lower(const double *lower, size_t size, double *inverse);
void set_identity(double *matrix, size_t size);

/* out ← basis·matrix·basisᵀ, for a symmetric matrix. `spare` is scratch of the same size. */
void change_basis(const double *matrix, const double *basis, size_t size, double *spare,
                  double *out);
/* One sweep of Jacobi rotations, applied in place to `count` symmetric matrices and to the rows of
 * `basis`. Each rotation lowers Σ matrices[m][i][i] / variances[m][i]. If `variances` is NULL, the
 * rotations instead diagonalise the matrices' sum, greatest eigenvalue first. Returns the greatest
 * sine of a rotation. */
double jacobi_sweep(double *matrices, size_t count, size_t size, const double *variances,
                    double *basis);
/* Jacobi's eigenvalue method: sweeps until the matrices' sum is diagonal. If `basis` starts as the
 * identity, its rows end as the eigenvectors. */
void diagonalize(double *matrices, size_t count, size_t size, double *basis);

/* In place: vector ← L⁻¹·vector, and vector ← L·vector. */
void solve_lower(const double *lower, size_t size, double *vector);
void multiply_lower(const double *lower, size_t size, double *vector);

double dot_product(const double *a, const double *b, size_t size);
/* The first, on ties. */
size_t index_of_greatest(const double *values, size_t size);

#endif
