#include "core/methods/medoids/swap.h"

#include "core/base/parallel.h"

#include <string.h>

/* Candidates are evaluated in parallel batches, and the best swap of each batch is made. Batches
 * grow as swaps become rare. */
enum { FEWEST_AT_ONCE = 16, MOST_AT_ONCE = 512, CANDIDATES_PER_CHUNK = 4 };
/* A swap must lower the cost by this share, which is more than rounding could. */
#define LEAST_GAIN 1e-13

/* A point's two nearest medoids. */
typedef struct NearestMedoids {
  double nearest, second;
  double weight;
  uint32_t label;
  bool is_medoid;
} NearestMedoids;

typedef struct SwapCost {
  double change;
  uint32_t point, replaces;
} SwapCost;

typedef struct Swapper {
  Run *run;
  const Measure *measure;
  size_t k;
  uint32_t *medoids;
  Targets targets;
  NearestMedoids *nearest_medoids;
  /* Per point: the raw distance to its second nearest; a farther candidate does not affect it. */
  double *limits;
  double *losses; /* per medoid: the rise in cost if it were removed */
  double cost;
  SwapCost swaps[MOST_AT_ONCE];
  uint32_t moved[2]; /* the medoid that left, and the one that came */
  Scratch scratch;
} Swapper;

static double *row_buffer(const Swapper *swapper, size_t worker, size_t index) {
  return (double *)scratch_of(&swapper->scratch, worker) +
         index * swapper->measure->points.features;
}

static void measure_nearest_medoids(const Swapper *swapper, size_t point, size_t worker) {
  const Measure *measure = swapper->measure;
  double *distances = row_buffer(swapper, worker, CANDIDATES_PER_CHUNK);
  measure_to(measure, measure_origin(measure, point, row_buffer(swapper, worker, 2)),
             &swapper->targets, distances);
  Nearest nearest = two_least(distances, swapper->k, 1);
  NearestMedoids *own = &swapper->nearest_medoids[point];
  own->nearest = metric_distance(measure->metric, nearest.distance);
  own->second = metric_distance(measure->metric, nearest.second);
  own->label = (uint32_t)nearest.index;
  swapper->limits[point] = nearest.second;
}

/* Measures again each point that has the old or the new medoid within its limit. */
static void update_affected_points(void *context, Chunk chunk) {
  const Swapper *swapper = context;
  const Measure *measure = swapper->measure;
  Origin left = measure_origin(measure, swapper->moved[0], row_buffer(swapper, chunk.worker, 0));
  Origin came = measure_origin(measure, swapper->moved[1], row_buffer(swapper, chunk.worker, 1));
  for (size_t first = chunk.first * BLOCK_ROWS; first < chunk.end * BLOCK_ROWS;
       first += BLOCK_ROWS) {
    double distances[BLOCK_ROWS];
    uint64_t bits = measure_within(measure, left, first, swapper->limits, distances) |
                    measure_within(measure, came, first, swapper->limits, distances);
    for (; bits; bits &= bits - 1)
      measure_nearest_medoids(swapper, first + (size_t)__builtin_ctzll(bits), chunk.worker);
  }
}

static bool update_swap_costs(Swapper *swapper) {
  const Points *points = &swapper->measure->points;
  if (!parallel_for(swapper->run, divide_up(points->count, BLOCK_ROWS),
                    BLOCK_ROWS * (30 + points->features), update_affected_points, swapper))
    return false;
  memset(swapper->losses, 0, swapper->k * sizeof(double));
  swapper->cost = 0;
  for (const NearestMedoids *own = swapper->nearest_medoids;
       own < swapper->nearest_medoids + points->count; own++) {
    swapper->cost += own->weight * own->nearest;
    swapper->losses[own->label] += own->weight * (own->second - own->nearest);
  }
  return true;
}

/* For one candidate and one medoid, sums over the medoid's points that have the candidate within
 * their limit. `averted` is Σ w·(second − nearest), their part of the medoid's loss. `incurred` is
 * Σ w·max(d − nearest, 0), where d is the distance to the candidate. */
typedef struct Replacement {
  double averted, incurred;
} Replacement;

/* Adds one block of points to `replacements`. Returns Σ w·min(d − nearest, 0), the change in cost
 * that is the same whichever medoid is removed. */
static inline double evaluate_block(const Swapper *swapper, Origin candidate, size_t first,
                                    Replacement *replacements) {
  double distances[BLOCK_ROWS];
  double shared = 0;
  const Metric *metric = swapper->measure->metric;
  for (uint64_t bits =
           measure_within(swapper->measure, candidate, first, swapper->limits, distances);
       bits; bits &= bits - 1) {
    size_t i = (size_t)__builtin_ctzll(bits);
    const NearestMedoids *own = &swapper->nearest_medoids[first + i];
    double distance = metric_distance(metric, distances[i]);
    double beyond = larger(distance, own->nearest);
    shared += own->weight * (distance - beyond);
    replacements[own->label].averted += own->weight * (own->second - own->nearest);
    replacements[own->label].incurred += own->weight * (beyond - own->nearest);
  }
  return shared;
}

/* The best medoid to remove. A remote cluster's loss can be far larger than any gain. But if the
 * candidate averts all of it, both sums have the same terms in the same order, and cancel
 * exactly. */
static SwapCost best_replacement(const Swapper *swapper, const Replacement *replacements) {
  SwapCost best = {.change = INFINITY};
  for (uint32_t j = 0; j < swapper->k; j++) {
    double change = (swapper->losses[j] - replacements[j].averted) + replacements[j].incurred;
    if (change < best.change) best = (SwapCost){.change = change, .replaces = j};
  }
  return best;
}

static void evaluate_candidates(void *context, Chunk chunk) {
  Swapper *swapper = context;
  const Measure *measure = swapper->measure;
  size_t k = swapper->k;
  size_t count = chunk.end - chunk.first;
  SwapCost *swaps = swapper->swaps + chunk.first;
  Replacement *replacements =
      (Replacement *)row_buffer(swapper, chunk.worker, CANDIDATES_PER_CHUNK);
  Origin origins[CANDIDATES_PER_CHUNK];
  double shared[CANDIDATES_PER_CHUNK] = {0};
  for (size_t c = 0; c < count; c++)
    origins[c] = measure_origin(measure, swaps[c].point, row_buffer(swapper, chunk.worker, c));
  memset(replacements, 0, count * k * sizeof *replacements);
  for (size_t first = 0;
       first < measure->points.count && chunk_poll(chunk, BLOCK_ROWS * measure->points.features);
       first += BLOCK_ROWS)
    for (size_t c = 0; c < count; c++)
      shared[c] += evaluate_block(swapper, origins[c], first, replacements + c * k);
  for (size_t c = 0; c < count; c++) {
    SwapCost best = best_replacement(swapper, replacements + c * k);
    swaps[c] = (SwapCost){shared[c] + best.change, swaps[c].point, best.replaces};
  }
}

static void replace_medoid(Swapper *swapper, uint32_t index, uint32_t point) {
  swapper->moved[0] = swapper->medoids[index];
  swapper->moved[1] = swapper->medoids[index] = point;
  swapper->nearest_medoids[swapper->moved[0]].is_medoid = false;
  swapper->nearest_medoids[point].is_medoid = true;
  targets_renew(swapper->measure, &swapper->targets, index);
  update_swap_costs(swapper);
}

/* Returns whether it swapped. Rounding in large losses can hide the true change, so a swap is
 * undone unless the recomputed cost is lower. */
static bool make_best_swap(Swapper *swapper, size_t count) {
  const Points *points = &swapper->measure->points;
  if (!parallel_chunks(swapper->run, count, CANDIDATES_PER_CHUNK,
                       points->count * (2 + points->features / 4), evaluate_candidates, swapper))
    return false;
  SwapCost best = {0};
  for (size_t c = 0; c < count; c++)
    if (swapper->swaps[c].change < best.change) best = swapper->swaps[c];
  double cost = swapper->cost;
  if (!(best.change < -LEAST_GAIN * cost)) return false;
  replace_medoid(swapper, best.replaces, best.point);
  if (swapper->cost < cost) return true;
  replace_medoid(swapper, best.replaces, swapper->moved[0]);
  return false;
}

/* A step near count / φ (the golden ratio) and coprime to count. It visits every place, and distant
 * ones in turn, since neighbours in the points' order would give much the same swaps. */
static size_t coprime_step(size_t count) {
  for (size_t step = (size_t)(0.618 * (double)count) + 1;; step++) {
    size_t a = count;
    for (size_t b = step, rest = 0; b > 0; a = b, b = rest) rest = a % b;
    if (a == 1) return step;
  }
}

/* Cycles through the candidates until a whole pass brings no swap. Returns whether there was
 * any. */
static bool swap_among(Swapper *swapper, const uint32_t *candidates, size_t count) {
  size_t step = coprime_step(count);
  size_t place = 0;
  double cost = swapper->cost;
  for (size_t unswapped = 0; unswapped < count && run_ok(swapper->run);) {
    size_t batch = 0;
    size_t most = smaller_size(FEWEST_AT_ONCE + unswapped / 4, MOST_AT_ONCE);
    for (; batch < most && unswapped < count; unswapped++) {
      place = (place + step) % count;
      uint32_t point = candidates ? candidates[place] : (uint32_t)place;
      if (!swapper->nearest_medoids[point].is_medoid) swapper->swaps[batch++].point = point;
    }
    progress_note(&swapper->run->progress, "trying swaps", unswapped, count);
    if (make_best_swap(swapper, batch)) unswapped = 0;
  }
  return swapper->cost < cost;
}

static void swap_in_pool(Swapper *swapper, const Pool *pool) {
  if (pool->tried == 0 ||
      swap_among(swapper, pool->points + pool->tried, pool->count - pool->tried))
    swap_among(swapper, pool->points, pool->count);
}

double swap_medoids(Run *run, const Measure *measure, size_t k, const Pool *pool,
                    uint32_t *medoids) {
  const Points *points = &measure->points;
  size_t mark = run_mark(run);
  Swapper swapper = {run,
                     measure,
                     k,
                     medoids,
                     .nearest_medoids = RUN_NEW(run, NearestMedoids, points->count),
                     .limits = RUN_NEW(run, double, points->count + PANEL),
                     .losses = RUN_NEW(run, double, k),
                     .scratch =
                         scratch_new(run, CANDIDATES_PER_CHUNK * (points->features + 2 * k) + PANEL,
                                     sizeof(double))};

  if (!targets_new(run, measure, k, &swapper.targets)) return 0;
  targets_set(measure, &swapper.targets, medoids, k);
  for (size_t i = 0; i < points->count + PANEL; i++) swapper.limits[i] = INFINITY;
  for (size_t i = 0; i < points->count; i++)
    swapper.nearest_medoids[i] = (NearestMedoids){.weight = points_weight(points, i)};
  for (size_t j = 0; j < k; j++) swapper.nearest_medoids[medoids[j]].is_medoid = true;
  if (!update_swap_costs(&swapper)) return 0;
  if (pool)
    swap_in_pool(&swapper, pool);
  else
    swap_among(&swapper, NULL, points->count);
  run_release(run, mark);
  return swapper.cost;
}
