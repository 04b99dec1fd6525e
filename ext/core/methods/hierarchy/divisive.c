/* DIANA (Kaufman and Rousseeuw, 1990). To split a cluster, the point with the greatest mean
 * distance to the others starts a splinter group. Points that are on average nearer to that group
 * than to the rest then join it one by one.
 *
 * Each point keeps its total distance to its cluster and to the splinter group, so a move costs one
 * row of distances. The splits do not depend on the diameters, which one pass over all pairs finds
 * at the end. */
#include "core/base/parallel.h"
#include "core/methods/hierarchy/builders.h"

#include <string.h>

/* A total is recomputed once subtraction has shrunk it by this factor, to limit cancellation. */
#define MOST_SHRINKAGE 1e4
enum { DIVISION_STRIP = 512 };

typedef struct Member {
  uint32_t point;
  double weight;
  double total;       /* the weighted sum of its distances within its cluster */
  double fresh_total; /* that total when it was last computed in full */

} Member;

typedef struct Range {
  uint32_t first, end;
} Range;

typedef struct Division {
  Run *run;
  const TreeInput *input;
  Member *members; /* each cluster is a range of these */
  Member *spare;
  Panels panels; /* in the members' order */
  double *to_splinter;
  bool *in_splinter; /* per point */
  Scratch buffers;
  Range range;
  size_t mover;
  Range across; /* the other side of a split */
} Division;

/* The distances from one member to those from `first`, at most DIVISION_STRIP. */
static const double *measure_strip(const Division *division, size_t member, size_t first,
                                   size_t end, size_t worker) {
  const TreeInput *input = division->input;
  const Kernels *kernels = division->run->resources.kernels;
  uint32_t point = division->members[member].point;
  double *distances = scratch_of(&division->buffers, worker);
  if (input->distances) {
    for (size_t i = first; i < end; i++)
      distances[i - first] = matrix_row(input->distances, point)[division->members[i].point];
    return distances;
  }
  size_t panels = divide_up(end, PANEL) - first / PANEL;
  const double *row = points_row(input->points, point, kernels, distances + DIVISION_STRIP + PANEL);
  memset(distances, 0, panels * PANEL * sizeof *distances);
  kernels->fold_distances(&division->panels, first / PANEL, panels,
                          &(Tile){1, {row}, {input->metric->factor}}, input->metric->norm,
                          metric_sum_fold(input->metric), distances);
  return distances + first % PANEL;
}

static void refresh_totals(void *context, Chunk chunk) {
  const Division *division = context;
  Range range = division->range;
  for (size_t index = range.first + chunk.first; index < range.first + chunk.end; index++) {
    Member *member = &division->members[index];
    if (member->total * MOST_SHRINKAGE >= member->fresh_total) continue;
    double total = 0;
    for (size_t first = range.first; first < range.end; first += DIVISION_STRIP) {
      size_t end = smaller_size(first + DIVISION_STRIP, range.end);
      const double *distances = measure_strip(division, index, first, end, chunk.worker);
      for (size_t i = first; i < end; i++)
        total += division->members[i].weight * distances[i - first];
    }
    member->total = member->fresh_total = total;
  }
}

static size_t distance_cost(const Division *division) {
  return 4 + division->input->points->features / 2;
}

static void add_mover(void *context, Chunk chunk) {
  const Division *division = context;
  size_t first = division->range.first + chunk.first;
  size_t end = division->range.first + chunk.end;
  const double *distances = measure_strip(division, division->mover, first, end, chunk.worker);
  double weight = division->members[division->mover].weight;
  for (size_t i = first; i < end; i++) division->to_splinter[i] += weight * distances[i - first];
}

/* The member whose mean distance to the rest most exceeds that to the splinter group, or NO_ROW. A
 * point of weight w ≥ 1 counts as w rows, so its mean is over all the remaining rows but one. */
static size_t next_mover(const Division *division, double rest_weight, double splinter_weight) {
  double pull = splinter_weight > 0 ? 1 / splinter_weight : 0;
  double per_other = 1 / (rest_weight - 1);
  double greatest = splinter_weight > 0 ? 0 : -1;
  size_t mover = NO_ROW;
  for (size_t i = division->range.first; i < division->range.end; i++) {
    const Member *member = &division->members[i];
    double push = member->weight >= 1 ? per_other : 1 / (rest_weight - member->weight);
    double gain =
        (member->total - division->to_splinter[i]) * push - division->to_splinter[i] * pull;
    if (!(gain > greatest) || division->in_splinter[member->point]) continue;
    greatest = gain;
    mover = i;
  }
  return mover;
}

/* Returns the size of the splinter group. */
static size_t grow_splinter(Division *division) {
  Range range = division->range;
  size_t size = range.end - range.first;
  double weight = 0;
  for (size_t i = range.first; i < range.end; i++) {
    weight += division->members[i].weight;
    division->to_splinter[i] = 0;
    division->in_splinter[division->members[i].point] = false;
  }
  double splinter_weight = 0;
  size_t moved = 0;
  for (; moved + 1 < size && run_ok(division->run); moved++) {
    division->mover = next_mover(division, weight - splinter_weight, splinter_weight);
    if (division->mover == NO_ROW && moved > 0) break;
    if (division->mover == NO_ROW) division->mover = range.first;
    division->in_splinter[division->members[division->mover].point] = true;
    splinter_weight += division->members[division->mover].weight;
    parallel_chunks(division->run, size, DIVISION_STRIP, distance_cost(division), add_mover,
                    division);
  }
  return moved;
}

static void lay_out_range(Division *division, Range range) {
  const Points *points = division->input->points;
  double *buffer = scratch_of(&division->buffers, 0);
  for (size_t i = range.first; i < range.end && !division->input->distances; i++)
    panels_set(
        &division->panels, i,
        points_row(points, division->members[i].point, division->run->resources.kernels, buffer));
}

/* Puts the splinter group first. */
static void separate(Division *division, size_t splinter_size) {
  Range range = division->range;
  size_t places[2] = {splinter_size, 0};
  for (size_t i = range.first; i < range.end; i++) {
    Member member = division->members[i];
    bool side = division->in_splinter[member.point];
    member.total = side ? division->to_splinter[i] : member.total - division->to_splinter[i];
    if (side) member.fresh_total = member.total;

    division->spare[places[side]++] = member;
  }
  memcpy(division->members + range.first, division->spare,
         (range.end - range.first) * sizeof(Member));
  lay_out_range(division, range);
}

typedef struct Split {
  Range sides[2];
} Split;

/* Splits are written from the back, so that children come before their parents. */
static void divide_all(Division *division, Range *pending, Split *splits, size_t count) {
  for (size_t waiting = 1, unwritten = count; waiting > 0 && run_ok(division->run);) {
    Range range = division->range = pending[--waiting];
    size_t size = range.end - range.first;
    progress_note(&division->run->progress, "dividing", count - unwritten, count);
    parallel_for(division->run, size, size * distance_cost(division), refresh_totals, division);
    uint32_t middle = range.first + (uint32_t)grow_splinter(division);
    if (!run_ok(division->run)) return;
    separate(division, middle - range.first);
    Split split = splits[--unwritten] = (Split){{{range.first, middle}, {middle, range.end}}};
    for (size_t side = 0; side < 2; side++)
      if (split.sides[side].end - split.sides[side].first > 1)
        pending[waiting++] = split.sides[side];
  }
}

/* Leaves each member's greatest distance to the other side in its total. */
static void measure_across(void *context, Chunk chunk) {
  const Division *division = context;
  Range across = division->across;
  for (size_t index = division->range.first + chunk.first;
       index < division->range.first + chunk.end; index++) {
    double greatest = 0;
    for (size_t first = across.first; first < across.end; first += DIVISION_STRIP) {
      size_t end = smaller_size(first + DIVISION_STRIP, across.end);
      const double *distances = measure_strip(division, index, first, end, chunk.worker);
      for (size_t i = 0; i < end - first; i++) greatest = larger(greatest, distances[i]);
    }
    division->members[index].total = greatest;
  }
}

/* Adds a merge whose height is the greatest distance between the two sides. The diameter is the
 * greatest such height in the subtree, to which `sort_merges` in tree.c raises it. */
static void add_split(Division *division, Split split, Tree *tree) {
  bool first_is_larger =
      split.sides[0].end - split.sides[0].first > split.sides[1].end - split.sides[1].first;
  Range small = division->range = split.sides[first_is_larger];
  Range large = division->across = split.sides[!first_is_larger];
  parallel_for(division->run, small.end - small.first,
               (large.end - large.first) * distance_cost(division), measure_across, division);
  double height = 0;
  for (size_t i = small.first; i < small.end; i++)
    height = larger(height, division->members[i].total);
  tree_add(tree, division->members[small.first].point, division->members[large.first].point,
           height);
}

bool build_by_division(Run *run, const TreeInput *input, Tree *tree) {
  const Points *points = input->points;
  size_t count = points->count;
  Division division = {
      .run = run,
      .input = input,
      .members = RUN_NEW(run, Member, count),
      .spare = RUN_NEW(run, Member, count),
      .to_splinter = RUN_NEW(run, double, count),
      .in_splinter = RUN_NEW(run, bool, count),
      .buffers = scratch_new(run, DIVISION_STRIP + PANEL + points->features, sizeof(double))};
  Range *pending = RUN_NEW(run, Range, count);
  Split *splits = RUN_NEW(run, Split, count);
  if (!panels_new(run, &division.panels, count, points->features)) return false;
  for (size_t i = 0; i < count; i++)
    division.members[i] = (Member){(uint32_t)i, points_weight(points, i), 0, INFINITY};
  for (size_t i = count; i % PANEL; i++) panels_set(&division.panels, i, NULL);
  pending[0] = (Range){0, (uint32_t)count};
  lay_out_range(&division, pending[0]);
  divide_all(&division, pending, splits, count - 1);
  for (size_t i = 0; i < count - 1 && run_ok(run); i++) add_split(&division, splits[i], tree);
  return run_ok(run);
}
