/* k-medoids and dynamic clouds. Both represent each of k clusters by some of its own points, and
 * seek the least weighted total distance to them, under any metric. The arrays of a MedoidFit are
 * in the run's memory, and the dataset is left unchanged. */
#ifndef CLUSTERING_MEDOIDS_H
#define CLUSTERING_MEDOIDS_H

#include "core/methods/medoids/representatives.h"
#include "core/prepare/dataset.h"
#include "core/result/partition.h"

typedef struct MedoidSettings {
  size_t k; /* at most the number of points */
  uint64_t seed;
  size_t restarts;        /* 0 for the default */
  size_t sample;          /* k-medoids: 0, or how many points each search takes */
  size_t representatives; /* dynamic clouds: the rows in a kernel */
  const uint32_t *known;  /* k-medoids: NULL, or the best medoids, so that there is no search */
} MedoidSettings;

typedef struct MedoidFit {
  const Representatives *representatives;
  /* Per point. */
  uint32_t *labels;
  double *distances;      /* as the user sees them */
  uint32_t *strong_forms; /* of dynamic clouds, from 0 */
  size_t iterations;
} MedoidFit;

bool kmedoids_fit(Run *run, const Dataset *dataset, const MedoidSettings *settings, MedoidFit *fit);
bool clouds_fit(Run *run, const Dataset *dataset, const MedoidSettings *settings, MedoidFit *fit);

#endif
