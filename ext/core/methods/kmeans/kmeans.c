/* Picks a way to start by the data's shape, runs Lloyd's iterations, and keeps the best restart. */
#include "core/methods/kmeans/kmeans.h"

#include "core/methods/kmeans/lloyd.h"
#include "core/methods/kmeans/optimum.h"
#include "core/methods/kmeans/pairwise.h"
#include "core/methods/kmeans/search.h"
#include "core/methods/kmeans/tiny.h"

#include <string.h>

/* Up to this many cells (points × features), threads do better with a restart each than by sharing
 * every iteration. RESTARTS_AT_ONCE outcomes are then held at a time. */
enum { SMALL_INPUT_CELLS = 200000, RESTARTS_AT_ONCE = 32 };

/* Where a run of Lloyd's iterations ended. */
typedef struct Outcome {
  double cost;
  Partition partition; /* without distances, and not yet renumbered */
} Outcome;

typedef struct Job {
  const Space *space;
  const Points *points;
  const KmeansSettings *settings;
  size_t restarts;
  size_t first_restart;
  LloydIndex lloyd_index;
  Outcome outcomes[RESTARTS_AT_ONCE];
} Job;

/* Returns where to start, in the data's own units. */
static double *choose_start(Run *run, const Job *job, size_t restart) {
  const KmeansSettings *settings = job->settings;
  size_t features = job->points->features;
  Norm norm = job->space->rules.metric->norm;
  Random random = random_stream(settings->seed, restart);
  double *centers = run_alloc(run, settings->k, features * sizeof(double));
  if (!centers) return NULL;
  if (settings->k == job->points->count)
    for (size_t j = 0; j < settings->k; j++)
      points_copy_row(job->points, j, centers + j * features);
  else if (settings->textbook || settings->k == 1)
    seed_centers(run, job->points, norm, settings->seeding, &random, settings->k, centers);
  else if (features == 1)
    optimal_centers(run, job->points, norm, settings->k, centers);
  else if (suits_tiny(job->space, job->points, settings->k))
    search_tiny(run->resources.kernels, job->points, &random, settings->k, centers);
  else if (suits_pairwise(&job->lloyd_index, settings->k))
    search_pairwise(run, &job->lloyd_index, &random, settings->k, centers);
  else
    search_centers(run, &job->lloyd_index, &random, settings->k, centers);
  if (!run_ok(run)) return NULL;
  for (size_t j = 0; j < settings->k; j++) space_restore(job->space, centers + j * features);
  return centers;
}

static void run_restart(void *context, Run *run, size_t index) {
  Job *job = context;
  const KmeansSettings *settings = job->settings;
  size_t mark = run_mark(run);
  const double *start = settings->centers;
  if (!start) start = choose_start(run, job, job->first_restart + index);
  Lloyd *lloyd = lloyd_new(run, &job->lloyd_index, settings->k);
  if (!lloyd || !lloyd_report(lloyd, start, settings->k, settings->centers != NULL) ||
      !lloyd_iterate(lloyd, (Limits){settings->max_iter, settings->tol}))
    return;
  Outcome *outcome = &job->outcomes[index];
  outcome->cost = job->restarts > 1 ? lloyd_cost(lloyd) : 0;
  outcome->partition.iterations = lloyd->iterations;
  outcome->partition.was_cut_short = !lloyd->converged;
  memcpy(outcome->partition.labels, lloyd->state.labels, job->points->count * sizeof(uint32_t));
  memcpy(outcome->partition.centers, lloyd->reported,
         settings->k * job->points->features * sizeof(double));
  run_release(run, mark);
}

static Outcome outcome_new(Run *run, const Job *job) {
  size_t k = job->settings->k;
  return (Outcome){INFINITY,
                   {.k = k,
                    .labels = RUN_NEW(run, uint32_t, job->points->count),
                    .centers = run_alloc(run, k, job->points->features * sizeof(double))}};
}

/* The earliest restart wins a tie. */
static Partition best_of_restarts(Run *run, Job *job) {
  size_t cells = job->points->count * job->points->features;
  size_t at_once = smaller_size(job->restarts, cells <= SMALL_INPUT_CELLS ? RESTARTS_AT_ONCE : 1);
  Outcome best = outcome_new(run, job);
  for (size_t i = 0; i < at_once; i++) job->outcomes[i] = outcome_new(run, job);
  size_t mark = run_mark(run);
  bool compares = !job->settings->textbook || job->restarts > 1 || job->settings->tol > 0;
  lloyd_index_new(run, job->space, job->points, compares, &job->lloyd_index);
  for (; job->first_restart < job->restarts && run_ok(run); job->first_restart += at_once) {
    size_t count = smaller_size(at_once, job->restarts - job->first_restart);
    parallel_runs(run, count, 20000 + 100 * cells, true, run_restart, job);
    for (size_t i = 0; i < count && run_ok(run); i++) {
      Outcome outcome = job->outcomes[i];
      if (outcome.cost >= best.cost) continue;
      job->outcomes[i] = best;
      best = outcome;
    }
  }
  run_release(run, mark);
  for (size_t i = 0; i < at_once; i++) partition_free(run, &job->outcomes[i].partition);
  return best.partition;
}

bool kmeans_fit(Run *run, const Space *space, const Points *points, const KmeansSettings *settings,
                Partition *partition) {
  if (!run_ok(run)) return false;
  bool random_start =
      settings->textbook && !settings->centers && settings->seeding != SEEDING_EXTREME;
  Job job = {space, points, settings, .restarts = random_start ? settings->restarts : 1};
  *partition = best_of_restarts(run, &job);
  partition->is_numbered = settings->centers != NULL;
  return run_ok(run);
}
