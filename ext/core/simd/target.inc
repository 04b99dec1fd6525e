/* Include this first in a file named kernels.c. It provides the vector types and operations of the
 * instruction set that the build names, or else of portable C. KERNEL_TABLE(name) gives the name
 * for the file's table, and stays undefined for a set that this architecture lacks. */
#if defined(SIMD_avx512) && defined(__x86_64__)
#include "core/simd/avx512.inc"
#define KERNEL_TABLE(name) name##_avx512
#define SET_NAME "avx512"
#elif defined(SIMD_avx2) && defined(__x86_64__)
#include "core/simd/avx2.inc"
#define KERNEL_TABLE(name) name##_avx2
#define SET_NAME "avx2"
#elif defined(SIMD_neon) && defined(__aarch64__)
#include "core/simd/neon.inc"
#define KERNEL_TABLE(name) name##_neon
#define SET_NAME "neon"
#elif !defined(SIMD_avx512) && !defined(SIMD_avx2) && !defined(SIMD_neon)
#include "core/simd/plain.inc"
#define KERNEL_TABLE(name) name##_plain
#define SET_NAME "plain"
#endif

#ifdef KERNEL_TABLE
#include "core/simd/lanes.inc"
#endif
