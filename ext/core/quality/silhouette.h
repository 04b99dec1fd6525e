/* Silhouette widths (Rousseeuw, 1987), exact and in linear memory. */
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
