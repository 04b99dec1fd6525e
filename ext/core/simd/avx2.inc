/* The vector operations for AVX2. plain.inc documents each of them. */

#include <immintrin.h>

#define VECTOR_BYTES 32
#define TARGET __attribute__((target("avx2,fma")))
#include "core/simd/vector.inc"

INLINE Doubles min_doubles(Doubles a, Doubles b) {
  return _mm256_min_pd(a, b);
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
  return _mm256_max_pd(a, b);
}

INLINE Ints min_ints(Ints a, Ints b) {
  return (Ints)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

INLINE Ints max_ints(Ints a, Ints b) {
  return (Ints)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

INLINE Doubles root_doubles(Doubles a) {
  return _mm256_sqrt_pd(a);
}

INLINE Floats root_floats(Floats a) {
  return _mm256_sqrt_ps(a);
}

INLINE uint32_t mask_bits(Ints mask) {
  return (uint32_t)_mm256_movemask_ps((__m256)mask);
}

INLINE uint32_t long_mask_bits(Longs mask) {
  return (uint32_t)_mm256_movemask_pd((__m256d)mask);
}

INLINE Floats gather_floats(const float *table, Ints index) {
  return _mm256_i32gather_ps(table, (__m256i)index, 4);
}

INLINE Floats look_up_16(const float *table, Ints index) {
  return _mm256_blendv_ps(_mm256_permutevar8x32_ps(load_floats(table), (__m256i)index),
                          _mm256_permutevar8x32_ps(load_floats(table + 8), (__m256i)index),
                          (__m256)(index > 7));
}

INLINE Floats look_up(const float *table, size_t size, Ints index) {
  return size <= 16 ? look_up_16(table, index) : gather_floats(table, index);
}

INLINE Floats multiply_add(Floats a, Floats b, Floats c) {
  return _mm256_fmadd_ps(a, b, c);
}

INLINE Ints multiply_pairs(Ints a, Ints b) {
  return (Ints)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}

/* Only the last stage crosses the 128-bit halves, which is slow. */
INLINE void fold_lanes(Ints a, Ints b, size_t vectors, Ints halves[2]) {
  if (vectors == 2) {
    halves[0] = (Ints)_mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x20);
    halves[1] = (Ints)_mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x31);
  } else {
    halves[0] = (Ints)_mm256_shuffle_ps((__m256)a, (__m256)b, 0x88);
    halves[1] = (Ints)_mm256_shuffle_ps((__m256)a, (__m256)b, 0xdd);
  }
}

INLINE void transpose_doubles(Doubles *vectors) {
  Doubles pairs[] = {
      _mm256_unpacklo_pd(vectors[0], vectors[1]), _mm256_unpackhi_pd(vectors[0], vectors[1]),
      _mm256_unpacklo_pd(vectors[2], vectors[3]), _mm256_unpackhi_pd(vectors[2], vectors[3])};
  UNROLLED for (size_t v = 0; v < 2; v++) {
    vectors[v] = _mm256_permute2f128_pd(pairs[v], pairs[2 + v], 0x20);
    vectors[2 + v] = _mm256_permute2f128_pd(pairs[v], pairs[2 + v], 0x31);
  }
}
