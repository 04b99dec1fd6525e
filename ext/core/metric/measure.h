/* Distances between points, from coordinates or from a given matrix. Methods that represent
 * clusters by points need nothing else, so they take every metric. */
#ifndef CLUSTERING_MEASURE_H
#define CLUSTERING_MEASURE_H

#include "core/data/sample.h"
#include "core/metric/distance_matrix.h"
#include "core/metric/metric.h"

/* Raw distances are under the metric's norm; `metric_distance` gives those that are added up. */
typedef struct Measure {
  const Kernels *kernels;
  Points points;
  const Metric *metric;
  DistanceMatrix given; /* no values if there are coordinates */
  Columns columns;      /* set by `measure_lay_out` */

} Measure;

bool measure_of_draw(Run *run, const Measure *measure, const Draw *draw, Measure *part);
bool measure_lay_out(Run *run, Measure *measure);
/* For a search that measures each pair many times: turns the coordinates into given distances if
 * there is room, and else lays them out. `metric_distance` then gives the same bits either way. */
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

/* A bit for each of at most BLOCK_ROWS points from `first` whose raw distance, which it writes, is
 * within that point's limit. The limits may be read PANEL past their end. */
uint64_t measure_within(const Measure *measure, Origin origin, size_t first, const double *limits,
                        double *distances);

/* A few of the points, to measure others against. */
typedef struct Targets {
  const uint32_t *points;
  Panels panels;
  double *buffer;
} Targets;

bool targets_new(Run *run, const Measure *measure, size_t capacity, Targets *targets);
/* The list must last while they are used. */
void targets_set(const Measure *measure, Targets *targets, const uint32_t *points, size_t count);
/* After one item of the list has changed. */
void targets_renew(const Measure *measure, Targets *targets, size_t index);
/* Raw distances. `distances` has room for PANEL more than the targets. */
void measure_to(const Measure *measure, Origin origin, const Targets *targets, double *distances);

/* Labels each point with the nearest of k, by distances as the user sees them, which tie alike with
 * and without a cache. The measure must be laid out. */
uint32_t *nearest_targets(Run *run, const Measure *measure, size_t k, const uint32_t *targets);

/* For each point of `from`, the weighted sum of its distances to every `stride`th of `to`. */
bool total_distances(Run *run, const Measure *measure, PointList from, PointList to, size_t stride,
                     double *totals);
/* k different points, each drawn in proportion to its distance from those before. */
bool spread_points(Run *run, const Measure *measure, size_t k, Random *random, uint32_t *chosen);

#endif
