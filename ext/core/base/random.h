/* Seeded random numbers: SplitMix64 (Steele, Lea and Flood, 2014). */
#ifndef CLUSTERING_RANDOM_H
#define CLUSTERING_RANDOM_H

#include "core/base/elementary.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Random {
  uint64_t state;
} Random;

/* A bijection in which every bit of the input affects every bit of the output. */
static inline uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

/* One seed gives many unrelated streams, so that runs need not share a generator. */
static inline Random random_stream(uint64_t seed, uint64_t stream) {
  return (Random){scramble(scramble(seed) + stream)};
}

static inline uint64_t random_bits(Random *random) {
  random->state += 0x9e3779b97f4a7c15U;
  return scramble(random->state);
}

/* In [0, 1). */
static inline double random_uniform(Random *random) {
  return (double)(random_bits(random) >> 11) * 0x1p-53;
}

/* Standard normal, by the polar method (Marsaglia and Bray, 1964). */
static inline double random_normal(Random *random) {
  for (;;) {
    double x = 2 * random_uniform(random) - 1;
    double y = 2 * random_uniform(random) - 1;
    double square = x * x + y * y;
    if (square > 0 && square < 1) return x * sqrt(-2 * portable_log(square) / square);
  }
}

static inline size_t random_below(Random *random, size_t bound) {
  return (size_t)(random_uniform(random) * (double)bound);
}

#endif
