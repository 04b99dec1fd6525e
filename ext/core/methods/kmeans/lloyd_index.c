#include "core/methods/kmeans/lloyd_index.h"

#include "core/result/partition.h"

/* The kd-tree serves up to TREE_MAX_FEATURES. Up to FEW_POINTS, nothing is built. */
enum { TREE_MAX_FEATURES = 3, FEW_POINTS = 128 };

bool lloyd_index_new(Run *run, const Space *space, const Points *points, bool for_costs,
                     LloydIndex *lloyd_index) {
  *lloyd_index = (LloydIndex){.space = space, .points = points, .norm = space->rules.metric->norm};
  if (lloyd_index->norm != NORM_SQUARED || points->count <= FEW_POINTS) return run_ok(run);
  if (points->features <= TREE_MAX_FEATURES)
    kdtree_of_points(run, points, LLOYD_LEAF_SIZE, &lloyd_index->tree);
  else
    quantize_points(run, points, &lloyd_index->quantized_rows);
  lloyd_index->origin = for_costs ? RUN_NEW(run, double, points->features) : NULL;
  if (!lloyd_index->origin) return run_ok(run);
  points_copy_row(points, points->count / 2, lloyd_index->origin);
  lloyd_index->scatter =
      measure_to_centers(run, points, NULL, lloyd_index->origin, NORM_SQUARED, NULL);
  return run_ok(run);
}
