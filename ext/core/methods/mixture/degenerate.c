/* A fit has collapsed if any one of the heuristic tests in `has_collapsed` holds. */
#include "core/methods/mixture/degenerate.h"

#include "core/base/linalg.h"

#include <string.h>

/* A component is thin if in some direction it has less than this share of the others' variance. */
#define THIN_SHARE 1e-3
/* With at most this many times d + 1 rows (2 rows, if it is diagonal), a covariance can be nearly
 * singular by chance. */
#define FEW_ROWS_FACTOR 2

/* Whether the variance floor determines some variance: repeating the M step with a floor 100 times
 * as high raises a variance, or a Cholesky pivot, by a fifth or more. */
static bool rests_on_floor(Maximizer *maximizer, const Statistics *statistics,
                           const Mixture *mixture) {
  Run *run = maximizer->run;
  size_t features = mixture->features;
  size_t size = covariance_size(mixture);
  size_t step = size == features ? 1 : features + 1;
  Mixture fits[2];
  for (size_t i = 0; i < 2; i++) {
    if (!mixture_new(run, &fits[i], mixture->covariance, mixture->k, features)) return true;
    maximize(maximizer, statistics, i ? 100 : 1, &fits[i]);
    if (!run_ok(run)) return true;
    for (size_t j = 0; j < mixture->k && size > features; j++)
      cholesky_anyway(fits[i].covariances + j * size, features);
  }
  for (size_t j = 0; j < mixture->k; j++)
    for (size_t f = 0; f < features; f++)
      if (!(fits[1].covariances[j * size + f * step] <
            1.2 * fits[0].covariances[j * size + f * step]))
        return true;
  return false;
}

/* The least and the greatest variance of a component, in units of the others' pooled covariance. */
typedef struct Spread {
  double least, greatest;
  double distance; /* squared, in those units, to the nearest other mean */
} Spread;

static Spread relative_spread(const Mixture *mixture, size_t component, double *scratch) {
  size_t features = mixture->features;
  size_t size = covariance_size(mixture);
  bool diagonal = size == features;
  double *others = memset(scratch, 0, size * sizeof *scratch);
  double *whitening = scratch + size;
  double *relative = scratch + 2 * size;
  const double *own = mixture->covariances + component * size;
  for (size_t j = 0; j < mixture->k; j++)
    for (size_t i = 0; i < size && j != component; i++)
      others[i] += mixture->covariances[j * size + i] * mixture->weights[j] /
                   larger(1 - mixture->weights[component], mixture->weights[j]);
  if (!diagonal) {
    cholesky_anyway(others, features);
    invert_lower(others, features, whitening);
    change_basis(own, whitening, features, scratch + 3 * size, relative);
    diagonalize(relative, 1, features, whitening);
  }
  Spread spread = {INFINITY, 0, INFINITY};
  for (size_t f = 0; f < features; f++) {
    double variance = diagonal ? own[f] / others[f] : relative[f * (features + 1)];
    spread.least = smaller(spread.least, variance);
    spread.greatest = larger(spread.greatest, variance);
  }
  for (size_t j = 0; j < mixture->k; j++) {
    for (size_t f = 0; f < features; f++)
      relative[f] = (mixture->means[j * features + f] - mixture->means[component * features + f]) /
                    (diagonal ? sqrt(others[f]) : 1);
    if (!diagonal) solve_lower(others, features, relative);
    if (j != component)
      spread.distance = smaller(spread.distance, dot_product(relative, relative, features));
  }
  return spread;
}

/* Applies THIN_SHARE. A component far from all the others may be small in every direction, so it is
 * compared with its own greatest variance if that is less. */
static bool is_thin(Run *run, const Mixture *mixture, size_t component) {
  double *scratch = RUN_NEW(run, double, 4 * covariance_size(mixture));
  if (!scratch) return true;
  Spread spread = relative_spread(mixture, component, scratch);
  run_free(run, scratch);
  bool distant = spread.distance > 50 + 5 * (double)mixture->features;
  return spread.least < THIN_SHARE * (distant ? smaller(spread.greatest, 1) : 1);
}

/* Any d rows lie in a hyperplane. Components that share a shape but have their own orientations
 * can therefore all be nearly singular together, and only their rows beyond d bound the least
 * variance. True if such rows are too few, or too many rows are in components of about d + 1 rows
 * or fewer. */
static bool overfits_orientations(const Mixture *mixture, double rows) {
  double features = (double)mixture->features;
  double rows_beyond_d = 0;
  double in_small_components = 0;
  for (size_t j = 0; j < mixture->k; j++) {
    double own_rows = mixture->weights[j] * rows;
    rows_beyond_d += larger(own_rows - features, 0);
    in_small_components += own_rows < features + 1.5 ? own_rows : 0;
  }
  return rows_beyond_d < 0.45 * rows || in_small_components > 0.35 * rows;
}

/* Whether components of one row hold over 35% of the rows. Where the volume is shared, each such
 * component adds no scatter, and so shrinks all the covariances. */
static bool isolates_rows(const Mixture *mixture, double rows) {
  double alone = 0;
  for (size_t j = 0; j < mixture->k; j++) alone += mixture->weights[j] * rows < 1.5;
  return alone > 1 && alone > 0.35 * rows;
}

static bool has_collapsed(Maximizer *maximizer, const Statistics *statistics,
                          const Mixture *mixture, size_t points) {
  Run *run = maximizer->run;
  size_t mark = run_mark(run);
  Structure structure = structure_of(mixture->covariance);
  /* Fractional weights may add up to less than the number of points; each is still a row. */
  double rows = larger(statistics_of(maximizer->whole, 0)[0], (double)points);
  double rows_for_full_rank = structure.orientation == 'I' ? 2 : (double)mixture->features + 1;
  bool varies = structure.volume == 'V' || structure.shape == 'V';
  bool degenerate = rests_on_floor(maximizer, statistics, mixture);
  degenerate |= structure.orientation == 'V' && structure.shape == 'E' && mixture->k > 1 &&
                overfits_orientations(mixture, rows);
  degenerate |= isolates_rows(mixture, rows);
  for (size_t j = 0; j < mixture->k && mixture->k > 1 && !degenerate; j++) {
    double own_rows = mixture->weights[j] * rows;
    degenerate = own_rows < 0.5 || (varies && !maximizer->prior &&
                                    own_rows < FEW_ROWS_FACTOR * rows_for_full_rank + 0.5 &&
                                    is_thin(run, mixture, j));
  }
  run_release(run, mark);
  return degenerate;
}

void judge_degeneracy(Maximizer *maximizer, const Statistics *statistics, size_t points,
                      Mixture *mixture) {
  mixture->collapsed = has_collapsed(maximizer, statistics, mixture, points);
  mixture->degenerate = mixture->collapsed || maximizer->redundancy.has_constant;
  for (size_t f = 0; f < mixture->features; f++)
    mixture->degenerate |= maximizer->redundancy.variances[f] > 0;
}
