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
  /* Ranks `k` rows of `width` distances, column by column. */
  void (*rank_rows)(const double *rows, size_t k, size_t width, const Ranking *ranking);
  /* The weighted sum of the lesser of each two values; `weights` may be NULL. */
  double (*total_of_least)(const double *row, const double *other, const double *weights,
                           size_t count);
} MedoidKernels;

DECLARE_KERNELS(MedoidKernels, medoid_kernels)

#endif
