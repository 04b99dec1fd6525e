/* Breathing k-means (Fritzke, 2020): add centres where the cost is high, let all settle, remove
 * those that are missed least, and keep the result if it is better. That moves centres between
 * distant groups, which Lloyd's iterations never do. */
#ifndef CLUSTERING_BREATHING_H
#define CLUSTERING_BREATHING_H

#include "core/base/random.h"
#include "core/methods/kmeans/two_nearest.h"

typedef struct Solution {
  double cost;
  double *centers;
} Solution;

typedef struct Effort {
  size_t breaths;  /* at most */
  size_t patience; /* breaths in a row that may gain nothing */
  double tol;      /* to which the centres settle after each */
} Effort;

/* Improves the k centres of `best`, and sets their cost. */
bool breathe(Run *run, const LloydIndex *lloyd_index, size_t k, Effort effort, Random *random,
             Solution *best);

#endif
