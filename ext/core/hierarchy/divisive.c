/* DIANA (Kaufman and Rousseeuw, 1990): a cluster sheds its most remote point, and then, one by one,
 * the points that are on average nearer to that splinter group than to the rest.
 *
 * Each point keeps its total distance to its cluster and to the splinter group, so a move costs one
 * row of distances. It also keeps its farthest partner, so that diameters need few more. */
#include "core/base/parallel.h"
#include "core/hierarchy/builders.h"

#include <string.h>

/* A total is added up afresh once subtraction has left it this much smaller. */
#define MOST_SHRINKAGE 1e4
enum { DIVISION_STRIP = 512 };

typedef struct Member {
  uint32_t point;
  uint32_t partner; /* NO_POINT if it has left, and `farthest` is only a bound */
  double weight;
  double total, fresh_total;
  double farthest;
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
      distances[i - first] =
          i == member ? 0 : *triangle_at(input->distances, point, division->members[i].point);
    return distances;
  }
  size_t panels = divide_up(end, PANEL) - first / PANEL;
  const double *row = points_row(input->points, point, kernels, distances + DIVISION_STRIP + PANEL);
  memset(distances, 0, panels * PANEL * sizeof *distances);
  kernels->fold_distances(&division->panels, first / PANEL, panels, row, metric_norm(input->metric),
                          metric_takes_root(input->metric) ? FOLD_SUM_OF_ROOTS : FOLD_SUM,
                          metric_distance(input->metric, 1), distances);
  return distances + first % PANEL;
}

static void refresh_member(const Division *division, size_t index, size_t worker) {
  Range range = division->range;
  Member *member = &division->members[index];
  double total = 0;
  double farthest = -1;
  for (size_t first = range.first; first < range.end; first += DIVISION_STRIP) {
    size_t end = smaller_size(first + DIVISION_STRIP, range.end);
    const double *distances = measure_strip(division, index, first, end, worker);
    for (size_t i = first; i < end; i++) {
      total += division->members[i].weight * distances[i - first];
      if (distances[i - first] <= farthest) continue;
      farthest = distances[i - first];
      member->partner = division->members[i].point;
    }
  }
  member->total = member->fresh_total = total;
  member->farthest = farthest;
}

static void refresh_totals(void *context, Chunk chunk) {
  const Division *division = context;
  for (size_t i = division->range.first + chunk.first; i < division->range.first + chunk.end; i++)
    if (division->members[i].total * MOST_SHRINKAGE < division->members[i].fresh_total)
      refresh_member(division, i, chunk.worker);
}

static size_t distance_cost(const Division *division) {
  return 4 + division->input->points->features / 2;
}

static double find_diameter(Division *division) {
  size_t size = division->range.end - division->range.first;
  for (;;) {
    size_t widest = division->range.first;
    for (size_t i = widest; i < division->range.end; i++)
      if (division->members[i].farthest > division->members[widest].farthest) widest = i;
    if (division->members[widest].partner != NO_POINT ||
        !run_poll(division->run, size * distance_cost(division)))
      return division->members[widest].farthest;
    refresh_member(division, widest, 0);
  }
}

static void add_mover(void *context, Chunk chunk) {
  const Division *division = context;
  size_t first = division->range.first + chunk.first;
  size_t end = division->range.first + chunk.end;
  const double *distances = measure_strip(division, division->mover, first, end, chunk.worker);
  double weight = division->members[division->mover].weight;
  for (size_t i = first; i < end; i++) division->to_splinter[i] += weight * distances[i - first];
}

/* A point of weight w is w rows, each of which has all the others for company. */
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
    if (member.partner != NO_POINT && division->in_splinter[member.partner] != side)
      member.partner = NO_POINT;
    division->spare[places[side]++] = member;
  }
  memcpy(division->members + range.first, division->spare,
         (range.end - range.first) * sizeof(Member));
  lay_out_range(division, range);
}

/* Merges are written from the back, so that children come before their parents. */
static void divide_all(Division *division, Range *pending, Tree *tree) {
  size_t unwritten = tree->count = tree->points - 1;
  for (size_t count = 1; count > 0 && run_ok(division->run);) {
    Range range = division->range = pending[--count];
    size_t size = range.end - range.first;
    progress_note(&division->run->progress, "dividing", tree->count - unwritten, tree->count);
    parallel_for(division->run, size, size * distance_cost(division), refresh_totals, division);
    double diameter = find_diameter(division);
    uint32_t middle = range.first + (uint32_t)grow_splinter(division);
    if (!run_ok(division->run)) return;
    separate(division, middle - range.first);
    tree->merges[--unwritten] =
        (Merge){division->members[range.first].point, division->members[middle].point, diameter};
    if (middle - range.first > 1) pending[count++] = (Range){range.first, middle};
    if (range.end - middle > 1) pending[count++] = (Range){middle, range.end};
  }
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
  if (!panels_new(run, &division.panels, count, points->features)) return false;
  for (size_t i = 0; i < count; i++)
    division.members[i] =
        (Member){(uint32_t)i, NO_POINT, points_weight(points, i), 0, INFINITY, INFINITY};
  for (size_t i = count; i % PANEL; i++) panels_set(&division.panels, i, NULL);
  pending[0] = (Range){0, (uint32_t)count};
  lay_out_range(&division, pending[0]);
  divide_all(&division, pending, tree);
  return run_ok(run);
}
