/* Offers the emulated AVX-512 kernels on any processor. */
#include "core/simd/kernels.h"

const Kernels *kernels_available(size_t index) {
  return index == 0 ? &kernels_avx512 : index == 1 ? &kernels_plain : NULL;
}
