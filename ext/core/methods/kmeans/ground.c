#include "core/methods/kmeans/ground.h"

#include "core/result/partition.h"

enum { TREE_MAX_FEATURES = 3, FEW_POINTS = 128 };

bool ground_new(Run *run, const Space *space, const Points *points, bool for_costs,
                Ground *ground) {
  *ground = (Ground){.space = space, .points = points, .norm = space->rules.metric->norm};
  if (ground->norm != NORM_SQUARED || points->count <= FEW_POINTS) return run_ok(run);
  if (points->features <= TREE_MAX_FEATURES)
    kdtree_of_points(run, points, GROUND_LEAF_SIZE, &ground->tree);
  else
    codes_build(run, points, &ground->codes);
  ground->origin = for_costs ? RUN_NEW(run, double, points->features) : NULL;
  if (!ground->origin) return run_ok(run);
  points_copy_row(points, points->count / 2, ground->origin);
  ground->scatter = measure_to_centers(run, points, NULL, ground->origin, NORM_SQUARED, NULL);
  return run_ok(run);
}
