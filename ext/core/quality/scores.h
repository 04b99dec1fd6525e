/* Figures that judge a partition as a whole. One that is undefined is NaN. */
#ifndef CLUSTERING_SCORES_H
#define CLUSTERING_SCORES_H

#include "core/result/partition.h"

/* In the order of their columns. */
typedef enum Score {
  SCORE_K,
  SCORE_SIZE,
  SCORE_TOTAL,
  SCORE_WITHIN,
  SCORE_BETWEEN,
  SCORE_EXPLAINED,
  SCORE_MEAN_DISTANCE,
  SCORE_CS,
  SCORE_SILHOUETTE,
  SCORE_CALINSKI_HARABASZ,
  SCORE_DAVIES_BOULDIN,
  SCORE_COUNT
} Score;

/* Sets all but the silhouette, and but the two that compare every pair of centres unless
 * `compares`. The mean distance is that of the partition's distances, if it has any. */
bool scores_measure(Run *run, const Points *points, const Metric *metric,
                    const Partition *partition, bool compares, double *scores);

#endif
