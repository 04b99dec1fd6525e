/* The vector operations for AVX-512. plain.inc documents each of them. */

/* The tests also build this file on emulated intrinsics, for processors without AVX-512. */
#ifndef TARGET
#include <immintrin.h>
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl")))
#endif

#define VECTOR_BYTES 64
#include "core/simd/vector.inc"

INLINE Doubles min_doubles(Doubles a, Doubles b) {
  return _mm512_min_pd(a, b);
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
  return _mm512_max_pd(a, b);
}

INLINE Ints min_ints(Ints a, Ints b) {
  return (Ints)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

INLINE Ints max_ints(Ints a, Ints b) {
  return (Ints)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

INLINE Doubles root_doubles(Doubles a) {
  return _mm512_sqrt_pd(a);
}

INLINE Floats root_floats(Floats a) {
  return _mm512_sqrt_ps(a);
}

INLINE uint32_t mask_bits(Ints mask) {
  return _mm512_movepi32_mask((__m512i)mask);
}

INLINE uint32_t long_mask_bits(Longs mask) {
  return _mm512_movepi64_mask((__m512i)mask);
}

INLINE Floats gather_floats(const float *table, Ints index) {
  return _mm512_i32gather_ps((__m512i)index, table, 4);
}

INLINE Floats look_up(const float *table, size_t size, Ints index) {
  if (size > 32) return gather_floats(table, index);
  return _mm512_permutex2var_ps(load_floats(table), (__m512i)index, load_floats(table + 16));
}

INLINE Floats multiply_add(Floats a, Floats b, Floats c) {
  return _mm512_fmadd_ps(a, b, c);
}

INLINE Ints multiply_pairs(Ints a, Ints b) {
  return (Ints)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}

INLINE void fold_lanes(Ints a, Ints b, size_t vectors, Ints halves[2]) {
  (void)vectors;
  Ints even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
  halves[0] = (Ints)_mm512_permutex2var_epi32((__m512i)a, (__m512i)even, (__m512i)b);
  halves[1] = (Ints)_mm512_permutex2var_epi32((__m512i)a, (__m512i)(even + 1), (__m512i)b);
}

INLINE void transpose_doubles(Doubles *vectors) {
  Longs even = {0, 2, 4, 6, 8, 10, 12, 14};
  UNROLLED for (size_t stage = 0; stage < 3; stage++) {
    Doubles halves[DOUBLE_LANES];
    UNROLLED for (size_t v = 0; v < DOUBLE_LANES; v++) halves[v] = _mm512_permutex2var_pd(
        vectors[v % 4 * 2], (__m512i)(even + (int64_t)(v / 4)), vectors[v % 4 * 2 + 1]);
    memcpy(vectors, halves, sizeof halves);
  }
}
