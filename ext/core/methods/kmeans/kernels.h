/* The vector kernels of k-means. core/simd/kernels.h has the rules for kernels. */
#ifndef CLUSTERING_KMEANS_KERNELS_H
#define CLUSTERING_KMEANS_KERNELS_H

#include "core/simd/kernels.h"

/* A cluster described by the squared distances between its points, without a centre. */
typedef struct PairedCluster {
  double weight;
  double pairs; /* Σ wᵢ·wⱼ·d²(i, j) over ordered pairs of members */
  double cost;  /* about the mean, or about its direction if the points are unit vectors */
  size_t members;
  size_t version; /* changes with the members */
} PairedCluster;

/* The cluster with one more point i, where `sum` is Σ wⱼ·d²(i, j) over its members j. A negative
 * weight removes the point. Leaves `members` and `version` to the caller. */
static inline PairedCluster paired_with(PairedCluster cluster, double weight, double sum,
                                        bool spherical) {
  cluster.weight += weight;
  cluster.pairs = larger(cluster.pairs + 2 * weight * sum, 0);
  double length =
      spherical ? __builtin_sqrt(larger(cluster.weight * cluster.weight - cluster.pairs / 2, 0))
                : cluster.weight;
  cluster.cost = cluster.pairs / larger(cluster.weight + length, 1e-30 * __builtin_fabs(weight));
  return cluster;
}

/* The centres as the screen of assign_screen.c sees them. A slot is a centre's position here, and
 * 2^group_shift consecutive slots form a group. Drift is the total distance moved so far. An upper
 * bound is stored minus its centre's drift, and a lower bound plus its group's, so the bounds of a
 * skipped row need no update. */
typedef struct Screen {
  size_t pairs; /* of features */
  size_t k, groups;
  unsigned group_shift;
  int32_t slot_mask;
  const int16_t *center_values; /* a row per slot, padded with zeros to whole vectors */
  size_t center_stride;
  /* These may be read SCREEN_PADDING items past their ends. */
  const float *center_steps, *center_squares;
  const float *center_drift, *group_drift;
  float relative_error; /* of a distance */
  /* Errors per unit of a row's quantization step; the noise is squared and applied before the
   * root. */
  float error_per_step, noise_per_step;
  size_t quantized_size;
  size_t block_rows; /* a multiple of 64 */
} Screen;

typedef struct ScreenBlock {
  size_t rows;
  const char *quantized_rows;
  int32_t *slots;
  float *upper; /* on the distance to the row's own centre */
  /* On the distance to any other centre of a group: [group][block_rows], or [row][k] where each
   * centre is a group. */
  float *lower;
} ScreenBlock;

/* Marks a row whose nearest centre the screen could not tell. */
#define SCREEN_UNSURE 0x80000000U
enum { SCREEN_PADDING = 64, SCREEN_STAGE_ROWS = 8 };

static inline size_t screen_stage_size(size_t k) {
  return (SCREEN_STAGE_ROWS + 1) * (k + MOST_LANES);
}

/* In 32-bit words. */
static inline size_t screen_scratch_size(size_t block_rows, size_t pairs, size_t k) {
  return 6 * (block_rows + MOST_LANES) + (pairs + 2 + MOST_LANES) * MOST_LANES +
         2 * screen_stage_size(k);
}

/* Finds the nearest slot of each row that its bounds cannot skip, and updates those bounds. Lists
 * the rows whose slot changed or is unsure, in order, and returns their number. */
typedef size_t ScreenKernel(const Screen *screen, const ScreenBlock *block, void *scratch,
                            uint32_t *listed);

enum { TINY_ROWS = 64, TINY_FEATURES = 8, TINY_K = 4 };

/* A k-means problem that fits on the stack. */
typedef struct TinyProblem {
  size_t count, features, k;
  double rows[TINY_ROWS][TINY_FEATURES];
  double weights[TINY_ROWS];
} TinyProblem;

typedef struct KmeansKernels {
  /* For each candidate c in the panel and row r of the tile: gains[c] += wᵣ · max(distances[r] −
   * d(r, c), 0), and bit c of takers[r] says whether d(r, c) < distances[r]. */
  void (*add_gains)(const Panels *panel, const Tile *tile, Norm norm, const double *distances,
                    double *gains, uint8_t *takers);
  /* For each of `count` rows from `first`, the candidate centre at the least squared distance;
   * the earliest on ties. Writes up to PANEL labels past `count`. */
  void (*label_columns)(const Columns *columns, size_t first, size_t count, const double *centers,
                        const uint32_t *candidates, size_t candidate_count, uint32_t *labels);
  /* Runs PANEL independent starts. Reads uniform draws [k][PANEL], and writes centres
   * [k][feature][PANEL] and inertias [PANEL]. */
  void (*solve_tiny)(const TinyProblem *problem, const double *draws, double *centers,
                     double *inertias);
  /* least[i] = the minimum over j < k of rows[j][i]. `width` is a multiple of PANEL. */
  void (*least_of_rows)(const double *rows, size_t k, size_t width, double *least);
  /* totals[i] += factor · row[i], for any count. */
  void (*add_scaled)(double *totals, const double *row, size_t count, double factor);
  /* losses[i] = the rise in the cluster's cost if point i joined it, for any count. */
  void (*appraise_cluster)(PairedCluster cluster, bool spherical, const double *sums,
                           const double *weights, size_t count, double *losses);
  ScreenKernel *screen_by_groups, *screen_by_centers;
} KmeansKernels;

DECLARE_KERNELS(KmeansKernels, kmeans_kernels)

#endif
