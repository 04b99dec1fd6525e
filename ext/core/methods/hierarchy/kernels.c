/* The kernel of kernels.h, compiled once for each instruction set. */
#include "core/methods/hierarchy/kernels.h"

#include "core/simd/target.inc"

#ifdef KERNEL_TABLE

static TARGET void update_row(LanceWilliams update, double *restrict row,
                              const double *restrict other, size_t count, bool row_is_near) {
  for (size_t i = 0; i < count; i++)
    row[i] = row_is_near ? updated_distance(update, row[i], other[i])
                         : updated_distance(update, other[i], row[i]);
}

const HierarchyKernels KERNEL_TABLE(hierarchy_kernels) = {update_row};
#endif
