/* The vector kernels of k-means. core/simd/kernels.h has the rules for kernels. */
#ifndef CLUSTERING_KMEANS_KERNELS_H
#define CLUSTERING_KMEANS_KERNELS_H

#include "core/simd/kernels.h"

/* A cluster known by the squared distances between its points. */
typedef struct PairedCluster {
  double weight;
  double pairs; /* their weighted sum, over ordered pairs */
  double cost;  /* about the mean, or about its direction if the points are unit vectors */
  size_t members;
  size_t version; /* changes with the members */
} PairedCluster;

/* With one more point, whose own weighted sum to the members is given. A negative weight takes it
 * out. */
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

/* The centres and the bounds of a screening pass. Centres sit in slots, and 2^group_shift
 * consecutive slots form a group. Bounds are stored net of the drift so far, so a row that they
 * settle is never written to. */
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
  float relative_error;                 /* of a distance */
  float error_per_step, noise_per_step; /* of a distance, and of its square's root near 0 */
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

/* Finds the nearest slot of each row that its bounds do not settle, and renews those bounds.
 * Lists the rows whose slot changed or is unsure, in order, and returns their number. */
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
  /* Adds to `gains` the weighted amount by which each row of one panel is nearer to a row of the
   * tile than that row's distance. Its `takers` get a bit for each that is. */
  void (*add_gains)(const Panels *panel, const Tile *tile, Norm norm, const double *distances,
                    double *gains, uint8_t *takers);
  /* For each of `count` rows from `first`, the candidate centre at the least squared distance;
   * the earliest on ties. Writes up to PANEL labels past `count`. */
  void (*label_columns)(const Columns *columns, size_t first, size_t count, const double *centers,
                        const uint32_t *candidates, size_t candidate_count, uint32_t *labels);
  /* PANEL starts, from uniform draws [k][PANEL] to centres [k][feature][PANEL]. */
  void (*solve_tiny)(const TinyProblem *problem, const double *draws, double *centers,
                     double *inertias);
  /* Takes whole panels. */
  void (*least_of_rows)(const double *rows, size_t k, size_t width, double *least);
  /* These two take any count. */
  void (*add_scaled)(double *totals, const double *row, size_t count, double factor);
  /* What the cluster's cost would rise by with each point. */
  void (*appraise_cluster)(PairedCluster cluster, bool spherical, const double *sums,
                           const double *weights, size_t count, double *losses);
  ScreenKernel *screen_by_groups, *screen_by_centers;
} KmeansKernels;

DECLARE_KERNELS(KmeansKernels, kmeans_kernels)

#endif
