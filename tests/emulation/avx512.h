/* Put before the AVX-512 kernels, it gives them SIMDe's portable intrinsics. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* SIMDe 0.7 lacks the gather, and its alias for madd is wrong. */
static inline __m512 emulated_gather(__m512i index, const float *table) {
  int32_t places[16];
  float values[16];
  _mm512_storeu_si512(places, index);
  for (int lane = 0; lane < 16; lane++) values[lane] = table[places[lane]];
  return _mm512_loadu_ps(values);
}

#undef _mm512_i32gather_ps
#define _mm512_i32gather_ps(index, table, scale) emulated_gather(index, table)
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define TARGET
