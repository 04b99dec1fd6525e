/* A Space maps a row in the data's own units to the coordinates in which distances are measured: it
 * fills missing cells, normalizes the row, scales each feature, and applies the metric's embedding.
 *
 * The embedding may add dimensions. Rows that pass back and forth, such as a partition's centres,
 * are therefore padded with zeros to `space_dimensions`. Only users and models see them trimmed. */
#ifndef CLUSTERING_SPACE_H
#define CLUSTERING_SPACE_H

#include "core/metric/metric.h"

typedef enum Normalize {
  NORMALIZE_NONE,
  NORMALIZE_MEAN,
  NORMALIZE_MAX,
  NORMALIZE_ZSCORE
} Normalize;
typedef enum Scale { SCALE_NONE, SCALE_ZSCORE, SCALE_RANGE, SCALE_ROBUST } Scale;
typedef enum Missing { MISSING_SKIP, MISSING_ERROR, MISSING_MEAN } Missing;

/* Proportional rows, such as (1, 3) and (0.1, 0.3), differ only by rounding once they are
 * normalized or made unit vectors. Such rows are merged if they differ by at most this. */
#define SHAPE_NOISE 1e-12

/* What the user chooses. */
typedef struct SpaceRules {
  Missing missing;
  Normalize normalize;
  Scale scale;
  const Metric *metric;
  bool keeps_rows;       /* the method reports rows, so the dataset keeps them in their own units */
  bool measures_nothing; /* no distances are taken, so rows need no feature in common */
} SpaceRules;

/* The rules, and what they learned from the data. An array is NULL where its step is not taken. */
typedef struct Space {
  SpaceRules rules;
  size_t features;
  double *fill;              /* stands in for missing cells */
  double *offsets, *spreads; /* a feature whose spread is 0 scales to 0 */
  double *cholesky;          /* lower factor of the scaled features' covariance */
  const bool *categorical;   /* NULL, or per feature: whether its values are category codes */
} Space;

/* What to tell the user about a row that is neither usable nor skipped. */
const char *row_problem(RowStatus status);

static inline bool space_rescales(const SpaceRules *rules) {
  return rules->scale != SCALE_NONE || rules->metric->traits & (METRIC_WHITENS | METRIC_IS_MIXED);
}

/* The length of an embedded row. */
static inline size_t space_dimensions(const Space *space) {
  return space->features + space->rules.metric->extra_dimensions;
}

/* Add or remove the padding of rows. Each returns its input if there is no padding, else a copy,
 * and NULL on failure. */
const double *space_pad_rows(Run *run, const Space *space, const double *rows, size_t count);
double *space_trim_rows(Run *run, const Space *space, double *rows, size_t count);

/* All three work in place. Cleaning fills gaps and normalizes, which leaves the row in the units
 * of centres; embedding does the rest, and restoring undoes it. */
RowStatus space_clean(const Space *space, double *row);
RowStatus space_embed(const Space *space, double *row);
void space_restore(const Space *space, double *row);

/* Cleans and embeds. Most rows need neither, and prediction comes here for each one. */
static inline RowStatus space_prepare(const Space *space, double *row) {
  bool ready =
      space->rules.normalize == NORMALIZE_NONE && !space->offsets && !space->rules.metric->embed;
  for (size_t f = 0; f < space->features && ready; f++) ready = row[f] != MISSING;
  if (ready) return ROW_USABLE;
  RowStatus status = space_clean(space, row);
  return status == ROW_USABLE ? space_embed(space, row) : status;
}

/* Turns a mean in the space into a centre as the user sees it. */
void space_report_mean(const Space *space, double *mean);
/* Returns a copy of k padded centres, in the space; NULL on failure. */
double *space_embed_centers(Run *run, const Space *space, const double *centers, size_t k);

/* These learn from deduplicated points. A feature with no value gets MISSING as its fill. */
bool space_learn_fill(Run *run, Space *space, const Points *points);
bool space_learn_scale(Run *run, Space *space, const Points *points, char *const *names);

#endif
