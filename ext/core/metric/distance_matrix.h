/* A dense symmetric matrix of distances, which takes about 8n² bytes of the run's memory. It stores
 * both triangles, so that vector code can read any row. */
#ifndef CLUSTERING_DISTANCE_MATRIX_H
#define CLUSTERING_DISTANCE_MATRIX_H

#include "core/data/points.h"

/* The diagonal is 0, and rows are padded with infinity to whole panels. */
typedef struct DistanceMatrix {
  double *values;
  size_t count, stride;
} DistanceMatrix;

static inline double *matrix_row(const DistanceMatrix *matrix, size_t index) {
  return matrix->values + index * matrix->stride;
}

/* The most items whose matrix takes at most this share of the run's free memory. */
size_t matrix_room(const Run *run, double share);
/* Fill what lies above the diagonal, and then call `matrix_mirror`. */
bool matrix_new(Run *run, DistanceMatrix *matrix, size_t count);
bool matrix_mirror(Run *run, const DistanceMatrix *matrix);
/* Makes a new matrix of `factor` times each distance, or its root under FOLD_SUM_OF_ROOTS. */
bool matrix_of_points(Run *run, const Points *points, Norm norm, Fold fold, double factor,
                      DistanceMatrix *matrix);

#endif
