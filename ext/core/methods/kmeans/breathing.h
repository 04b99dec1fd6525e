/* Breathing k-means (Fritzke, 2020), a local search. One "breath" adds centres to clusters of high
 * cost ("breathing in"), runs Lloyd's iterations, removes as many centres of low utility
 * ("breathing out"), and iterates again. The result is kept if its cost is lower. This moves
 * centres between distant groups, which Lloyd's iterations never do. */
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
  size_t patience; /* stop after this many in a row that gain no more than `tol` */
  double tol;      /* the relative tolerance of Lloyd's iterations after each breath */
} Effort;

/* Overwrites the caller's k centres in `best` with the best found from them, and sets the cost. */
bool breathe(Run *run, const LloydIndex *lloyd_index, size_t k, Effort effort, Random *random,
             Solution *best);

#endif
