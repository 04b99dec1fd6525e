/* What speeds up Lloyd's iterations on one set of points: a kd-tree for few features, or quantized
 * rows for many. It borrows the space and the points, and is read-only once built, so any number of
 * threads may share it. */
#ifndef CLUSTERING_LLOYD_INDEX_H
#define CLUSTERING_LLOYD_INDEX_H

#include "core/index/kdtree.h"
#include "core/index/quantized.h"
#include "core/prepare/space.h"

enum { LLOYD_LEAF_SIZE = 64 };

typedef struct LloydIndex {
  const Space *space;
  const Points *points;
  Norm norm;
  /* At most one of these is built. */
  KdTree tree;
  QuantizedRows quantized_rows;
  /* NULL, or a point. With the scatter about it, it gives a cost without a pass over the points. */
  double *origin;
  double scatter;
} LloydIndex;

/* `for_costs` asks for `origin` and `scatter`, which speed up `lloyd_cost`. */
bool lloyd_index_new(Run *run, const Space *space, const Points *points, bool for_costs,
                     LloydIndex *lloyd_index);

#endif
