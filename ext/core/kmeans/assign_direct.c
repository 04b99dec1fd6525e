/* Compares every point with every centre. Best for small inputs. */
#include "core/kmeans/assign.h"

static void label_batch_directly(void *context, Chunk chunk) {
  Assigner *assigner = context;
  Batch batch = assigner->batches[chunk.index];
  batch.moves = 0;
  for (size_t i = batch.first; i < batch.end; i++)
    relabel_directly(assigner, &batch, i, chunk.worker);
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
                         .rows = scratch_new(run, points->features, sizeof(double))};
  if (!panels_new(run, &assigner->panels, capacity, points->features)) return false;
  for (size_t b = 0; b < count; b++) {
    size_t end = smaller_size((b + 1) * batch_rows, points->count);
    assigner->batches[b] = (Batch){(uint32_t)(b * batch_rows), (uint32_t)end, 0};
  }
  return true;
}

Assigner *direct_assigner_new(Run *run, const Assignment *assignment, size_t capacity) {
  Assigner *assigner = RUN_NEW(run, Assigner, 1);
  size_t batch_rows = parallel_grain(nearest_cost(capacity, assignment->points->features));
  return assigner && direct_assigner_open(run, assigner, assignment, capacity, batch_rows)
             ? assigner
             : NULL;
}
