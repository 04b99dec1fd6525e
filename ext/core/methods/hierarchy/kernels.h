/* The vector kernel that updates a matrix of distances after a merge. core/simd/kernels.h has the
 * rules for kernels. */
#ifndef CLUSTERING_HIERARCHY_KERNELS_H
#define CLUSTERING_HIERARCHY_KERNELS_H

#include "core/simd/kernels.h"

/* How the distances from the two sides of a merge give that from the merged cluster. A step goes
 * `share` of the way from the near side's, so that equal distances stay exactly equal. */
typedef enum UpdateRule { UPDATE_MINIMUM, UPDATE_MAXIMUM, UPDATE_INTERPOLATE } UpdateRule;

typedef struct LanceWilliams {
  UpdateRule rule;
  double share, shift;
} LanceWilliams;

static inline double updated_distance(LanceWilliams update, double near, double far) {
  if (update.rule == UPDATE_MINIMUM) return smaller(near, far);
  if (update.rule == UPDATE_MAXIMUM) return larger(near, far);
  return near < __builtin_inf() ? near + (far - near) * update.share - update.shift : near;
}

typedef struct HierarchyKernels {
  /* Takes whole panels. */
  void (*update_row)(LanceWilliams update, double *row, const double *other, size_t count,
                     bool row_is_near);
} HierarchyKernels;

DECLARE_KERNELS(HierarchyKernels, hierarchy_kernels)

#endif
