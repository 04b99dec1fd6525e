/* Silhouette widths (Rousseeuw, 1987): (b − a) / max(a, b), where a is a point's mean distance to
 * the rest of its cluster, and b its least mean distance to another cluster. They are exact, and
 * take linear memory and at most quadratic time. The run owns the result. */
#ifndef CLUSTERING_SILHOUETTE_H
#define CLUSTERING_SILHOUETTE_H

#include "core/metric/measure.h"

typedef struct Silhouette {
  double *widths;      /* per point; NaN if there is no other cluster */
  uint32_t *neighbors; /* the other cluster that is nearest on average, or NO_POINT */
  double mean;
} Silhouette;

bool silhouette_measure(Run *run, const Measure *measure, const uint32_t *labels, size_t k,
                        Silhouette *silhouette);

#endif
