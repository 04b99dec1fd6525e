/* The assigner for Manhattan distance, after Hamerly (2010). Each point keeps a lower bound on its
 * gap: the distance to its second nearest centre minus that to its nearest. Each step lowers the
 * bound by how far the centres moved, and the point is measured again once it is no longer
 * positive. */
#include "core/methods/kmeans/assign.h"

#include <string.h>

/* A relative margin, far above the rounding of a distance and of a million updates of a gap. */
#define GAP_MARGIN 1e-9

typedef struct BoundsAssigner {
  Assigner base;
  bool fresh;
  double *gaps;             /* per point */
  double *previous_centers; /* these two are per centre */
  double *gap_losses;       /* how far it moved, plus the farthest that any other moved */
} BoundsAssigner;

static void label_tile(BoundsAssigner *assigner, Batch *batch, Tile *tile, const size_t *points) {
  const Assignment *assignment = assigner->base.assignment;
  Nearest nearest[TILE_ROWS];
  assignment->kernels->nearest_to_tile(&assigner->base.panels, tile, assignment->norm, nearest);
  for (size_t r = 0; r < tile->count; r++) {
    relabel(assignment, batch, points[r], assignment->order[nearest[r].index]);
    assigner->gaps[points[r]] = nearest[r].second * (1 - GAP_MARGIN) - nearest[r].distance;
  }
  tile->count = 0;
}

static void label_unsettled(void *context, Chunk chunk) {
  BoundsAssigner *assigner = context;
  const Assignment *assignment = assigner->base.assignment;
  double *buffer = scratch_of(&assigner->base.rows, chunk.worker);
  Batch batch = assigner->base.batches[chunk.index];
  Tile tile = {0};
  size_t points[TILE_ROWS] = {0};
  batch.moves = 0;
  for (size_t i = batch.first; i < batch.end; i++) {
    if (!assigner->fresh && (assigner->gaps[i] -= assigner->gap_losses[assignment->labels[i]]) > 0)
      continue;
    points[tile.count] = i;
    if (tile_add_point(&tile, assignment->points, i, assignment->kernels, buffer, 1))
      label_tile(assigner, &batch, &tile, points);
  }
  if (tile.count > 0) label_tile(assigner, &batch, &tile, points);
  assigner->base.batches[chunk.index] = batch;
}

static void measure_gap_losses(BoundsAssigner *assigner) {
  const Assignment *assignment = assigner->base.assignment;
  size_t features = assignment->points->features;
  double *gap_losses = assigner->gap_losses;
  /* Negated, so that `two_least` finds the two greatest movements. */
  for (size_t j = 0; j < assignment->k; j++)
    gap_losses[j] =
        -distance_between(assignment->centers + j * features,
                          assigner->previous_centers + j * features, features, NORM_MANHATTAN);
  Nearest fastest = two_least(gap_losses, assignment->k, 1);
  for (size_t j = 0; j < assignment->k; j++)
    gap_losses[j] =
        -(gap_losses[j] + (j == fastest.index ? smaller(fastest.second, 0) : fastest.distance));
}

static bool assign_by_bounds(Run *run, Assigner *base, bool fresh) {
  BoundsAssigner *assigner = (BoundsAssigner *)base;
  const Assignment *assignment = base->assignment;
  assigner->fresh = fresh;
  if (!fresh) measure_gap_losses(assigner);
  memcpy(assigner->previous_centers, assignment->centers,
         assignment->k * assignment->points->features * sizeof(double));
  return label_batches(run, base, label_unsettled);
}

Assigner *bounds_assigner_new(Run *run, const Assignment *assignment, size_t capacity) {
  const Points *points = assignment->points;
  BoundsAssigner *assigner = RUN_NEW(run, BoundsAssigner, 1);
  if (!assigner || !direct_assigner_open(run, &assigner->base, assignment, capacity,
                                         direct_batch_rows(assignment, capacity)))
    return NULL;
  assigner->base.assign = assign_by_bounds;
  assigner->gaps = RUN_NEW(run, double, points->count);
  assigner->previous_centers = run_alloc(run, capacity, points->features * sizeof(double));
  assigner->gap_losses = RUN_NEW(run, double, capacity);
  return run_ok(run) ? &assigner->base : NULL;
}
