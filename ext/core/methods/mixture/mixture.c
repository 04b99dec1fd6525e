/* Densities are computed in logarithms, through the inverse Cholesky factor of each covariance. */
#include "core/methods/mixture/mixture.h"

#include "core/base/elementary.h"
#include "core/base/linalg.h"
#include "core/methods/mixture/kernels.h"

#include <string.h>

static char *const covariance_names[] = {COVARIANCE_NAMES};
const Choices covariance_choices = CHOICES(covariance_names);

#define LOG_TWO_PI 1.8378770664093453

Structure structure_of(Covariance covariance) {
  static const char names[][4] = {COVARIANCE_NAMES};
  const char *name = names[covariance];
  return name[1] ? (Structure){name[0], name[1], name[2]} : (Structure){name[0], 'I', 'I'};
}

bool ignores_units(Covariance covariance) {
  Structure structure = structure_of(covariance);
  return structure.shape != 'I' &&
         (structure.orientation == 'I' || structure.orientation == structure.shape);
}

Covariance effective_covariance(Covariance covariance, size_t k) {
  if (k > 1) return covariance;
  if (covariance >= COVARIANCE_E) return COVARIANCE_V;
  return !is_diagonal(covariance)                ? COVARIANCE_VVV
         : structure_of(covariance).shape == 'I' ? COVARIANCE_VII
                                                 : COVARIANCE_VVI;
}

static size_t copies_of(char letter, size_t k) {
  return letter == 'V' ? k : letter == 'E';
}

size_t count_parameters(Covariance covariance, size_t k, size_t features) {
  Structure structure = structure_of(covariance);
  return k - 1 + k * features + copies_of(structure.volume, k) +
         copies_of(structure.shape, k) * (features - 1) +
         copies_of(structure.orientation, k) * (features * (features - 1) / 2);
}

bool mixture_new(Run *run, Mixture *mixture, Covariance covariance, size_t k, size_t features) {
  *mixture = (Mixture){.covariance = covariance,
                       .k = k,
                       .features = features,
                       .loglik = -INFINITY,
                       .collapsed = true,
                       .degenerate = true};
  mixture->weights = RUN_NEW(run, double, k);
  mixture->means = run_alloc(run, k, features * sizeof(double));
  mixture->covariances =
      run_alloc(run, k * features, covariance_size(mixture) / features * sizeof(double));
  return run_ok(run);
}

void mixture_copy(Mixture *to, const Mixture *from) {
  Mixture copy = *from;
  copy.weights = memcpy(to->weights, from->weights, from->k * sizeof(double));
  copy.means = memcpy(to->means, from->means, from->k * from->features * sizeof(double));
  copy.covariances =
      memcpy(to->covariances, from->covariances, from->k * covariance_size(from) * sizeof(double));
  *to = copy;
}

bool gaussians_new(Run *run, Gaussians *gaussians, const Mixture *mixture) {
  *gaussians = (Gaussians){mixture->k,
                           mixture->features,
                           is_diagonal(mixture->covariance),
                           NULL,
                           run_alloc(run, mixture->k, covariance_size(mixture) * sizeof(double)),
                           RUN_NEW(run, double, mixture->k)};
  return run_ok(run);
}

void gaussians_set(Gaussians *gaussians, const Mixture *mixture, double *spare) {
  size_t features = mixture->features;
  size_t size = covariance_size(mixture);
  gaussians->means = mixture->means;
  for (size_t j = 0; j < mixture->k; j++) {
    const double *covariance = mixture->covariances + j * size;
    double *whitening = gaussians->whitening + j * size;
    double log_determinant = 0;
    for (size_t f = 0; f < features && gaussians->diagonal; f++) {
      whitening[f] = 1 / sqrt(covariance[f]);
      log_determinant += portable_log(covariance[f]);
    }
    if (!gaussians->diagonal) {
      log_determinant = cholesky_anyway(memcpy(spare, covariance, size * sizeof *spare), features);
      invert_lower(spare, features, whitening);
    }
    gaussians->constants[j] =
        portable_log(mixture->weights[j]) - (log_determinant + (double)features * LOG_TWO_PI) / 2;
  }
}

static void fill_padded(Run *run, Panels *panels, const double *rows, size_t count,
                        size_t features) {
  if (!panels_new(run, panels, count, features)) return;
  memset(panels->values, 0, whole_panels(count) * features * sizeof(double));
  panels->count = count;
  for (size_t j = 0; j < count; j++) panels_set(panels, j, rows + j * features);
}

bool mixture_panels(Run *run, const Mixture *mixture, GaussianPanels *panels) {
  size_t k = mixture->k;
  Gaussians gaussians;
  double *spare = RUN_NEW(run, double, covariance_size(mixture));
  panels->constants = RUN_NEW(run, double, k + PANEL);
  if (!gaussians_new(run, &gaussians, mixture)) return false;
  gaussians_set(&gaussians, mixture, spare);
  panels->diagonal = gaussians.diagonal;
  for (size_t j = 0; j < k + PANEL; j++)
    panels->constants[j] = j < k ? gaussians.constants[j] : -INFINITY;
  fill_padded(run, &panels->means, mixture->means, k, mixture->features);
  fill_padded(run, &panels->whitening, gaussians.whitening, k, covariance_size(mixture));
  run_free(run, spare);
  run_free(run, gaussians.whitening);
  return run_ok(run);
}

size_t mixture_classify(const GaussianPanels *panels, const Kernels *kernels, const double *row,
                        double *scratch, Posterior *posterior) {
  size_t k = panels->means.count;
  mixture_kernels(kernels)->score_row(panels, row, scratch, scratch + k + PANEL);
  size_t likeliest = index_of_greatest(scratch, k);
  if (!posterior) return likeliest;
  double greatest = scratch[likeliest];
  double total = 0;
  mixture_kernels(kernels)->exponentiate_row(scratch, k, greatest);
  for (size_t j = 0; j < k; j++) total += scratch[j];
  for (size_t j = 0; j < k; j++) scratch[j] /= total;
  *posterior = (Posterior){scratch[likeliest], greatest + portable_log(total)};
  return likeliest;
}

static size_t draw_component(const Mixture *mixture, Random *random) {
  double target = random_uniform(random);
  size_t j = 0;
  for (; j + 1 < mixture->k && target >= mixture->weights[j]; j++) target -= mixture->weights[j];
  return j;
}

bool mixture_simulate(Run *run, const Mixture *mixture, size_t count, Random *random,
                      Points *points) {
  size_t features = mixture->features;
  size_t size = covariance_size(mixture);
  bool diagonal = is_diagonal(mixture->covariance);
  *points = (Points){.count = count,
                     .features = features,
                     .doubles = run_alloc(run, count, features * sizeof(double))};
  double *factors = run_copy(run, mixture->covariances, mixture->k, size * sizeof(double));
  if (!run_ok(run)) return false;
  for (size_t j = 0; j < mixture->k && !diagonal; j++)
    cholesky_anyway(factors + j * size, features);
  for (size_t i = 0; i < count && run_poll(run, 100 * features); i++) {
    size_t j = draw_component(mixture, random);
    double *row = points->doubles + i * features;
    for (size_t f = 0; f < features; f++)
      row[f] = random_normal(random) * (diagonal ? sqrt(factors[j * size + f]) : 1);
    if (!diagonal) multiply_lower(factors + j * size, features, row);
    for (size_t f = 0; f < features; f++) row[f] += mixture->means[j * features + f];
  }
  run_free(run, factors);
  return run_ok(run);
}
