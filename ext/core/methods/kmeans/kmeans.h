/* k-means, spherical k-means and k-medians. */
#ifndef CLUSTERING_KMEANS_H
#define CLUSTERING_KMEANS_H

#include "core/methods/kmeans/seeding.h"
#include "core/prepare/dataset.h"
#include "core/result/partition.h"

typedef struct KmeansSettings {
  size_t k; /* at most the number of points */
  uint64_t seed;
  bool textbook; /* plain Lloyd iterations, instead of the search for the lowest inertia */
  Seeding seeding;
  const double *centers; /* NULL, or where to start, in the data's own units */
  size_t restarts;
  size_t max_iter;
  double tol;
} KmeansSettings;

bool kmeans_fit(Run *run, const Space *space, const Points *points, const KmeansSettings *settings,
                Partition *partition);

#endif
