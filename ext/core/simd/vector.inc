/* Vector types of the native width, and the operations that need no intrinsics. The including file
 * first defines VECTOR_BYTES and TARGET, the attribute that selects its instruction set. It then
 * adds the operations that GCC's vector extensions lack: see plain.inc. */
#include "core/base/double_double.h"
#include "core/base/run.h"

#include <math.h>
#include <string.h>

#define INLINE static inline TARGET __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

enum { LANES = VECTOR_BYTES / 4, DOUBLE_LANES = VECTOR_BYTES / 8 };

typedef double Doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t Longs __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Bits __attribute__((vector_size(VECTOR_BYTES)));
typedef float Floats __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t Ints __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t HalfInts __attribute__((vector_size(VECTOR_BYTES / 2)));

INLINE Ints load_ints(const void *memory) {
  Ints vector;
  memcpy(&vector, memory, sizeof vector);
  return vector;
}

INLINE Floats load_floats(const float *memory) {
  return (Floats)load_ints(memory);
}

INLINE Doubles load_doubles(const double *memory) {
  Doubles vector;
  memcpy(&vector, memory, sizeof vector);
  return vector;
}

INLINE void store_ints(void *memory, Ints vector) {
  memcpy(memory, &vector, sizeof vector);
}

INLINE void store_doubles(double *memory, Doubles vector) {
  memcpy(memory, &vector, sizeof vector);
}

INLINE Ints all_ints(int32_t value) {
  return value - (Ints){0};
}

INLINE Ints lane_numbers(void) {
  Ints numbers = {0};
  UNROLLED for (size_t lane = 0; lane < LANES; lane++) numbers[lane] = (int32_t)lane;
  return numbers;
}

INLINE Floats all_floats(float value) {
  return value - (Floats){0};
}

INLINE Doubles all_doubles(double value) {
  return value - (Doubles){0};
}

INLINE Ints select_ints(Ints mask, Ints yes, Ints no) {
  return (mask & yes) | (~mask & no);
}

INLINE Longs select_longs(Longs mask, Longs yes, Longs no) {
  return (mask & yes) | (~mask & no);
}

INLINE Doubles select_doubles(Longs mask, Doubles yes, Doubles no) {
  return (Doubles)select_longs(mask, (Longs)yes, (Longs)no);
}

INLINE Doubles absolute(Doubles vector) {
  return (Doubles)((Longs)vector & INT64_MAX);
}

/* Wider instruction sets define this in their own files. */
#if VECTOR_BYTES == 16
/* Transposes a square of DOUBLE_LANES vectors in place. */
INLINE void transpose_doubles(Doubles *vectors) {
  Doubles first = {vectors[0][0], vectors[1][0]};
  vectors[1] = (Doubles){vectors[0][1], vectors[1][1]};
  vectors[0] = first;
}
#endif
