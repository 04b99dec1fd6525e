/* The bootstrap likelihood-ratio test for the number of components (McLachlan, 1987). The
 * statistic's null distribution is not χ², so it is simulated from the fit with k components. */
#include "core/base/parallel.h"
#include "core/methods/mixture/selection.h"

/* Replicates of up to SMALL_REPLICATE_CELLS values run side by side, one on each thread. One whose
 * fit is degenerate is drawn again, up to REDRAWS times in all. */
enum { SMALL_REPLICATE_CELLS = 400000, REDRAWS = 5 };

typedef struct Bootstrap {
  Request request; /* for k and k + 1 */
  const Mixture *null;
  size_t rows, replicates;
  double *statistics;
} Bootstrap;

/* 2·(L₁ − L₀), but at least 0, as the larger model contains the smaller. NaN if degenerate. */
static double likelihood_ratio(const Selection *pair) {
  if (pair->count < 2 || pair->fits[0].degenerate || pair->fits[1].degenerate) return NAN;
  return larger(2 * (pair->fits[1].loglik - pair->fits[0].loglik), 0);
}

/* A replicate gets the same search as the data did, so that the two are comparable. */
static void run_replicate(void *context, Run *run, size_t index) {
  const Bootstrap *work = context;
  Random random = random_stream(work->request.seed + work->null->k, index);
  work->statistics[index] = NAN;
  for (int draw = 0; draw < REDRAWS && isnan(work->statistics[index]) && run_ok(run); draw++) {
    size_t mark = run_mark(run);
    Table table = {0};
    Dataset dataset;
    Selection pair;
    if (mixture_simulate(run, work->null, work->rows, &random, &table.rows) &&
        dataset_build(run, &table, &(SpaceRules){.metric = &euclidean_metric}, &dataset) &&
        select_mixtures(run, &dataset, &work->request, &pair))
      work->statistics[index] = likelihood_ratio(&pair);
    run_release(run, mark);
  }
}

static double bootstrap_p(Run *run, Bootstrap *work, double statistic) {
  size_t replicates = work->replicates;
  size_t cells = work->rows * work->null->features;
  work->statistics = RUN_NEW(run, double, replicates);
  parallel_runs(run, replicates, 1000 * (cells + 1000), cells <= SMALL_REPLICATE_CELLS,
                run_replicate, work);
  double usable = 0;
  double above = 0;
  for (size_t i = 0; i < replicates && run_ok(run); i++) {
    usable += !isnan(work->statistics[i]);
    above += work->statistics[i] >= statistic;
  }
  return (1 + above) / (1 + usable);
}

size_t test_components(Run *run, const Dataset *dataset, const Request *request, size_t replicates,
                       double level, RatioTest **tests) {
  MixtureOptions options = *(const MixtureOptions *)request->settings;
  options.covariances = covariances_to_try(&options, false);
  size_t distinct = points_distinct(&dataset->points);
  double rows = larger(rint(points_total_weight(&dataset->points)), (double)distinct);
  size_t count = 0;
  *tests = NULL;
  if (options.covariances & (options.covariances - 1))
    run_fail(run, "the test is within one covariance model; name just one");
  if (rows > MAX_ROWS) run_fail(run, "the weights add up to more rows than can be simulated");
  if (request->k_min >= request->k_max)
    run_fail(run, "\"k_max\" must be above \"k_min\", as k is tested against k + 1");
  check_k(run, request->k_min + 1, distinct, dataset->space.rules.metric);
  for (size_t k = request->k_min; k < smaller_size(request->k_max, distinct) && run_ok(run); k++) {
    if (!run_reserve(run, tests, count + 1, sizeof **tests)) break;
    size_t mark = run_mark(run);
    Bootstrap work = {.request = *request, .rows = (size_t)rows, .replicates = replicates};
    work.request.settings = &options;
    work.request.k_min = k;
    work.request.k_max = k + 1;
    Selection pair;
    if (!select_mixtures(run, dataset, &work.request, &pair)) break;
    work.null = &pair.fits[0];
    double statistic = likelihood_ratio(&pair);
    double p = isnan(statistic) ? NAN : bootstrap_p(run, &work, statistic);
    (*tests)[count++] = (RatioTest){k, statistic, p};
    run_release(run, mark);
    if (!(p <= level)) break;
  }
  return run_ok(run) ? count : 0;
}
