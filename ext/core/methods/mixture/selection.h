/* Fits Gaussian mixtures over a range of k and a set of covariance models, and selects one by an
 * information criterion or tests their number of components. The run owns the results. */
#ifndef CLUSTERING_SELECTION_H
#define CLUSTERING_SELECTION_H

#include "core/methods/method.h"
#include "core/methods/mixture/options.h"

/* One fit for each k and covariance model, ordered by k and then by model. Each is identical to the
 * fit that a request for only that k and that model gives. */
typedef struct Selection {
  size_t count;
  Mixture *fits;
  size_t best; /* by the request's criterion, among the sound ones if there is any */
} Selection;

/* Over the request's k, or its range of k if that is 0. */
bool select_mixtures(Run *run, const Dataset *dataset, const Request *request,
                     Selection *selection);

/* k against k + 1 components. The figures are NaN if either fit is degenerate. */
typedef struct RatioTest {
  size_t k;
  double statistic, p;
} RatioTest;

/* McLachlan's parametric bootstrap (1987), from the least k until one is not rejected at that
 * level. The request must name one covariance model, or none for `full`. Returns the number of
 * tests. */
size_t test_components(Run *run, const Dataset *dataset, const Request *request, size_t replicates,
                       double level, RatioTest **tests);

#endif
