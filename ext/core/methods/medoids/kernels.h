/* PAM's vector kernels. core/simd/kernels.h has the rules for kernels. */
#ifndef CLUSTERING_MEDOIDS_KERNELS_H
#define CLUSTERING_MEDOIDS_KERNELS_H

#include "core/simd/kernels.h"

/* Each point's distances to its two nearest medoids, and which is the nearest. */
typedef struct Ranking {
  double *nearest, *second;
  uint32_t *indexes;
} Ranking;

typedef struct MedoidKernels {
  /* For each column of `k` rows of `width` distances, finds the two least and the row of the
   * least. */
  void (*rank_rows)(const double *rows, size_t k, size_t width, const Ranking *ranking);
  /* Σ weights[i] · min(row[i], other[i]); NULL weights are all 1. */
  double (*total_of_least)(const double *row, const double *other, const double *weights,
                           size_t count);
} MedoidKernels;

DECLARE_KERNELS(MedoidKernels, medoid_kernels)

#endif
