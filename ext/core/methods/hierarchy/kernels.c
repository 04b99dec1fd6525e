#include "core/methods/hierarchy/kernels.h"

#include "core/simd/target.inc"

#ifdef KERNEL_TABLE

static TARGET void blend_rows(Blend blend, double *restrict row, const double *restrict other,
                              size_t count, bool row_is_near) {
  for (size_t i = 0; i < count; i++)
    row[i] = row_is_near ? blended(blend, row[i], other[i]) : blended(blend, other[i], row[i]);
}

const HierarchyKernels KERNEL_TABLE(hierarchy_kernels) = {blend_rows};
#endif
