/* The vector kernels of the E and M steps. core/simd/kernels.h has the rules for kernels. */
#ifndef CLUSTERING_MIXTURE_KERNELS_H
#define CLUSTERING_MIXTURE_KERNELS_H

#include "core/simd/kernels.h"

/* Rows in a block, of which the kernels take a multiple of EM_STEP. */
enum { EM_BLOCK = 128, EM_STEP = 32 };
/* From one feature of a block to the next. A power of 2 would crowd them into a few cache sets. */
enum { EM_STRIDE = EM_BLOCK + PANEL };
/* Squared Mahalanobis distances stop here, so that weighted sums of them stay finite. */
#define GREATEST_SQUARE 1e250

/* Component j gives row x the score constants[j] − |W·(x − mean)|² / 2, its weighted log density.
 */
typedef struct Gaussians {
  size_t k, features;
  bool diagonal;
  double *means;
  double *whitening; /* W: its diagonal, or a square matrix of which the lower triangle counts */
  double *constants;
} Gaussians;

static inline size_t whitening_size(size_t features, bool diagonal) {
  return diagonal ? features : features * features;
}

/* Where a block's statistics are added. With r a row's share (its weight times its posterior
 * probability) and y = x − center, each component has `stride` values: Σ r, Σ r·y, and then the
 * diagonal or the lower triangle of Σ r·y·yᵀ. */
typedef struct Accumulation {
  size_t features, k;
  bool diagonal;
  const double *centers;
  double *statistics;
  size_t stride;
} Accumulation;

/* Gaussians in panels, padded with zeros and with constants of minus infinity. */
typedef struct GaussianPanels {
  bool diagonal;
  Panels means, whitening;
  double *constants;
} GaussianPanels;

typedef struct MixtureKernels {
  /* The E step on a block. Writes the shares (row weight times posterior probability), as
   * [k][EM_BLOCK], for the components that it marks active. Returns the log-likelihood. Both this
   * and `accumulate` need scratch of the block's size. */
  double (*expect)(const Gaussians *gaussians, const double *block, size_t rows,
                   const double *weights, double *shares, bool *active, double *scratch);
  void (*accumulate)(const Accumulation *target, const double *block, size_t rows,
                     const double *shares, const bool *active, double *scratch);
  /* Needs a panel of scratch. */
  void (*score_row)(const GaussianPanels *panels, const double *row, double *scores,
                    double *scratch);
  void (*exponentiate_row)(double *scores, size_t count, double greatest);
} MixtureKernels;

DECLARE_KERNELS(MixtureKernels, mixture_kernels)

#endif
