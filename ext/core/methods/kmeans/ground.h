/* Points made ready for Lloyd's iterations. Any number of runs may share them, on any threads. */
#ifndef CLUSTERING_GROUND_H
#define CLUSTERING_GROUND_H

#include "core/index/kdtree.h"
#include "core/index/quantized.h"
#include "core/prepare/space.h"

enum { GROUND_LEAF_SIZE = 64 };

typedef struct Ground {
  const Space *space;
  const Points *points;
  Norm norm;
  /* At most one of these is built. */
  KdTree tree;
  Codes codes;
  /* NULL, or a point. With the scatter about it, it gives a cost without a pass over the points. */
  double *origin;
  double scatter;
} Ground;

bool ground_new(Run *run, const Space *space, const Points *points, bool for_costs, Ground *ground);

#endif
