/* Union-find (disjoint sets) on an array of parents, with path halving. */
#ifndef CLUSTERING_UNION_FIND_H
#define CLUSTERING_UNION_FIND_H

#include "core/base/run.h"

/* Each item's parent, at first itself; NULL on failure. */
static inline uint32_t *union_find_new(Run *run, size_t count) {
  uint32_t *parents = RUN_NEW(run, uint32_t, count);
  for (size_t i = 0; parents && i < count; i++) parents[i] = (uint32_t)i;
  return parents;
}

static inline uint32_t union_find_root(uint32_t *parents, uint32_t item) {
  while (parents[item] != item) item = parents[item] = parents[parents[item]];
  return item;
}

/* Joins two roots. The lower one stays, and is returned. */
static inline uint32_t union_find_join(uint32_t *parents, uint32_t a, uint32_t b) {
  return parents[a] = parents[b] = a < b ? a : b;
}

#endif
