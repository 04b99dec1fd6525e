/* The metrics. Each is a descriptor with a line in the table of metric.c, and other code tests its
 * traits, never its identity.
 *
 * Methods measure with one of a few norms. A metric first embeds the rows so that a norm will do:
 * Mahalanobis distance is Euclidean after whitening, and 1 - cosine and 1 - r are half the squared
 * Euclidean distance between unit vectors. */
#ifndef CLUSTERING_METRIC_H
#define CLUSTERING_METRIC_H

#include "core/data/points.h"

#include <float.h>

/* The outcome of cleaning and embedding a row. `row_problem` has the messages for the errors. */
typedef enum RowStatus {
  ROW_USABLE,
  ROW_SKIPPED,
  ROW_NOT_NORMALIZABLE,
  ROW_ZERO,
  ROW_CONSTANT,
  ROW_UNCOMPARABLE,
  ROW_TOO_LARGE
} RowStatus;

/* What a method or a function may need of a metric. */
typedef enum MetricTrait {
  METRIC_HAS_COORDINATES = 1 << 0, /* it measures rows; otherwise the distances are given */
  METRIC_HAS_MEANS = 1 << 1,       /* rows can be averaged, so there is inertia */
  METRIC_HAS_CENTERS = 1 << 2,     /* k-means can find a cluster's best centre ... */
  METRIC_CENTERS_ON_MEAN = 1 << 3, /* ... which is its mean, or the mean's direction */
  METRIC_IS_EUCLIDEAN = 1 << 4, /* Euclidean distance or its square, after a linear map at most */
  METRIC_IS_SPHERICAL = 1 << 5, /* embedded rows are unit vectors */
  METRIC_KEEPS_AXES = 1 << 6,   /* embedded rows have the features as their axes */
  METRIC_WHITENS = 1 << 7,      /* the space learns the covariance, and divides it out */
  METRIC_IS_MIXED = 1 << 8,     /* takes categories and missing cells; scales ranges to 1 */
  METRIC_IS_BASIC = 1 << 9      /* assumed by functions that only describe such rows */
} MetricTrait;

typedef struct Metric {
  const char *name;
  unsigned traits;
  /* The user's distance is the norm's, or its square root, times the factor. */
  Norm norm;
  bool takes_root;
  double factor;

  /* NULL, or the last step from a scaled row of so many features to its embedding, in place. */
  RowStatus (*embed)(double *row, size_t features);
  bool embeds_by_length; /* that step only divides the row by its length */
  /* How many dimensions the embedding adds. If it adds any, `restore` must undo it. */
  size_t extra_dimensions;
  void (*restore)(double *row, size_t features);
} Metric;

/* NULL past the last. */
const Metric *metric_at(size_t index);
/* The default; and what measures points whose distances are all stored. */
extern const Metric euclidean_metric, precomputed_metric;

static inline bool metric_has(const Metric *metric, unsigned traits) {
  return (metric->traits & traits) == traits;
}

/* The fold that sums distances as the user sees them, except for `factor`. */
static inline Fold metric_sum_fold(const Metric *metric) {
  return metric->takes_root ? FOLD_SUM_OF_ROOTS : FOLD_SUM;
}

/* The distance that the user sees, from the one under the norm. */
static inline double metric_distance(const Metric *metric, double distance) {
  return (metric->takes_root ? sqrt(distance) : distance) * metric->factor;
}

/* Whether two values differ by no more than rounding explains, as 0.1 + 0.2 and 0.3 do. Whole
 * numbers that a double holds exactly are not rounded. */
static inline bool differ_by_rounding(double a, double b) {
  double size = larger(fabs(a), fabs(b));
  return fabs(a - b) <= 16 * DBL_EPSILON * size &&
         (a == b || size > 0x1p53 || a != floor(a) || b != floor(b));
}

/* Scales a row to length 1. False if it is all zeros. */
bool make_unit_length(double *row, size_t features);
/* Gives the row mean 0 and length 1. False if it is constant. */
bool make_centered_unit(double *row, size_t features);

#endif
