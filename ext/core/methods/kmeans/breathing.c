/* Each breath starts from the best solution so far, and all share one Lloyd with spare centres. */
#include "core/methods/kmeans/breathing.h"

#include "core/base/sort.h"
#include "core/result/partition.h"

#include <string.h>

enum {
  SETTLING_ITERATIONS = 100, /* the limit on each run of Lloyd's iterations */
  SMALL_CLUSTER_SIZE = 50,   /* below this mean size, Hartigan's transfers follow them */
  MOST_NEAR_FEATURES = 8     /* up to so many, a new centre always starts on its point */
};
/* Multiples of `Effort.tol`: the tolerance of Lloyd's iterations after adding centres, that after
 * removing them, and the relative excess over the best cost at which a breath is then abandoned. */
enum { TOLS_AFTER_ADDING = 30, TOLS_AFTER_REMOVING = 10, TOLS_TO_ABANDON = 100 };

typedef struct Breather {
  Run *run;
  Lloyd *lloyd;
  TwoNearest two_nearest;
  Random *random;
  size_t k;
  size_t center_size; /* in bytes */
  Solution *best;
  double noise; /* a cost that may be rounding alone */
  /* Of the best solution. */
  uint32_t *labels;
  double *point_costs; /* running totals within each cluster */
  double *cluster_costs;
  /* Scratch, with an item per centre. */
  double *scores;
  uint32_t *order;
  uint8_t *statuses;
} Breather;

static double *center_at(const Breather *breather, size_t cluster) {
  return breather->lloyd->state.centers + cluster * breather->lloyd->state.points->features;
}

static void adopt_solution(Breather *breather, double cost) {
  const Assignment *state = &breather->lloyd->state;
  const Points *points = state->points;
  breather->best->cost = cost;
  memcpy(breather->best->centers, state->centers, breather->k * breather->center_size);
  memcpy(breather->labels, state->labels, points->count * sizeof(uint32_t));
  memset(breather->cluster_costs, 0, breather->k * sizeof(double));
  measure_to_centers(breather->run, points, state->labels, state->centers, state->norm,
                     breather->point_costs);
  for (size_t i = 0; i < points->count && run_ok(breather->run); i++)
    breather->point_costs[i] = breather->cluster_costs[state->labels[i]] +=
        points_weight(points, i) * breather->point_costs[i];
}

/* Starts a new centre at or towards a point. With many features a point is farther from its
 * neighbours than their centre is, so a centre on it would attract none of them. Three times in
 * four, the new centre then goes only 1/√d of the way from the point's own centre. */
static void add_center(Breather *breather, size_t point, size_t cluster) {
  const Points *points = breather->lloyd->state.points;
  const double *own = center_at(breather, breather->labels[point]);
  double *center = center_at(breather, cluster);
  points_copy_row(points, point, center);
  if (points->features <= MOST_NEAR_FEATURES || random_uniform(breather->random) < 0.25) return;
  double share = 1 / sqrt((double)points->features);
  for (size_t f = 0; f < points->features; f++) center[f] = own[f] + share * (center[f] - own[f]);
}

/* Gives up to `depth` of the costliest clusters a second centre, at a point drawn in proportion to
 * its cost. The costs are ranked with random factors, so that breaths from the same solution
 * differ. Returns the new number of centres. */
static size_t breathe_in(Breather *breather, size_t depth) {
  const Points *points = breather->lloyd->state.points;
  size_t k = breather->k;
  double *targets = breather->scores;
  for (size_t j = 0; j < k; j++)
    breather->scores[j] = -breather->cluster_costs[j] * (0.3 + random_uniform(breather->random));
  if (!sort_by_value(breather->run, breather->order, k, breather->scores)) return k;
  for (size_t i = 0; i < k; i++) {
    size_t j = breather->order[i];
    bool splits = i < depth && breather->cluster_costs[j] > breather->noise;
    targets[j] = splits ? breather->cluster_costs[j] * random_uniform(breather->random) : INFINITY;
  }
  memcpy(center_at(breather, 0), breather->best->centers, k * breather->center_size);
  size_t count = k;
  for (size_t i = 0; i < points->count; i++) {
    if (breather->point_costs[i] <= targets[breather->labels[i]]) continue;
    targets[breather->labels[i]] = INFINITY;
    add_center(breather, i, count++);
  }
  return count;
}

enum { KEPT, PROTECTED, REMOVED };

static void protect_neighbor(Breather *breather, size_t cluster) {
  const Assignment *state = &breather->lloyd->state;
  size_t neighbor = cluster;
  double least = INFINITY;
  for (size_t j = 0; j < state->k; j++) {
    double distance = distance_between(center_at(breather, j), center_at(breather, cluster),
                                       state->points->features, state->norm);
    if (breather->statuses[j] == REMOVED || distance >= least) continue;
    neighbor = j;
    least = distance;
  }
  breather->statuses[neighbor] = PROTECTED;
}

/* Removes the centres of least utility until k are left. Utility is the rise in cost without that
 * centre. It assumes that the others stay, so a removed centre's nearest neighbour is protected. */
static void breathe_out(Breather *breather) {
  const Assignment *state = &breather->lloyd->state;
  const TwoNearest *two_nearest = &breather->two_nearest;
  size_t count = state->k;
  if (!two_nearest_measure(&breather->two_nearest)) return;
  memset(breather->scores, 0, count * sizeof(double));
  for (size_t i = 0; i < state->points->count; i++)
    breather->scores[state->labels[i]] +=
        points_weight(state->points, i) * (two_nearest->second[i] - two_nearest->nearest[i]);
  if (!sort_by_value(breather->run, breather->order, count, breather->scores)) return;
  memset(breather->statuses, KEPT, count);
  for (size_t i = 0, removed = 0; removed < count - breather->k; i++) {
    if (breather->statuses[breather->order[i]] != KEPT) continue;
    breather->statuses[breather->order[i]] = REMOVED;
    protect_neighbor(breather, breather->order[i]);
    removed++;
  }
  /* The last centres fill the holes, so that few points change their label. */
  for (size_t j = 0; j < breather->k; j++) {
    if (breather->statuses[j] != REMOVED) continue;
    do count--;
    while (breather->statuses[count] == REMOVED);
    memcpy(center_at(breather, j), center_at(breather, count), breather->center_size);
  }
}

/* Iterates from the first k centres. Returns the cost, or INFINITY if at a loose tolerance it is
 * still well above the best. */
static double converge_or_abandon(Breather *breather, double tol) {
  Lloyd *lloyd = breather->lloyd;
  lloyd_start(lloyd, center_at(breather, 0), breather->k);
  lloyd_iterate(lloyd, (Limits){SETTLING_ITERATIONS, TOLS_AFTER_REMOVING * tol});
  if (lloyd_cost(lloyd) > breather->best->cost * (1 + TOLS_TO_ABANDON * tol)) return INFINITY;
  lloyd_iterate(lloyd, (Limits){SETTLING_ITERATIONS, tol});
  if (lloyd->state.points->count < SMALL_CLUSTER_SIZE * breather->k)
    transfer_points(&breather->two_nearest);
  return lloyd_cost(lloyd);
}

static void take_breaths(Breather *breather, Effort effort, size_t depth) {
  Lloyd *lloyd = breather->lloyd;
  size_t failures = 0;
  for (size_t breath = 0;
       breath < effort.breaths && failures < effort.patience && run_ok(breather->run); breath++) {
    progress_note(&breather->run->progress, "searching", breath, effort.breaths);
    lloyd_start(lloyd, center_at(breather, 0), breathe_in(breather, depth - failures % depth));
    lloyd_iterate(lloyd, (Limits){SETTLING_ITERATIONS, TOLS_AFTER_ADDING * effort.tol});
    breathe_out(breather);
    double cost = converge_or_abandon(breather, effort.tol);
    failures = cost < breather->best->cost * (1 - effort.tol) ? 0 : failures + 1;
    if (cost < breather->best->cost) adopt_solution(breather, cost);
  }
}

bool breathe(Run *run, const LloydIndex *lloyd_index, size_t k, Effort effort, Random *random,
             Solution *best) {
  const Points *points = lloyd_index->points;
  size_t mark = run_mark(run);
  /* The most centres that a breath adds. */
  size_t depth = smaller_size(smaller_size(2 + k / 10, k), points->count - k);
  Breather breather = {.run = run,
                       .lloyd = lloyd_new(run, lloyd_index, k + depth),
                       .random = random,
                       .k = k,
                       .center_size = points->features * sizeof(double),
                       .best = best,
                       .noise = metric_has(lloyd_index->space->rules.metric, METRIC_IS_SPHERICAL)
                                    ? SHAPE_NOISE * SHAPE_NOISE * points_total_weight(points)
                                    : 0,
                       .labels = RUN_NEW(run, uint32_t, points->count),
                       .point_costs = RUN_NEW(run, double, points->count),
                       .cluster_costs = RUN_NEW(run, double, k),
                       .scores = RUN_NEW(run, double, k + depth),
                       .order = RUN_NEW(run, uint32_t, k + depth),
                       .statuses = RUN_NEW(run, uint8_t, k + depth)};
  if (!run_ok(run) || !two_nearest_new(&breather.two_nearest, breather.lloyd)) return false;
  memcpy(center_at(&breather, 0), best->centers, k * breather.center_size);
  best->cost = INFINITY;
  double cost = converge_or_abandon(&breather, effort.tol);
  if (run_ok(run)) adopt_solution(&breather, cost);
  if (depth > 0) take_breaths(&breather, effort, depth);
  run_release(run, mark);
  return run_ok(run);
}
