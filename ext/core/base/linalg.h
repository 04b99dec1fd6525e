/* Small dense linear algebra on row-major square matrices. */
#ifndef CLUSTERING_LINALG_H
#define CLUSTERING_LINALG_H

#include "core/base/run.h"

/* Replaces a symmetric matrix, given by its lower triangle, with the lower factor L of L·Lᵀ.
 * Returns `size`, or the first row that is a linear combination of those before it. */
size_t cholesky(Run *run, double *matrix, size_t size);

/* In place: vector ← L⁻¹·vector, and vector ← L·vector. */
void solve_lower(const double *lower, size_t size, double *vector);
void multiply_lower(const double *lower, size_t size, double *vector);

double dot_product(const double *a, const double *b, size_t size);
/* The first, on ties. */
size_t index_of_greatest(const double *values, size_t size);

#endif
