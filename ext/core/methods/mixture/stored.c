/* A stored model comes from the user, so its weights and covariances are checked before use. */
#include "core/methods/mixture/stored.h"

#include "core/base/linalg.h"

/* Up to this many features, a diagonal covariance is written as a square matrix like the others. */
enum { MOST_SQUARE_FEATURES = 100 };

bool describe_mixture(Run *run, const Dataset *dataset, const Request *request,
                      const Partition *partition, Model *model) {
  (void)dataset;
  (void)request;
  const Mixture *mixture = partition->details;
  MixtureModel *stored = model->own;
  stored->mixture = *mixture;
  size_t features = mixture->features;
  stored->weights = (Matrix){mixture->weights, mixture->k, 0};
  stored->parameters = count_parameters(mixture->covariance, mixture->k, features);
  Matrix own = {mixture->covariances, mixture->k, covariance_size(mixture)};
  if (!is_diagonal(mixture->covariance)) {
    stored->covariances = own;
  } else if (features > MOST_SQUARE_FEATURES) {
    stored->variances = own;
  } else {
    double *squares = run_alloc_zeroed(run, mixture->k, features * features * sizeof(double));
    for (size_t i = 0; squares && i < mixture->k * features; i++)
      squares[i * features + i % features] = own.values[i];
    stored->covariances = (Matrix){squares, mixture->k, features * features};
  }
  return run_ok(run);
}

/* Checks for a positive weight and a symmetric, positive definite covariance. The tolerance allows
 * for rounding, which may leave a collapsed component's covariance barely indefinite. */
static bool check_covariance(Run *run, const Mixture *mixture, size_t component) {
  size_t features = mixture->features;
  size_t size = covariance_size(mixture);
  const double *covariance = mixture->covariances + component * size;
  bool valid = mixture->weights[component] > 0;
  for (size_t f = 0; f < features; f++)
    valid &= covariance[size == features ? f : f * (features + 1)] >= 1e-300;
  for (size_t i = 0; i < size && size > features; i++)
    valid &= fabs(covariance[i] - covariance[i % features * features + i / features]) <=
             1e-6 * sqrt(covariance[i / features * (features + 1)]) *
                 sqrt(covariance[i % features * (features + 1)]);
  double *factor =
      valid && size > features ? run_copy(run, covariance, size, sizeof(double)) : NULL;
  for (size_t f = 0; factor && f < features; f++) factor[f * (features + 1)] *= 1 + 1e-6;
  if (factor) valid = cholesky(run, factor, features) == features;
  run_free(run, factor);
  return valid ||
         run_fail(
             run,
             DAMAGED
             "component %zu must have a positive weight and a positive definite covariance" REFIT,
             component + 1);
}

static bool assemble_mixture(Run *run, const Model *model, MixtureModel *own) {
  Mixture *mixture = &own->mixture;
  size_t k = mixture->k = model->k;
  size_t features = mixture->features = model->space.features;
  bool diagonal = is_diagonal(mixture->covariance);
  bool short_form = diagonal && own->variances.values;
  double *variances = model_checked_up_to(run, "variances", &own->variances, short_form, k,
                                          features, GREATEST_SQUARE);
  double *squares = model_checked_up_to(run, "covariances", &own->covariances, !short_form, k,
                                        features * features, GREATEST_SQUARE);
  mixture->weights = model_checked_array(run, "weights", &own->weights, true, k, 1);
  mixture->covariances = short_form ? variances : squares;
  for (size_t i = 0; diagonal && squares && i < k * features && run_ok(run); i++)
    squares[i] = squares[i * features + i % features];
  double total = 0;
  for (size_t j = 0; j < k && run_ok(run) && check_covariance(run, mixture, j); j++)
    total += mixture->weights[j];
  return run_ok(run) &&
         (fabs(total - 1) < 0.01 || run_fail(run, DAMAGED "\"weights\" must add up to 1" REFIT));
}

bool prepare_mixture(Run *run, Model *model) {
  MixtureModel *own = model->own;
  if (!assemble_mixture(run, model, own)) return false;
  own->mixture.means = space_embed_centers(run, &model->space, model->centers, model->k);
  model->scratch_size += classify_scratch_size(model->k, model->space.features);
  return run_ok(run) && mixture_panels(run, &own->mixture, &own->panels);
}

Closest predict_by_mixture(const Model *model, const Kernels *kernels, double *row,
                           double *outputs) {
  const MixtureModel *own = model->own;
  size_t features = model->space.features;
  size_t index = mixture_classify(&own->panels, kernels, row, row + features, (Posterior *)outputs);
  return (Closest){
      sqrt(distance_between(row, own->mixture.means + index * features, features, NORM_SQUARED)),
      index};
}
