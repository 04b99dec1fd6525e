/* Finds, at run time, the instruction sets that the processor supports. */
#include "core/simd/kernels.h"

const Kernels *kernels_available(size_t index) {
  const Kernels *sets[3];
  size_t count = 0;
#if defined(__x86_64__)
  /* These also check that the operating system saves the wide registers. */
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
    sets[count++] = &kernels_avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    sets[count++] = &kernels_avx2;
#elif defined(__aarch64__)
  sets[count++] = &kernels_neon;
#endif
  sets[count++] = &kernels_plain;
  return index < count ? sets[index] : NULL;
}
