/* Cluster sums are updated only for the points that moved, and centres only where a sum changed. */
#include "core/methods/kmeans/lloyd.h"

#include "core/base/linalg.h"
#include "core/result/partition.h"

#include <string.h>

/* Below this share of the scatter, too many digits of `cost_from_sums` have cancelled. */
#define LEAST_COST_FROM_SUMS 1e-6

static Assigner *choose_assigner(Run *run, const Lloyd *lloyd) {
  const LloydIndex *lloyd_index = lloyd->lloyd_index;
  const Assignment *state = &lloyd->state;
  size_t capacity = lloyd->capacity;
  if (state->norm == NORM_MANHATTAN) return bounds_assigner_new(run, state, capacity);
  if (lloyd_index->tree.nodes) return tree_assigner_new(run, state, &lloyd_index->tree, capacity);
  if (lloyd_index->quantized_rows.rows && capacity <= SCREEN_MAX_CENTERS)
    return screen_assigner_new(run, state, &lloyd_index->quantized_rows, capacity);
  return direct_assigner_new(run, state, capacity);
}

Lloyd *lloyd_new(Run *run, const LloydIndex *lloyd_index, size_t capacity) {
  const Points *points = lloyd_index->points;
  Lloyd *lloyd = RUN_NEW(run, Lloyd, 1);
  if (!lloyd) return NULL;
  *lloyd = (Lloyd){.run = run,
                   .lloyd_index = lloyd_index,
                   .space = lloyd_index->space,
                   .state = {.kernels = run->resources.kernels,
                             .points = points,
                             .norm = lloyd_index->norm,
                             .centers = run_alloc(run, capacity, points->features * sizeof(double)),
                             .order = RUN_NEW(run, uint32_t, capacity),
                             .labels = RUN_NEW(run, uint32_t, points->count),
                             .moves = RUN_NEW(run, Move, points->count)},
                   .capacity = capacity,
                   .changed = RUN_ZEROED(run, bool, capacity),
                   .buffers = scratch_new(run, 2 * points->features, sizeof(double)),
                   .keeps_order = true};
  if (!sums_new(run, &lloyd->sums, capacity, points->features)) return NULL;
  memset(lloyd->state.labels, 0xff, points->count * sizeof(uint32_t));
  for (size_t j = 0; j < capacity; j++) lloyd->state.order[j] = (uint32_t)j;
  if (lloyd->state.norm == NORM_MANHATTAN)
    lloyd->medians = medians_new(run, &lloyd->state, &lloyd->sums, capacity);
  lloyd->assigner = choose_assigner(run, lloyd);
  return lloyd->assigner ? lloyd : NULL;
}

/* Sets a cluster's centre, using `center` as scratch for two rows. Under a spherical metric a zero
 * mean has no direction, and the old centre stays. */
static void place_center(Lloyd *lloyd, size_t cluster, double *center) {
  size_t features = lloyd->state.points->features;
  size_t size = features * sizeof *center;
  if (metric_has(lloyd->space->rules.metric, METRIC_IS_SPHERICAL) &&
      !make_unit_length(center, features))
    return;
  if (lloyd->reported) {
    double *reported = center + features;
    space_restore(lloyd->space, memcpy(reported, center, size));
    if (space_embed(lloyd->space, memcpy(center, reported, size)) != ROW_USABLE) return;
    memcpy(lloyd->reported + cluster * features, reported, size);
  }
  memcpy(lloyd->state.centers + cluster * features, center, size);
}

typedef struct Tallying {
  Lloyd *lloyd;
  size_t moves;
  size_t lanes;
} Tallying;

/* Either side may be NO_POINT. */
typedef struct Transfer {
  uint32_t point, from, to;
} Transfer;

static void tally_move(Lloyd *lloyd, Transfer move, size_t worker) {
  sums_move(&lloyd->sums, lloyd->state.points, move.point, move.from, move.to,
            scratch_of(&lloyd->buffers, worker));
  if (move.from != NO_POINT && !lloyd->changed[move.from]) lloyd->changed[move.from] = true;
  if (move.to != NO_POINT && !lloyd->changed[move.to]) lloyd->changed[move.to] = true;
}

/* Applies the moves to the sums of one lane: the clusters whose number modulo `lanes` is the
 * chunk's index. Each cluster gets its moves in the order of the points, however many lanes there
 * are. */
static void tally_lane(void *context, Chunk chunk) {
  enum { LOOK_AHEAD = 8, AT_ONCE = 256 };
  const Tallying *work = context;
  const Assignment *state = &work->lloyd->state;
  size_t mask = work->lanes - 1;
  for (size_t first = 0; first < work->moves; first += AT_ONCE) {
    Transfer own[AT_ONCE];
    size_t count = 0;
    for (size_t m = first; m < smaller_size(first + AT_ONCE, work->moves); m++) {
      Move found = state->moves[m];
      Transfer move = {found.point, found.from, state->labels[found.point]};
      /* Sets to NO_POINT each side that belongs to another lane. */
      move.from |= -(uint32_t)((move.from & mask) != chunk.index);
      move.to |= -(uint32_t)((move.to & mask) != chunk.index);
      own[count] = move;
      count += (move.from & move.to) != NO_POINT;
    }
    for (size_t m = 0; m < count; m++) {
      if (m + LOOK_AHEAD < count) points_prefetch(state->points, own[m + LOOK_AHEAD].point);
      tally_move(work->lloyd, own[m], chunk.worker);
    }
    if (!chunk_poll(chunk, count * (20 + state->points->features))) return;
  }
}

/* Returns the number of moves. */
static size_t label_points(Lloyd *lloyd) {
  Run *run = lloyd->run;
  Assignment *state = &lloyd->state;
  Assigner *assigner = lloyd->assigner;
  size_t features = state->points->features;
  if (!lloyd->keeps_order) order_centers(run, lloyd->reported, state->k, features, state->order);
  if (!run_ok(run) || !assigner->assign(run, assigner, lloyd->stale)) return 0;
  lloyd->stale = false;
  Tallying work = {lloyd, 0, 1};
  for (size_t b = 0; b < assigner->batch_count; b++) {
    Batch batch = assigner->batches[b];
    memmove(state->moves + work.moves, state->moves + batch.first, batch.moves * sizeof(Move));
    work.moves += batch.moves;
  }
  size_t cost = work.moves * (40 + 2 * features);
  while (2 * work.lanes <= run->resources.threads && parallel_grain(cost / work.lanes) == 1)
    work.lanes *= 2;
  parallel_chunks(run, work.lanes, 1, cost / work.lanes, tally_lane, &work);
  return work.moves;
}

static bool has_empty_cluster(const Lloyd *lloyd) {
  for (size_t j = 0; j < lloyd->state.k; j++)
    if (sums_tally(&lloyd->sums, j)->members == 0) return true;
  return false;
}

/* Moves each empty cluster's centre to the point that is farthest from its own centre, counting
 * those already moved. */
static void relocate_empty_centers(Lloyd *lloyd) {
  Run *run = lloyd->run;
  const Assignment *state = &lloyd->state;
  const Points *points = state->points;
  size_t mark = run_mark(run);
  double *distances = RUN_NEW(run, double, points->count);
  double *to_new = RUN_NEW(run, double, points->count);
  double *center = scratch_of(&lloyd->buffers, 0);
  measure_to_centers(run, points, state->labels, state->centers, state->norm, distances);
  for (size_t j = 0; j < state->k && run_ok(run); j++) {
    if (sums_tally(&lloyd->sums, j)->members > 0) continue;
    points_copy_row(points, index_of_greatest(distances, points->count), center);
    place_center(lloyd, j, center);
    lloyd->changed[j] = true;
    measure_to_centers(run, points, NULL, state->centers + j * points->features, state->norm,
                       to_new);
    for (size_t i = 0; i < points->count && run_ok(run); i++)
      distances[i] = smaller(distances[i], to_new[i]);
  }
  run_release(run, mark);
  lloyd->stale = true;
}

/* Labels the points and refills empty clusters. Returns the number of moves. A relocated centre
 * sits on a point and keeps it, so k rounds are enough unless distances underflow to 0. */
static size_t assign_points(Lloyd *lloyd) {
  size_t moves = label_points(lloyd);
  for (size_t round = 0; run_ok(lloyd->run) && has_empty_cluster(lloyd); round++) {
    relocate_empty_centers(lloyd);
    size_t relocated = label_points(lloyd);
    if (relocated == 0 || round > lloyd->state.k)
      run_fail(lloyd->run,
               "the rows are too close together to be told apart into %zu clusters in double "
               "precision; choose a smaller k, or rescale very small values",
               lloyd->state.k);
    moves += relocated;
  }
  return moves;
}

bool lloyd_start(Lloyd *lloyd, const double *centers, size_t k) {
  if (!run_ok(lloyd->run)) return false;
  memmove(lloyd->state.centers, centers, k * lloyd->state.points->features * sizeof *centers);
  lloyd->state.k = k;
  lloyd->stale = true;
  lloyd->iterations = 0;
  lloyd->converged = false;
  memset(lloyd->changed, true, k * sizeof(bool));
  assign_points(lloyd);
  return run_ok(lloyd->run);
}

bool lloyd_report(Lloyd *lloyd, const double *centers, size_t k, bool keep_order) {
  size_t features = lloyd->state.points->features;
  lloyd->reported = run_copy(lloyd->run, centers, k, features * sizeof *centers);
  lloyd->keeps_order = keep_order;
  return lloyd_start(lloyd, space_embed_centers(lloyd->run, lloyd->space, centers, k), k);
}

static void move_to_middles(void *context, Chunk chunk) {
  Lloyd *lloyd = context;
  double *center = scratch_of(&lloyd->buffers, chunk.worker);
  for (size_t j = chunk.first; j < chunk.end; j++) {
    if (!lloyd->changed[j]) continue;
    if (lloyd->medians)
      medians_get(lloyd->medians, j, center);
    else
      sums_mean(&lloyd->sums, j, center, NULL);
    place_center(lloyd, j, center);
  }
}

void lloyd_center(Lloyd *lloyd) {
  size_t k = lloyd->state.k;
  if (lloyd->medians) medians_update(lloyd->run, lloyd->medians, lloyd->changed);
  parallel_for(lloyd->run, k, 30 * lloyd->state.points->features, move_to_middles, lloyd);
  memset(lloyd->changed, false, k * sizeof(bool));
}

bool lloyd_iterate(Lloyd *lloyd, Limits limits) {
  Run *run = lloyd->run;
  double cost = limits.tol > 0 ? lloyd_cost(lloyd) : 0;
  lloyd->converged = false;
  for (size_t step = 0; step < limits.max_iter && !lloyd->converged && run_ok(run); step++) {
    if (lloyd->reported) progress_note(&run->progress, "k-means iterations", step, limits.max_iter);
    lloyd_center(lloyd);
    lloyd->iterations++;
    lloyd->converged = assign_points(lloyd) == 0;
    if (lloyd->converged || limits.tol == 0) continue;
    double previous = cost;
    cost = lloyd_cost(lloyd);
    lloyd->converged = previous - cost < limits.tol * previous;
  }
  return run_ok(run);
}

/* By Huygens' theorem, a cluster's scatter about any point is its scatter about its mean plus its
 * weight times the squared distance between the two. */
static double cost_from_sums(Lloyd *lloyd) {
  const Assignment *state = &lloyd->state;
  size_t features = state->points->features;
  double *mean = scratch_of(&lloyd->buffers, 0);
  double cost = lloyd->lloyd_index->scatter;
  for (size_t j = 0; j < state->k; j++) {
    sums_mean(&lloyd->sums, j, mean, NULL);
    cost += sums_weight(&lloyd->sums, j) *
            (distance_between(mean, state->centers + j * features, features, NORM_SQUARED) -
             distance_between(mean, lloyd->lloyd_index->origin, features, NORM_SQUARED));
  }
  return cost;
}

double lloyd_cost(Lloyd *lloyd) {
  const Assignment *state = &lloyd->state;
  if (!run_ok(lloyd->run)) return 0;
  if (lloyd->lloyd_index->origin && state->points->count > 8 * state->k) {
    double cost = cost_from_sums(lloyd);
    if (cost > LEAST_COST_FROM_SUMS * lloyd->lloyd_index->scatter) return cost;
  }
  return measure_to_centers(lloyd->run, state->points, state->labels, state->centers, state->norm,
                            NULL);
}

void lloyd_transfer(Lloyd *lloyd, size_t point, uint32_t label) {
  const Assignment *state = &lloyd->state;
  uint32_t from = state->labels[point];
  tally_move(lloyd, (Transfer){(uint32_t)point, from, label}, 0);
  state->labels[point] = label;
  move_to_middles(lloyd, (Chunk){.first = from, .end = from + 1});
  move_to_middles(lloyd, (Chunk){.first = label, .end = label + 1});
  lloyd->stale = true;
}
