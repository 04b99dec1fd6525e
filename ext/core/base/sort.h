/* Stable sorts and selection. The C library's qsort is not stable, takes no context and
 * allocates outside the budget. */
#ifndef CLUSTERING_SORT_H
#define CLUSTERING_SORT_H

#include "core/base/parallel.h"

/* An index with a sort key: the key is the upper half. */
typedef uint64_t Entry;

static inline Entry entry_of(uint32_t key, size_t index) {
  return (uint64_t)key << 32 | index;
}

static inline uint32_t entry_key(Entry entry) {
  return (uint32_t)(entry >> 32);
}

static inline uint32_t entry_index(Entry entry) {
  return (uint32_t)entry;
}

/* Whether the item at index `a` goes strictly before the one at `b`. */
typedef bool Precedes(const void *context, size_t a, size_t b);

/* A radix sort by the lowest `bits` bits of the keys, and a merge sort that compares the indexes
 * with `precedes`. Both need `count` spare entries. They poll as `chunk_poll` does, and if they
 * stop early they leave every entry, in some order. */
void sort_by_key(Chunk chunk, Entry *entries, Entry *spare, size_t count, unsigned bits);
void sort_by_rule(Chunk chunk, Entry *entries, Entry *spare, size_t count, Precedes *precedes,
                  const void *context);

/* `sort_by_key` on all the run's threads. */
bool sort_by_key_in_parts(Run *run, Entry *entries, Entry *spare, size_t count, unsigned bits);

/* Fills `order` with the indexes below `count`, sorted. */
bool sort_indexes(Run *run, uint32_t *order, size_t count, Precedes *precedes, const void *context);
/* The same, by rising value. */
bool sort_by_value(Run *run, uint32_t *order, size_t count, const double *values);

typedef struct Weighted {
  double value, weight;
} Weighted;

/* The least value with more than `position` of the weight at or below it; the greatest value if
 * there is none. With unit weights that is the sorted item at that position. Reorders `items`. */
double select_weighted(Chunk chunk, Weighted *items, size_t count, double position);
/* The middle value, or the mean of the two middle ones. */
double weighted_median(Chunk chunk, Weighted *items, size_t count);

#endif
