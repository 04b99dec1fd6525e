/* The centres of clusters that start as single points and merge. A cluster goes by the index of one
 * of its points, and only merged clusters take memory. */
#ifndef CLUSTERING_CENTERS_H
#define CLUSTERING_CENTERS_H

#include "core/space/points.h"

typedef struct Centers {
  const Kernels *kernels;
  const Points *points;
  /* NULL, or subtracted from every point. A feature far from 0 is moved to it, where that is exact,
   * so that its means keep their digits. */
  double *shift;
  uint32_t *places; /* in `merged`; NO_POINT for a single point */
  double *merged;
  uint32_t *vacant;
  size_t used, vacancies;
  double *buffer;
} Centers;

/* Without `merges`, the centres are the points for good. */
bool centers_new(Run *run, Centers *centers, const Points *points, bool merges);

/* In `buffer`, if it is not stored as it is. */
static inline const double *centers_get(const Centers *centers, size_t cluster, double *buffer) {
  size_t features = centers->points->features;
  if (centers->places && centers->places[cluster] != NO_POINT)
    return centers->merged + centers->places[cluster] * features;
  const double *row = points_row(centers->points, cluster, centers->kernels, buffer);
  if (!centers->shift) return row;
  for (size_t f = 0; f < features; f++) buffer[f] = row[f] - centers->shift[f];
  return buffer;
}

/* Moves the kept centre this share of the way to the other, which ends. Returns the squared
 * distance that there was between them. */
double centers_merge(Centers *centers, size_t kept, size_t other, double share);

#endif
