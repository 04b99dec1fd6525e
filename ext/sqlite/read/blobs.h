/* Vectors in BLOBs: what type their elements have, and whether the bits bear that out.
 *
 * A BLOB does not say what it holds, and float32 is assumed. Other types that are read as float32
 * give noise, but noise with patterns that measurements do not have. */
#ifndef CLUSTERING_BLOBS_H
#define CLUSTERING_BLOBS_H

#include "sqlite/base/value.h"

#include <string.h>

/* The option "vector" names the first three. */
typedef enum VectorType {
  VECTOR_FLOAT32,
  VECTOR_FLOAT64,
  VECTOR_INT8,
  VECTOR_QUANTIZED, /* libSQL's vector8: a byte for each element, then a step and an offset */
  VECTOR_BITS,
  VECTOR_RAGGED /* not a whole number of elements */
} VectorType;

typedef struct BlobLayout {
  VectorType type;
  size_t width;
  bool is_marked; /* sqlite-vec or libSQL gave the type */
} BlobLayout;

BlobLayout blob_layout_in_full(Value blob, unsigned subtype, VectorType assumed);

static inline BlobLayout blob_layout(Value blob, unsigned subtype, VectorType assumed) {
  return subtype == 0 && assumed == VECTOR_FLOAT32 && blob.length % 4 == 0
             ? (BlobLayout){VECTOR_FLOAT32, blob.length / 4, false}
             : blob_layout_in_full(blob, subtype, assumed);
}

/* For the types other than float32. Returns whether all the elements are sure to be finite, and
 * within LARGEST_VALUE. */
bool blob_decode(Value blob, BlobLayout layout, double *out);

/* A BLOB's bytes may be misaligned. */
static inline uint32_t word_at(const char *bytes, size_t index) {
  uint32_t word = 0;
  memcpy(&word, bytes + index * sizeof word, sizeof word);
  return word;
}

/* Whether a BLOB of supposed float32 is rather small integers, such as a NumPy int32 or int64. As
 * float32 those are all subnormal, or NaN of a kind that no computation gives. */
static inline bool blob_holds_integers(Value blob) {
  const uint32_t least_normal = 0x00800000;
  const uint32_t negative_nan = 0xffc00000;
  uint32_t any = 0;
  for (size_t i = 0; i < blob.length / 4; i++) {
    uint32_t word = word_at(blob.bytes, i);
    if (word >= least_normal && word <= negative_nan) return false;
    any |= word;
  }
  return any != 0;
}

/* Whether the largest of the values is so huge or tiny that it would count as a sign below. */
bool are_extreme(const double *values, size_t count);

/* What the first BLOBs of a column have shown, as counts of their 32-bit words other than 0 and
 * NaN. Starts zeroed. */
typedef struct BlobSample {
  unsigned blobs, words;
  unsigned tiny, negative_tiny, huge; /* as float32 */
  unsigned lower_halves, wild_halves; /* the words that a float64 would end with */
  bool denies_float64, denies_float16;
  int8_t least_byte, greatest_byte;
} BlobSample;

enum { SAMPLED_BLOBS = 128 };

/* Returns whether the sample now has something to judge. */
bool blob_sample_add(BlobSample *sample, Value blob);
/* NULL if the BLOBs may be float32, and else what they look like, such as "float64". */
const char *blob_sample_verdict(const BlobSample *sample, size_t width);

#endif
