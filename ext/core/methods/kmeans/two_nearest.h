/* Each point's distances to its two nearest centres, from which the search judges its moves. */
#ifndef CLUSTERING_TWO_NEAREST_H
#define CLUSTERING_TWO_NEAREST_H

#include "core/methods/kmeans/lloyd.h"

typedef struct TwoNearest {
  Lloyd *lloyd;
  Panels panels;
  double *nearest, *second;
  double *inverse_weights; /* per cluster: 1 over its weight */
} TwoNearest;

bool two_nearest_new(TwoNearest *two_nearest, Lloyd *lloyd);
bool two_nearest_measure(TwoNearest *two_nearest);

/* Hartigan's method: moves single points wherever that lowers the inertia once both means have
 * followed, which Lloyd's iterations overlook. Does nothing where centres are not means. */
bool transfer_points(TwoNearest *two_nearest);

#endif
