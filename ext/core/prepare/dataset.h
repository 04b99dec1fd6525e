/* From rows as they were read to the points that methods work on. */
#ifndef CLUSTERING_DATASET_H
#define CLUSTERING_DATASET_H

#include "core/metric/measure.h"
#include "core/prepare/space.h"

/* Rows as they were read. A row that must take no part has weight 0. */
typedef struct Table {
  Points rows;
  bool has_gaps;
  char **names;            /* of the features */
  const bool *categorical; /* as in a space */
} Table;

typedef struct Dataset {
  Space space;
  Points points; /* deduplicated, in the space */
  /* If they were given. The points, in the order of their ids, then have no features. */
  DistanceMatrix distances;
  size_t rows;
  size_t skipped;
  uint32_t *point_of_row; /* NO_POINT for a skipped row */
  double *originals;      /* under `keeps_rows`: NULL, or the points before they were embedded */
  double *row_weights;    /* NULL if there were none */
  char **names;
  bool empty; /* the build failed because no row was usable */
} Dataset;

static inline double dataset_row_weight(const Dataset *dataset, size_t row) {
  return dataset->row_weights ? dataset->row_weights[row] : 1;
}

static inline Measure measure_of(const Run *run, const Dataset *dataset) {
  return (Measure){run->resources.kernels, dataset->points, dataset->space.rules.metric,
                   dataset->distances, .columns = {0}};
}

/* For one stage of a method that needs these traits. If the metric lacks them, the same points are
 * measured by Euclidean distance. The result shares the dataset's memory. */
static inline Dataset dataset_with_traits(const Dataset *dataset, unsigned traits) {
  Dataset borrowed = *dataset;
  if (!metric_has(dataset->space.rules.metric, traits))
    borrowed.space.rules.metric = &euclidean_metric;
  return borrowed;
}

/* Uses up the table, which must have a row. Leaves at least one point, or fails. */
bool dataset_build(Run *run, Table *table, const SpaceRules *rules, Dataset *dataset);
/* A point in the data's own units, or as a direction. */
void dataset_own_row(const Dataset *dataset, size_t point, double *row);
/* Between two points, as the user sees it. `buffer` has room for both. */
double dataset_distance(const Dataset *dataset, const Kernels *kernels, size_t a, size_t b,
                        double *buffer);
/* Frees all that grows with the rows. */
void dataset_free(Run *run, Dataset *dataset);

#endif
