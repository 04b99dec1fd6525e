/* Points, the table of weighted rows that every method reads, and its conversion to the layouts of
 * the kernels. The run owns all the arrays. */
#ifndef CLUSTERING_POINTS_H
#define CLUSTERING_POINTS_H

#include "core/base/run.h"
#include "core/simd/kernels.h"

#include <math.h>

/* Marks a missing cell. Infinity is refused as input and, unlike NaN, sorts like any number. */
#define MISSING ((double)INFINITY)
/* With this limit and LARGEST_VALUE, no weighted sum of squares overflows. */
#define LARGEST_WEIGHT 1e30
#define NO_POINT UINT32_MAX
enum { MAX_FEATURES = 65536, MAX_ROWS = 2000000000 };

/* Scales a row to length 1, as value / largest · factor. Dividing by the largest magnitude first
 * avoids overflow, and gives proportional rows equal bits. */
typedef struct Direction {
  double largest, factor;
} Direction;

static inline double direct_value(Direction direction, double value) {
  return value / direction.largest * direction.factor;
}

/* `largest` is 0 if the row is all zeros. */
Direction direction_of(const double *row, size_t features);

/* Deduplication moves rows of up to this many features into order. Longer rows stay where they are
 * and are found through `places`, as reading them out of order costs little. */
enum { LONGEST_MOVED_ROW = 32 };

typedef struct Points {
  size_t count, features;
  double *doubles; /* row by row; NULL if the values are floats */
  float *floats;
  Direction *directions; /* NULL, or one for each stored row of floats, applied as it is read */
  uint32_t *places;      /* where each row is stored; NULL if they are in order */
  double *weights;       /* NULL if all are 1 */
  uint32_t *groups;      /* NULL, or a label that keeps equal rows apart */
  uint8_t *cuts;         /* see `points_deduplicate` */
} Points;

typedef struct PointList {
  const uint32_t *points;
  size_t count;
} PointList;

static inline size_t points_offset(const Points *points, size_t index) {
  return (points->places ? points->places[index] : index) * points->features;
}

static inline double points_float_at(const Points *points, size_t offset, size_t feature) {
  double value = points->floats[offset + feature];
  return points->directions ? direct_value(points->directions[offset / points->features], value)
                            : value;
}

static inline double points_value(const Points *points, size_t index, size_t feature) {
  size_t offset = points_offset(points, index);
  return points->doubles ? points->doubles[offset + feature]
                         : points_float_at(points, offset, feature);
}

static inline double points_weight(const Points *points, size_t index) {
  return points->weights ? points->weights[index] : 1;
}

/* The row's first features as doubles, in `buffer` if they have to be converted. */
static inline const double *points_row_start(const Points *points, size_t index, size_t features,
                                             const Kernels *kernels, double *buffer) {
  size_t place = points->places ? points->places[index] : index;
  if (points->doubles) return points->doubles + place * points->features;
  kernels->widen(points->floats + place * points->features, features, buffer);
  if (points->directions)
    kernels->rescale(buffer, features, points->directions[place].largest,
                     points->directions[place].factor);
  return buffer;
}

static inline const double *points_row(const Points *points, size_t index, const Kernels *kernels,
                                       double *buffer) {
  return points_row_start(points, index, points->features, kernels, buffer);
}

/* Adds a point to the tile, with room for TILE_ROWS rows in `buffer`. Returns whether it is full.
 */
static inline bool tile_add_point(Tile *tile, const Points *points, size_t index,
                                  const Kernels *kernels, double *buffer, double weight) {
  double *room = buffer + tile->count * points->features;
  tile->rows[tile->count] = points_row(points, index, kernels, room);
  tile->weights[tile->count++] = weight;
  return tile->count == TILE_ROWS;
}

/* A tile of up to TILE_ROWS points from `first`, which must be below `end`. */
static inline Tile tile_of_points(const Points *points, size_t first, size_t end,
                                  const Kernels *kernels, double *buffer, double weight) {
  Tile tile;
  tile.count = 0;
  while (!tile_add_point(&tile, points, first, kernels, buffer, weight) && ++first < end) continue;
  return tile;
}

/* GCC drops a call to a function that only prefetches, unless it must inline it. */
static inline __attribute__((always_inline)) void
points_prefetch_start(const Points *points, size_t index, size_t features) {
  size_t offset = points_offset(points, index);
  const char *row =
      points->doubles ? (char *)(points->doubles + offset) : (char *)(points->floats + offset);
  size_t size = smaller_size(features * (points->doubles ? sizeof(double) : sizeof(float)), 2048);
  for (size_t at = 0; at < size; at += 64) __builtin_prefetch(row + at);
}

static inline __attribute__((always_inline)) void points_prefetch(const Points *points,
                                                                  size_t index) {
  points_prefetch_start(points, index, points->features);
}

/* By the first feature, then the second, and so on; then by group. */
static inline int points_compare(const Points *points, size_t a, size_t b) {
  for (size_t f = 0; f < points->features; f++) {
    double left = points_value(points, a, f);
    double right = points_value(points, b, f);
    if (left != right) return left < right ? -1 : 1;
  }
  if (!points->groups || points->groups[a] == points->groups[b]) return 0;
  return points->groups[a] < points->groups[b] ? -1 : 1;
}

void points_free(Run *run, Points *points);
void points_copy_row(const Points *points, size_t index, double *out);
/* Turns floats into doubles in place. The rows must be in order. */
bool points_widen(Run *run, Points *points);
/* If `weights` is NULL, makes it an array of ones. */
bool points_add_weights(Run *run, Points *points);
/* Of deduplicated points: how many there would be without their groups. */
size_t points_distinct(const Points *points);
double points_total_weight(const Points *points);
/* A box is the least value of each feature, and then the greatest. A cleared box is empty. */
void box_clear(double *box, size_t features);
void box_merge(double *box, const double *other, size_t features);

/* Drops the rows of weight 0, merges equal rows into one with their total weight, and puts the rest
 * in an order that depends on their contents alone. That is what makes every result independent of
 * the order of the input, and weights the same as repeated rows. Rows that are adjacent in that
 * order and differ by at most `noise` in every feature count as equal.
 *
 * The order is that of the leaves of a kd-tree, and ascending if there is one feature. `cuts[i]` is
 * the depth of the split between rows i - 1 and i, or CUT_UNSPLIT.
 *
 * Replaces `*points`, so pointers to its old arrays become invalid. Returns each old row's new
 * index or NO_POINT; NULL on failure. */
uint32_t *points_deduplicate(Run *run, Points *points, double noise);
enum { CUT_UNSPLIT = 254 };

bool columns_new(Run *run, Columns *columns, size_t capacity, size_t features);
bool columns_of_points(Run *run, const Points *points, Columns *columns);

bool panels_new(Run *run, Panels *panels, size_t capacity, size_t features);
/* Of the first `count` points, or of those listed. */
bool panels_of_points(Run *run, const Points *points, const uint32_t *list, size_t count,
                      Panels *panels);
/* A NULL row is padding. */
void panels_set(Panels *panels, size_t index, const double *row);
/* Lays out `count` rows; those listed in `order`, unless it is NULL. */
void panels_fill(Panels *panels, const double *rows, const uint32_t *order, size_t count);

#endif
