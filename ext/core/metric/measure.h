/* Distances between points, from coordinates or from a given matrix. Methods that represent
 * clusters by points need nothing else, so they take every metric. */
#ifndef CLUSTERING_MEASURE_H
#define CLUSTERING_MEASURE_H

#include "core/data/sample.h"
#include "core/metric/distance_matrix.h"
#include "core/metric/metric.h"

/* A raw distance is one under the metric's norm, such as a squared one. `metric_distance` turns it
 * into the distance that the user sees. A Measure borrows its points and any given matrix. */
typedef struct Measure {
  const Kernels *kernels;
  Points points;
  const Metric *metric;
  DistanceMatrix given; /* no values if there are coordinates */
  Columns columns;      /* set by `measure_lay_out` */

} Measure;

/* Makes a measure over copies of the drawn points, which takes over the draw's weights. */
bool measure_of_draw(Run *run, const Measure *measure, const Draw *draw, Measure *part);
/* Copies the coordinates into columns. A measure with given distances needs none. */
bool measure_lay_out(Run *run, Measure *measure);
/* For a search that measures each pair many times. Replaces the coordinates by a distance matrix if
 * that fits in a quarter of the free memory, and else calls `measure_lay_out`. `metric_distance`
 * gives the same bits either way. */
bool measure_cache(Run *run, Measure *measure);

/* The distances, as the user sees them, from one point to all. The measure must be laid out. */
const double *measure_row(const Measure *measure, size_t point, double *buffer);
static inline size_t measure_row_room(const Measure *measure) {
  return whole_panels(measure->points.count) + measure->points.features;
}

/* What `measure_to` and `measure_within` need of a point. `buffer` has room for a row. */
typedef struct Origin {
  size_t point;
  const double *row;
} Origin;

static inline Origin measure_origin(const Measure *measure, size_t point, double *buffer) {
  return (Origin){point, measure->given.values
                             ? NULL
                             : points_row(&measure->points, point, measure->kernels, buffer)};
}

/* Writes the raw distances to at most BLOCK_ROWS points from `first`, and returns a bit for each
 * that is within that point's limit. The limits may be read PANEL past their end. */
uint64_t measure_within(const Measure *measure, Origin origin, size_t first, const double *limits,
                        double *distances);

/* A few of the points, to measure others against. */
typedef struct Targets {
  const uint32_t *points;
  Panels panels;
  double *buffer;
} Targets;

bool targets_new(Run *run, const Measure *measure, size_t capacity, Targets *targets);
/* Borrows the list, which must outlive the use of the targets. */
void targets_set(const Measure *measure, Targets *targets, const uint32_t *points, size_t count);
/* Call it after item `index` of the list has changed. */
void targets_renew(const Measure *measure, Targets *targets, size_t index);
/* Raw distances. `distances` has room for PANEL more than the targets. */
void measure_to(const Measure *measure, Origin origin, const Targets *targets, double *distances);

/* Labels each point with the nearest of k, by distances as the user sees them, which tie alike with
 * and without a cache. The measure must be laid out. */
uint32_t *nearest_targets(Run *run, const Measure *measure, size_t k, const uint32_t *targets);

/* For each point of `from`, the weighted sum of its distances to every `stride`th of `to`. */
bool total_distances(Run *run, const Measure *measure, PointList from, PointList to, size_t stride,
                     double *totals);
/* Chooses k different points, each with probability proportional to its weight times its distance
 * from the nearest one chosen before, as in k-means++ (Arthur and Vassilvitskii, 2007). */
bool spread_points(Run *run, const Measure *measure, size_t k, Random *random, uint32_t *chosen);

#endif
