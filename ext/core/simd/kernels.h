/* The vector kernels. They are written once, in the .inc files, and compiled per instruction set.
 *
 * A distance is always the sum over the features, in order, of direct differences in double
 * precision. Lanes hold different pairs and never parts of one sum, so every instruction set gives
 * the same bits. Only the screen is approximate, and it only rules candidates out. */
#ifndef CLUSTERING_KERNELS_H
#define CLUSTERING_KERNELS_H

#include "core/base/double_double.h"
#include "core/base/run.h"

/* Gower's is the mean of the differences, each at most 1, over the features that are finite in both
 * rows; it is infinite if there is none. */
typedef enum Norm { NORM_SQUARED, NORM_MANHATTAN, NORM_CHEBYSHEV, NORM_GOWER } Norm;

/* How distances are combined into running totals. */
typedef enum Fold { FOLD_NONE, FOLD_SUM, FOLD_SUM_OF_ROOTS, FOLD_MAX } Fold;

enum { PANEL = 8 };

static inline size_t whole_panels(size_t count) {
  return divide_up(count, PANEL) * PANEL;
}

/* So many rows, in pairs of panels, stay in the first-level cache while others are measured against
 * them. */
static inline size_t cached_rows(size_t features) {
  return 2 * PANEL * larger_size(128 / larger_size(features, 1), 1);
}

/* An odd number of cache lines keeps rows or columns from competing for the same cache sets. */
static inline size_t staggered_stride(size_t count) {
  return (divide_up(count, PANEL) | 1) * PANEL;
}

/* Rows laid out to be compared with one row at a time: [panel][feature][PANEL], padded with
 * infinity. */
typedef struct Panels {
  double *values;
  size_t count, features;
} Panels;

enum { TILE_ROWS = 4 };

/* A few weighted rows, which are measured against panels together. */
typedef struct Tile {
  size_t count;
  const double *rows[TILE_ROWS];
  double weights[TILE_ROWS];
} Tile;

/* Ties go to the lowest index. `second` is infinite if there is only one candidate. */
typedef struct Nearest {
  double distance, second;
  size_t index;
} Nearest;

/* The same without the second, which makes it quicker to find and to return. */
typedef struct Closest {
  double distance;
  size_t index;
} Closest;

static inline Nearest two_least(const double *values, size_t count, size_t stride) {
  Nearest nearest = {__builtin_inf(), __builtin_inf(), 0};
  for (size_t j = 0; j < count; j++) {
    double value = values[j * stride];
    nearest.second = smaller(nearest.second, larger(nearest.distance, value));
    nearest.index = value < nearest.distance ? j : nearest.index;
    nearest.distance = smaller(nearest.distance, value);
  }
  return nearest;
}

/* How the distances from the two sides of a merge give that from the merged cluster. A step goes
 * `share` of the way from the near side's, so that equal distances stay exactly equal. */
typedef enum BlendRule { BLEND_LEAST, BLEND_GREATEST, BLEND_STEP } BlendRule;

typedef struct Blend {
  BlendRule rule;
  double share, shift;
} Blend;

static inline double blended(Blend blend, double near, double far) {
  if (blend.rule == BLEND_LEAST) return smaller(near, far);
  if (blend.rule == BLEND_GREATEST) return larger(near, far);
  return near < __builtin_inf() ? near + (far - near) * blend.share - blend.shift : near;
}

/* Each point's distances to its two nearest medoids, and which is the nearest. */
typedef struct Ranking {
  double *nearest, *second;
  uint32_t *indexes;
} Ranking;

typedef struct CappedRows {
  size_t count;
  const float *rows[TILE_ROWS];
  float weights[TILE_ROWS], first_caps[TILE_ROWS], second_caps[TILE_ROWS];
} CappedRows;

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

/* Rows stored feature by feature. PANEL values past the last row may be read. */
typedef struct Columns {
  double *values;
  size_t stride, features;
} Columns;

enum { KEY_BITS = 31, KEY_FEATURES = 32, KEY_BATCH = 16 };

/* Gives a row a key: each bit, from the highest, is one of a feature's scaled value. */
typedef struct Grid {
  double origin[KEY_FEATURES], scale[KEY_FEATURES];
  uint32_t used; /* a bit for each feature that is in the key */
  unsigned bits;
  uint8_t bit_feature[KEY_BITS], bit_shift[KEY_BITS];
} Grid;

/* A row rounded to 16-bit integers: origin + step · codes, with the codes' length CODE_LENGTH. */
typedef struct Code {
  float step;
  float square;     /* the squared length of step · codes */
  int16_t values[]; /* padded with 0 to an even count */
} Code;

enum { CODE_LENGTH = 32767 };

typedef struct CodeFrame {
  const double *origin;
  double unit; /* multiplies lengths, to keep their squares within the range of a float */
  size_t features;
} CodeFrame;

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
  size_t code_size;
  size_t block_rows; /* a multiple of 64 */
} Screen;

typedef struct ScreenBlock {
  size_t rows;
  const char *codes;
  int32_t *slots;
  float *upper; /* on the distance to the row's own centre */
  /* On the distance to any other centre of a group: [group][block_rows], or [row][k] where each
   * centre is a group. */
  float *lower;
} ScreenBlock;

/* Marks a row whose nearest centre the screen could not tell. */
#define SCREEN_UNSURE 0x80000000U
enum { MOST_LANES = 16, SCREEN_PADDING = 64, SCREEN_STAGE_ROWS = 8 };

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

/* A search for neighbours. A row matters if its label differs and its distance is at most
 * base + slope · its reach, a number that is kept for each row. */
typedef struct Sieve {
  double base, slope;
  uint32_t label;
} Sieve;

/* Codes of BLOCK_ROWS rows, word by word: steps, squares, then each pair of features. */
enum { BLOCK_ROWS = 64, CODE_HEADER_WORDS = 2 };
/* The square of a row that is gone, far beyond any other. */
#define REMOVED_SQUARE 3e38F

typedef struct CodeBlock {
  const int32_t *words;
  size_t pairs;
  const uint32_t *labels;
  const double *reaches;
  double greatest_reach;
} CodeBlock;

/* A bit for each row that passes a sieve, and which of those seems nearest. */
typedef struct Sifted {
  uint64_t bits;
  size_t nearest;
} Sifted;

enum { HANDFUL_ROWS = 64, HANDFUL_FEATURES = 8, HANDFUL_K = 4 };

/* A k-means problem that fits on the stack. */
typedef struct Handful {
  size_t count, features, k;
  double rows[HANDFUL_ROWS][HANDFUL_FEATURES];
  double weights[HANDFUL_ROWS];
} Handful;

/* An exact sum is kept as levels, each of which takes the rounding errors of the one before. */
enum { SUM_LEVELS = 8 };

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

/* Where a block's statistics are added. Each component has `stride` values: the sum of its shares,
 * then of their products with x − center, then with its squares or the lower triangle of its
 * products. */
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

typedef struct Kernels {
  const char *name;

  void (*widen)(const float *row, size_t features, double *out);
  /* The same from bytes that may be misaligned. Returns whether all are finite. */
  bool (*decode_floats)(const char *bytes, size_t features, double *out);
  void (*narrow)(const double *row, size_t features, double factor, float *out);
  /* row ← row / divisor · factor. */
  void (*rescale)(double *row, size_t features, double divisor, double factor);
  /* Adds weight · row to double-double sums. */
  void (*add_row)(double *high, double *low, const double *row, size_t features, double weight);
  /* The double-double sums of consecutive rows; `weights` may be NULL. Reads and writes up to PANEL
   * values past the ends. */
  void (*sum_rows)(const double *rows, const double *weights, size_t count, size_t features,
                   double *high, double *low);
  /* `sums` and `terms` each have the high parts and then the low parts, `stride` apart in `terms`.
   */
  void (*add_sums)(double *sums, const double *terms, size_t stride, size_t features, double sign);
  void (*divide_sums)(const double *sums, size_t features, Wide divisor, double *quotients);
  /* Adds `count` terms, a multiple of PANEL, to as many exact sums: [level][count]. */
  void (*add_exactly)(double *sums, const double *terms, size_t count);
  /* Writes sign · x for each feature, then the high parts of sign · x², then the low parts. */
  void (*moment_terms)(const double *row, size_t features, double sign, double *terms);

  /* These take KEY_BATCH rows. The first widens a box to hold all their finite values. */
  void (*bound_rows)(const double *const *rows, size_t features, double *box);
  void (*key_rows)(const Grid *grid, const double *const *rows, uint32_t *keys);

  /* Writes PANEL rows feature by feature, `stride` apart. */
  void (*transpose_rows)(const double *const *rows, size_t features, double *out, size_t stride);
  /* Distances from a row to the rows of `count` panels, starting at panel `first`. */
  void (*distances)(const Panels *panels, size_t first, size_t count, const double *row, Norm norm,
                    double *out);
  /* The same for each row of a tile, times its weight, with `stride` from one row to the next. */
  void (*tile_distances)(const Panels *panels, size_t first, size_t count, const Tile *tile,
                         Norm norm, bool roots, double *out, size_t stride);
  /* The same, but they are folded into totals, row by row. The tile may be empty. */
  void (*fold_distances)(const Panels *panels, size_t first, size_t count, const Tile *tile,
                         Norm norm, Fold fold, double *totals);
  Closest (*nearest)(const Panels *panels, const double *row, Norm norm);
  /* Always writes TILE_ROWS results. */
  void (*nearest_to_tile)(const Panels *panels, const Tile *tile, Norm norm, Nearest *nearest);
  /* Adds to `gains` the weighted amount by which each row of one panel is nearer to a row of the
   * tile than that row's distance. Its `takers` get a bit for each that is. */
  void (*add_gains)(const Panels *panel, const Tile *tile, Norm norm, const double *distances,
                    double *gains, uint8_t *takers);
  /* PANEL distances, each from a row to its own partner. Not for NORM_GOWER. */
  void (*measure_pairs)(const double *const *rows, const double *const *partners, size_t features,
                        Norm norm, double *distances);
  /* For each of `count` rows from `first`, the candidate centre at the least squared distance;
   * the earliest on ties. Writes up to PANEL labels past `count`. */
  void (*label_columns)(const Columns *columns, size_t first, size_t count, const double *centers,
                        const uint32_t *candidates, size_t candidate_count, uint32_t *labels);

  /* PANEL starts, from uniform draws [k][PANEL] to centres [k][feature][PANEL]. */
  void (*search_handful)(const Handful *handful, const double *draws, double *centers,
                         double *inertias);
  /* A bit for each of at most BLOCK_ROWS rows that passes the sieve. Labels and reaches start at
   * the first of them, and may be read MOST_LANES past the last. The labels may be NULL. */
  uint64_t (*sift_columns)(const Columns *columns, size_t first, size_t count, const double *row,
                           Norm norm, const Sieve *sieve, const uint32_t *labels,
                           const double *reaches, double *distances);
  /* These take the distances that it wrote. The first needs a bit, and the second sifts again. */
  size_t (*least_of_bits)(const double *distances, uint64_t bits);
  uint64_t (*sift_distances)(const double *distances, size_t count, const Sieve *sieve,
                             const double *reaches);
  /* Sifts a whole block of codes, by their squared distances. */
  Sifted (*sift_codes)(const CodeBlock *block, const Code *code, const Sieve *sieve);

  /* These take whole panels of a matrix's row. The first of the least values wins. */
  size_t (*index_of_least)(const double *values, size_t count);
  void (*least_of_rows)(const double *rows, size_t k, size_t width, double *least);
  void (*blend_rows)(Blend blend, double *row, const double *other, size_t count, bool row_is_near);
  void (*divide_by_reaches)(const double *row, const double *reaches, double reach, size_t count,
                            double *out);

  /* These take any count. */
  void (*add_scaled)(double *totals, const double *row, size_t count, double factor);
  /* What the cluster's cost would rise by with each point. */
  void (*appraise_cluster)(PairedCluster cluster, bool spherical, const double *sums,
                           const double *weights, size_t count, double *losses);

  /* Ranks `k` rows of `width` distances, column by column. */
  void (*rank_rows)(const double *rows, size_t k, size_t width, const Ranking *ranking);
  /* The weighted sum of the lesser of each two values; `weights` may be NULL. */
  double (*total_of_least)(const double *row, const double *other, const double *weights,
                           size_t count);
  /* These take rows of floats whose width is a multiple of MOST_LANES. */
  /* Adds the rows under their first caps to one row of costs, and under their second to the next.
   */
  void (*add_capped)(const CappedRows *rows, size_t width, float *costs);
  void (*add_up_rows)(const float *rows, size_t count, size_t stride, size_t width, float *totals);
  float (*least_offer)(const float *totals, const float *costs, size_t width);

  /* The E step on a block. Writes each row's weight times each component's posterior probability,
   * [k][EM_BLOCK], for the components that it marks active. Returns the log-likelihood. These two
   * need scratch of the block's size. */
  double (*expect)(const Gaussians *gaussians, const double *block, size_t rows,
                   const double *weights, double *shares, bool *active, double *scratch);
  void (*accumulate)(const Accumulation *target, const double *block, size_t rows,
                     const double *shares, const bool *active, double *scratch);
  /* Needs a panel of scratch. */
  void (*score_row)(const GaussianPanels *panels, const double *row, double *scores,
                    double *scratch);
  void (*exponentiate_row)(double *scores, size_t count, double greatest);

  /* False if the row is too far from the origin for floats. */
  bool (*encode)(const CodeFrame *frame, const double *row, Code *code);
  ScreenKernel *screen_by_groups, *screen_by_centers;
} Kernels;

/* The instruction sets that this processor has, best first; NULL past the last. */
const Kernels *kernels_available(size_t index);

extern const Kernels kernels_avx512, kernels_avx2, kernels_neon, kernels_plain;

/* Rough processor cycles for one call of `nearest`. */
static inline size_t nearest_cost(size_t candidates, size_t features) {
  return 40 + (candidates + PANEL) * (features + 2) / 4;
}

/* Not for NORM_GOWER. */
static inline double norm_add(double sum, double difference, Norm norm) {
  if (norm == NORM_SQUARED) return sum + difference * difference;
  double size = __builtin_fabs(difference);
  return norm == NORM_MANHATTAN ? sum + size : size > sum ? size : sum;
}

static inline double gower_between(const double *a, const double *b, size_t features) {
  double sum = 0;
  double shared = 0;
  for (size_t f = 0; f < features; f++) {
    double size = __builtin_fabs(a[f] - b[f]);
    if (!(size < __builtin_inf())) continue;
    sum += size < 1 ? size : 1;
    shared++;
  }
  return shared > 0 ? sum / shared : __builtin_inf();
}

/* The reference that the kernels reproduce. */
static inline double distance_between(const double *a, const double *b, size_t features,
                                      Norm norm) {
  if (norm == NORM_GOWER) return gower_between(a, b, features);
  double sum = 0;
  for (size_t f = 0; f < features; f++) sum = norm_add(sum, a[f] - b[f], norm);
  return sum;
}

#endif
