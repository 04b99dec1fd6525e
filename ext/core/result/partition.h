/* What every method makes of a dataset's points. */
#ifndef CLUSTERING_PARTITION_H
#define CLUSTERING_PARTITION_H

#include "core/prepare/space.h"

/* What a method may tell choose_k about a fit, beyond what the labels show. */
typedef enum FitFigure { FIGURE_JUMP, FIGURE_BIC, FIGURE_COUNT } FitFigure;

/* A method must set k and the labels, and may set the rest. The arrays are in the run's memory. */
typedef struct Partition {
  size_t k;         /* may be 0 */
  uint32_t *labels; /* per point: from 0 to k - 1, or NO_POINT for noise */
  /* NULL, or k rows in the data's own units, each as long as a point. `partition_center` makes them
   * the means. Without them and without a model, the SQL layer numbers the clusters by their
   * smallest ids. */
  double *centers;
  bool is_numbered; /* otherwise clusters are renumbered in the order of their centres */
  double
      *distances;  /* per point, as the user sees them; left NULL, they are those to the centres */
  double *outputs; /* point by point, a value for each of the method's outputs; NaN for NULL */

  size_t iterations;
  bool was_cut_short; /* by a limit on those */
  double figures[FIGURE_COUNT];
  int flaws;           /* choose_k prefers a fit with fewer, whatever its BIC */
  const void *details; /* the method's own, for its model */
} Partition;

/* The step that every fit ends with: renumbers the clusters and measures the distances, if need be.
 */
bool partition_finish(Run *run, Partition *partition, const Space *space, const Points *points);
void partition_free(Run *run, Partition *partition);

/* The means of k clusters that are not empty, or their directions, in the space. */
bool cluster_means(Run *run, const Space *space, const Points *points, const uint32_t *labels,
                   size_t k, double *means);
/* Sets the centres to those, without regard to noise. */
bool partition_center(Run *run, Partition *partition, const Space *space, const Points *points);
/* Lists the centres by their first feature, then their second, and so on. */
bool order_centers(Run *run, const double *centers, size_t k, size_t features, uint32_t *order);
/* Renumbers the clusters in that order. */
bool partition_sort(Run *run, Partition *partition, const Points *points);

/* The points that are in a cluster, and their labels. */
typedef struct Clustered {
  Points points;
  const uint32_t *labels;
} Clustered;

/* Shares the points' values, and all else too if there is no noise. The functions below take none.
 */
Clustered without_noise(Run *run, const Points *points, const uint32_t *labels);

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
