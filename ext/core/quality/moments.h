/* The centre and the inertia of a stream of rows, in constant memory. Rows may leave again, as in
 * a sliding window: the sums are exact, so even a huge value leaves no trace. */
#ifndef CLUSTERING_MOMENTS_H
#define CLUSTERING_MOMENTS_H

#include "core/base/run.h"
#include "core/simd/kernels.h"

typedef struct Moments {
  const Kernels *kernels;
  size_t features;
  size_t count;
  size_t width;   /* the number of sums: see `moment_terms` */
  double *values; /* the levels of the sums, and then room for the terms */
} Moments;

bool moments_new(Run *run, Moments *moments, size_t features);
bool moments_copy(Run *run, Moments *copy, const Moments *moments);
void moments_add(Moments *moments, const double *row);
void moments_remove(Moments *moments, const double *row);
/* There must be at least one row. */
double moments_mean(const Moments *moments, size_t feature);
double moments_inertia(const Moments *moments);

#endif
