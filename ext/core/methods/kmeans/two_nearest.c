/* Transfers are tried only for points near a border between clusters. A measuring pass lists those,
 * and sweeps go over the list until none moves. */
#include "core/methods/kmeans/two_nearest.h"

#include "core/result/partition.h"

enum { MOST_MEASURING_PASSES = 4, MOST_SWEEPS = 16 };
/* A transfer must gain this share, more than rounding could, or two might undo each other for
 * ever. */
#define LEAST_GAIN 1e-10
/* Lighter points are not moved, as 1 / weight must be finite. */
#define LEAST_MOVED_WEIGHT 1e-300

bool two_nearest_new(TwoNearest *two_nearest, Lloyd *lloyd) {
  const Points *points = lloyd->state.points;
  *two_nearest = (TwoNearest){.lloyd = lloyd,

                              .nearest = RUN_NEW(lloyd->run, double, points->count),
                              .second = RUN_NEW(lloyd->run, double, points->count),
                              .inverse_weights =
                                  RUN_ZEROED(lloyd->run, double, whole_panels(lloyd->capacity))};
  return panels_new(lloyd->run, &two_nearest->panels, lloyd->capacity, points->features);
}

bool two_nearest_measure(TwoNearest *two_nearest) {
  const Assignment *state = &two_nearest->lloyd->state;
  panels_fill(&two_nearest->panels, state->centers, NULL, state->k);
  return find_nearest(two_nearest->lloyd->run, state->points, &two_nearest->panels, state->norm,
                      (NearestLists){two_nearest->nearest, two_nearest->second, NULL});
}

static void follow_center(TwoNearest *two_nearest, size_t cluster) {
  const Assignment *state = &two_nearest->lloyd->state;
  panels_set(&two_nearest->panels, cluster, state->centers + cluster * state->points->features);
  two_nearest->inverse_weights[cluster] = 1 / sums_weight(&two_nearest->lloyd->sums, cluster);
}

/* Returns whether the point moved. `distances` are to the centres, and `costs` is as long. */
static bool transfer_point(TwoNearest *two_nearest, size_t point, double *distances,
                           double *costs) {
  Lloyd *lloyd = two_nearest->lloyd;
  const Assignment *state = &lloyd->state;
  size_t from = state->labels[point];
  double weight = points_weight(state->points, point);
  double size = sums_weight(&lloyd->sums, from);
  if (sums_tally(&lloyd->sums, from)->members == 1 || size <= weight || weight < LEAST_MOVED_WEIGHT)
    return false;
  /* Leaving a cluster of weight W saves w·d²·W / (W − w). Joining one costs d² / (1/w + 1/W), as in
   * Ward's linkage. */
  double saving = weight * distances[from] * size / (size - weight) * (1 - LEAST_GAIN);
  size_t width = whole_panels(state->k);
  distances[from] = INFINITY;
  state->kernels->ward_costs(distances, two_nearest->inverse_weights, 1 / weight, width, costs);
  size_t to = state->kernels->index_of_least(costs, width);
  if (!(costs[to] < saving)) return false;
  lloyd_transfer(lloyd, point, (uint32_t)to);
  follow_center(two_nearest, from);
  follow_center(two_nearest, to);
  return true;
}

/* Returns whether any point moved. A move leaves the rest of its tile to be measured again. */
static bool sweep_points(TwoNearest *two_nearest, PointList list, double *scratch) {
  const Assignment *state = &two_nearest->lloyd->state;
  size_t width = whole_panels(state->k);
  size_t cost = TILE_ROWS * (4 * state->k + nearest_cost(state->k, state->points->features));
  double *costs = scratch + TILE_ROWS * width;
  bool any = false;
  for (size_t i = 0; i < list.count && run_poll(two_nearest->lloyd->run, cost);) {
    Tile tile = {0};
    while (!tile_add_point(&tile, state->points, list.points[i + tile.count], state->kernels,
                           costs + width, 1) &&
           i + tile.count < list.count)
      continue;
    state->kernels->tile_distances(&two_nearest->panels, 0, width / PANEL, &tile, NORM_SQUARED,
                                   false, scratch, width);
    bool moved = false;
    for (size_t r = 0; r < tile.count && !moved; r++)
      moved = transfer_point(two_nearest, list.points[i++], scratch + r * width, costs);
    any |= moved;
  }
  return any;
}

/* Lists the points whose second nearest centre is close enough that a transfer may lower the cost,
 * now or after others have moved. Returns their number. */
static size_t list_border_points(const TwoNearest *two_nearest, uint32_t *border) {
  const Lloyd *lloyd = two_nearest->lloyd;
  const Points *points = lloyd->state.points;
  /* The slack narrows with many features, where all distances are much alike. */
  double slack = 1 + smaller(0.01, 0.08 / (double)points->features);
  size_t count = 0;
  for (size_t i = 0; i < points->count; i++) {
    double share = points_weight(points, i) / sums_weight(&lloyd->sums, lloyd->state.labels[i]);
    border[count] = (uint32_t)i;
    count += two_nearest->second[i] * (1 - 8 * share) < two_nearest->nearest[i] * slack;
  }
  return count;
}

bool transfer_points(TwoNearest *two_nearest) {
  Lloyd *lloyd = two_nearest->lloyd;
  Run *run = lloyd->run;
  if (lloyd->state.norm != NORM_SQUARED ||
      metric_has(lloyd->space->rules.metric, METRIC_IS_SPHERICAL))
    return run_ok(run);
  size_t mark = run_mark(run);
  uint32_t *border = RUN_NEW(run, uint32_t, lloyd->state.points->count);
  double *scratch = RUN_NEW(run, double,
                            (TILE_ROWS + 1) * whole_panels(lloyd->state.k) +
                                TILE_ROWS * lloyd->state.points->features);
  lloyd_center(lloyd);
  for (size_t j = 0; j < lloyd->state.k && run_ok(run); j++)
    two_nearest->inverse_weights[j] = 1 / sums_weight(&lloyd->sums, j);
  size_t sweeps = MOST_SWEEPS;
  for (size_t round = 0;
       round < MOST_MEASURING_PASSES && sweeps > 1 && two_nearest_measure(two_nearest); round++) {
    PointList list = {border, list_border_points(two_nearest, border)};
    for (sweeps = 1; sweep_points(two_nearest, list, scratch) && sweeps < MOST_SWEEPS;) sweeps++;
  }
  run_release(run, mark);
  return run_ok(run);
}
