/* The search for medoids. Small inputs get PAM (pam.h) and a few random starts, each improved by
 * swaps (swap.h). On large ones each start runs on a sample. The most central points of all their
 * clusters form a pool, the best starts (the "finalists") are improved by swaps within that pool,
 * and the best of those by swaps with every point.
 *
 * With the option "sample", a whole search runs on each sample, and the medoids with the least cost
 * on all the points are kept, as in CLARA (Kaufman and Rousseeuw, 1990). */
#include "core/base/parallel.h"
#include "core/base/sort.h"
#include "core/base/union_find.h"
#include "core/methods/medoids/medoids.h"
#include "core/methods/medoids/pam.h"
#include "core/methods/medoids/swap.h"

#include <string.h>

enum {
  SMALLEST_START_SAMPLE = MOST_PAM_POINTS / 2,
  USUAL_STARTS = 12,       /* when starts run on samples */
  AGREEING_STARTS = 3,     /* if the first so many tie, no more are run */
  SMALL_INPUT_STARTS = 9,  /* when starts run on all the points */
  CACHED_PER_FEATURE = 90, /* distances are cached up to (this + 4k) points per feature */
  MOST_CACHED = 8000,      /* and up to this many in all */
  GATHERED_FEATURES = 48,  /* with more, even scattered pairs are read from the cache */
  START_PAIRS = 16000000,  /* the budget for starts × (points in a start)² */
  START_SAMPLE_PER_MEDOID = 30,
  FEWEST_MEDOID_STARTS = 2,
  FEWEST_FINALISTS = 6,
  POOLED_PER_CLUSTER = 3,     /* central points that each cluster adds to the pool */
  MOST_REFERENCE_POINTS = 96, /* members against which centrality is estimated */
  POINTS_PER_TRIAL = 6,       /* the budget for finalists × pool size is points / this */
  DEFAULT_SAMPLES = 5,        /* with the option "sample" */
  SMALL_SEARCH_CELLS = 400000 /* up to this points × features, each thread takes a start */
};

typedef struct MedoidSearch {
  const Measure *measure;
  Measure for_swaps; /* the same, laid out or cached */
  size_t first_start;
  size_t k;
  uint64_t seed;
  size_t sample; /* 0 if each start takes every point */
  bool nests;    /* each sample gets a whole search, not one start */
  InclusionProbabilities probabilities;
  uint32_t *medoids; /* per start */
  double *costs;
  uint32_t *order;
  Pool pool;
  bool *pooled;
} MedoidSearch;

static void find_medoids(Run *run, const Measure *measure, const MedoidSettings *settings,
                         uint32_t *medoids);

/* Caches the distance matrix if that should pay, and otherwise lays out the points. Reading a
 * distance from memory costs as much as computing one of a few features, and more medoids take more
 * passes. */
static bool prepare_for_swaps(Run *run, Measure *measure, size_t k) {
  size_t count = measure->points.count;
  size_t features = measure->points.features;
  bool caches =
      count <= MOST_PAM_POINTS ||
      (features > 8 && count <= smaller_size((CACHED_PER_FEATURE + 4 * k) * features, MOST_CACHED));
  return (caches ? measure_cache : measure_lay_out)(run, measure);
}

/* Returns the cost. */
static double start_at_random(Run *run, const Measure *measure, size_t k, Random *random,
                              uint32_t *medoids) {
  return spread_points(run, measure, k, random, medoids)
             ? swap_medoids(run, measure, k, NULL, medoids)
             : 0;
}

static double label_by_medoids(Run *run, const Measure *measure, size_t k, const uint32_t *medoids,
                               uint32_t *labels) {
  Representatives representatives;
  double *distances = RUN_NEW(run, double, measure->points.count);
  if (!representatives_new(run, &representatives, k, k)) return 0;
  memcpy(representatives.points, medoids, k * sizeof *medoids);
  representatives_make_single(&representatives);
  return label_by_representatives(run, measure, &representatives, labels, distances);
}

/* The measure to use for scattered pairs. Those take longer to fetch from a large matrix than to
 * compute, unless there are many features. */
static const Measure *for_scattered(const MedoidSearch *search) {
  return search->measure->points.features > GATHERED_FEATURES ? &search->for_swaps
                                                              : search->measure;
}

/* Adds each cluster's most central members to the pool, by their total distance to an evenly spaced
 * subset of the cluster. */
static void add_central_to_pool(Run *run, MedoidSearch *search, const uint32_t *medoids) {
  size_t points = search->measure->points.count;
  size_t mark = run_mark(run);
  const uint32_t *labels = nearest_targets(run, &search->for_swaps, search->k, medoids);
  double *totals = RUN_NEW(run, double, points);
  if (!run_ok(run)) return;
  Members members = list_members(run, labels, points, search->k);
  for (size_t j = 0; j < search->k && run_ok(run); j++) {
    PointList cluster = members_of(&members, j);
    if (!total_distances(run, for_scattered(search), cluster, cluster,
                         divide_up(cluster.count, MOST_REFERENCE_POINTS), totals))
      return;
    for (size_t rank = 0; rank < smaller_size(POOLED_PER_CLUSTER, cluster.count); rank++) {
      size_t best = 0;
      for (size_t i = 1; i < cluster.count; i++) best = totals[i] < totals[best] ? i : best;
      totals[best] = INFINITY;
      uint32_t central = cluster.points[best];
      if (!search->pooled[central]) search->pool.points[search->pool.count++] = central;
      search->pooled[central] = true;
    }
  }
  run_release(run, mark);
}

/* A search inside a sample takes no samples that nest again, so the recursion is two deep. */
static void run_start(void *context, Run *run, size_t index) {
  const MedoidSearch *search = context;
  index += search->first_start;
  Random random = random_stream(search->seed, index);
  uint32_t *medoids = search->medoids + index * search->k;
  if (!search->sample) {
    search->costs[index] =
        index == 0 && suits_pam(search->measure->points.count, search->k)
            ? pam_medoids(run, &search->for_swaps, search->k, medoids)
            : start_at_random(run, &search->for_swaps, search->k, &random, medoids);
    return;
  }
  size_t mark = run_mark(run);
  Draw draw;
  Measure part;
  if (!draw_points(run, &search->measure->points, &search->probabilities, &random, &draw) ||
      !measure_of_draw(run, for_scattered(search), &draw, &part))
    return;
  if (draw.count < search->k)
    run_fail(run, "the option \"sample\" is too small for k = %zu; raise it", search->k);
  if (search->nests)
    find_medoids(run, &part, &(MedoidSettings){.k = search->k, .seed = random_bits(&random)},
                 medoids);
  else if (prepare_for_swaps(run, &part, search->k))
    start_at_random(run, &part, search->k, &random, medoids);
  for (size_t j = 0; j < search->k && run_ok(run); j++) medoids[j] = draw.points[medoids[j]];
  uint32_t *labels = RUN_NEW(run, uint32_t, search->measure->points.count);
  if (run_ok(run))
    search->costs[index] = label_by_medoids(run, &search->for_swaps, search->k, medoids, labels);
  run_release(run, mark);
}

static void swap_within_pool(void *context, Run *run, size_t rank) {
  const MedoidSearch *search = context;
  size_t index = search->order[rank];
  search->costs[index] = swap_medoids(run, &search->for_swaps, search->k, &search->pool,
                                      search->medoids + index * search->k);
}

static bool run_and_rank(Run *run, MedoidSearch *search, RunTask *task, size_t count,
                         size_t starts) {
  const Points *points = &search->for_swaps.points;
  bool are_small = points->count * points->features <= SMALL_SEARCH_CELLS && !search->nests;
  return parallel_runs(run, count, 20000 + points->count * smaller_size(8 * points->count, 2000),
                       are_small, task, search) &&
         sort_by_value(run, search->order, starts, search->costs);
}

/* Drops the repeats among the best `count` starts, taking equal costs to mean equal medoids.
 * Returns how many are left. */
static size_t drop_repeats(MedoidSearch *search, size_t count) {
  uint32_t *order = search->order;
  size_t kept = 1;
  for (size_t rank = 1; rank < count; rank++)
    if (search->costs[order[rank]] != search->costs[order[kept - 1]]) order[kept++] = order[rank];
  return kept;
}

static bool pool_from_best(Run *run, MedoidSearch *search, size_t count) {
  search->pool.tried = search->pool.count;
  for (size_t rank = 0; rank < count && run_ok(run); rank++)
    add_central_to_pool(run, search, search->medoids + search->order[rank] * search->k);
  return run_ok(run);
}

/* Two rounds of swaps within the pool. The first costs about as much as one pass of swaps over all
 * the points. The clusters that it finds then add to the pool for the second. */
static bool refine_starts(Run *run, MedoidSearch *search, size_t starts) {
  size_t points = search->measure->points.count;
  search->pool.points = RUN_NEW(run, uint32_t, points);
  search->pooled = RUN_ZEROED(run, bool, points);
  if (!pool_from_best(run, search, starts)) return false;
  size_t affordable = points / (POINTS_PER_TRIAL * search->pool.count);
  size_t finalists = smaller_size(starts, larger_size(FEWEST_FINALISTS, affordable));
  if (!run_and_rank(run, search, swap_within_pool, finalists, starts)) return false;
  finalists = drop_repeats(search, finalists);
  if (!pool_from_best(run, search, finalists)) return false;
  return search->pool.tried == search->pool.count ||
         run_and_rank(run, search, swap_within_pool,
                      smaller_size(finalists, larger_size(FEWEST_FINALISTS, finalists / 2)),
                      starts);
}

/* Samples half by weight and half uniformly, so that heavy rows cannot crowd out the rest. */
static bool plan_samples(Run *run, const Points *points, size_t size,
                         InclusionProbabilities *probabilities) {
  double total = points_total_weight(points);
  double *importance = RUN_NEW(run, double, points->count);
  for (size_t i = 0; importance && i < points->count; i++)
    importance[i] = points_weight(points, i) / total + 1 / (double)points->count;
  return importance &&
         inclusion_probabilities_new(run, points->count, importance, size, probabilities);
}

static void find_most_central(Run *run, const Measure *measure, uint32_t *medoid) {
  size_t count = measure->points.count;
  uint32_t *all = union_find_new(run, count);
  double *totals = RUN_NEW(run, double, count);
  PointList list = {all, count};
  if (run_ok(run) && total_distances(run, measure, list, list, 1, totals) &&
      sort_by_value(run, all, count, totals))
    *medoid = all[0];
}

static size_t count_starts(const MedoidSearch *search, const MedoidSettings *settings) {
  if (settings->restarts || search->nests)
    return settings->restarts ? settings->restarts : DEFAULT_SAMPLES;
  size_t size = search->sample ? search->sample : search->measure->points.count;
  size_t wanted = search->sample ? USUAL_STARTS : SMALL_INPUT_STARTS;
  return larger_size(FEWEST_MEDOID_STARTS, smaller_size(START_PAIRS / size / size, wanted));
}

/* With `may_stop`, skips the other starts if the first few reach the same cost. */
static bool run_starts(Run *run, MedoidSearch *search, size_t starts, bool may_stop) {
  size_t first = may_stop ? smaller_size(starts, AGREEING_STARTS) : starts;
  if (!run_and_rank(run, search, run_start, first, first)) return false;
  if (search->costs[search->order[first - 1]] == search->costs[search->order[0]]) return true;
  search->first_start = first;
  return run_and_rank(run, search, run_start, starts - first, starts);
}

static void find_medoids(Run *run, const Measure *measure, const MedoidSettings *settings,
                         uint32_t *medoids) {
  size_t k = settings->k;
  size_t count = measure->points.count;
  size_t size = larger_size(SMALLEST_START_SAMPLE, START_SAMPLE_PER_MEDOID * k);
  bool nests = settings->sample > 0 && settings->sample < count;
  MedoidSearch search = {measure,
                         *measure,
                         0,
                         k,
                         settings->seed,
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
  if (search.sample) plan_samples(run, &measure->points, search.sample, &search.probabilities);
  if ((!nests && !prepare_for_swaps(run, &search.for_swaps, k)) ||
      !run_starts(run, &search, starts, !search.sample && !settings->restarts))
    return;
  bool unfinished = search.sample && !nests;
  if (unfinished && !refine_starts(run, &search, starts)) return;
  memcpy(medoids, search.medoids + search.order[0] * k, k * sizeof *medoids);
  if (unfinished) swap_medoids(run, &search.for_swaps, k, NULL, medoids);
}

bool kmedoids_fit(Run *run, const Dataset *dataset, const MedoidSettings *settings,
                  MedoidFit *fit) {
  size_t count = dataset->points.count;
  Measure measure = measure_of(run, dataset);
  Representatives *medoids = RUN_NEW(run, Representatives, 1);
  if (!medoids || !representatives_new(run, medoids, settings->k, settings->k)) return false;
  size_t mark = run_mark(run);
  if (settings->known)
    memcpy(medoids->points, settings->known, settings->k * sizeof *settings->known);
  else
    find_medoids(run, &measure, settings, medoids->points);
  run_release(run, mark);
  representatives_make_single(medoids);
  *fit =
      (MedoidFit){medoids, RUN_NEW(run, uint32_t, count), .distances = RUN_NEW(run, double, count)};
  if (run_ok(run) && representatives_sort(run, &measure, medoids))
    label_by_representatives(run, &measure, medoids, fit->labels, fit->distances);
  return run_ok(run);
}
