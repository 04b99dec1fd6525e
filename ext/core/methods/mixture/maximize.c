/* A covariance is volume · orientationᵀ · shape · orientation. Once the scatter matrices are
 * rotated to their axes, every model is a problem about diagonals (Celeux and Govaert, 1995). */
#include "core/methods/mixture/maximize.h"

#include "core/base/elementary.h"
#include "core/base/linalg.h"

#include <string.h>

/* The variance floor is this share of the typical variance, and at least LEAST_VARIANCE. */
#define FLOOR_SHARE 1e-12
#define LEAST_VARIANCE 1e-280
/* The least mixing weight, which keeps its logarithm finite. */
#define LEAST_SHARE 1e-15
/* The number of rows that the prior on the means counts for. */
#define SHRINKAGE 0.01
/* Limits on the inner iterations of one M step, for a common shape and for common axes. */
enum { MOST_SHAPE_STEPS = 200, MOST_AXIS_SWEEPS = 8 };

bool maximizer_new(Run *run, Maximizer *maximizer, Covariance covariance, size_t k,
                   const Statistics *whole, bool prior) {
  size_t features = whole->features;
  size_t size = whitening_size(features, is_diagonal(covariance));
  *maximizer = (Maximizer){run,
                           effective_covariance(covariance, k),
                           k,
                           features,
                           whole,
                           prior,
                           .counts = RUN_NEW(run, double, k),
                           .scatters = run_alloc(run, k, size * sizeof(double)),
                           .variances = run_alloc(run, k, features * sizeof(double)),
                           .floors = RUN_NEW(run, double, features),
                           .volumes = RUN_NEW(run, double, k),
                           .shape = RUN_NEW(run, double, features),
                           .spare = RUN_NEW(run, double, size),
                           .items = RUN_NEW(run, Weighted, k)};
  maximizer->bases = RUN_NEW(run, double, bases_size(maximizer));
  return run_ok(run) && redundancy_new(run, &maximizer->redundancy, whole, is_diagonal(covariance),
                                       maximizer->spare);
}

/* The typical variance is a weighted median over the components, which neither the distance between
 * groups nor one component full of outliers can inflate. Variances that are only rounding error are
 * left out of it. */
static void set_floors(Maximizer *maximizer, const Statistics *statistics, double factor) {
  for (size_t f = 0; f < maximizer->features; f++) {
    size_t count = 0;
    double mean = statistics_of(maximizer->whole, 0)[1 + f];
    for (size_t j = 0; j < maximizer->k; j++) {
      const double *values = statistics_of(statistics, j);
      double variance = variance_of(statistics, j, f);
      if (values[0] > 0 && variance > 1e-30 * values[1 + f] * values[1 + f] +
                                          1e-40 * variance_of(maximizer->whole, 0, f))
        maximizer->items[count++] = (Weighted){variance, values[0]};
    }
    double typical = count ? weighted_median(UNPOLLED, maximizer->items, count)
                           : variance_of(maximizer->whole, 0, f);
    bool constant = variance_of(maximizer->whole, 0, f) == 0;
    if (constant) typical = mean == 0 ? 1 : mean * mean;
    maximizer->floors[f] = (constant ? 1 : factor) * larger(FLOOR_SHARE * typical, LEAST_VARIANCE);
  }
}

/* How the prior enters each component: the share of its scale, and the rows that it counts for.
 * These reproduce mclust's priorControl(), irregular as they are; under EEI it also leaves the
 * means alone. The four models that mclust has no prior for get VVV's. */
typedef struct PriorTerms {
  double scale, rows;
} PriorTerms;

static PriorTerms prior_terms(Covariance covariance, double k, double d) {
  double freedom = d + 2;
  switch (covariance) {
  case COVARIANCE_EII: return (PriorTerms){0, 1 + (freedom + 2) / d / k};
  case COVARIANCE_VII: return (PriorTerms){1 / d, 1 + (freedom + 2) / d};
  case COVARIANCE_EEI: return (PriorTerms){1 / k, (freedom + 2) / k};
  case COVARIANCE_VEI: return (PriorTerms){1, (freedom + 3) / d};
  case COVARIANCE_EVI: return (PriorTerms){1, (freedom + 2) / k};
  case COVARIANCE_VVI: return (PriorTerms){1, freedom + 3};
  case COVARIANCE_E:
  case COVARIANCE_EEE: return (PriorTerms){1 / k, 1 + (freedom + d + 1) / k};
  case COVARIANCE_EEV: return (PriorTerms){1, (freedom + d + 2) / k};
  case COVARIANCE_VEV: return (PriorTerms){1, 0};
  default: return (PriorTerms){1, freedom + d + 2};
  }
}

/* The conjugate prior of Fraley and Raftery (2007), centred on the data's mean. Its scale is the
 * data's sample covariance over k^(2/d) or, for a diagonal model, the mean of that diagonal. */
static void add_prior(Maximizer *maximizer, const Statistics *statistics, size_t component,
                      double *mean) {
  size_t features = maximizer->features;
  const double *whole = statistics_of(maximizer->whole, 0);
  double *scatter =
      maximizer->scatters + component * whitening_size(features, statistics->diagonal);
  double count = maximizer->counts[component];
  double pull = SHRINKAGE * count / (SHRINKAGE + count);
  PriorTerms terms = prior_terms(maximizer->covariance, (double)maximizer->k, (double)features);
  double scale = terms.scale * (whole[0] >= 2 ? whole[0] / (whole[0] - 1) : 1) /
                 portable_exp(2 * portable_log((double)maximizer->k) / (double)features);
  double variance = 0;
  for (size_t f = 0; f < features; f++)
    variance += variance_of(maximizer->whole, 0, f) / (double)features;
  for (size_t i = 0; i < features; i++) {
    double offset = mean[i] - whole[1 + i];
    if (statistics->diagonal) scatter[i] += scale * variance + pull * offset * offset;
    for (size_t j = 0; j < features && !statistics->diagonal; j++)
      scatter[i * features + j] +=
          scale * whole[1 + features + i * features + j] + pull * offset * (mean[j] - whole[1 + j]);
  }
  for (size_t f = 0; f < features && maximizer->covariance != COVARIANCE_EEI; f++)
    mean[f] += (whole[1 + f] - mean[f]) * SHRINKAGE / (SHRINKAGE + count);
  maximizer->counts[component] += terms.rows;
}

/* Sets the weights, the means and the scatter matrices, with the prior and the floor. The floor
 * includes a share of the component's own variance, to cover the rounding error in its matrix. */
static void take_statistics(Maximizer *maximizer, const Statistics *statistics, double floor_factor,
                            Mixture *mixture) {
  size_t features = maximizer->features;
  size_t size = whitening_size(features, statistics->diagonal);
  double total = 0;
  for (size_t j = 0; j < maximizer->k; j++) total += statistics_of(statistics, j)[0];
  /* Scales the statistics of a sample up to the weight of all the rows. */
  double stretch = statistics_of(maximizer->whole, 0)[0] / total;
  for (size_t j = 0; j < maximizer->k; j++) {
    const double *values = statistics_of(statistics, j);
    double *scatter = maximizer->scatters + j * size;
    mixture->weights[j] = larger(values[0] / total, LEAST_SHARE);
    double count = maximizer->counts[j] = mixture->weights[j] * total * stretch;
    memcpy(mixture->means + j * features, values + 1, features * sizeof(double));
    for (size_t i = 0; i < size; i++) scatter[i] = count * values[1 + features + i];
    if (maximizer->prior) add_prior(maximizer, statistics, j, mixture->means + j * features);
    for (size_t f = 0; f < features; f++)
      scatter[f * diagonal_step(statistics)] +=
          maximizer->counts[j] * (maximizer->floors[f] + maximizer->redundancy.variances[f] +
                                  floor_factor * FLOOR_SHARE * variance_of(statistics, j, f));
  }
}

static double total_count(const Maximizer *maximizer) {
  double total = 0;
  for (size_t j = 0; j < maximizer->k; j++) total += maximizer->counts[j];
  return total;
}

/* Divides each component's `size` values by its volume, and gives all the mean volume. */
static void equalize_volumes(const Maximizer *maximizer, double *values, size_t size) {
  double volume = 0;
  for (size_t j = 0; j < maximizer->k; j++) volume += maximizer->volumes[j];
  volume /= total_count(maximizer);
  for (size_t j = 0; j < maximizer->k; j++)
    for (size_t i = 0; i < size; i++) values[j * size + i] *= volume / maximizer->volumes[j];
}

static void pool_values(const Maximizer *maximizer, double *values, size_t size) {
  double total = total_count(maximizer);
  for (size_t i = 0; i < size; i++) {
    double sum = 0;
    for (size_t j = 0; j < maximizer->k; j++) sum += values[j * size + i];
    for (size_t j = 0; j < maximizer->k; j++) values[j * size + i] = sum / total;
  }
}

static void divide_by_counts(const Maximizer *maximizer, double *values, size_t size) {
  for (size_t j = 0; j < maximizer->k; j++)
    for (size_t i = 0; i < size; i++) values[j * size + i] /= maximizer->counts[j];
}

/* Updates the common shape and the volumes alternately. The problem is convex in their logs. */
static void share_shape(Maximizer *maximizer) {
  size_t features = maximizer->features;
  double *variances = maximizer->variances;
  double *volumes = maximizer->volumes;
  double total = total_count(maximizer);
  double change = 1;
  for (size_t j = 0; j < maximizer->k; j++) volumes[j] = 1;
  for (int step = 0; step < MOST_SHAPE_STEPS && change > 1e-9; step++) {
    memset(maximizer->shape, 0, features * sizeof(double));
    for (size_t j = 0; j < maximizer->k; j++)
      for (size_t f = 0; f < features; f++)
        maximizer->shape[f] += variances[j * features + f] / (volumes[j] * total);
    change = 0;
    for (size_t j = 0; j < maximizer->k; j++) {
      double volume = 0;
      for (size_t f = 0; f < features; f++)
        volume += variances[j * features + f] / maximizer->shape[f];
      volume /= maximizer->counts[j] * (double)features;
      change = larger(change, fabs(volume / volumes[j] - 1));
      volumes[j] = volume;
    }
  }
  for (size_t j = 0; j < maximizer->k; j++)
    for (size_t f = 0; f < features; f++)
      variances[j * features + f] = volumes[j] * maximizer->shape[f];
}

/* From the scatters' diagonals to the variances along the axes. */
static void solve_variances(Maximizer *maximizer, Structure structure) {
  size_t features = maximizer->features;
  size_t size = whitening_size(features, structure.orientation == 'I');
  bool equal_volumes = structure.volume == 'E';
  for (size_t j = 0; j < maximizer->k; j++) {
    double *variances = maximizer->variances + j * features;
    const double *scatter = maximizer->scatters + j * size;
    double mean = 0;
    double log_mean = 0;
    for (size_t f = 0; f < features; f++) {
      /* Rotation may round a tiny variance to 0 or below. */
      double least = structure.orientation == 'I' ? 0 : 1e-30 * scatter[0];
      variances[f] =
          larger(scatter[size == features ? f : f * (features + 1)], larger(least, 1e-300));
      mean += variances[f] / (double)features;
      if (equal_volumes && structure.shape == 'V')
        log_mean += portable_log(variances[f]) / (double)features;
    }
    for (size_t f = 0; f < features && structure.shape == 'I'; f++) variances[f] = mean;
    maximizer->volumes[j] = portable_exp(log_mean);
  }
  if (equal_volumes)
    (structure.shape == 'V' ? equalize_volumes : pool_values)(maximizer, maximizer->variances,
                                                              features);
  else if (structure.shape == 'E')
    share_shape(maximizer);
  else
    divide_by_counts(maximizer, maximizer->variances, features);
}

/* EEE, EVV and VVV need no axes. */
static void solve_without_axes(Maximizer *maximizer, Structure structure, double *covariances) {
  size_t features = maximizer->features;
  size_t size = features * features;
  memcpy(covariances, maximizer->scatters, maximizer->k * size * sizeof(double));
  if (structure.volume == 'V') {
    divide_by_counts(maximizer, covariances, size);
  } else if (structure.shape == 'E') {
    pool_values(maximizer, covariances, size);
  } else {
    for (size_t j = 0; j < maximizer->k; j++)
      maximizer->volumes[j] = portable_exp(
          cholesky_anyway(maximizer->scatters + j * size, features) / (double)features);
    equalize_volumes(maximizer, covariances, size);
  }
}

static double *basis_of(const Maximizer *maximizer, Structure structure, size_t component) {
  return maximizer->bases +
         (structure.orientation == 'V' ? component * maximizer->features * maximizer->features : 0);
}

/* For the models that need axes. Common axes are improved from those of the last step, so the
 * likelihood cannot fall. */
static void solve_rotated(Maximizer *maximizer, Structure structure) {
  size_t features = maximizer->features;
  size_t size = features * features;
  bool common = structure.orientation == 'E';
  for (size_t j = 0; j < maximizer->k && run_poll(maximizer->run, 10 * size * features); j++) {
    double *scatter = maximizer->scatters + j * size;
    double *basis = basis_of(maximizer, structure, j);
    if (maximizer->has_bases)
      change_basis(scatter, basis, features, maximizer->spare, scatter);
    else
      set_identity(basis, features);
    if (!common) diagonalize(scatter, 1, features, basis);
  }
  if (!run_ok(maximizer->run)) return;
  if (common && !maximizer->has_bases)
    diagonalize(maximizer->scatters, maximizer->k, features, maximizer->bases);
  maximizer->has_bases = true;
  solve_variances(maximizer, structure);
  for (int sweep = 0; common && sweep < MOST_AXIS_SWEEPS &&
                      run_poll(maximizer->run, maximizer->k * size * features);
       sweep++) {
    double sine = jacobi_sweep(maximizer->scatters, maximizer->k, features, maximizer->variances,
                               maximizer->bases);
    solve_variances(maximizer, structure);
    if (sine < 1e-3) break;
  }
}

static void compose_covariance(const double *basis, const double *variances, size_t features,
                               double *covariance) {
  memset(covariance, 0, features * features * sizeof *covariance);
  for (size_t axis = 0; axis < features; axis++, basis += features)
    for (size_t i = 0; i < features; i++)
      for (size_t j = 0; j < features; j++)
        covariance[i * features + j] += variances[axis] * (basis[i] * basis[j]);
}

void maximize(Maximizer *maximizer, const Statistics *statistics, double floor_factor,
              Mixture *mixture) {
  Structure structure = structure_of(maximizer->covariance);
  size_t features = maximizer->features;
  if (!run_ok(maximizer->run)) return;
  set_floors(maximizer, statistics, floor_factor);
  redundancy_update(&maximizer->redundancy, maximizer->whole, statistics, maximizer->spare);
  take_statistics(maximizer, statistics, floor_factor, mixture);
  if (structure.orientation == 'I') {
    solve_variances(maximizer, structure);
    memcpy(mixture->covariances, maximizer->variances, maximizer->k * features * sizeof(double));
  } else if (structure.shape == structure.orientation && maximizer->covariance != COVARIANCE_VEE) {
    solve_without_axes(maximizer, structure, mixture->covariances);
  } else {
    solve_rotated(maximizer, structure);
    for (size_t j = 0; j < maximizer->k && run_ok(maximizer->run); j++)
      compose_covariance(basis_of(maximizer, structure, j), maximizer->variances + j * features,
                         features, mixture->covariances + j * features * features);
  }
}
