/* A stored matrix of distances. It keeps both halves, so that vector code can read any row. */
#ifndef CLUSTERING_DISTANCE_MATRIX_H
#define CLUSTERING_DISTANCE_MATRIX_H

#include "core/data/points.h"

/* The diagonal is 0, and rows are padded with infinity to whole panels. */
typedef struct DistanceMatrix {
  double *values;
  size_t count, stride;
} DistanceMatrix;

static inline double *matrix_row(const DistanceMatrix *square, size_t index) {
  return square->values + index * square->stride;
}

/* The most items whose matrix takes at most this share of the run's free memory. */
size_t matrix_room(const Run *run, double share);
/* Fill what lies above the diagonal, and then call `matrix_mirror`. */
bool matrix_new(Run *run, DistanceMatrix *square, size_t count);
bool matrix_mirror(Run *run, const DistanceMatrix *square);
/* Each is the distance under the norm, or its root if the fold takes one, times `factor`. */
bool matrix_of_points(Run *run, const Points *points, Norm norm, Fold fold, double factor,
                      DistanceMatrix *square);

#endif
