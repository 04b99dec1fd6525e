/* A "chain" is an independent run of k-means++ and then breathing k-means (breathing.h). On large
 * inputs each chain has its own summary (a weighted sample, summary.h), so that no one sample's
 * noise decides. Their results are refined by Lloyd's iterations on ever larger shared summaries,
 * and the worse ones are dropped each time. Unless they all agreed, breathing k-means then
 * continues from the best on all the points. */
#include "core/methods/kmeans/search.h"

#include "core/methods/kmeans/breathing.h"
#include "core/methods/kmeans/seeding.h"
#include "core/methods/kmeans/summary.h"

#include <string.h>

/* These were tuned on overlapping, uniform, skewed and real data, where many short chains beat a
 * few long ones. */
enum {
  FEWEST_CHAINS = 4,
  MOST_CHAINS = 32,
  SUMMARY_PER_CENTER = 60, /* the fewest points per centre in a chain's summary */
  SMALLEST_SUMMARY = 1000,
  SUMMARY_GROWTH = 8, /* from one shared summary's size to the next */
  MOST_BREATHS = 32,
  POLISHED_CLUSTER_SIZE = 2000, /* below this mean size, `polish` runs */
  SMALL_LEVEL_CELLS = 400000    /* up to this points × features, each thread takes a chain */
};
/* Relative tolerances on the cost, in the first round and in later ones. */
#define COARSE_TOL 1e-4
#define FINE_TOL 2e-5
/* The number of chains or breaths is cut so that one pass for each fits in this many operations. */
#define PASS_BUDGET 2e10

typedef struct Search {
  const LloydIndex *whole;
  const Points *points;
  Norm norm;
  size_t k;
  Random *random;
  double *importance; /* NULL if there are too few points to summarize */
  size_t chains;
  Solution solutions[MOST_CHAINS];
  bool unanimous; /* independent chains have all reached one solution */

  /* The round in progress. */
  const LloydIndex *level;
  InclusionProbabilities probabilities; /* of the chains' own summaries */
  size_t summary_size;
  Effort effort;
  uint64_t seed;
} Search;

static void start_chain(void *context, Run *run, size_t chain) {
  Search *search = context;
  Solution *solution = &search->solutions[chain];
  Random random = random_stream(search->seed, chain);
  size_t mark = run_mark(run);
  Points summary = {0};
  LloydIndex own;
  if (search->importance &&
      !summarize_points(run, search->points, &search->probabilities, &random, &summary))
    return;
  const LloydIndex *level = summary.count > search->k ? &own : search->whole;
  if (level == &own && !lloyd_index_new(run, search->whole->space, &summary, true, &own)) return;
  seed_centers(run, level->points, search->norm, SEEDING_KMEANS_PLUS_PLUS, &random, search->k,
               solution->centers);
  breathe(run, level, search->k, search->effort, &random, solution);
  run_release(run, mark);
}

static void continue_chain(void *context, Run *run, size_t chain) {
  Search *search = context;
  Random random = random_stream(search->seed, chain);
  breathe(run, search->level, search->k, search->effort, &random, &search->solutions[chain]);
}

static void run_round(Run *run, Search *search, RunTask *task, size_t points, Effort effort) {
  size_t cells = points * search->points->features;
  search->effort = effort;
  search->seed = random_bits(search->random);
  for (size_t i = 0; i < search->chains; i++)
    if (!search->solutions[i].centers)
      search->solutions[i].centers =
          run_alloc(run, search->k, search->points->features * sizeof(double));
  parallel_runs(run, search->chains, (1 + effort.breaths) * 30 * (cells + 8 * points),
                cells <= SMALL_LEVEL_CELLS, task, search);
}

/* Keeps the best `count` solutions, in order. Costs within the tolerance count as one solution. */
static void keep_best(Search *search, size_t count) {
  Solution *solutions = search->solutions;
  size_t kept = 0;
  for (size_t i = 0; i < search->chains && kept < count; i++) {
    for (size_t other = i + 1; other < search->chains; other++) {
      if (solutions[other].cost >= solutions[i].cost) continue;
      Solution better = solutions[other];
      solutions[other] = solutions[i];
      solutions[i] = better;
    }
    if (kept == 0 || solutions[i].cost > solutions[kept - 1].cost * (1 + search->effort.tol))
      solutions[kept++] = solutions[i];
  }
  search->chains = kept;
}

static void settle_on(Run *run, Search *search, const LloydIndex *level, Effort effort,
                      size_t survivors) {
  search->level = level;
  run_round(run, search, continue_chain, level->points->count, effort);
  if (!run_ok(run)) return;
  size_t agreeing = 0;
  for (size_t i = 0; i < search->chains; i++)
    agreeing += fabs(search->solutions[i].cost - search->solutions[0].cost) <=
                effort.tol * search->solutions[0].cost;
  search->unanimous |= agreeing == search->chains && agreeing >= FEWEST_CHAINS;
  keep_best(search, survivors);
}

/* As many as are wanted, unless that many passes over this many points exceed the budget. */
static size_t affordable(const Search *search, size_t points, size_t wanted) {
  double pass = (double)points * (double)search->k * (double)(search->points->features + 8);
  return (size_t)larger(1, smaller(PASS_BUDGET / pass, (double)wanted));
}

static Effort long_effort(const Search *search, double tol) {
  size_t breaths =
      affordable(search, search->points->count, smaller_size(8 + search->k / 4, MOST_BREATHS));
  return (Effort){larger_size(breaths, 2), smaller_size(2 * search->k - 2, 6), tol};
}

/* Runs the chains on all the points. With many centres their costs vary less, so fewer are run. */
static void search_directly(Run *run, Search *search) {
  size_t wanted = search->k <= 50 ? FEWEST_CHAINS : search->k <= 100 ? 2 : 1;
  search->chains = affordable(search, MOST_BREATHS * search->points->count, wanted);
  run_round(run, search, start_chain, search->points->count, long_effort(search, COARSE_TOL));
}

static void settle_on_summary(Run *run, Search *search, size_t size) {
  size_t mark = run_mark(run);
  InclusionProbabilities probabilities;
  Points summary;
  LloydIndex level;
  if (inclusion_probabilities_new(run, search->points->count, search->importance, size,
                                  &probabilities) &&
      summarize_points(run, search->points, &probabilities, search->random, &summary) &&
      summary.count > search->k &&
      lloyd_index_new(run, search->whole->space, &summary, true, &level))
    settle_on(run, search, &level, (Effort){.tol = FINE_TOL}, larger_size(2, search->chains / 3));
  run_release(run, mark);
}

static void search_by_summaries(Run *run, Search *search) {
  size_t count = search->points->count;
  size_t size = search->summary_size;
  Effort exploring = {smaller_size(2 + search->k / 4, MOST_BREATHS), 2, COARSE_TOL};
  size_t chains = smaller_size(count / size / 2 * 2, FEWEST_CHAINS + 2 * search->k);
  chains = larger_size(FEWEST_CHAINS, smaller_size(chains, MOST_CHAINS));
  search->chains = affordable(search, exploring.breaths * size, chains);
  if (!inclusion_probabilities_new(run, count, search->importance, size, &search->probabilities))
    return;
  run_round(run, search, start_chain, size, exploring);
  if (count / 4 > size) size = smaller_size(SUMMARY_GROWTH * size, count / 4);
  for (; size <= count / 4 && search->chains > 1 && run_ok(run); size *= SUMMARY_GROWTH)
    settle_on_summary(run, search, size);
  if (search->chains > 1) settle_on(run, search, search->whole, (Effort){.tol = FINE_TOL}, 1);
  if (!search->unanimous) settle_on(run, search, search->whole, long_effort(search, FINE_TOL), 1);
}

/* Finishes with Hartigan's transfers, which in small clusters still gain after Lloyd's iterations
 * have converged. */
static void polish(Run *run, const Search *search, double *centers) {
  Lloyd *lloyd = lloyd_new(run, search->whole, search->k);
  TwoNearest two_nearest;
  if (!lloyd || !two_nearest_new(&two_nearest, lloyd) || !lloyd_start(lloyd, centers, search->k) ||
      !lloyd_iterate(lloyd, (Limits){100, 0}))
    return;
  transfer_points(&two_nearest);
  memcpy(centers, lloyd->state.centers, search->k * search->points->features * sizeof *centers);
}

bool search_centers(Run *run, const LloydIndex *lloyd_index, Random *random, size_t k,
                    double *centers) {
  const Points *points = lloyd_index->points;
  size_t mark = run_mark(run);
  size_t size = larger_size(SUMMARY_PER_CENTER * k, SMALLEST_SUMMARY);
  size = larger_size(size, smaller_size(points->count / 40, 4 * size));
  bool summarizes = points->count > 2 * size;
  Search search = {.whole = lloyd_index,
                   .points = points,
                   .norm = lloyd_index->norm,
                   .k = k,
                   .random = random,
                   .summary_size = size};
  if (summarizes) search.importance = point_importance(run, points, search.norm, k, size, random);
  if (search.importance)
    search_by_summaries(run, &search);
  else
    search_directly(run, &search);
  keep_best(&search, 1);
  if (!run_ok(run) || !search.solutions[0].centers) return false;
  memcpy(centers, search.solutions[0].centers, k * points->features * sizeof *centers);
  run_release(run, mark);
  if (points->count < POLISHED_CLUSTER_SIZE * k) polish(run, &search, centers);
  run_release(run, mark);
  return run_ok(run);
}
