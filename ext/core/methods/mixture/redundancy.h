/* Finds features that are constant, or a linear combination of those before them, as a total is.
 * They tell no two components apart, so they must not decide which fit is the likeliest or which
 * has collapsed. */
#ifndef CLUSTERING_REDUNDANCY_H
#define CLUSTERING_REDUNDANCY_H

#include "core/methods/mixture/statistics.h"

typedef struct Redundancy {
  bool has_constant, has_collinear;
  bool *collinear;   /* in the data as a whole */
  double *variances; /* per feature: added to every component's variance */
} Redundancy;

/* `spare` has room for a covariance. A diagonal model sees no collinearity. */
bool redundancy_new(Run *run, Redundancy *redundancy, const Statistics *whole, bool diagonal,
                    double *spare);
/* Sets `variances`: positive for a feature that is also collinear within these components. */
void redundancy_update(Redundancy *redundancy, const Statistics *whole,
                       const Statistics *statistics, double *spare);

#endif
