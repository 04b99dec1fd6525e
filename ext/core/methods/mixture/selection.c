/* For each k, all the models share one set of starts. A large input is searched on a sample, and
 * only the best fit is then refined on all the points. */
#include "core/methods/mixture/selection.h"

#include "core/base/sort.h"
#include "core/methods/mixture/em.h"
#include "core/methods/mixture/starts.h"

#include <string.h>

/* Every start gets TRIAL_STEPS iterations, and one in STARTS_PER_FINALIST then runs to the end. Up
 * to SMALL_INPUT points, the default tolerance is tighter. Up to SMALL_MIXTURE_CELLS values, the
 * models are fitted side by side, one on each thread. */
enum { TRIAL_STEPS = 8, STARTS_PER_FINALIST = 4, SMALL_INPUT = 1000, SMALL_MIXTURE_CELLS = 400000 };
/* The tolerance on a sample, whose fit is only a start for all the points. */
#define SAMPLE_TOL 2e-5

static EmLimits limits_for(const MixtureData *data) {
  const MixtureOptions *options = data->options;
  double tol = options->tol >= 0 ? options->tol : data->blocks.points <= SMALL_INPUT ? 1e-9 : 1e-6;
  return (EmLimits){options->max_iter, tol, .accelerate = !options->start.chosen};
}

static bool fit_beats(const Mixture *fit, const Mixture *other) {
  return ranks_above(fit, -fit->loglik, other, -other->loglik);
}

static bool trial_precedes(const void *context, size_t a, size_t b) {
  const Mixture *trials = context;
  return fit_beats(&trials[a], &trials[b]);
}

static void keep_if_better(const Em *em, Mixture *best) {
  if (run_ok(em->run) && (best->loglik == -INFINITY || fit_beats(&em->current, best)))
    mixture_copy(best, &em->current);
}

/* Runs a few iterations from every start, and continues the best (emEM: Biernacki, Celeux and
 * Govaert, 2003). Those that collapse, or repeat the likelihood before, don't count as
 * finalists. */
static void race_starts(Em *em, const Starts *starts, size_t count, EmLimits limits,
                        Mixture *best) {
  Run *run = em->run;
  Mixture *trials = RUN_NEW(run, Mixture, count);
  uint32_t *order = RUN_NEW(run, uint32_t, count);
  size_t tried = 0;
  for (size_t i = 0; i < count && run_ok(run); i++)
    if (mixture_new(run, &trials[tried], best->covariance, best->k, best->features) &&
        em_start(em, &starts->statistics[i]) &&
        em_iterate(em, (EmLimits){smaller_size(TRIAL_STEPS, limits.max_iter), limits.tol, true}))
      mixture_copy(&trials[tried++], &em->current);
  if (!sort_indexes(run, order, tried, trial_precedes, trials)) return;
  for (size_t i = 0, places = larger_size(count / STARTS_PER_FINALIST, 1); i < tried && places > 0;
       i++) {
    const Mixture *trial = &trials[order[i]];
    if (i > 0 && (trial->collapsed || fabs(trial->loglik - trials[order[i - 1]].loglik) <
                                          1e-9 * em->pass.blocks->total_weight))
      continue;
    if (!em_resume(em, trial)) return;
    em->current.iterations = trial->iterations;
    if (!em_iterate(em, (EmLimits){limits.max_iter - trial->iterations, limits.tol, true})) return;
    places -= !em->current.collapsed;
    keep_if_better(em, best);
  }
}

static void run_every_start(Em *em, const Starts *starts, size_t count, EmLimits limits,
                            Mixture *best) {
  for (size_t i = 0; i < count && run_ok(em->run); i++)
    if (em_start(em, &starts->statistics[i]) && em_iterate(em, limits)) keep_if_better(em, best);
}

/* `best` is a new mixture of the wanted model and k. */
static void fit_from_starts(Run *run, const MixtureData *data, const Starts *starts,
                            Mixture *best) {
  size_t mark = run_mark(run);
  size_t count = ignores_units(best->covariance) ? starts->unit_free : starts->count;
  bool prior = data->options->prior;
  EmLimits limits = limits_for(data);
  EmLimits search = starts->sampled ? (EmLimits){100, SAMPLE_TOL, true} : limits;
  Em em;
  if (!em_new(run, &em, &starts->sample, &data->whole, best->covariance, best->k, prior)) return;
  (limits.accelerate && count > 1 ? race_starts : run_every_start)(&em, starts, count, search,
                                                                   best);
  if (starts->sampled) {
    run_release(run, mark);
    if (em_new(run, &em, &data->blocks, &data->whole, best->covariance, best->k, prior) &&
        em_resume(&em, best))
      em_iterate(&em, limits);
  } else if (run_ok(run)) {
    mixture_copy(&em.current, best);
  }
  if (em_score(&em)) mixture_copy(best, &em.current);
  run_release(run, mark);
}

typedef struct Selecting {
  const MixtureData *data;
  Starts starts;
  Mixture *fits; /* of the k in progress */
} Selecting;

static void fit_one_model(void *context, Run *run, size_t index) {
  const Selecting *work = context;
  fit_from_starts(run, work->data, &work->starts, &work->fits[index]);
}

static void fit_models(Run *run, const MixtureData *data, Mixture *fits, size_t count) {
  size_t mark = run_mark(run);
  size_t cells = data->blocks.points * data->blocks.features;
  Selecting work = {.data = data, .fits = fits};
  if (!starts_new(run, data, fits->k, &work.starts)) return;
  parallel_runs(run, count, 200 * fits->k * (cells + 1000), cells <= SMALL_MIXTURE_CELLS,
                fit_one_model, &work);
  run_release(run, mark);
}

/* With one feature every model is E or V, and with more those two are tied and full. */
static unsigned models_for(unsigned wanted, size_t features) {
  unsigned models = 0;
  for (unsigned i = 0; i < COVARIANCE_COUNT; i++) {
    if (!(wanted >> i & 1)) continue;
    bool equal = structure_of((Covariance)i).volume == 'E';
    if (features == 1)
      models |= 1U << (equal ? COVARIANCE_E : COVARIANCE_V);
    else
      models |= 1U << (i < COVARIANCE_E ? i : equal ? COVARIANCE_EEE : COVARIANCE_VVV);
  }
  return models;
}

static bool plan_fits(Run *run, const Dataset *dataset, const Request *request, unsigned models,
                      Selection *selection) {
  size_t distinct = points_distinct(&dataset->points);
  size_t least = request->k ? request->k : request->k_min;
  size_t most = request->k ? request->k : smaller_size(request->k_max, distinct);
  *selection = (Selection){0};
  if (!check_k(run, least, distinct, dataset->space.rules.metric)) return false;
  if (!check_k_range(run, least, most)) return false;
  selection->fits =
      run_alloc(run, most - least + 1, (size_t)__builtin_popcount(models) * sizeof(Mixture));
  for (size_t k = least; k <= most && run_ok(run); k++)
    for (unsigned i = 0; i < COVARIANCE_COUNT; i++)
      if (models >> i & 1)
        mixture_new(run, &selection->fits[selection->count++], (Covariance)i, k,
                    dataset->points.features);
  return selection->fits && run_ok(run);
}

bool select_mixtures(Run *run, const Dataset *dataset, const Request *request,
                     Selection *selection) {
  const MixtureOptions *options = request->settings;
  unsigned models = models_for(covariances_to_try(options, !request->k), dataset->points.features);
  size_t per_k = (size_t)__builtin_popcount(models);
  if (!plan_fits(run, dataset, request, models, selection)) return false;
  if ((selection->count > 1 || options->prior) && dataset->points.count > 1 &&
      points_total_weight(&dataset->points) < 2)
    return run_fail(run, "the weights add up to less than 2, but criteria, tests and priors count "
                         "them as rows; multiply them so that they add up to the number of rows");
  size_t mark = run_mark(run);
  MixtureData data;
  bool diagonal = true;
  for (size_t i = 0; i < per_k; i++) diagonal &= is_diagonal(selection->fits[i].covariance);
  mixture_data_new(run, dataset, request, diagonal, &data);
  for (size_t first = 0; first < selection->count && run_ok(run); first += per_k)
    fit_models(run, &data, selection->fits + first, per_k);
  run_release(run, mark);
  for (size_t i = 1; i < selection->count && run_ok(run); i++) {
    const Mixture *fit = &selection->fits[i];
    const Mixture *best = &selection->fits[selection->best];
    if (ranks_above(fit, fit->criteria[options->criterion], best,
                    best->criteria[options->criterion]))
      selection->best = i;
  }
  return run_ok(run);
}
