/* PAM (Kaufman and Rousseeuw, 1990) for few points: it always takes the best swap. A rough table
 * of offers rules out nearly all, and exact distances judge the rest. */
#ifndef CLUSTERING_PAM_H
#define CLUSTERING_PAM_H

#include "core/methods/medoids/rough.h"

enum { SMALLEST_START_SAMPLE = 600 }; /* twice so many points need no samples */

/* Beyond this, reading the table costs more than it saves. */
static inline bool suits_pam(size_t points, size_t k) {
  return points <= 2 * SMALLEST_START_SAMPLE && k <= 100;
}

/* Starts from `medoids`, or if it `builds` from greedy choices, as R does. Returns the total
 * distance, which no swap lowers. k must be at least 2. */
double pam_medoids(Run *run, const Rough *rough, size_t k, bool builds, uint32_t *medoids);

#endif
