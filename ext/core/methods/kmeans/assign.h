/* The assignment step of Lloyd's iterations: labels each point with its nearest centre, and lists
 * the points whose label changed.
 *
 * All assigners give the same labels: the least `distance_between`, with ties going to the centre
 * that comes first in `order`. They differ in what they keep between calls to skip work. An
 * assigner lives in the run's memory. It borrows its Assignment, and overwrites the labels and
 * moves there. */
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
  Move *moves; /* each batch writes its moves in point order, from moves[batch.first] */
} Assignment;

/* A range of points that one thread labels, and how many of them changed label. */
typedef struct Batch {
  uint32_t first, end;
  uint32_t moves;
} Batch;

typedef struct Assigner Assigner;
/* `fresh` discards what was kept from earlier calls. Set it on the first call, and after any change
 * to k, the labels or the centres other than an ordinary update step. */
typedef bool Assign(Run *run, Assigner *assigner, bool fresh);

struct Assigner {
  Assign *assign;
  const Assignment *assignment;
  Batch *batches;
  size_t batch_count;
  Panels panels;
  Scratch rows;
};

/* Each takes up to `capacity` centres, and returns NULL on failure. The direct assigner takes any
 * norm, the bounds assigner Manhattan, and the other two the squared norm. */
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

/* Initializes the base of an assigner, with batches of `batch_rows` points. */
bool direct_assigner_open(Run *run, Assigner *assigner, const Assignment *assignment,
                          size_t capacity, size_t batch_rows);
/* Copies the centres to the panels, in `order`, and runs the task on each batch. */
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
