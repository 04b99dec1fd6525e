/* Finding every point's nearest centre, again and again as the centres move.
 *
 * All assigners give the same labels: the least `distance_between`, with ties going to the centre
 * that comes first in `order`. They differ in what they remember in order to skip work. */
#ifndef CLUSTERING_ASSIGN_H
#define CLUSTERING_ASSIGN_H

#include "core/base/parallel.h"
#include "core/data/sums.h"
#include "core/methods/kmeans/lloyd_index.h"

/* A point that has changed its cluster. */
typedef struct Move {
  uint32_t point;
  uint32_t from; /* NO_POINT if it had no label */
} Move;

typedef struct Assignment {
  const Kernels *kernels;
  const Points *points;
  Norm norm;
  size_t k;
  double *centers;
  uint32_t *order;
  uint32_t *labels;
  Move *moves; /* each batch lists its own, in order, from the index of its first point */
} Assignment;

/* A run of points that one thread labels. */
typedef struct Batch {
  uint32_t first, end;
  uint32_t moves;
} Batch;

typedef struct Assigner Assigner;
/* `fresh` says that k, the labels or the centres have jumped since the last call. */
typedef bool Assign(Run *run, Assigner *assigner, bool fresh);

struct Assigner {
  Assign *assign;
  const Assignment *assignment;
  Batch *batches;
  size_t batch_count;
  Panels panels;
  Scratch rows;
};

/* Each is for up to `capacity` centres, and NULL on failure. The first takes any norm, the
 * second Manhattan, and the others the squared one. */
Assigner *direct_assigner_new(Run *run, const Assignment *assignment, size_t capacity);
Assigner *bounds_assigner_new(Run *run, const Assignment *assignment, size_t capacity);
Assigner *tree_assigner_new(Run *run, const Assignment *assignment, const KdTree *tree,
                            size_t capacity);
Assigner *screen_assigner_new(Run *run, const Assignment *assignment,
                              const QuantizedRows *quantized_rows, size_t capacity);
enum { SCREEN_MAX_CENTERS = 65536 };

static inline size_t direct_batch_rows(const Assignment *assignment, size_t capacity) {
  return parallel_grain(nearest_cost(capacity, assignment->points->features));
}

/* What the others build on, and fall back to. */
bool direct_assigner_open(Run *run, Assigner *assigner, const Assignment *assignment,
                          size_t capacity, size_t batch_rows);
/* Lays out the centres, and runs the task on each batch. */
bool label_batches(Run *run, Assigner *assigner, ChunkTask *task);
bool assign_directly(Run *run, Assigner *assigner, bool fresh);

static inline void relabel(const Assignment *assignment, Batch *batch, size_t point,
                           uint32_t label) {
  uint32_t from = assignment->labels[point];
  if (from == label) return;
  assignment->labels[point] = label;
  assignment->moves[batch->first + batch->moves++] = (Move){(uint32_t)point, from};
}

#endif
