/* Alternates M and E steps. If `accelerate` is set, every second step is followed by a SQUAREM
 * extrapolation, which is kept only if the likelihood does not fall. */
#include "core/methods/mixture/em.h"

#include "core/base/elementary.h"
#include "core/methods/mixture/degenerate.h"

#include <string.h>

bool em_new(Run *run, Em *em, const Blocks *blocks, const Statistics *whole, Covariance covariance,
            size_t k, bool prior) {
  size_t features = blocks->features;
  *em = (Em){.run = run};
  Statistics *all[] = {&em->latest, &em->earlier, &em->earliest, &em->spare};
  for (size_t i = 0; i < COUNT_OF(all); i++)
    statistics_new(run, all[i], k, features, is_diagonal(covariance));
  mixture_new(run, &em->current, covariance, k, features);
  mixture_new(run, &em->candidate, covariance, k, features);
  gaussians_new(run, &em->gaussians, &em->current);
  maximizer_new(run, &em->maximizer, covariance, k, whole, prior);
  em->saved_bases = RUN_NEW(run, double, bases_size(&em->maximizer));
  return run_ok(run) && pass_new(run, &em->pass, blocks, &em->latest);
}

static void swap_statistics(Statistics *a, Statistics *b) {
  Statistics kept = *a;
  *a = *b;
  *b = kept;
}

static void expect(Em *em, Mixture *mixture, Statistics *statistics) {
  if (!run_ok(em->run)) return;
  gaussians_set(&em->gaussians, mixture, em->maximizer.spare);
  mixture->loglik = pass_expect(&em->pass, &em->gaussians, statistics);
}

/* An M step from `from` and the E step after it. They are kept if the likelihood is then at least
 * `least`, and `from` then becomes `earlier`. */
static bool try_step(Em *em, Statistics *from, double least) {
  size_t size = bases_size(&em->maximizer) * sizeof(double);
  bool had_bases = em->maximizer.has_bases;
  if (had_bases) memcpy(em->saved_bases, em->maximizer.bases, size);
  maximize(&em->maximizer, from, 1, &em->candidate);
  expect(em, &em->candidate, &em->spare);
  if (!run_ok(em->run) || !(em->candidate.loglik >= least) || !isfinite(em->candidate.loglik)) {
    if (had_bases) memcpy(em->maximizer.bases, em->saved_bases, size);
    em->maximizer.has_bases = had_bases;
    return false;
  }
  Mixture previous = em->current;
  em->current = em->candidate;
  em->current.iterations = previous.iterations + 1;
  em->candidate = previous;
  swap_statistics(&em->earlier, from);
  if (from != &em->earliest) swap_statistics(&em->earliest, from);
  swap_statistics(&em->latest, &em->spare);
  return true;
}

bool em_start(Em *em, const Statistics *start) {
  size_t features = start->features;
  if (!run_ok(em->run)) return false;
  for (size_t j = 0; j < start->k; j++) {
    const double *from = statistics_of(start, j);
    double *to = memcpy(statistics_of(&em->latest, j), from,
                        statistics_stride(&em->latest) * sizeof(double));
    for (size_t f = 0; f < features && em->latest.diagonal && !start->diagonal; f++)
      to[1 + features + f] = variance_of(start, j, f);
  }
  em->maximizer.has_bases = false;
  if (!try_step(em, &em->latest, -INFINITY))
    return run_fail(em->run, "the likelihood is not finite, as the features' scales are too "
                             "extreme; use the option \"scale\"");
  em->current.iterations = 0;
  return true;
}

/* For a model with a common orientation, an M step on the mixture's own covariances recovers the
 * axes, which a Mixture does not store. */
bool em_resume(Em *em, const Mixture *start) {
  size_t features = start->features;
  size_t size = covariance_size(start);
  if (!run_ok(em->run)) return false;
  for (size_t j = 0; j < start->k; j++) {
    double *values = statistics_of(&em->earlier, j);
    values[0] = start->weights[j] * em->pass.blocks->total_weight;
    memcpy(values + 1, start->means + j * features, features * sizeof(double));
    memcpy(values + 1 + features, start->covariances + j * size, size * sizeof(double));
  }
  em->maximizer.has_bases = false;
  if (structure_of(start->covariance).orientation == 'E')
    maximize(&em->maximizer, &em->earlier, 1, &em->candidate);
  mixture_copy(&em->current, start);
  em->current.iterations = 0;
  expect(em, &em->current, &em->latest);
  return run_ok(em->run);
}

/* The length of SQUAREM's step (Varadhan and Roland, 2008), judged by the weights and by the means
 * in units of their own components' spread. */
static double step_length(const Em *em) {
  size_t features = em->latest.features;

  double first_differences = 0;
  double second_differences = 0;
  for (size_t j = 0; j < em->latest.k; j++) {
    const double *a = statistics_of(&em->earliest, j);
    const double *b = statistics_of(&em->earlier, j);
    const double *c = statistics_of(&em->latest, j);
    for (size_t i = 0; i <= features; i++) {
      double variance =
          i ? variance_of(&em->latest, j, i - 1) + em->maximizer.floors[i - 1] : c[0] * c[0];
      double scale = variance > 0 ? c[0] / variance : 0;
      first_differences += scale * (b[i] - a[i]) * (b[i] - a[i]);
      second_differences +=
          scale * ((c[i] - b[i]) - (b[i] - a[i])) * ((c[i] - b[i]) - (b[i] - a[i]));
    }
  }
  return second_differences > 0 ? sqrt(first_differences / second_differences) : 1;
}

/* A SQUAREM step: extrapolates from the last three statistics, and lets the M step restore the
 * model's constraints. It is dropped if a weight or a variance would fall below a quarter of its
 * value. Returns the longest step to try next time. */
static double try_extrapolation(Em *em, double longest) {
  double length = smaller(step_length(em), longest);
  if (!(length > 1.2)) return longest;
  size_t stride = statistics_stride(&em->latest);
  double *a = em->earliest.values;
  const double *b = em->earlier.values;
  const double *c = em->latest.values;
  for (size_t i = 0; i < em->latest.k * stride; i++)
    a[i] += 2 * length * (b[i] - a[i]) + length * length * ((c[i] - b[i]) - (b[i] - a[i]));
  size_t features = em->latest.features;
  bool valid = true;
  for (size_t j = 0; j < em->latest.k; j++, a += stride, c += stride) {
    valid &= a[0] >= c[0] / 4;
    for (size_t f = 0, at = 1 + features; f < features; f++, at += diagonal_step(&em->latest))
      valid &= a[at] >= c[at] / 4;
  }
  if (!valid || !try_step(em, &em->earliest, em->current.loglik)) return larger(length / 4, 2);
  return length == longest ? 3 * longest : longest;
}

bool em_iterate(Em *em, EmLimits limits) {
  Mixture *current = &em->current;
  /* With a prior it is the posterior that rises, and the likelihood may well fall. */
  bool prior = em->maximizer.prior;
  size_t last = current->iterations + limits.max_iter;
  double longest = 3;
  bool converged = false;
  for (size_t steps = 1; current->iterations < last && !converged && run_ok(em->run); steps++) {
    double before = current->loglik;
    progress_note(&em->run->progress, "EM iterations", current->iterations, last);
    converged = !try_step(em, &em->latest, prior ? -INFINITY : before) ||
                fabs(current->loglik - before) <= limits.tol * em->pass.blocks->total_weight;
    if (limits.accelerate && !prior && !converged && steps % 2 == 0 && current->iterations < last)
      longest = try_extrapolation(em, longest);
  }
  if (!run_ok(em->run)) return false;
  current->converged = converged;
  judge_degeneracy(&em->maximizer, &em->latest, em->pass.blocks->points, current);
  return run_ok(em->run);
}

bool em_score(Em *em) {
  Mixture *mixture = &em->current;
  if (!run_ok(em->run)) return false;
  double parameters = (double)count_parameters(mixture->covariance, mixture->k, mixture->features);
  gaussians_set(&em->gaussians, mixture, em->maximizer.spare);
  double certainty = pass_certainty(&em->pass, &em->gaussians, &em->spare);
  mixture->criteria[CRITERION_AIC] = -2 * mixture->loglik + 2 * parameters;
  mixture->criteria[CRITERION_BIC] =
      -2 * mixture->loglik + parameters * portable_log(em->pass.blocks->total_weight);
  mixture->criteria[CRITERION_ICL] = mixture->criteria[CRITERION_BIC] - 2 * certainty;
  return run_ok(em->run);
}
