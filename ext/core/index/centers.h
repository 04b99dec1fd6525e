/* The centres of clusters that start as single points and merge. A cluster goes by the index of one
 * of its points, and only merged clusters take memory. */
#ifndef CLUSTERING_CENTERS_H
#define CLUSTERING_CENTERS_H

#include "core/data/points.h"

typedef struct Centers {
  const Kernels *kernels;
  const Points *points;
  uint32_t *places; /* in `merged`; NO_POINT for a single point */
  /* Each is its nearest doubles and then what those lack: far from the origin, a mean of a few rows
   * needs more digits than the rows have. */
  double *merged;
  uint32_t *vacant;
  size_t used, vacancies;
} Centers;

/* Without `merges`, the centres are the points for good. */
bool centers_new(Run *run, Centers *centers, const Points *points, bool merges);

static inline double *centers_stored(const Centers *centers, size_t cluster) {
  if (!centers->places || centers->places[cluster] == NO_POINT) return NULL;
  return centers->merged + centers->places[cluster] * 2 * centers->points->features;
}

/* Rounded to doubles; in `buffer`, if it is not stored so. */
static inline const double *centers_get(const Centers *centers, size_t cluster, double *buffer) {
  const double *stored = centers_stored(centers, cluster);
  return stored ? stored : points_row(centers->points, cluster, centers->kernels, buffer);
}

/* Between two centres that are not rounded. */
double centers_squared_distance(const Centers *centers, size_t a, size_t b);
/* A bound on the norm of the rounding of this centre and of one near it. */
double centers_rounding(const Centers *centers, size_t cluster, Norm norm);

/* Moves the kept centre this share of the way to the other, which ends. Returns the squared
 * distance that there was between them. */
double centers_merge(Centers *centers, size_t kept, size_t other, double share);

#endif
