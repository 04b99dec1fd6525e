/* Replays the tree's merges on a union-find of the points. */
#include "core/methods/hierarchy/schedule.h"

#include "core/base/double_double.h"
#include "core/base/union_find.h"
#include "core/index/centers.h"

#include <string.h>

/* A cluster during the replay: its first row's place in `order`, its last step and its weight. */
typedef struct Side {
  uint32_t first; /* NO_POINT before its first row */
  uint32_t step;
  double size;
} Side;

static Side add_step(Schedule *schedule, Side a, Side b, double height) {
  Side left = a.first < b.first ? a : b;
  Side right = a.first < b.first ? b : a;
  schedule->steps[schedule->count++] =
      (Step){left.first, right.first, left.step, right.step, 0, height, a.size + b.size};
  uint32_t step = (uint32_t)schedule->count;
  if (a.step) schedule->steps[a.step - 1].next_step = step;
  if (b.step) schedule->steps[b.step - 1].next_step = step;
  return (Side){left.first, step, a.size + b.size};
}

bool schedule_build(Run *run, const Dataset *dataset, const Tree *tree, const uint32_t *order,
                    Schedule *schedule) {
  enum { LOOK_AHEAD = 12 };
  *schedule = (Schedule){.steps = RUN_NEW(run, Step, dataset->rows - dataset->skipped)};
  size_t mark = run_mark(run);
  Side *sides = RUN_NEW(run, Side, tree->points);
  uint32_t *parents = union_find_new(run, tree->points);
  if (!run_ok(run)) return false;
  memset(sides, 0xff, tree->points * sizeof *sides);
  for (size_t place = 0; place < dataset->rows && run_goes_on(run, place); place++) {
    uint32_t point = dataset->point_of_row[order[place]];
    if (point == NO_POINT) continue;
    Side row = {(uint32_t)place, 0, dataset_row_weight(dataset, order[place])};
    sides[point] = sides[point].first == NO_POINT ? row : add_step(schedule, sides[point], row, 0);
  }
  for (size_t i = 0; i < tree->count && run_poll(run, 100); i++) {
    const Merge *ahead = &tree->merges[smaller_size(i + LOOK_AHEAD, tree->count - 1)];
    __builtin_prefetch(&sides[parents[ahead->a]]);
    __builtin_prefetch(&sides[parents[ahead->b]]);
    uint32_t a = union_find_root(parents, tree->merges[i].a);
    uint32_t b = union_find_root(parents, tree->merges[i].b);
    sides[union_find_join(parents, a, b)] =
        add_step(schedule, sides[a], sides[b], tree->merges[i].height);
  }
  for (Step *step = schedule->steps; step < schedule->steps + schedule->count && run_poll(run, 30);
       step++) {
    step->left = order[step->left];
    step->right = order[step->right];
  }
  run_release(run, mark);
  return run_ok(run);
}

bool schedule_add_inertia(Run *run, const Points *points, const Tree *tree, Schedule *schedule) {
  double *gains = RUN_ZEROED(run, double, schedule->count);
  double *within = RUN_ZEROED(run, double, schedule->count);
  size_t mark = run_mark(run);
  uint32_t *parents = union_find_new(run, points->count);
  double *weights = RUN_NEW(run, double, points->count);
  Centers centers;
  if (!centers_new(run, &centers, points, true)) return false;
  for (size_t i = 0; i < points->count; i++) weights[i] = points_weight(points, i);
  DoubleDouble total = {0};
  for (size_t i = 0, step = schedule->count - tree->count;
       i < tree->count && run_poll(run, 100 + points->features); i++, step++) {
    uint32_t a = union_find_root(parents, tree->merges[i].a);
    uint32_t b = union_find_root(parents, tree->merges[i].b);
    uint32_t kept = union_find_join(parents, a, b);
    double share = weights[a + b - kept] / (weights[a] + weights[b]);
    gains[step] = weights[kept] * share * centers_merge(&centers, kept, a + b - kept, share);
    weights[kept] = weights[a] + weights[b];
    total = dd_add_double(total, gains[step]);
    within[step] = dd_value(total);
  }
  run_release(run, mark);
  if (!run_ok(run)) return false;
  schedule->gains = gains;
  schedule->within = within;
  return true;
}
