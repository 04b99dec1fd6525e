/* A stored matrix of distances. It keeps both halves, so that vector code can read any row. */
#ifndef CLUSTERING_DISTANCE_MATRIX_H
#define CLUSTERING_DISTANCE_MATRIX_H

#include "core/data/points.h"

/* The diagonal is 0, and rows are padded with infinity to whole panels. */
typedef struct Square {
  double *values;
  size_t count, stride;
} Square;

static inline double *square_row(const Square *square, size_t index) {
  return square->values + index * square->stride;
}

/* The most items whose matrix takes at most this share of the run's free memory. */
size_t square_room(const Run *run, double share);
/* Fill what lies above the diagonal, and then call `square_mirror`. */
bool square_new(Run *run, Square *square, size_t count);
bool square_mirror(Run *run, const Square *square);
/* Each is the distance under the norm, or its root if the fold takes one, times `factor`. */
bool square_of_points(Run *run, const Points *points, Norm norm, Fold fold, double factor,
                      Square *square);

#endif
