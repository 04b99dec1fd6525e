#include "sqlite/read/blobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The subtypes that sqlite-vec gives its values. */
enum { SUBTYPE_FLOAT32 = 223, SUBTYPE_BITS, SUBTYPE_INT8 };
/* The last byte of libSQL's vectors, which makes their length odd. */
enum { LIBSQL_FLOAT64 = 2, LIBSQL_QUANTIZED = 4, QUANTIZED_TRAILER = 11 };

enum { SAMPLED_WORDS = 128 };

#define SIGN_BIT 0x80000000U
#define QUIET_NAN 0x7fc00000U
#define FLOAT64_NAN 0x7ff80000U /* its upper half */
/* The bits of the float32 that is 2 to this power. */
#define POWER_OF_TWO(exponent) ((uint32_t)(127 + (exponent)) << 23)
/* About 1e-14 and 1e14. A third of all bit patterns lie beyond each. */
enum { EXTREME_EXPONENT = 47 };
#define TINY_FLOAT POWER_OF_TWO(-EXTREME_EXPONENT)
#define HUGE_FLOAT POWER_OF_TWO(EXTREME_EXPONENT)

static double float_at(const char *bytes) {
  float value = 0;
  memcpy(&value, bytes, sizeof value);
  return value;
}

/* The codes are padded to whole words. Then come the step, the offset, a 0, the padding's length
 * and the type. The least element has the code 0, and the greatest 255. Returns 0 for another BLOB.
 */
static size_t quantized_width(Value blob) {
  const char *end = blob.bytes + blob.length;
  if (blob.length % 4 != 3 || blob.length <= QUANTIZED_TRAILER || end[-1] != LIBSQL_QUANTIZED ||
      (uint8_t)end[-2] > 3)
    return 0;
  size_t width = blob.length - QUANTIZED_TRAILER - (size_t)end[-2];
  double step = float_at(end - QUANTIZED_TRAILER);
  bool spans = memchr(blob.bytes, 0, width) && (step == 0 || memchr(blob.bytes, 255, width));
  return spans && end[-3] == 0 && step >= 0 ? width : 0;
}

BlobLayout blob_layout_in_full(Value blob, unsigned subtype, VectorType assumed) {
  if (subtype == SUBTYPE_BITS) return (BlobLayout){VECTOR_BITS, 0, true};
  if (subtype == SUBTYPE_INT8) return (BlobLayout){VECTOR_INT8, blob.length, true};
  if (blob.length % 2 && quantized_width(blob))
    return (BlobLayout){VECTOR_QUANTIZED, quantized_width(blob), true};
  if (assumed != VECTOR_INT8 && blob.length % 8 == 1 &&
      blob.bytes[blob.length - 1] == LIBSQL_FLOAT64)
    return (BlobLayout){VECTOR_FLOAT64, blob.length / 8, true};
  VectorType type = subtype == SUBTYPE_FLOAT32 ? VECTOR_FLOAT32 : assumed;
  unsigned size_bits = type == VECTOR_FLOAT32 ? 2 : type == VECTOR_FLOAT64 ? 3 : 0;
  size_t width = blob.length >> size_bits;
  return (BlobLayout){width << size_bits == blob.length ? type : VECTOR_RAGGED, width,
                      subtype == SUBTYPE_FLOAT32};
}

bool blob_decode(Value blob, BlobLayout layout, double *restrict out) {
  const char *restrict bytes = blob.bytes;
  switch (layout.type) {
  case VECTOR_FLOAT64: memcpy(out, bytes, layout.width * sizeof *out); return false;
  case VECTOR_INT8:
    for (size_t i = 0; i < layout.width; i++) out[i] = (int8_t)bytes[i];
    return true;
  default: {
    double step = float_at(bytes + blob.length - QUANTIZED_TRAILER);
    double offset = float_at(bytes + blob.length - QUANTIZED_TRAILER + sizeof(float));
    for (size_t i = 0; i < layout.width; i++) out[i] = offset + step * (uint8_t)bytes[i];
    return false;
  }
  }
}

bool are_extreme(const double *values, size_t count) {
  double largest = 0;
  for (size_t i = 0; i < count; i++) largest = larger(largest, fabs(values[i]));
  return largest > 0 && abs(ilogb(largest)) >= EXTREME_EXPONENT;
}

static void sample_word(BlobSample *sample, uint32_t word, bool is_lower_half) {
  uint32_t size = word & ~SIGN_BIT;
  if (size == 0 || size == QUIET_NAN) return;
  bool is_negative = word & SIGN_BIT;
  if (size == FLOAT64_NAN && !is_lower_half) {
    sample->words++;
    sample->wild_halves++;
    return;
  }
  sample->words++;
  sample->tiny += size < TINY_FLOAT;
  sample->negative_tiny += size < TINY_FLOAT && is_negative;
  sample->huge += size >= HUGE_FLOAT;
  sample->lower_halves += is_lower_half;
  /* A small probability is no sign, nor is the rounding error that is left in place of a 0. */
  sample->wild_halves +=
      is_lower_half && (size >= HUGE_FLOAT || (is_negative && size < POWER_OF_TWO(-70)));
  /* The upper half of a float64 from 1e-38 to 1e38 is a float32 within these bounds. */
  sample->denies_float64 |= !is_lower_half && (size < POWER_OF_TWO(-15) || size > POWER_OF_TWO(17));
  /* These bits are clear in a pair of float16 below 2. */
  sample->denies_float16 |= (word & 0x40004000) != 0;
  for (int shift = 0; shift < 32; shift += 8) {
    int8_t byte = (int8_t)(word >> shift);
    if (byte < sample->least_byte) sample->least_byte = byte;
    if (byte > sample->greatest_byte) sample->greatest_byte = byte;
  }
}

/* Adds words that are all of ordinary size, unless only upper halves are set. The loop vectorises,
 * and is all that real float32 pay. */
static bool sample_ordinary(BlobSample *sample, const char *bytes, uint32_t count) {
  int32_t extreme = 0;
  uint32_t words = 0;
  uint32_t lower_halves = 0;
  for (uint32_t i = 0; i < count; i++) {
    int32_t size = (int32_t)(word_at(bytes, i) & ~SIGN_BIT);
    extreme |= (size > 0 && size < (int32_t)TINY_FLOAT) | (size >= (int32_t)HUGE_FLOAT);
    words += size > 0;
    lower_halves += (size > 0) & ~i;
  }
  if (extreme || lower_halves == 0) return false;
  sample->words += words;
  sample->lower_halves += lower_halves;
  return true;
}

/* The words come from the middle, as an image's edges are blank. */
bool blob_sample_add(BlobSample *sample, Value blob) {
  size_t width = blob.length / 4;
  uint32_t count = (uint32_t)smaller_size(width, SAMPLED_WORDS);
  const char *bytes = blob.bytes + (width - count) / 4 * sizeof(double);
  sample->blobs++;
  if (sample_ordinary(sample, bytes, count)) return false;
  for (size_t i = 0; i < count; i++) sample_word(sample, word_at(bytes, i), i % 2 == 0);
  return true;
}

static bool is_share(unsigned part, unsigned whole, unsigned one_in) {
  return part > 0 && part * one_in >= whole;
}

const char *blob_sample_verdict(const BlobSample *sample, size_t width) {
  enum { SMALL_BYTE = 32, SOME_WORDS = 8, MANY_WORDS = 32 };
  unsigned words = sample->words;
  unsigned extreme = sample->tiny + sample->huge;
  /* The lower half of a float64 is random bits, or else 0 if the number is round. */
  if (width % 2 == 0 && !sample->denies_float64 && words > sample->lower_halves &&
      (is_share(sample->wild_halves, sample->lower_halves, 8) ||
       (sample->lower_halves == 0 && words >= MANY_WORDS && width > 4)))
    return "float64";
  if (!sample->denies_float16 && extreme >= SOME_WORDS &&
      is_share(sample->negative_tiny, words, 16) && is_share(sample->tiny, words, 4))
    return "float16";
  /* Random bytes are both tiny and huge. Small or positive ones lack the random lower bytes of a
   * real float. */
  bool has_small_bytes = extreme >= SOME_WORDS ? is_share(extreme, words, 4)
                                               : extreme > 0 && extreme == words &&
                                                     sample->greatest_byte <= SMALL_BYTE;
  if ((is_share(sample->tiny, words, 16) && is_share(sample->huge, words, 16)) ||
      (has_small_bytes && sample->least_byte >= -SMALL_BYTE) ||
      (extreme >= SOME_WORDS / 2 && is_share(extreme, words, 8) && sample->least_byte >= 0))
    return "int8, or bits";
  return NULL;
}
