/* The distances between a few points as floats, which rule out most swaps at twice the speed. */
#ifndef CLUSTERING_ROUGH_H
#define CLUSTERING_ROUGH_H

#include "core/metric/measure.h"

/* Rough distances say nothing beyond this. Rows are padded with it. */
#define ROUGH_CEILING 8e36F

/* Each is `unit` times the distance, to a few roundings of a float or within ROUGH_NOISE. */
typedef struct Rough {
  const Measure *measure;
  size_t width; /* of a row, in whole vectors */
  double unit;
  float *values; /* NULL if there was no room, so that rows are worked out when wanted */
} Rough;

#define ROUGH_NOISE 1e-33

/* The measure must be laid out, and outlive them. */
bool rough_new(Run *run, const Measure *measure, Rough *rough);

double *rough_buffer(Run *run, const Rough *rough);
/* Points `rows` at those of at most TILE_ROWS points. */
void rough_rows(const Rough *rough, PointList list, double *buffer, const float **rows);

#endif
