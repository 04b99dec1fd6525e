/* The search for medoids. Small inputs get many starts of FasterPAM. On large ones the starts run
 * on samples, the best of them settle among nearby points, and the winner faces every swap. */
#include "core/base/forest.h"
#include "core/base/parallel.h"
#include "core/base/sort.h"
#include "core/medoids/medoids.h"
#include "core/medoids/swap.h"

#include <string.h>

enum {
  FEWEST_STARTS = 8,
  MOST_STARTS = 64,
  START_PAIRS = 8000000,
  SMALLEST_START_SAMPLE = 800,
  START_SAMPLE_PER_MEDOID = 30,
  FINALISTS = 4,
  SHORTLIST = 12,
  DEFAULT_SAMPLES = 5,
  SMALL_SEARCH_CELLS = 400000
};

typedef struct MedoidSearch {
  Measure *measure;
  size_t k;
  uint64_t seed;
  size_t sample; /* 0 if each start takes every point */
  bool nests;    /* each sample gets a whole search, not one start */
  double *importance;
  uint32_t *medoids; /* per start */
  double *costs;
  uint32_t *order;
} MedoidSearch;

static void find_medoids(Run *run, Measure *measure, const MedoidSettings *settings,
                         uint32_t *medoids);

static void start_on(Run *run, const MedoidSearch *search, const Measure *measure, Random *random,
                     uint32_t *medoids, double *cost) {
  if (spread_points(run, measure, search->k, random, medoids))
    *cost = swap_medoids(run, measure, search->k, 0, medoids);
}

static double cost_of_medoids(Run *run, const MedoidSearch *search, const uint32_t *medoids) {
  size_t count = search->measure->points.count;
  Representatives representatives;
  uint32_t *labels = RUN_NEW(run, uint32_t, count);
  double *distances = RUN_NEW(run, double, count);
  if (!representatives_new(run, &representatives, search->k, search->k)) return 0;
  memcpy(representatives.points, medoids, search->k * sizeof *medoids);
  representatives_make_single(&representatives);
  return label_by_representatives(run, search->measure, &representatives, labels, distances);
}

/* A search inside a sample takes no samples that nest again, so the recursion is two deep. */
static void run_start(void *context, Run *run, size_t index) {
  const MedoidSearch *search = context;
  Random random = random_stream(search->seed, index);
  uint32_t *medoids = search->medoids + index * search->k;
  if (!search->sample) {
    start_on(run, search, search->measure, &random, medoids, &search->costs[index]);
    return;
  }
  size_t mark = run_mark(run);
  Draw draw;
  Measure part;
  if (!draw_points(run, &search->measure->points, search->importance, search->sample, &random,
                   &draw) ||
      !measure_of_draw(run, search->measure, &draw, &part))
    return;
  if (draw.count < search->k)
    run_fail(run, "the option \"sample\" is too small for k = %zu; raise it", search->k);
  if (search->nests)
    find_medoids(run, &part, &(MedoidSettings){.k = search->k, .seed = random_bits(&random)},
                 medoids);
  else if (measure_lay_out(run, &part))
    start_on(run, search, &part, &random, medoids, &search->costs[index]);
  for (size_t j = 0; j < search->k && run_ok(run); j++) medoids[j] = draw.points[medoids[j]];
  if (run_ok(run)) search->costs[index] = cost_of_medoids(run, search, medoids);
  run_release(run, mark);
}

static void settle_finalist(void *context, Run *run, size_t rank) {
  const MedoidSearch *search = context;
  size_t index = search->order[rank];
  search->costs[index] =
      swap_medoids(run, search->measure, search->k, SHORTLIST, search->medoids + index * search->k);
}

static bool run_and_rank(Run *run, MedoidSearch *search, RunTask *task, size_t count,
                         size_t starts) {
  const Points *points = &search->measure->points;
  if (count > 1 && points->count * points->features <= SMALL_SEARCH_CELLS && !search->nests)
    parallel_runs(run, count, 20000 + 2000 * points->count, task, search);
  else
    for (size_t i = 0; i < count && run_ok(run); i++) task(search, run, i);
  return run_ok(run) && sort_by_value(run, search->order, starts, search->costs);
}

/* Half by weight and half evenly, so that heavy rows cannot crowd out the rest. */
static double *sampling_importance(Run *run, const Points *points) {
  double total = points_total_weight(points);
  double *importance = RUN_NEW(run, double, points->count);
  for (size_t i = 0; importance && i < points->count; i++)
    importance[i] = points_weight(points, i) / total + 1 / (double)points->count;
  return importance;
}

static void find_most_central(Run *run, const Measure *measure, uint32_t *medoid) {
  size_t count = measure->points.count;
  uint32_t *all = forest_new(run, count);
  double *totals = RUN_NEW(run, double, count);
  if (run_ok(run) && total_distances(run, measure, all, count, totals) &&
      sort_by_value(run, all, count, totals))
    *medoid = all[0];
}

static size_t count_starts(const MedoidSearch *search, const MedoidSettings *settings) {
  if (settings->restarts || search->nests)
    return settings->restarts ? settings->restarts : DEFAULT_SAMPLES;
  size_t size = search->sample ? search->sample : search->measure->points.count;
  return larger_size(FEWEST_STARTS,
                     smaller_size(START_PAIRS / size / size,
                                  smaller_size(MOST_STARTS, 4 * search->k * search->k)));
}

static void find_medoids(Run *run, Measure *measure, const MedoidSettings *settings,
                         uint32_t *medoids) {
  size_t k = settings->k;
  size_t count = measure->points.count;
  size_t size = larger_size(SMALLEST_START_SAMPLE, START_SAMPLE_PER_MEDOID * k);
  bool nests = settings->sample > 0 && settings->sample < count;
  MedoidSearch search = {measure, k, settings->seed,
                         nests              ? settings->sample
                         : count > 2 * size ? size
                                            : 0,
                         .nests = nests};
  for (uint32_t j = 0; j < k && run_ok(run); j++) medoids[j] = j;
  if (k == 1 && !nests) find_most_central(run, measure, medoids);
  if (k == count || (k == 1 && !nests)) return;
  size_t starts = count_starts(&search, settings);
  search.medoids = run_alloc(run, starts, k * sizeof(uint32_t));
  search.costs = RUN_NEW(run, double, starts);
  search.order = RUN_NEW(run, uint32_t, starts);
  if (search.sample) search.importance = sampling_importance(run, &measure->points);
  if ((!nests && !measure_lay_out(run, measure)) ||
      !run_and_rank(run, &search, run_start, starts, starts))
    return;
  bool unfinished = search.sample && !nests;
  if (unfinished &&
      !run_and_rank(run, &search, settle_finalist, smaller_size(starts, FINALISTS), starts))
    return;
  memcpy(medoids, search.medoids + search.order[0] * k, k * sizeof *medoids);
  if (unfinished) swap_medoids(run, measure, k, 0, medoids);
}

bool kmedoids_fit(Run *run, const Dataset *dataset, const MedoidSettings *settings,
                  Partition *partition) {
  size_t count = dataset->points.count;
  Measure measure = measure_of(run, dataset);
  Representatives *medoids = RUN_NEW(run, Representatives, 1);
  if (!medoids || !representatives_new(run, medoids, settings->k, settings->k)) return false;
  size_t mark = run_mark(run);
  find_medoids(run, &measure, settings, medoids->points);
  run_release(run, mark);
  representatives_make_single(medoids);
  *partition = (Partition){.k = settings->k,
                           .labels = RUN_NEW(run, uint32_t, count),
                           .distances = RUN_NEW(run, double, count),
                           .converged = true,
                           .representatives = medoids,
                           .sampled = settings->sample < count ? settings->sample : 0};
  if (run_ok(run) && representatives_sort(run, &measure, medoids))
    label_by_representatives(run, &measure, medoids, partition->labels, partition->distances);
  return run_ok(run);
}
