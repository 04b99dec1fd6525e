/* Inertia: the weighted sum of squared distances to the centre of gravity. */
#ifndef CLUSTERING_INERTIA_H
#define CLUSTERING_INERTIA_H

#include "core/data/points.h"

/* Huygens' decomposition: total = within + between. The arrays have one item per cluster. */
typedef struct Inertia {
  size_t k;
  double *sizes;
  double *means; /* in the space */
  double *within, *between;
  double total_within, total_between;
} Inertia;

/* A cluster with no point has size 0, and its mean is at the origin. */
bool inertia_decompose(Run *run, const Points *points, const uint32_t *labels, size_t k,
                       Inertia *inertia);

#endif
