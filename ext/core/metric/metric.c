/* The table of metrics, and the embeddings of cosine and correlation. */
#include "core/metric/metric.h"

bool make_unit_length(double *row, size_t features) {
  Direction direction = direction_of(row, features);
  if (direction.largest == 0) return false;
  for (size_t f = 0; f < features; f++) row[f] = direct_value(direction, row[f]);
  return true;
}

bool make_centered_unit(double *row, size_t features) {
  double least = INFINITY;
  double greatest = -INFINITY;
  for (size_t f = 0; f < features; f++) {
    least = smaller(least, row[f]);
    greatest = larger(greatest, row[f]);
  }
  if (differ_by_rounding(least, greatest)) return false;
  double sum = 0;
  for (size_t f = 0; f < features; f++) {
    row[f] = (row[f] - least) / (greatest - least);
    sum += row[f];
  }
  for (size_t f = 0; f < features; f++) row[f] -= sum / (double)features;
  return make_unit_length(row, features);
}

static RowStatus embed_direction(double *row, size_t features) {
  return make_unit_length(row, features) ? ROW_USABLE : ROW_ZERO;
}

static RowStatus embed_shape(double *row, size_t features) {
  return make_centered_unit(row, features) ? ROW_USABLE : ROW_CONSTANT;
}

enum {
  OF_NUMBERS = METRIC_HAS_COORDINATES | METRIC_HAS_MEANS,
  AROUND_MEANS = OF_NUMBERS | METRIC_HAS_CENTERS | METRIC_CENTERS_ON_MEAN,
  ON_A_SPHERE = AROUND_MEANS | METRIC_IS_SPHERICAL | METRIC_KEEPS_AXES
};

const Metric euclidean_metric = {.name = "euclidean",
                                 .traits = AROUND_MEANS | METRIC_IS_EUCLIDEAN | METRIC_KEEPS_AXES |
                                           METRIC_IS_BASIC,
                                 .norm = NORM_SQUARED,
                                 .takes_root = true,
                                 .factor = 1};

static const Metric sqeuclidean_metric = {.name = "sqeuclidean",
                                          .traits = AROUND_MEANS | METRIC_IS_EUCLIDEAN |
                                                    METRIC_KEEPS_AXES,
                                          .norm = NORM_SQUARED,
                                          .factor = 1};

static const Metric manhattan_metric = {.name = "manhattan",
                                        .traits =
                                            OF_NUMBERS | METRIC_HAS_CENTERS | METRIC_KEEPS_AXES,
                                        .norm = NORM_MANHATTAN,
                                        .factor = 1};

static const Metric chebyshev_metric = {.name = "chebyshev",
                                        .traits = OF_NUMBERS | METRIC_KEEPS_AXES,
                                        .norm = NORM_CHEBYSHEV,
                                        .factor = 1};

static const Metric mahalanobis_metric = {.name = "mahalanobis",
                                          .traits =
                                              AROUND_MEANS | METRIC_IS_EUCLIDEAN | METRIC_WHITENS,
                                          .norm = NORM_SQUARED,
                                          .takes_root = true,
                                          .factor = 1};

static const Metric correlation_metric = {.name = "correlation",
                                          .traits = ON_A_SPHERE,
                                          .norm = NORM_SQUARED,
                                          .factor = 0.5,
                                          .embed = embed_shape};

static const Metric cosine_metric = {.name = "cosine",
                                     .traits = ON_A_SPHERE,
                                     .norm = NORM_SQUARED,
                                     .factor = 0.5,
                                     .embed = embed_direction,
                                     .embeds_by_length = true};

/* Gower, "A general coefficient of similarity and some of its properties", 1971. */
static const Metric gower_metric = {.name = "gower",
                                    .traits =
                                        METRIC_HAS_COORDINATES | METRIC_IS_MIXED | METRIC_IS_BASIC,
                                    .norm = NORM_GOWER,
                                    .factor = 1};

const Metric precomputed_metric = {.name = "precomputed", .factor = 1};

const Metric *metric_at(size_t index) {
  static const Metric *const metrics[] = {
      &euclidean_metric, &sqeuclidean_metric, &manhattan_metric,
      &chebyshev_metric, &mahalanobis_metric, &correlation_metric,
      &cosine_metric,    &gower_metric,       &precomputed_metric};
  return index < COUNT_OF(metrics) ? metrics[index] : NULL;
}
