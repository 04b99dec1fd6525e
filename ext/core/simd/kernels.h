/* The vector kernels. Each is written once, on the vector types of target.inc, and every file named
 * kernels.c is compiled once for each instruction set.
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

enum { PANEL = 8, MOST_LANES = 16 };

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

/* Rows stored feature by feature. PANEL values past the last row may be read. */
typedef struct Columns {
  double *values;
  size_t stride, features;
} Columns;

enum { KEY_BITS = 31, KEY_FEATURES = 32, KEY_BATCH = 16 };

/* Gives a row a key: each bit, from the highest, is one of a feature's scaled value. */
typedef struct MortonKey {
  double origin[KEY_FEATURES], scale[KEY_FEATURES];
  uint32_t used; /* a bit for each feature that is in the key */
  unsigned bits;
  uint8_t bit_feature[KEY_BITS], bit_shift[KEY_BITS];
} MortonKey;

/* A row rounded to 16-bit integers: origin + step · codes, with the codes' length QUANTIZED_LENGTH.
 */
typedef struct QuantizedRow {
  float step;
  float square;     /* the squared length of step · codes */
  int16_t values[]; /* padded with 0 to an even count */
} QuantizedRow;

enum { QUANTIZED_LENGTH = 32767 };

typedef struct Quantizer {
  const double *origin;
  double unit; /* multiplies lengths, to keep their squares within the range of a float */
  size_t features;
} Quantizer;

/* A search for neighbours. A row matters if its label differs and its distance is at most
 * base + slope · its reach, a number that is kept for each row. */
typedef struct RadiusFilter {
  double base, slope;
  uint32_t label;
} RadiusFilter;

/* QuantizedRows of BLOCK_ROWS rows, word by word: steps, squares, then each pair of features. */
enum { BLOCK_ROWS = 64, QUANTIZED_HEADER_WORDS = 2 };
/* The square of a row that is gone, far beyond any other. */
#define REMOVED_SQUARE 3e38F

typedef struct QuantizedBlock {
  const int32_t *words;
  size_t pairs;
  const uint32_t *labels;
  const double *radius_terms;
  double greatest_radius_term;
} QuantizedBlock;

/* A bit for each row that passes a filter, and which of those seems nearest. */
typedef struct Filtered {
  uint64_t bits;
  size_t nearest;
} Filtered;

/* An exact sum is kept as levels, each of which takes the rounding errors of the one before. */
enum { SUM_LEVELS = 8 };

typedef enum InstructionSet { SET_plain, SET_avx2, SET_avx512, SET_neon } InstructionSet;

/* Those that several layers or methods share. */
typedef struct Kernels {
  const char *name;
  InstructionSet set;

  void (*widen)(const float *row, size_t features, double *out);
  /* The same from bytes that may be misaligned. Returns whether all are finite. */
  bool (*decode_floats)(const char *bytes, size_t features, double *out);
  void (*narrow)(const double *row, size_t features, double factor, float *out);
  /* row ← row / divisor · factor. */
  void (*rescale)(double *row, size_t features, double divisor, double factor);
  /* Adds weight · row to double-double sums. */
  void (*add_row)(double *high, double *low, const double *row, size_t features, double weight);
  /* `sums` has the high parts and then the low parts. */
  void (*divide_sums)(const double *sums, size_t features, DoubleDouble divisor, double *quotients);
  /* Adds `count` terms, a multiple of PANEL, to as many exact sums: [level][count]. */
  void (*add_exactly)(double *sums, const double *terms, size_t count);
  /* Writes sign · x for each feature, then the high parts of sign · x², then the low parts. */
  void (*moment_terms)(const double *row, size_t features, double sign, double *terms);

  /* These take KEY_BATCH rows. The first widens a box to hold all their finite values. */
  void (*bound_rows)(const double *const *rows, size_t features, double *box);
  void (*key_rows)(const MortonKey *morton, const double *const *rows, uint32_t *keys);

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
  /* PANEL distances, each from a row to its own partner. Not for NORM_GOWER. */
  void (*measure_pairs)(const double *const *rows, const double *const *partners, size_t features,
                        Norm norm, double *distances);

  /* A bit for each of at most BLOCK_ROWS rows that passes the filter. Labels and reaches start at
   * the first of them, and may be read MOST_LANES past the last. The labels may be NULL. */
  uint64_t (*filter_columns)(const Columns *columns, size_t first, size_t count, const double *row,
                             Norm norm, const RadiusFilter *filter, const uint32_t *labels,
                             const double *radius_terms, double *distances);
  /* Sifts a whole block of codes, by their squared distances. */
  Filtered (*filter_quantized)(const QuantizedBlock *block, const QuantizedRow *quantized,
                               const RadiusFilter *filter);

  /* These take whole panels of a matrix's row. The first of the least values wins. */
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
