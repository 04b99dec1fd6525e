/* The vector operations for NEON. plain.inc documents each of them. */

#include <arm_neon.h>

#define VECTOR_BYTES 16
#define TARGET
#include "core/simd/vector.inc"

INLINE Doubles min_doubles(Doubles a, Doubles b) {
  return (Doubles)vminq_f64((float64x2_t)a, (float64x2_t)b);
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
  return (Doubles)vmaxq_f64((float64x2_t)a, (float64x2_t)b);
}

INLINE Ints min_ints(Ints a, Ints b) {
  return (Ints)vminq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE Ints max_ints(Ints a, Ints b) {
  return (Ints)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE Doubles root_doubles(Doubles a) {
  return (Doubles)vsqrtq_f64((float64x2_t)a);
}

INLINE Floats root_floats(Floats a) {
  return (Floats)vsqrtq_f32((float32x4_t)a);
}

INLINE uint32_t mask_bits(Ints mask) {
  return (uint32_t)vaddvq_s32((int32x4_t)(mask & (Ints){1, 2, 4, 8}));
}

INLINE uint32_t long_mask_bits(Longs mask) {
  return (uint32_t)vaddvq_s64((int64x2_t)(mask & (Longs){1, 2}));
}

INLINE Floats gather_floats(const float *table, Ints index) {
  return (Floats){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

INLINE Floats look_up(const float *table, size_t size, Ints index) {
  (void)size;
  return gather_floats(table, index);
}

INLINE Floats multiply_add(Floats a, Floats b, Floats c) {
  return (Floats)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b);
}

INLINE Ints multiply_pairs(Ints a, Ints b) {
  int16x8_t left = (int16x8_t)a;
  int16x8_t right = (int16x8_t)b;
  return (Ints)vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)),
                          vmull_high_s16(left, right));
}

INLINE void fold_lanes(Ints a, Ints b, size_t vectors, Ints halves[2]) {
  (void)vectors;
  halves[0] = (Ints)vuzp1q_s32((int32x4_t)a, (int32x4_t)b);
  halves[1] = (Ints)vuzp2q_s32((int32x4_t)a, (int32x4_t)b);
}
