/* Scores of a whole partition: its sums of squares, and the indexes of Caliński and Harabasz (1974)
 * and of Davies and Bouldin (1979). An undefined score is NaN. */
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

/* Writes SCORE_COUNT scores, but leaves the silhouette NaN. SCORE_CS and SCORE_DAVIES_BOULDIN
 * compare every pair of centres, and are computed only if `compares` is set. The mean distance is
 * that of the partition's `distances`, if it has any. */
bool scores_measure(Run *run, const Points *points, const Metric *metric,
                    const Partition *partition, bool compares, double *scores);

#endif
