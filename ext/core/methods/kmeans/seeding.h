/* Chooses k starting centres among the points. k-means++ and the extreme rule take O(nkd). */
#ifndef CLUSTERING_SEEDING_H
#define CLUSTERING_SEEDING_H

#include "core/base/random.h"
#include "core/data/points.h"

typedef enum Seeding {
  /* Greedy k-means++ (Arthur and Vassilvitskii, 2007): of a few points drawn in proportion to
   * their share of the cost, the one that lowers it most. */
  SEEDING_KMEANS_PLUS_PLUS,
  SEEDING_RANDOM,
  /* Farthest-first traversal (Gonzalez, 1985), from the point farthest from the mean. */
  SEEDING_EXTREME
} Seeding;

/* Writes k different points to `centers`. */
bool seed_centers(Run *run, const Points *points, Norm norm, Seeding seeding, Random *random,
                  size_t k, double *centers);

#endif
