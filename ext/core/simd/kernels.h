/* The shared vector kernels, and the row layouts that they read. Kernels allocate nothing. Each is
 * written once, on the vector types of target.inc, and every file named kernels.c is compiled once
 * for each instruction set.
 *
 * A distance is always accumulated over the features, in order, from direct differences in double
 * precision. Lanes hold different pairs and never parts of one sum, so every instruction set gives
 * the same bits. Only distances between quantized rows are approximate, and they serve only to rule
 * candidates out. */
#ifndef CLUSTERING_KERNELS_H
#define CLUSTERING_KERNELS_H

#include "core/base/double_double.h"
#include "core/base/run.h"

/* No value in a row is larger in size, unless it is infinite to mark a gap. */
#define LARGEST_VALUE 1e100

/* NORM_GOWER (Gower, 1971) is the mean of min(|a − b|, 1) over the features that are finite in both
 * rows. It is infinite if there is no such feature. */
typedef enum Norm { NORM_SQUARED, NORM_MANHATTAN, NORM_CHEBYSHEV, NORM_GOWER } Norm;

/* How distances are combined into running totals. */
typedef enum Fold { FOLD_NONE, FOLD_SUM, FOLD_SUM_OF_ROOTS, FOLD_MAX } Fold;

/* A panel is a group of PANEL rows. MOST_LANES is the number of floats in the widest vector. */
enum { PANEL = 8, MOST_LANES = 16 };

static inline size_t whole_panels(size_t count) {
  return divide_up(count, PANEL) * PANEL;
}

/* How many rows (about 16 KiB, in whole pairs of panels) to keep in the first-level cache while
 * other rows are measured against them. */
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

/* Up to TILE_ROWS weighted rows, which are measured against panels together. */
typedef struct Tile {
  size_t count;
  const double *rows[TILE_ROWS];
  double weights[TILE_ROWS];
} Tile;

/* The two least distances, and the index of the least. Ties go to the lowest index. `second` is
 * infinite if there is only one candidate. */
typedef struct Nearest {
  double distance, second;
  size_t index;
} Nearest;

/* A Nearest without the second distance, which makes it quicker to find and to return. */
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

/* Rows stored feature by feature. PANEL values past the last row may be read. */
typedef struct Columns {
  double *values;
  size_t stride, features;
} Columns;

enum { KEY_BITS = 31, KEY_FEATURES = 32, KEY_BATCH = 16 };

/* How to compute a row's Morton (Z-order) key. Bit i of the key, counted from the highest, is bit
 * `bit_shift[i]` of the integer (x[f] − origin[f]) · scale[f], where f = `bit_feature[i]`. */
typedef struct MortonKey {
  double origin[KEY_FEATURES], scale[KEY_FEATURES];
  uint32_t used; /* a bit for each feature that is in the key */
  unsigned bits;
  uint8_t bit_feature[KEY_BITS], bit_shift[KEY_BITS];
} MortonKey;

/* A row rounded to 16-bit integers: (row − origin) · unit ≈ step · values. The step is chosen to
 * give `values` a Euclidean length of about QUANTIZED_LENGTH, or less very near the origin. */
typedef struct QuantizedRow {
  float step;
  float square;     /* the squared length of step · values */
  int16_t values[]; /* padded with 0 to an even count */
} QuantizedRow;

enum { QUANTIZED_LENGTH = 32767 };

typedef struct Quantizer {
  const double *origin;
  double unit; /* multiplies lengths, to keep their squares within the range of a float */
  size_t features;
} Quantizer;

/* The condition of a neighbour search. A row passes if its label differs from `label` and its
 * distance is at most base + slope · r, where r is the radius term that is stored for that row. */
typedef struct RadiusFilter {
  double base, slope;
  uint32_t label;
} RadiusFilter;

/* A QuantizedBlock holds BLOCK_ROWS QuantizedRows, transposed by 32-bit words: all the steps, all
 * the squares, and then all the values of each pair of features. */
enum { BLOCK_ROWS = 64, QUANTIZED_HEADER_WORDS = 2 };
/* Stored as the `square` of a removed row, so that no filter passes it. */
#define REMOVED_SQUARE 3e38F

typedef struct QuantizedBlock {
  const int32_t *words;
  size_t pairs;
  const uint32_t *labels;
  const double *radius_terms;
  double greatest_radius_term;
} QuantizedBlock;

/* A bit for each row that passes a filter, and which of those is approximately the nearest. */
typedef struct Filtered {
  uint64_t bits;
  size_t nearest;
} Filtered;

/* An exact sum is SUM_LEVELS doubles, each of which collects the rounding errors of the last. */
enum { SUM_LEVELS = 8 };

typedef enum InstructionSet { SET_plain, SET_avx2, SET_avx512, SET_neon } InstructionSet;

/* The kernels that several layers or methods share, for one instruction set. */
typedef struct Kernels {
  const char *name;
  InstructionSet set;

  void (*widen)(const float *row, size_t features, double *out);
  /* As `widen`, from bytes that may be misaligned. Returns whether all the values are finite. */
  bool (*decode_floats)(const char *bytes, size_t features, double *out);
  void (*narrow)(const double *row, size_t features, double factor, float *out);
  /* row ← row / divisor · factor. */
  void (*rescale)(double *row, size_t features, double divisor, double factor);
  /* Adds weight · row to double-double sums. */
  void (*add_row)(double *high, double *low, const double *row, size_t features, double weight);
  /* Divides double-double sums, given as all the high parts and then all the low parts. */
  void (*divide_sums)(const double *sums, size_t features, DoubleDouble divisor, double *quotients);
  /* Adds `count` terms, a multiple of PANEL, to as many exact sums: [level][count]. */
  void (*add_exactly)(double *sums, const double *terms, size_t count);
  /* Writes sign · x for each feature, then the high parts of sign · x², then the low parts. */
  void (*moment_terms)(const double *row, size_t features, double sign, double *terms);

  /* Both take KEY_BATCH rows. `bound_rows` grows a bounding box to hold their finite values, and
   * `key_rows` writes their Morton keys. */
  void (*bound_rows)(const double *const *rows, size_t features, double *box);
  void (*key_rows)(const MortonKey *morton, const double *const *rows, uint32_t *keys);

  /* Writes PANEL rows feature by feature, `stride` apart. */
  void (*transpose_rows)(const double *const *rows, size_t features, double *out, size_t stride);
  /* Distances from a row to the rows of `count` panels, starting at panel `first`. */
  void (*distances)(const Panels *panels, size_t first, size_t count, const double *row, Norm norm,
                    double *out);
  /* Weighted distances, or their roots, from each row of a tile. Row r's start at out[r ·
   * stride]. */
  void (*tile_distances)(const Panels *panels, size_t first, size_t count, const Tile *tile,
                         Norm norm, bool roots, double *out, size_t stride);
  /* Folds the weighted distances from each row of a tile into `totals`. The tile may be empty. */
  void (*fold_distances)(const Panels *panels, size_t first, size_t count, const Tile *tile,
                         Norm norm, Fold fold, double *totals);
  Closest (*nearest)(const Panels *panels, const double *row, Norm norm);
  /* Always writes TILE_ROWS results. */
  void (*nearest_to_tile)(const Panels *panels, const Tile *tile, Norm norm, Nearest *nearest);
  /* PANEL distances, each from a row to its own partner. Not for NORM_GOWER. */
  void (*measure_pairs)(const double *const *rows, const double *const *partners, size_t features,
                        Norm norm, double *distances);

  /* Writes the distances from `row` to at most BLOCK_ROWS rows from `first`, and returns a bit for
   * each that passes the filter. `labels` (or NULL) and `radius_terms` start at row `first`, and
   * may be read MOST_LANES past the last row. */
  uint64_t (*filter_columns)(const Columns *columns, size_t first, size_t count, const double *row,
                             Norm norm, const RadiusFilter *filter, const uint32_t *labels,
                             const double *radius_terms, double *distances);
  /* Applies the filter to a whole block of quantized rows, by approximate squared distances. */
  Filtered (*filter_quantized)(const QuantizedBlock *block, const QuantizedRow *quantized,
                               const RadiusFilter *filter);

  /* Both take whole panels of a matrix's row. `index_of_least` gives the first index on a tie.
   * `ward_costs` sets out[i] = row[i] / (inverse_weight + inverse_weights[i]). */
  size_t (*index_of_least)(const double *values, size_t count);
  void (*ward_costs)(const double *row, const double *inverse_weights, double inverse_weight,
                     size_t count, double *out);

  /* False if the row is too far from the origin for floats. */
  bool (*quantize)(const Quantizer *frame, const double *row, QuantizedRow *quantized);
} Kernels;

/* The instruction sets that this processor has, best first; NULL past the last. */
const Kernels *kernels_available(size_t index);

extern const Kernels kernels_avx512, kernels_avx2, kernels_neon, kernels_plain;

#if defined(__x86_64__)
#define TABLE_FOR(set, name)                                                                       \
  ((set) == SET_avx512 ? &name##_avx512 : (set) == SET_avx2 ? &name##_avx2 : &name##_plain)
#elif defined(__aarch64__)
#define TABLE_FOR(set, name) ((set) == SET_neon ? &name##_neon : &name##_plain)
#else
#define TABLE_FOR(set, name) ((void)(set), &name##_plain)
#endif

/* Declares a method's own tables, and `name(kernels)`, which gives the one for the same instruction
 * set. */
#define DECLARE_KERNELS(Type, name)                                                                \
  extern const Type name##_avx512, name##_avx2, name##_neon, name##_plain;                         \
  static inline const Type *name(const Kernels *kernels) {                                         \
    return TABLE_FOR(kernels->set, name);                                                          \
  }

/* Rough processor cycles for one call of `nearest`. */
static inline size_t nearest_cost(size_t candidates, size_t features) {
  return 40 + (candidates + PANEL) * (features + 2) / 4;
}

/* Adds one feature's difference to a running distance. Not for NORM_GOWER. */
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

/* The scalar definition of each norm, which the kernels reproduce bit for bit. */
static inline double distance_between(const double *a, const double *b, size_t features,
                                      Norm norm) {
  if (norm == NORM_GOWER) return gower_between(a, b, features);
  double sum = 0;
  for (size_t f = 0; f < features; f++) sum = norm_add(sum, a[f] - b[f], norm);
  return sum;
}

#endif
