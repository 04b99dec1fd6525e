/* Collinearity is read from the pivots of a covariance's Cholesky factor. */
#include "core/methods/mixture/redundancy.h"

#include "core/base/linalg.h"

#include <string.h>

/* A feature is collinear if the earlier ones leave less than UNEXPLAINED_SHARE of its variance. It
 * is then given GRANTED_SHARE of its variance, which is far more than the rounding error. */
#define UNEXPLAINED_SHARE 1e-11
#define GRANTED_SHARE 1e-5

/* `factor` is the Cholesky factor of a covariance. */
static bool is_explained(const double *factor, size_t features, size_t feature) {
  const double *row = factor + feature * features;
  return row[feature] * row[feature] < UNEXPLAINED_SHARE * dot_product(row, row, feature);
}

bool redundancy_new(Run *run, Redundancy *redundancy, const Statistics *whole, bool diagonal,
                    double *spare) {
  size_t features = whole->features;
  *redundancy = (Redundancy){.collinear = RUN_ZEROED(run, bool, features),
                             .variances = RUN_ZEROED(run, double, features)};
  if (!run_ok(run)) return false;
  if (!diagonal)
    cholesky_anyway(
        memcpy(spare, statistics_of(whole, 0) + 1 + features, features * features * sizeof *spare),
        features);
  for (size_t f = 0; f < features; f++) {
    redundancy->has_constant |= variance_of(whole, 0, f) == 0;
    redundancy->collinear[f] = !diagonal && is_explained(spare, features, f);
    redundancy->has_collinear |= redundancy->collinear[f];
  }
  return true;
}

/* Tight groups that lie far apart look collinear as a whole, so it must hold within them too. */
void redundancy_update(Redundancy *redundancy, const Statistics *whole,
                       const Statistics *statistics, double *spare) {
  size_t features = whole->features;
  if (!redundancy->has_collinear) return;
  memset(spare, 0, features * features * sizeof *spare);
  for (size_t j = 0; j < statistics->k; j++) {
    const double *values = statistics_of(statistics, j);
    for (size_t i = 0; i < features * features; i++)
      spare[i] += values[0] * values[1 + features + i];
  }
  cholesky_anyway(spare, features);
  for (size_t f = 0; f < features; f++)
    redundancy->variances[f] = redundancy->collinear[f] && is_explained(spare, features, f)
                                   ? GRANTED_SHARE * variance_of(whole, 0, f)
                                   : 0;
}
