/* The centres of clusters that start as single points and merge. A cluster is identified by the
 * index of one of its points. Only merged clusters take memory; the others are read from the
 * points, which are borrowed and must outlive the centres. */
#ifndef CLUSTERING_CENTERS_H
#define CLUSTERING_CENTERS_H

#include "core/data/points.h"

typedef struct Centers {
  const Kernels *kernels;
  const Points *points;
  uint32_t *places; /* each cluster's index in `merged`; NO_POINT for a single point */
  /* Double-doubles: for each centre the high parts, then the low parts. Far from the origin, a mean
   * of a few rows needs more digits than the rows have. */
  double *merged;
  uint32_t *vacant;
  size_t used, vacancies;
} Centers;

/* If `merges` is false, nothing is allocated and `centers_merge` must not be called. */
bool centers_new(Run *run, Centers *centers, const Points *points, bool merges);

static inline double *centers_stored(const Centers *centers, size_t cluster) {
  if (!centers->places || centers->places[cluster] == NO_POINT) return NULL;
  return centers->merged + centers->places[cluster] * 2 * centers->points->features;
}

/* The centre, rounded to doubles. It is written to `buffer` if it has to be converted. */
static inline const double *centers_get(const Centers *centers, size_t cluster, double *buffer) {
  const double *stored = centers_stored(centers, cluster);
  return stored ? stored : points_row(centers->points, cluster, centers->kernels, buffer);
}

/* Uses the centres' full double-double precision. */
double centers_squared_distance(const Centers *centers, size_t a, size_t b);
/* Bounds, under the norm, the error of rounding this centre and a nearby one to doubles. */
double centers_rounding(const Centers *centers, size_t cluster, Norm norm);

/* kept ← kept + share · (other − kept), and `other` ceases to exist. Returns the squared distance
 * between the two before the merge. */
double centers_merge(Centers *centers, size_t kept, size_t other, double share);

#endif
