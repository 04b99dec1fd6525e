/* k-means as a method: its options, and where it starts. */
#ifndef CLUSTERING_KMEANS_METHOD_H
#define CLUSTERING_KMEANS_METHOD_H

#include "core/methods/hierarchy/tree.h"
#include "core/methods/kmeans/seeding.h"
#include "core/methods/method.h"

typedef struct KmeansOptions {
  Start start;
  size_t restarts; /* 0 where the user did not say */
  size_t max_iter;
  double tol;
} KmeansOptions;

extern const Method kmeans_method;

/* A start's rule is a Seeding, or after those a Linkage, whose tree is cut at k. */
extern const Choices start_choices;

static inline bool starts_from_tree(const Start *start) {
  return start->rule > SEEDING_EXTREME;
}

static inline Linkage linkage_of_start(const Start *start) {
  return (Linkage)(start->rule - SEEDING_EXTREME - 1);
}

#endif
