/* PAM (Kaufman and Rousseeuw, 1990), as R's cluster::pam runs it: BUILD adds the best medoid k
 * times, and SWAP makes the best swap until none lowers the cost. Each addition or swap takes O(n²)
 * distances. */
#ifndef CLUSTERING_PAM_H
#define CLUSTERING_PAM_H

#include "core/metric/measure.h"

enum { MOST_PAM_POINTS = 1200, MOST_PAM_MEDOIDS = 100 };

/* Within these limits the default search is never worse than R. */
static inline bool suits_pam(size_t points, size_t k) {
  return points <= MOST_PAM_POINTS && k <= MOST_PAM_MEDOIDS;
}

/* Writes k medoids, and returns their total distance. The measure must be laid out, and k at
 * least 2. */
double pam_medoids(Run *run, const Measure *measure, size_t k, uint32_t *medoids);

#endif
