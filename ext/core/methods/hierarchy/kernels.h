/* The vector kernel that updates a matrix of distances after a merge. core/simd/kernels.h has the
 * rules for kernels. */
#ifndef CLUSTERING_HIERARCHY_KERNELS_H
#define CLUSTERING_HIERARCHY_KERNELS_H

#include "core/simd/kernels.h"

/* How the distances from the two sides of a merge give that from the merged cluster. A step goes
 * `share` of the way from the near side's, so that equal distances stay exactly equal. */
typedef enum BlendRule { BLEND_LEAST, BLEND_GREATEST, BLEND_STEP } BlendRule;

typedef struct Blend {
  BlendRule rule;
  double share, shift;
} Blend;

static inline double blended(Blend blend, double near, double far) {
  if (blend.rule == BLEND_LEAST) return smaller(near, far);
  if (blend.rule == BLEND_GREATEST) return larger(near, far);
  return near < __builtin_inf() ? near + (far - near) * blend.share - blend.shift : near;
}

typedef struct HierarchyKernels {
  /* Takes whole panels. */
  void (*blend_rows)(Blend blend, double *row, const double *other, size_t count, bool row_is_near);
} HierarchyKernels;

DECLARE_KERNELS(HierarchyKernels, hierarchy_kernels)

#endif
