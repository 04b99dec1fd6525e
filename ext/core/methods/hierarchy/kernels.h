/* The vector kernel that updates a matrix of distances after a merge. core/simd/kernels.h has the
 * rules for kernels. */
#ifndef CLUSTERING_HIERARCHY_KERNELS_H
#define CLUSTERING_HIERARCHY_KERNELS_H

#include "core/simd/kernels.h"

/* The update of Lance and Williams (1967): the distance to a merged cluster from those to its two
 * sides. It is their minimum, their maximum, or near + share·(far − near) − shift. In that form,
 * equal distances stay exactly equal. */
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
  /* Overwrites `row` with the update of it and `other`. `count` is a multiple of PANEL. */
  void (*update_row)(LanceWilliams update, double *row, const double *other, size_t count,
                     bool row_is_near);
} HierarchyKernels;

DECLARE_KERNELS(HierarchyKernels, hierarchy_kernels)

#endif
