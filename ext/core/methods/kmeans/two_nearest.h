/* Each point's distances to its two nearest centres, and the single-point transfers that use them.
 * A TwoNearest borrows its Lloyd, and lives in that one's run. */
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
/* Fills `nearest` and `second` for the current centres, in O(nkd). */
bool two_nearest_measure(TwoNearest *two_nearest);

/* Hartigan's method (Hartigan, 1975; Hartigan and Wong, 1979): moves a point wherever that lowers
 * the inertia once both means are updated, which Lloyd's iterations overlook. Changes the Lloyd's
 * labels and centres. Does nothing where centres are not plain means. */
bool transfer_points(TwoNearest *two_nearest);

#endif
