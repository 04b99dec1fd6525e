#include "core/methods/kmeans/survey.h"

#include "core/result/partition.h"

enum { MOST_SURVEYS = 4, MOST_SWEEPS = 16 };
/* A transfer must gain more than rounding could, or two of them might undo each other for ever. */
#define LEAST_GAIN 1e-10
/* Its reciprocal must be finite. */
#define LEAST_MOVED_WEIGHT 1e-300

bool survey_new(Survey *survey, Lloyd *lloyd) {
  const Points *points = lloyd->state.points;
  *survey = (Survey){.lloyd = lloyd,

                     .nearest = RUN_NEW(lloyd->run, double, points->count),
                     .second = RUN_NEW(lloyd->run, double, points->count),
                     .reaches = RUN_ZEROED(lloyd->run, double, whole_panels(lloyd->capacity))};
  return panels_new(lloyd->run, &survey->panels, lloyd->capacity, points->features);
}

bool survey_take(Survey *survey) {
  const Assignment *state = &survey->lloyd->state;
  panels_fill(&survey->panels, state->centers, NULL, state->k);
  return find_nearest(survey->lloyd->run, state->points, &survey->panels, state->norm,
                      (NearestLists){survey->nearest, survey->second, NULL});
}

static void follow_center(Survey *survey, size_t cluster) {
  const Assignment *state = &survey->lloyd->state;
  panels_set(&survey->panels, cluster, state->centers + cluster * state->points->features);
  survey->reaches[cluster] = 1 / sums_weight(&survey->lloyd->sums, cluster);
}

/* Returns whether the point moved. `distances` are to the centres, and `costs` is as long. */
static bool transfer_point(Survey *survey, size_t point, double *distances, double *costs) {
  Lloyd *lloyd = survey->lloyd;
  const Assignment *state = &lloyd->state;
  size_t from = state->labels[point];
  double weight = points_weight(state->points, point);
  double size = sums_weight(&lloyd->sums, from);
  if (sums_tally(&lloyd->sums, from)->members == 1 || size <= weight || weight < LEAST_MOVED_WEIGHT)
    return false;
  /* Joining a cluster costs what it would in Ward's tree. */
  double saving = weight * distances[from] * size / (size - weight) * (1 - LEAST_GAIN);
  size_t width = whole_panels(state->k);
  distances[from] = INFINITY;
  state->kernels->divide_by_reaches(distances, survey->reaches, 1 / weight, width, costs);
  size_t to = state->kernels->index_of_least(costs, width);
  if (!(costs[to] < saving)) return false;
  lloyd_transfer(lloyd, point, (uint32_t)to);
  follow_center(survey, from);
  follow_center(survey, to);
  return true;
}

/* Returns whether any point moved. A move leaves the rest of its tile to be measured again. */
static bool sweep_points(Survey *survey, PointList list, double *scratch) {
  const Assignment *state = &survey->lloyd->state;
  size_t width = whole_panels(state->k);
  size_t cost = TILE_ROWS * (4 * state->k + nearest_cost(state->k, state->points->features));
  double *costs = scratch + TILE_ROWS * width;
  bool any = false;
  for (size_t i = 0; i < list.count && run_poll(survey->lloyd->run, cost);) {
    Tile tile = {0};
    while (!tile_add_point(&tile, state->points, list.points[i + tile.count], state->kernels,
                           costs + width, 1) &&
           i + tile.count < list.count)
      continue;
    state->kernels->tile_distances(&survey->panels, 0, width / PANEL, &tile, NORM_SQUARED, false,
                                   scratch, width);
    bool moved = false;
    for (size_t r = 0; r < tile.count && !moved; r++)
      moved = transfer_point(survey, list.points[i++], scratch + r * width, costs);
    any |= moved;
  }
  return any;
}

/* The points near enough to a border that they, or the moves of others, may make a transfer pay. */
static size_t list_border_points(const Survey *survey, uint32_t *border) {
  const Lloyd *lloyd = survey->lloyd;
  const Points *points = lloyd->state.points;
  /* With many features, all distances are much alike. */
  double slack = 1 + smaller(0.01, 0.08 / (double)points->features);
  size_t count = 0;
  for (size_t i = 0; i < points->count; i++) {
    double share = points_weight(points, i) / sums_weight(&lloyd->sums, lloyd->state.labels[i]);
    border[count] = (uint32_t)i;
    count += survey->second[i] * (1 - 8 * share) < survey->nearest[i] * slack;
  }
  return count;
}

bool transfer_points(Survey *survey) {
  Lloyd *lloyd = survey->lloyd;
  Run *run = lloyd->run;
  if (lloyd->state.norm != NORM_SQUARED ||
      metric_has(lloyd->space->rules.metric, METRIC_IS_SPHERICAL))
    return run_ok(run);
  size_t mark = run_mark(run);
  uint32_t *border = RUN_NEW(run, uint32_t, lloyd->state.points->count);
  double *scratch =
      RUN_NEW(run, double,
              (TILE_ROWS + 1) * whole_panels(lloyd->state.k) + TILE_ROWS * lloyd->space->features);
  lloyd_center(lloyd);
  for (size_t j = 0; j < lloyd->state.k && run_ok(run); j++)
    survey->reaches[j] = 1 / sums_weight(&lloyd->sums, j);
  size_t sweeps = MOST_SWEEPS;
  for (size_t round = 0; round < MOST_SURVEYS && sweeps > 1 && survey_take(survey); round++) {
    PointList list = {border, list_border_points(survey, border)};
    for (sweeps = 1; sweep_points(survey, list, scratch) && sweeps < MOST_SWEEPS;) sweeps++;
  }
  run_release(run, mark);
  return run_ok(run);
}
