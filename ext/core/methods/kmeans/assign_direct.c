/* The assigner that compares every point with every centre, in O(nkd). Best for small inputs. */
#include "core/methods/kmeans/assign.h"

static void label_batch_directly(void *context, Chunk chunk) {
  Assigner *assigner = context;
  Batch batch = assigner->batches[chunk.index];
  batch.moves = 0;
  const Assignment *assignment = assigner->assignment;
  for (size_t first = batch.first; first < batch.end; first += TILE_ROWS) {
    Tile tile = tile_of_points(assignment->points, first, batch.end, assignment->kernels,
                               scratch_of(&assigner->rows, chunk.worker), 1);
    Nearest nearest[TILE_ROWS];
    assignment->kernels->nearest_to_tile(&assigner->panels, &tile, assignment->norm, nearest);
    for (size_t r = 0; r < tile.count; r++)
      relabel(assignment, &batch, first + r, assignment->order[nearest[r].index]);
  }
  assigner->batches[chunk.index] = batch;
}

bool label_batches(Run *run, Assigner *assigner, ChunkTask *task) {
  const Assignment *assignment = assigner->assignment;
  panels_fill(&assigner->panels, assignment->centers, assignment->order, assignment->k);
  size_t cost = assigner->batches[0].end * nearest_cost(assignment->k, assigner->panels.features);
  return parallel_chunks(run, assigner->batch_count, 1, cost, task, assigner);
}

bool assign_directly(Run *run, Assigner *assigner, bool fresh) {
  (void)fresh;
  return label_batches(run, assigner, label_batch_directly);
}

bool direct_assigner_open(Run *run, Assigner *assigner, const Assignment *assignment,
                          size_t capacity, size_t batch_rows) {
  const Points *points = assignment->points;
  size_t count = divide_up(points->count, batch_rows);
  *assigner = (Assigner){.assign = assign_directly,
                         .assignment = assignment,
                         .batches = RUN_NEW(run, Batch, count),
                         .batch_count = count,
                         .rows = scratch_new(run, TILE_ROWS * points->features, sizeof(double))};
  if (!panels_new(run, &assigner->panels, capacity, points->features)) return false;
  for (size_t b = 0; b < count; b++) {
    size_t end = smaller_size((b + 1) * batch_rows, points->count);
    assigner->batches[b] = (Batch){(uint32_t)(b * batch_rows), (uint32_t)end, 0};
  }
  return true;
}

Assigner *direct_assigner_new(Run *run, const Assignment *assignment, size_t capacity) {
  Assigner *assigner = RUN_NEW(run, Assigner, 1);
  size_t batch_rows = direct_batch_rows(assignment, capacity);
  return assigner && direct_assigner_open(run, assigner, assignment, capacity, batch_rows)
             ? assigner
             : NULL;
}
