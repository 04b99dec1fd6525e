/* Turns a Table of rows, as they were read, into a Dataset of distinct weighted points in the space
 * where distances are measured, with a map from rows to points. The run owns its memory. */
#ifndef CLUSTERING_DATASET_H
#define CLUSTERING_DATASET_H

#include "core/metric/measure.h"
#include "core/prepare/space.h"

/* Rows as they were read. A row that must take no part has weight 0. */
typedef struct Table {
  Points rows;
  bool has_gaps;
  char **names;            /* of the features */
  const bool *categorical; /* as in Space */
} Table;

typedef struct Dataset {
  Space space;
  Points points; /* deduplicated, in the space */
  /* Precomputed distances, if any. The points then have no features, and are in order of id. */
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

/* Takes over the table's rows, of which there must be one, and leaves `table->rows` empty. Fails
 * unless at least one point remains. */
bool dataset_build(Run *run, Table *table, const SpaceRules *rules, Dataset *dataset);
/* Writes a point in the data's own units or, under a spherical metric, as a unit vector. */
void dataset_own_row(const Dataset *dataset, size_t point, double *row);
/* Between two points, as the user sees it. `buffer` has room for both. */
double dataset_distance(const Dataset *dataset, const Kernels *kernels, size_t a, size_t b,
                        double *buffer);
/* Frees all that grows with the rows. */
void dataset_free(Run *run, Dataset *dataset);

#endif
