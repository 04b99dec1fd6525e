/* A cluster's inertia follows from its weight and the sum of the squared distances between its
 * points. Each point keeps its sum to each cluster, so Hartigan's test for moving it (Hartigan,
 * 1975) takes O(1) a cluster, and a move O(n). Each of several independent searches ("chains")
 * repeats a "breath", as in breathing.h: split some clusters, move points, merge back to k, move
 * points again, and keep the result if it is better. */
#include "core/methods/kmeans/pairwise.h"

#include "core/base/linalg.h"
#include "core/base/parallel.h"
#include "core/methods/kmeans/kernels.h"
#include "core/metric/measure.h"
#include "core/result/partition.h"

#include <string.h>

/* Limits on n, k, n / features and n / (k + 2). Beyond them, the matrix costs more than the passes
 * over the points that it saves. */
enum { MOST_PAIRED = 1500, MOST_PAIRED_K = 100, PAIRED_PER_FEATURE = 12, PAIRED_PER_CLUSTER = 50 };
/* The number of independent searches, and the limit on the sweeps of one `settle_paired`. */
enum { PAIRED_CHAINS = 4, MOST_PAIRED_SWEEPS = 50 };
/* A move must gain more than this share of the cost, which rounding cannot. */
#define LEAST_PAIRED_GAIN 1e-12

typedef struct Grouping {
  size_t k;
  PairedCluster *clusters;
  uint32_t *labels;
  double *sums; /* per cluster and point: its weighted squared distances to the members */
} Grouping;

typedef struct Pairing {
  Measure measure;
  bool spherical;
  size_t k, depth, breaths;
  uint64_t seed;
  double costs[PAIRED_CHAINS];
  uint32_t *labels; /* per chain and point */
} Pairing;

typedef struct Chain {
  Run *run;
  const Pairing *pairing;
  size_t count;
  Random random;
  Grouping now, best;
  /* Per point: the cost saved by leaving its cluster, and the least added by joining another. */
  double *savings, *losses;
  /* Per cluster and point: the cost of joining; infinite for a member. */
  double *join_costs;
  /* Per cluster, the version that `join_costs` is for; and the last version given out. */
  size_t *versions, moves;
  double *scores; /* per cluster */
} Chain;

bool suits_pairwise(const LloydIndex *lloyd_index, size_t k) {
  size_t count = lloyd_index->points->count;
  size_t features = lloyd_index->points->features;
  return lloyd_index->norm == NORM_SQUARED && k <= MOST_PAIRED_K &&
         count <= smaller_size(MOST_PAIRED, PAIRED_PER_FEATURE * features) &&
         count <= PAIRED_PER_CLUSTER * (k + 2);
}

static Grouping grouping_new(Run *run, size_t capacity, size_t count) {
  return (Grouping){0, RUN_NEW(run, PairedCluster, capacity), RUN_NEW(run, uint32_t, count),
                    run_alloc(run, capacity, count * sizeof(double))};
}

static void grouping_copy(Grouping *to, const Grouping *from, size_t count) {
  to->k = from->k;
  memcpy(to->clusters, from->clusters, from->k * sizeof *to->clusters);
  memcpy(to->labels, from->labels, count * sizeof *to->labels);
  memcpy(to->sums, from->sums, from->k * count * sizeof *to->sums);
}

static double grouping_cost(const Grouping *grouping) {
  double cost = 0;
  for (size_t j = 0; j < grouping->k; j++) cost += grouping->clusters[j].cost;
  return cost;
}

static double weight_of(const Chain *chain, size_t point) {
  return chain->pairing->measure.points.weights[point];
}

static size_t open_cluster(Chain *chain) {
  chain->now.clusters[chain->now.k] = (PairedCluster){0};
  memset(chain->now.sums + chain->now.k * chain->count, 0, chain->count * sizeof(double));
  return chain->now.k++;
}

/* With the point added, or under a sign of -1 taken out. */
static inline PairedCluster changed_cluster(const Chain *chain, size_t index, size_t point,
                                            double sign) {
  PairedCluster cluster =
      paired_with(chain->now.clusters[index], sign * weight_of(chain, point),
                  chain->now.sums[index * chain->count + point], chain->pairing->spherical);
  cluster.members = sign > 0 ? cluster.members + 1 : cluster.members - 1;
  return cluster;
}

/* `from` may be NO_POINT. */
static void move_paired(Chain *chain, size_t point, size_t from, size_t to) {
  const Measure *measure = &chain->pairing->measure;
  const double *row = matrix_row(&measure->given, point);
  const size_t sides[] = {to, from};
  for (size_t side = 0; side < 2 && sides[side] != NO_POINT; side++) {
    double sign = side ? -1 : 1;
    chain->now.clusters[sides[side]] = changed_cluster(chain, sides[side], point, sign);
    chain->now.clusters[sides[side]].version = ++chain->moves;
    kmeans_kernels(measure->kernels)
        ->add_scaled(chain->now.sums + sides[side] * chain->count, row, chain->count,
                     sign * weight_of(chain, point));
  }
  chain->now.labels[point] = (uint32_t)to;
  run_poll(chain->run, chain->count);
}

/* The rest of the cluster must weigh more than a rounding error. */
static bool may_leave(const Chain *chain, size_t point) {
  const PairedCluster *own = &chain->now.clusters[chain->now.labels[point]];
  return own->members > 1 && weight_of(chain, point) < own->weight * (1 - 1e-9);
}

static Nearest best_other_cluster(const Chain *chain, size_t point) {
  for (size_t j = 0; j < chain->now.k; j++)
    chain->scores[j] = changed_cluster(chain, j, point, 1).cost - chain->now.clusters[j].cost;
  size_t own = chain->now.labels[point];
  chain->scores[own] = INFINITY;
  Nearest best = two_least(chain->scores, chain->now.k, 1);
  return best.index != own ? best : (Nearest){INFINITY, INFINITY, own == 0};
}

static double saving_of(const Chain *chain, size_t point) {
  size_t own = chain->now.labels[point];
  return chain->now.clusters[own].cost - changed_cluster(chain, own, point, -1).cost;
}

static void update_move_costs(Chain *chain) {
  const Pairing *pairing = chain->pairing;
  const Kernels *kernels = pairing->measure.kernels;
  const Grouping *now = &chain->now;
  size_t width = whole_panels(chain->count);
  for (size_t j = 0; j < now->k; j++)
    if (chain->versions[j] != now->clusters[j].version)
      kmeans_kernels(kernels)->appraise_cluster(
          now->clusters[j], pairing->spherical, now->sums + j * chain->count,
          pairing->measure.points.weights, chain->count, chain->join_costs + j * width);
  for (size_t j = 0; j < now->k; j++) chain->versions[j] = now->clusters[j].version;
  for (size_t i = 0; i < chain->count; i++) {
    chain->savings[i] = saving_of(chain, i);
    chain->join_costs[now->labels[i] * width + i] = INFINITY;
  }
  kmeans_kernels(kernels)->least_of_rows(chain->join_costs, now->k, width, chain->losses);
  run_poll(chain->run, now->k * width);
}

/* Moves single points while that lowers the cost, which it returns. */
static double settle_paired(Chain *chain) {
  size_t sweeps = MOST_PAIRED_SWEEPS;
  for (bool moved = true; moved && sweeps-- > 0 && run_ok(chain->run);) {
    double least = LEAST_PAIRED_GAIN * fabs(grouping_cost(&chain->now));
    update_move_costs(chain);
    moved = false;
    for (size_t i = 0; i < chain->count && run_ok(chain->run); i++) {
      if (!(chain->savings[i] - chain->losses[i] > least) || !may_leave(chain, i)) continue;
      Nearest to = best_other_cluster(chain, i);
      if (!(saving_of(chain, i) - to.distance > least)) continue;
      move_paired(chain, i, chain->now.labels[i], to.index);
      moved = true;
    }
  }
  return grouping_cost(&chain->now);
}

/* Starts a new cluster with one point of a costly cluster, drawn in proportion to what its leaving
 * saves. Clusters are ranked with random factors. With many features a split may gain little more
 * than that one point's cost, so 40% of the time they are ranked by cost per degree of freedom. */
static void split_cluster(Chain *chain) {
  bool by_width = random_uniform(&chain->random) < 0.4;
  for (size_t j = 0; j < chain->now.k; j++) {
    const PairedCluster *cluster = &chain->now.clusters[j];
    double freedom = by_width ? (double)larger_size(cluster->members - 1, 1) : 1;
    chain->scores[j] = cluster->cost / freedom * (0.3 + random_uniform(&chain->random));
  }
  size_t from = index_of_greatest(chain->scores, chain->now.k);
  size_t drawn = NO_POINT;
  double total = 0;
  for (size_t i = 0; i < chain->count; i++) {
    if (chain->now.labels[i] != from || !may_leave(chain, i)) continue;
    double saving = saving_of(chain, i);
    total += saving;
    if (total * random_uniform(&chain->random) < saving) drawn = i;
  }
  if (drawn != NO_POINT) move_paired(chain, drawn, from, open_cluster(chain));
}

static PairedCluster united(const Chain *chain, size_t a, size_t b, double between) {
  const PairedCluster *clusters = chain->now.clusters;
  PairedCluster both = {clusters[a].weight, clusters[a].pairs + clusters[b].pairs, 0,
                        clusters[a].members + clusters[b].members, chain->moves + 1};
  return paired_with(both, clusters[b].weight, between / clusters[b].weight,
                     chain->pairing->spherical);
}

/* Merges the two clusters that raise the cost least (Ward's criterion). The last cluster takes the
 * freed number. */
static void merge_clusters(Chain *chain) {
  Grouping *now = &chain->now;
  size_t count = chain->count;
  size_t kept = 0;
  size_t gone = 1;
  PairedCluster best = {0};
  double least = INFINITY;
  for (size_t b = 1; b < now->k; b++) {
    memset(chain->scores, 0, now->k * sizeof(double));
    for (size_t i = 0; i < count; i++)
      chain->scores[now->labels[i]] += weight_of(chain, i) * now->sums[b * count + i];
    for (size_t a = 0; a < b; a++) {
      PairedCluster both = united(chain, a, b, chain->scores[a]);
      double loss = both.cost - now->clusters[a].cost - now->clusters[b].cost;
      if (b > 1 && !(loss < least)) continue;
      least = loss;
      best = both;
      kept = a;
      gone = b;
    }
  }
  chain->moves++;
  run_poll(chain->run, now->k * count);
  now->clusters[kept] = best;
  kmeans_kernels(chain->pairing->measure.kernels)
      ->add_scaled(now->sums + kept * count, now->sums + gone * count, count, 1);
  now->clusters[gone] = now->clusters[--now->k];
  memmove(now->sums + gone * count, now->sums + now->k * count, count * sizeof(double));
  for (size_t i = 0; i < count; i++) {
    uint32_t label = now->labels[i];
    now->labels[i] = (uint32_t)(label == gone ? kept : label == now->k ? gone : label);
  }
}

static bool start_paired(Chain *chain) {
  const Pairing *pairing = chain->pairing;
  uint32_t *seeds = RUN_NEW(chain->run, uint32_t, pairing->k);
  if (!spread_points(chain->run, &pairing->measure, pairing->k, &chain->random, seeds))
    return false;
  const uint32_t *labels = nearest_targets(chain->run, &pairing->measure, pairing->k, seeds);
  for (size_t j = 0; j < pairing->k; j++) open_cluster(chain);
  for (size_t i = 0; i < chain->count && run_ok(chain->run); i++)
    move_paired(chain, i, NO_POINT, labels[i]);
  return run_ok(chain->run);
}

static double take_paired_breaths(Chain *chain) {
  const Pairing *pairing = chain->pairing;
  double least = settle_paired(chain);
  grouping_copy(&chain->best, &chain->now, chain->count);
  for (size_t breath = 0; breath < pairing->breaths && run_ok(chain->run); breath++) {
    for (size_t i = 0; i <= breath % pairing->depth; i++) split_cluster(chain);
    settle_paired(chain);
    while (chain->now.k > pairing->k && run_ok(chain->run)) merge_clusters(chain);
    if (!run_ok(chain->run)) break;
    double cost = settle_paired(chain);
    if (cost < least)
      grouping_copy(&chain->best, &chain->now, chain->count);
    else
      grouping_copy(&chain->now, &chain->best, chain->count);
    least = smaller(cost, least);
  }
  return least;
}

static void run_chain(void *context, Run *run, size_t index) {
  Pairing *pairing = context;
  size_t count = pairing->measure.points.count;
  size_t capacity = pairing->k + pairing->depth;
  size_t mark = run_mark(run);
  Chain chain = {run,
                 pairing,
                 count,
                 random_stream(pairing->seed, index),
                 grouping_new(run, capacity, count),
                 grouping_new(run, pairing->k, count),
                 .savings = RUN_NEW(run, double, count),
                 .losses = RUN_NEW(run, double, whole_panels(count)),
                 .join_costs =
                     run_alloc_zeroed(run, capacity, whole_panels(count) * sizeof(double)),
                 .versions = RUN_ZEROED(run, size_t, capacity),
                 .scores = RUN_NEW(run, double, capacity)};
  if (!run_ok(run) || !start_paired(&chain)) return;
  pairing->costs[index] = take_paired_breaths(&chain);
  memcpy(pairing->labels + index * count, chain.best.labels, count * sizeof(uint32_t));
  run_release(run, mark);
}

bool search_pairwise(Run *run, const LloydIndex *lloyd_index, Random *random, size_t k,
                     double *centers) {
  size_t mark = run_mark(run);
  Points weighted = *lloyd_index->points;
  size_t count = weighted.count;
  points_add_weights(run, &weighted);
  Pairing pairing = {{run->resources.kernels,
                      {.count = count, .weights = weighted.weights},
                      .metric = &precomputed_metric},
                     metric_has(lloyd_index->space->rules.metric, METRIC_IS_SPHERICAL),
                     k,
                     .depth = smaller_size(2 + k / 10, 2 + (count - k) / 16),
                     .breaths = 8 + smaller_size(k, count - k) / 2,
                     .seed = random_bits(random),
                     .labels = RUN_NEW(run, uint32_t, PAIRED_CHAINS * count)};
  if (!matrix_of_points(run, lloyd_index->points, NORM_SQUARED, FOLD_SUM, 1,
                        &pairing.measure.given) ||
      !parallel_runs(run, PAIRED_CHAINS, pairing.breaths * count * (count / 4 + 20 * k), true,
                     run_chain, &pairing))
    return false;
  const uint32_t *labels =
      pairing.labels + two_least(pairing.costs, PAIRED_CHAINS, 1).index * count;
  cluster_means(run, lloyd_index->space, lloyd_index->points, labels, k, centers);
  run_release(run, mark);
  return run_ok(run);
}
