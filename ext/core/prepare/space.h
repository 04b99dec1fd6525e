/* The way from a row in the data's own units to the space in which distances are measured:
 * fill gaps, normalize the row, scale each feature, then apply the metric's embedding.
 *
 * Mahalanobis distance is Euclidean after whitening, and 1 - cosine and 1 - r are half the squared
 * Euclidean distance between unit directions, so methods only ever see a `Norm`. */
#ifndef CLUSTERING_SPACE_H
#define CLUSTERING_SPACE_H

#include "core/data/points.h"

#include <float.h>

typedef enum Normalize {
  NORMALIZE_NONE,
  NORMALIZE_MEAN,
  NORMALIZE_MAX,
  NORMALIZE_ZSCORE
} Normalize;
typedef enum Scale { SCALE_NONE, SCALE_ZSCORE, SCALE_RANGE, SCALE_ROBUST } Scale;
typedef enum Missing { MISSING_SKIP, MISSING_ERROR, MISSING_MEAN } Missing;

typedef enum Metric {
  METRIC_EUCLIDEAN,
  METRIC_SQEUCLIDEAN,
  METRIC_MANHATTAN,
  METRIC_CHEBYSHEV,
  METRIC_MAHALANOBIS,
  METRIC_CORRELATION,
  METRIC_COSINE,
  METRIC_GOWER,
  METRIC_PRECOMPUTED
} Metric;
enum { METRIC_COUNT = METRIC_PRECOMPUTED + 1 };

/* Rows of one shape, such as (1, 3) and (0.1, 0.3), differ by rounding once they are normalized or
 * made unit vectors. No metric can tell them apart. */
#define SHAPE_NOISE 1e-12

/* Whether two values differ by no more than rounding explains, as 0.1 + 0.2 and 0.3 do. Whole
 * numbers that a double holds exactly are not rounded. */
static inline bool differ_by_rounding(double a, double b) {
  double size = larger(fabs(a), fabs(b));
  return fabs(a - b) <= 16 * DBL_EPSILON * size &&
         (a == b || size > 0x1p53 || a != floor(a) || b != floor(b));
}

/* What the user chooses. */
typedef struct SpaceRules {
  Missing missing;
  Normalize normalize;
  Scale scale;
  Metric metric;
  bool keeps_rows;       /* the method reports rows, so the dataset keeps them in their own units */
  bool measures_nothing; /* so rows need no feature in common */
} SpaceRules;

/* The rules, and what they learned from the data. An array is NULL where its step is not taken. */
typedef struct Space {
  SpaceRules rules;
  size_t features;
  double *fill;              /* stands in for missing cells */
  double *offsets, *spreads; /* a feature whose spread is 0 scales to 0 */
  double *cholesky;          /* lower factor of the scaled features' covariance */
  const bool *categorical;   /* NULL, or per feature: its values are codes, equal or not */
} Space;

typedef enum RowFate {
  ROW_USABLE,
  ROW_SKIPPED,
  ROW_NOT_NORMALIZABLE,
  ROW_ZERO,
  ROW_CONSTANT,
  ROW_UNCOMPARABLE,
  ROW_TOO_LARGE

} RowFate;

/* What to tell the user about a row that is neither usable nor skipped. */
const char *row_problem(RowFate fate);

static inline bool metric_is_spherical(Metric metric) {
  return metric == METRIC_COSINE || metric == METRIC_CORRELATION;
}

/* Whether rows under the metric can be averaged. */
static inline bool metric_has_means(Metric metric) {
  return metric != METRIC_GOWER && metric != METRIC_PRECOMPUTED;
}

static inline Norm metric_norm(Metric metric) {
  if (metric == METRIC_GOWER) return NORM_GOWER;
  if (metric == METRIC_CHEBYSHEV) return NORM_CHEBYSHEV;
  return metric == METRIC_MANHATTAN ? NORM_MANHATTAN : NORM_SQUARED;
}

static inline bool metric_takes_root(Metric metric) {
  return metric == METRIC_EUCLIDEAN || metric == METRIC_MAHALANOBIS;
}

/* How to add up distances as the user sees them, with `metric_distance` of 1 as a factor. */
static inline Fold metric_sum_fold(Metric metric) {
  return metric_takes_root(metric) ? FOLD_SUM_OF_ROOTS : FOLD_SUM;
}

/* The distance that the user sees, from the one under `metric_norm`. */
static inline double metric_distance(Metric metric, double distance) {
  if (metric_takes_root(metric)) return sqrt(distance);
  return metric_is_spherical(metric) ? distance / 2 : distance;
}

static inline bool space_rescales(const SpaceRules *rules) {
  return rules->scale != SCALE_NONE || rules->metric == METRIC_MAHALANOBIS ||
         rules->metric == METRIC_GOWER;
}

/* All three work in place. Cleaning fills gaps and normalizes, which leaves the row in the units
 * of centres; embedding does the rest, and restoring undoes it. */
RowFate space_clean(const Space *space, double *row);
RowFate space_embed(const Space *space, double *row);
void space_restore(const Space *space, double *row);

/* Cleans and embeds. Most rows need neither, and prediction comes here for each one. */
static inline RowFate space_prepare(const Space *space, double *row) {
  bool ready = space->rules.normalize == NORMALIZE_NONE && !space->offsets &&
               !metric_is_spherical(space->rules.metric);
  for (size_t f = 0; f < space->features && ready; f++) ready = row[f] != MISSING;
  if (ready) return ROW_USABLE;
  RowFate fate = space_clean(space, row);
  return fate == ROW_USABLE ? space_embed(space, row) : fate;
}

/* Turns a mean in the space into a centre as the user sees it. */
void space_report_mean(const Space *space, double *mean);
/* Returns a copy of k centres, in the space; NULL on failure. */
double *space_embed_centers(Run *run, const Space *space, const double *centers, size_t k);

/* Scales a row to length 1. False if it is all zeros. */
bool make_unit_length(double *row, size_t features);

/* These learn from collapsed points. A feature with no value gets MISSING as its fill. */
bool space_learn_fill(Run *run, Space *space, const Points *points);
bool space_learn_scale(Run *run, Space *space, const Points *points, char *const *names);

#endif
