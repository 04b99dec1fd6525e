/* What every method makes of a dataset's points. */
#ifndef CLUSTERING_PARTITION_H
#define CLUSTERING_PARTITION_H

#include "core/prepare/space.h"

/* What a mixture says about one row. */
typedef struct Belief {
  double probability; /* of the likeliest component */
  double log_density;
} Belief;

typedef struct Partition {
  size_t k;
  uint32_t *labels;  /* per point, from 0, in the order that the user sees */
  double *distances; /* per point, as the user sees them */
  double *centers;   /* in the data's own units; like `distances`, NULL without coordinates */
  size_t iterations;
  bool converged;
  /* NULL unless the method is a mixture, in which a cluster may have no point. */
  const struct Mixture *mixture;
  Belief *beliefs; /* per point */
  /* Of the methods that represent clusters by points. */
  const struct Representatives *representatives;
  uint32_t *strong_forms; /* NULL, or per point, from 0 */
  size_t sampled;         /* 0, or the size of the samples that were searched */
} Partition;

void partition_free(Run *run, Partition *partition);

/* The means of k clusters that are not empty, or their directions, in the space. */
bool cluster_means(Run *run, const Space *space, const Points *points, const uint32_t *labels,
                   size_t k, double *means);
/* Sets the centres to those. */
bool partition_center(Run *run, Partition *partition, const Space *space, const Points *points);
/* Lists the centres by their first feature, then their second, and so on. */
bool order_centers(Run *run, const double *centers, size_t k, size_t features, uint32_t *order);
/* Renumbers the clusters in that order. */
bool partition_sort(Run *run, Partition *partition, const Points *points);
/* Sets the distances from the labels and the centres. */
bool partition_measure(Run *run, Partition *partition, const Space *space, const Points *points);

/* The points of cluster j, in order, are those from `starts[j]` up to `starts[j + 1]`. */
typedef struct Members {
  uint32_t *starts;
  uint32_t *points;
} Members;

Members list_members(Run *run, const uint32_t *labels, size_t count, size_t k);

static inline PointList members_of(const Members *members, size_t cluster) {
  return (PointList){members->points + members->starts[cluster],
                     members->starts[cluster + 1] - members->starts[cluster]};
}

/* The weight of each cluster; NULL on failure. */
double *cluster_sizes(Run *run, const Points *points, const uint32_t *labels, size_t k);

/* Per point. The last two may be NULL. */
typedef struct NearestLists {
  double *distances, *seconds;
  uint32_t *labels;
} NearestLists;

bool find_nearest(Run *run, const Points *points, const Panels *centers, Norm norm,
                  NearestLists lists);

/* The distance from each point to the centre of its label, or to the first centre if `labels` is
 * NULL, into `distances` unless that is NULL. Returns their weighted sum. */
double measure_to_centers(Run *run, const Points *points, const uint32_t *labels,
                          const double *centers, Norm norm, double *distances);

#endif
