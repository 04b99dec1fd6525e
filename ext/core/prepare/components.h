/* The first two principal components of weighted points, by block Lanczos iteration (Golub and
 * Underwood, 1977). It needs no covariance matrix: each step is one pass over the points. The run
 * owns the result. */
#ifndef CLUSTERING_COMPONENTS_H
#define CLUSTERING_COMPONENTS_H

#include "core/data/points.h"

enum { COMPONENTS = 2 };

typedef struct Components {
  size_t features;
  double *mean;
  double *directions; /* one after the other; the largest loading of each is positive */
  double inertias[COMPONENTS];
} Components;

/* Needs more features than components. Up to 64 features the result is exact. With more, and many
 * components of nearly equal inertia, a direction may be a mixture of those. */
bool components_find(Run *run, const Points *points, Components *components);
void components_score(const Components *components, const double *row, double *scores);
bool components_score_all(Run *run, const Components *components, const Points *points,
                          double *scores);

#endif
