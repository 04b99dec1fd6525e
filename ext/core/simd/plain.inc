/* The vector operations that every instruction set must provide, here in portable C. */

#define VECTOR_BYTES 16
#define TARGET
#include "core/simd/vector.inc"

INLINE Doubles min_doubles(Doubles a, Doubles b) {
  return (Doubles){smaller(a[0], b[0]), smaller(a[1], b[1])};
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
  return (Doubles){larger(a[0], b[0]), larger(a[1], b[1])};
}

INLINE Ints min_ints(Ints a, Ints b) {
  return select_ints(a < b, a, b);
}

INLINE Ints max_ints(Ints a, Ints b) {
  return select_ints(a > b, a, b);
}

INLINE Doubles root_doubles(Doubles a) {
  return (Doubles){sqrt(a[0]), sqrt(a[1])};
}

INLINE Floats root_floats(Floats a) {
  return (Floats){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}

/* One bit for each lane that is all ones. */
INLINE uint32_t mask_bits(Ints mask) {
  return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}

INLINE uint32_t long_mask_bits(Longs mask) {
  return (uint32_t)((mask[0] & 1) | (mask[1] & 2));
}

INLINE Floats gather_floats(const float *table, Ints index) {
  return (Floats){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

/* As `gather_floats`, but an instruction set may permute a short table in registers. That speeds
 * Lloyd's iterations on 8 features by a tenth, which their performance goal needs. */
INLINE Floats look_up(const float *table, size_t size, Ints index) {
  (void)size;
  return gather_floats(table, index);
}

/* a · b + c. Only some instruction sets fuse it, so use it for bounds and never for results. */
INLINE Floats multiply_add(Floats a, Floats b, Floats c) {
  return a * b + c;
}

/* Each lane holds two 16-bit integers; the result is the dot product of the pairs. */
INLINE Ints multiply_pairs(Ints a, Ints b) {
  Ints a_low = ((a & 0xffff) ^ 0x8000) - 0x8000;
  Ints b_low = ((b & 0xffff) ^ 0x8000) - 0x8000;
  return a_low * b_low + (a >> 16) * (b >> 16);
}

/* Splits the lanes of two vectors into two halves, so that combining the halves lane by lane,
 * in pairs of vectors from LANES vectors down to one, leaves vector i's total in lane i.
 * `vectors` is how many there are at this stage. Keeping both halves transposes them instead. */
INLINE void fold_lanes(Ints a, Ints b, size_t vectors, Ints halves[2]) {
  (void)vectors;
  halves[0] = (Ints){a[0], a[2], b[0], b[2]};
  halves[1] = (Ints){a[1], a[3], b[1], b[3]};
}
