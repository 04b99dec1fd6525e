/* The table of mixture kernels. This file is compiled once for each instruction set. */
#include "core/methods/mixture/kernels.h"

#include "core/simd/target.inc"

#ifdef KERNEL_TABLE
#include "core/methods/mixture/gaussian.inc"

const MixtureKernels KERNEL_TABLE(mixture_kernels) = {expect_block, accumulate_block, score_row,
                                                      exponentiate_row};
#endif
