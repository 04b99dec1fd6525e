/* The assigner for many features. Bounds from the triangle inequality skip most points. Distances
 * between rows quantized to 16 bits, whose error is bounded, decide nearly all of the rest, and
 * exact distances decide what is left. The first two stages are the "screen", in screen_groups.inc
 * and screen_centers.inc. This file keeps their state and does the third. */
#include "core/base/sort.h"
#include "core/methods/kmeans/assign.h"
#include "core/methods/kmeans/kernels.h"

#include <stdatomic.h>
#include <string.h>

/* A block is one task. It holds about BLOCK_BYTES of quantized rows, within these row counts. */
enum { BLOCK_BYTES = 128 << 10, FEWEST_BLOCK_ROWS = 128, MOST_BLOCK_ROWS = 4096 };
enum {
  ONE_GROUP_WORK = 2600, /* up to this k·(features + 8), all centres form one group */
  SMALLEST_GROUP = 16,   /* centres in a group otherwise, unless `needs_small_groups` */
  LONG_ROW = 96,         /* the fewest features for a bound per centre */
  UNSURE_ONE_IN = 32     /* more unsure points than one in so many sets `needs_small_groups` */
};
/* Covers the rounding of a bound to a float. */
#define BOUND_SLACK 1e-6
/* The squared length given to padding slots, so that they are never the nearest. */
#define EMPTY_SLOT_SQUARE 1e37F

typedef struct ScreenAssigner {
  Assigner base;
  QuantizedRows quantized_rows;
  Screen screen;
  bool bound_per_center;
  bool stale; /* the bounds are invalid, and the next pass resets them */
  /* Quantized distances often cannot tell the nearest centres apart. The exact check measures whole
   * groups, so smaller groups make it cheaper. */
  bool needs_small_groups;
  atomic_size_t unsure; /* points that needed exact distances in this pass */
  uint32_t *slot_centers;
  uint32_t *ranks; /* each centre's place in the assignment's order */
  double *previous_centers;
  QuantizedRow *quantized_center;
  int16_t *center_values;
  float *center_steps, *center_squares, *center_drift, *group_drift;
  int32_t *slots;
  float *upper, *lower;
  Scratch lists, distances;
} ScreenAssigner;

/* Each group costs every point a float to keep and to check. */
static size_t most_groups(size_t features) {
  return larger_size(16, smaller_size(features / 4, 64));
}

/* log₂ of the group size. Groups must be large enough to repay transposing a row for each, and with
 * little work per row a single group will do. */
static unsigned group_shift_for(size_t k, size_t features, bool needs_small_groups) {
  size_t size = needs_small_groups                     ? PANEL
                : k * (features + 8) <= ONE_GROUP_WORK ? k
                                                       : SMALLEST_GROUP;
  size = larger_size(larger_size(size, PANEL), divide_up(k, most_groups(features)));
  return 32 - (unsigned)__builtin_clz((uint32_t)size - 1);
}

/* The last condition keeps a row's k bounds within 1.25 times its own size as floats. */
static bool suits_bound_per_center(size_t k, size_t features) {
  return features >= LONG_ROW && k > SMALLEST_GROUP && 4 * k <= 5 * features;
}

static const double *farthest_center(const Assignment *assignment, const uint32_t *centers,
                                     size_t count, const double *from) {
  size_t features = assignment->points->features;
  const double *farthest = from;
  double greatest = 0;
  for (size_t i = 0; i < count; i++) {
    const double *center = assignment->centers + centers[i] * features;
    double distance = distance_between(center, from, features, NORM_SQUARED);
    if (distance > greatest) farthest = center;
    greatest = larger(greatest, distance);
  }
  return farthest;
}

/* Puts centres that are near each other in the same group, by halving along the longest
 * direction. The recursion is as deep as the logarithm of `most_groups`. */
static void group_centers(Run *run, const Assignment *assignment, uint32_t *centers, size_t count,
                          size_t group_size) {
  if (count <= group_size) return;
  size_t features = assignment->points->features;
  size_t mark = run_mark(run);
  double *positions = RUN_NEW(run, double, count);
  uint32_t *order = RUN_NEW(run, uint32_t, count);
  uint32_t *unsorted = run_copy(run, centers, count, sizeof *centers);
  if (!run_ok(run)) return;
  const double *a =
      farthest_center(assignment, centers, count, assignment->centers + centers[0] * features);
  const double *b = farthest_center(assignment, centers, count, a);
  for (size_t i = 0; i < count; i++) {
    const double *center = assignment->centers + centers[i] * features;
    positions[i] = distance_between(center, a, features, NORM_SQUARED) -
                   distance_between(center, b, features, NORM_SQUARED);
  }
  if (!sort_by_value(run, order, count, positions)) return;
  for (size_t i = 0; i < count; i++) centers[i] = unsorted[order[i]];
  run_release(run, mark);
  size_t half = divide_up(count, group_size) / 2 * group_size;
  group_centers(run, assignment, centers, half, group_size);
  group_centers(run, assignment, centers + half, count - half, group_size);
}

static void lay_out_slots(Run *run, ScreenAssigner *assigner) {
  const Assignment *assignment = assigner->base.assignment;
  Screen *screen = &assigner->screen;
  size_t features = assignment->points->features;
  size_t k = screen->k = assignment->k;
  screen->group_shift =
      assigner->bound_per_center ? 0 : group_shift_for(k, features, assigner->needs_small_groups);
  size_t group_size = (size_t)1 << screen->group_shift;
  screen->groups = divide_up(k, group_size);
  screen->slot_mask = (int32_t)(UINT32_MAX >> __builtin_clz((uint32_t)(k - 1) | (PANEL - 1)));
  /* The slot replaces a key's lowest bits; 2e-6 covers the rounding of floats. */
  screen->relative_error =
      (float)(quantization_error(features) + screen->slot_mask * 0x1p-23 + 2e-6);
  for (size_t slot = 0; slot < k + SCREEN_PADDING; slot++) {
    assigner->slot_centers[slot] = (uint32_t)slot;
    assigner->center_steps[slot] = assigner->center_drift[slot] = assigner->group_drift[slot] = 0;
    assigner->center_squares[slot] = EMPTY_SLOT_SQUARE;
  }
  if (group_size > 1) group_centers(run, assignment, assigner->slot_centers, k, group_size);
}

static bool quantize_center(ScreenAssigner *assigner, size_t slot, const double *center) {
  const QuantizedRow *quantized = assigner->quantized_center;
  if (!assigner->base.assignment->kernels->quantize(&assigner->quantized_rows.frame, center,
                                                    assigner->quantized_center))
    return false;
  memcpy(assigner->center_values + slot * assigner->screen.center_stride, quantized->values,
         assigner->quantized_rows.size - sizeof *quantized);
  assigner->center_steps[slot] = quantized->step;
  assigner->center_squares[slot] = quantized->square;
  return true;
}

/* Drift is the total distance that a centre has moved. It is rounded up even when nothing moves,
 * which covers the rounding of the bounds that are stored relative to it. */
static void add_drift(float *total, double drift) {
  *total = (float)((*total + drift) * (1 + 0x1p-21));
}

/* Quantizes the centres that moved, and adds to the drift of each centre and group. Returns false
 * if a centre is outside the range that can be quantized. */
static bool update_quantized_centers(ScreenAssigner *assigner) {
  const Assignment *assignment = assigner->base.assignment;
  size_t features = assignment->points->features;
  unsigned shift = assigner->screen.group_shift;
  double group_drift = 0;
  for (size_t slot = 0; slot < assignment->k; slot++) {
    const double *center = assignment->centers + assigner->slot_centers[slot] * features;
    double *previous = assigner->previous_centers + slot * features;
    double drift = 0;
    if (assigner->stale || memcmp(center, previous, features * sizeof *center) != 0) {
      if (!quantize_center(assigner, slot, center)) return false;
      if (!assigner->stale)
        drift = sqrt(distance_between(center, previous, features, NORM_SQUARED));
      memcpy(previous, center, features * sizeof *center);
    }
    drift *= assigner->quantized_rows.frame.unit;
    add_drift(&assigner->center_drift[slot], drift);
    group_drift = larger(group_drift, drift);
    if (slot + 1 < assignment->k && (slot + 1) >> shift == slot >> shift) continue;
    add_drift(&assigner->group_drift[slot >> shift], group_drift);
    group_drift = 0;
  }
  return true;
}

static void measure_group(const ScreenAssigner *assigner, size_t first, size_t end,
                          const double *row, double *distances) {
  const Assignment *assignment = assigner->base.assignment;
  size_t features = assignment->points->features;
  if (assigner->bound_per_center)
    distances[0] =
        distance_between(row, assignment->centers + first * features, features, NORM_SQUARED);
  else
    assignment->kernels->distances(&assigner->base.panels, first / PANEL,
                                   divide_up(end - first, PANEL), row, NORM_SQUARED, distances);
}

/* Of the slots at the least distance, the one whose centre comes first. */
static size_t break_tie(const ScreenAssigner *assigner, const double *distances, size_t first,
                        size_t end, double least, size_t best) {
  const uint32_t *centers = assigner->slot_centers;
  for (size_t slot = first; slot < end; slot++)
    if (distances[slot - first] == least &&
        assigner->ranks[centers[slot]] < assigner->ranks[centers[best]])
      best = slot;
  return best;
}

static float *lower_bound_of(const ScreenAssigner *assigner, const ScreenBlock *block, size_t row,
                             size_t group) {
  const Screen *screen = &assigner->screen;
  return block->lower +
         (assigner->bound_per_center ? row * screen->k + group : group * screen->block_rows + row);
}

static float lower_bound_at(const ScreenAssigner *assigner, size_t group, double square) {
  double distance = smaller(sqrt(square) * assigner->quantized_rows.frame.unit, 1e30);
  return (float)(distance * (1 - BOUND_SLACK) + assigner->screen.group_drift[group]);
}

/* Measures the point exactly against each group that its bounds do not rule out, and tightens those
 * bounds. Returns the nearest slot. */
static int32_t decide_exactly(const ScreenAssigner *assigner, const ScreenBlock *block, size_t row,
                              size_t point, size_t worker) {
  const Assignment *assignment = assigner->base.assignment;
  const Screen *screen = &assigner->screen;
  const double *values = points_row(assignment->points, point, assignment->kernels,
                                    scratch_of(&assigner->base.rows, worker));
  double *distances = scratch_of(&assigner->distances, worker);
  Nearest best = {INFINITY, INFINITY, (size_t)block->slots[row]};
  double upper_bound = block->upper[row] + screen->center_drift[best.index] * (1 + BOUND_SLACK);
  for (size_t group = 0; group < screen->groups; group++) {
    float *lower = lower_bound_of(assigner, block, row, group);
    if (*lower > (upper_bound + screen->group_drift[group]) * (1 + BOUND_SLACK)) continue;
    size_t first = group << screen->group_shift;
    size_t end = smaller_size((group + 1) << screen->group_shift, assignment->k);
    measure_group(assigner, first, end, values, distances);
    Nearest own = two_least(distances, end - first, 1);
    *lower = lower_bound_at(assigner, group, own.distance);
    if (own.distance > best.distance) continue;
    bool tied = own.distance == best.distance || own.distance == own.second;
    best = own.distance < best.distance ? (Nearest){own.distance, own.second, first + own.index}
                                        : (Nearest){own.distance, own.distance, best.index};
    if (tied) best.index = break_tie(assigner, distances, first, end, own.distance, best.index);
  }
  size_t group = best.index >> screen->group_shift;
  *lower_bound_of(assigner, block, row, group) = lower_bound_at(assigner, group, best.second);
  block->upper[row] =
      (float)(sqrt(best.distance) * assigner->quantized_rows.frame.unit * (1 + BOUND_SLACK) +
              1e-30 - screen->center_drift[best.index]);
  return (int32_t)best.index;
}

static void clear_bounds(const Screen *screen, const ScreenBlock *block) {
  memset(block->slots, 0, screen->block_rows * sizeof *block->slots);
  memset(block->lower, 0,
         (screen->groups * screen->block_rows + SCREEN_PADDING) * sizeof *block->lower);
  for (size_t row = 0; row < screen->block_rows; row++)
    block->upper[row] = row < block->rows ? INFINITY : -INFINITY;
}

static void label_block(void *context, Chunk chunk) {
  ScreenAssigner *assigner = context;
  const Assignment *assignment = assigner->base.assignment;
  const Screen *screen = &assigner->screen;
  Batch batch = assigner->base.batches[chunk.index];
  size_t rows = batch.end - batch.first;
  ScreenBlock block = {rows, assigner->quantized_rows.rows + batch.first * screen->quantized_size,
                       assigner->slots + batch.first, assigner->upper + batch.first,
                       assigner->lower + batch.first * screen->groups +
                           chunk.index * SCREEN_PADDING};
  if (assigner->stale) clear_bounds(screen, &block);
  uint32_t *listed = scratch_of(&assigner->lists, chunk.worker);
  const Kernels *kernels = assignment->kernels;
  ScreenKernel *kernel = assigner->bound_per_center ? kmeans_kernels(kernels)->screen_by_centers
                                                    : kmeans_kernels(kernels)->screen_by_groups;
  size_t count = kernel(screen, &block, listed + screen->block_rows, listed);
  size_t unsure = 0;
  batch.moves = 0;
  for (size_t i = 0; i < count; i++) {
    unsure += (listed[i] & SCREEN_UNSURE) != 0;
    size_t row = listed[i] & ~SCREEN_UNSURE;
    if (i + 1 < count && listed[i + 1] & SCREEN_UNSURE)
      points_prefetch(assignment->points, batch.first + (listed[i + 1] & ~SCREEN_UNSURE));
    if (listed[i] & SCREEN_UNSURE)
      block.slots[row] = decide_exactly(assigner, &block, row, batch.first + row, chunk.worker);
    if (!assigner->stale)
      relabel(assignment, &batch, batch.first + row, assigner->slot_centers[block.slots[row]]);
  }
  for (size_t row = 0; assigner->stale && row < rows; row++)
    relabel(assignment, &batch, batch.first + row, assigner->slot_centers[block.slots[row]]);
  assigner->base.batches[chunk.index] = batch;
  if (unsure > 0) assigner->unsure += unsure;
}

static bool assign_by_screen(Run *run, Assigner *base, bool fresh) {
  ScreenAssigner *assigner = (ScreenAssigner *)base;
  const Assignment *assignment = base->assignment;
  assigner->stale |= fresh;
  if (assigner->stale) lay_out_slots(run, assigner);
  if (!assigner->quantized_rows.complete || !update_quantized_centers(assigner)) {
    assigner->stale = true;
    return assign_directly(run, base, true);
  }
  for (size_t i = 0; i < assignment->k; i++) assigner->ranks[assignment->order[i]] = (uint32_t)i;
  if (!assigner->bound_per_center)
    panels_fill(&base->panels, assignment->centers, assigner->slot_centers, assignment->k);
  size_t cost = assigner->screen.block_rows * (10 + assignment->k * assigner->screen.pairs / 64);
  parallel_chunks(run, base->batch_count, 1, cost, label_block, assigner);
  assigner->stale = !assigner->needs_small_groups && assignment->k > SMALLEST_GROUP &&
                    !assigner->bound_per_center &&
                    assigner->unsure > assignment->points->count / UNSURE_ONE_IN;
  assigner->needs_small_groups |= assigner->stale;
  assigner->unsure = 0;
  return run_ok(run);
}

static void allocate_slots(Run *run, ScreenAssigner *assigner, size_t slots) {
  size_t features = assigner->quantized_rows.frame.features;
  size_t pairs = divide_up(features, 2);
  assigner->slot_centers = RUN_NEW(run, uint32_t, slots);
  assigner->ranks = RUN_NEW(run, uint32_t, slots);
  assigner->previous_centers = run_alloc(run, slots - SCREEN_PADDING, features * sizeof(double));
  assigner->quantized_center = run_alloc(run, 1, assigner->quantized_rows.size);
  Screen *screen = &assigner->screen;
  screen->pairs = pairs;
  screen->center_stride = 2 * divide_up(pairs, MOST_LANES) * MOST_LANES;
  screen->center_values = assigner->center_values =
      run_alloc_zeroed(run, slots, screen->center_stride * sizeof(int16_t));
  screen->center_steps = assigner->center_steps = RUN_NEW(run, float, slots);
  screen->center_squares = assigner->center_squares = RUN_NEW(run, float, slots);
  screen->center_drift = assigner->center_drift = RUN_NEW(run, float, slots);
  screen->group_drift = assigner->group_drift = RUN_NEW(run, float, slots);
}

Assigner *screen_assigner_new(Run *run, const Assignment *assignment,
                              const QuantizedRows *quantized_rows, size_t capacity) {
  size_t features = assignment->points->features;
  ScreenAssigner *assigner = RUN_ZEROED(run, ScreenAssigner, 1);
  if (!assigner) return NULL;
  assigner->quantized_rows = *quantized_rows;
  size_t block_rows =
      smaller_size(BLOCK_BYTES / assigner->quantized_rows.size, assignment->points->count / 8) /
      64 * 64;
  block_rows = larger_size(FEWEST_BLOCK_ROWS, smaller_size(block_rows, MOST_BLOCK_ROWS));
  if (!direct_assigner_open(run, &assigner->base, assignment, capacity, block_rows)) return NULL;
  assigner->base.assign = assign_by_screen;
  assigner->screen =
      (Screen){.error_per_step = (float)(2 * quantization_error(features) * QUANTIZED_LENGTH),
               .noise_per_step = (float)(QUANTIZATION_NOISE * QUANTIZED_LENGTH),
               .quantized_size = assigner->quantized_rows.size,
               .block_rows = block_rows};
  assigner->bound_per_center = suits_bound_per_center(capacity, features);
  size_t groups = assigner->bound_per_center
                      ? capacity
                      : smaller_size(most_groups(features), divide_up(capacity, PANEL));
  size_t blocks = assigner->base.batch_count;
  allocate_slots(run, assigner, capacity + SCREEN_PADDING);
  assigner->slots = RUN_NEW(run, int32_t, blocks * block_rows);
  assigner->upper = RUN_NEW(run, float, blocks *block_rows);
  assigner->lower = run_alloc(run, blocks, (groups * block_rows + SCREEN_PADDING) * sizeof(float));
  assigner->lists = scratch_new(
      run, block_rows + screen_scratch_size(block_rows, assigner->screen.pairs, capacity),
      sizeof(uint32_t));
  assigner->distances = scratch_new(run, capacity + PANEL, sizeof(double));
  return run_ok(run) ? &assigner->base : NULL;
}
