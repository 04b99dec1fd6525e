/* k-means, spherical k-means and k-medians, as the space's metric selects. Partitions deduplicated,
 * weighted points into k clusters. By default a search chooses the starting centres; Lloyd's
 * iterations always come last. */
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

/* Fills `partition` with labels and with centres in the data's own units, in the run's memory. */
bool kmeans_fit(Run *run, const Space *space, const Points *points, const KmeansSettings *settings,
                Partition *partition);

#endif
