/* Points made ready for Lloyd's iterations. Any number of runs may share them, on any threads. */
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

bool lloyd_index_new(Run *run, const Space *space, const Points *points, bool for_costs,
                     LloydIndex *lloyd_index);

#endif
