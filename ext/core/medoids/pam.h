/* PAM (Kaufman and Rousseeuw, 1990) for few points: it always takes the best swap. A table holds
 * what each swap would cost, and only the points that a swap affects are taken out of it and put
 * back (Resende and Werneck, 2007). */
#ifndef CLUSTERING_PAM_H
#define CLUSTERING_PAM_H

#include "core/space/measure.h"

enum { SMALLEST_START_SAMPLE = 600 }; /* twice so many points need no samples */

/* Beyond this, reading the table costs more than it saves. */
static inline bool suits_pam(size_t points, size_t k) {
  return points <= 2 * SMALLEST_START_SAMPLE && k <= 100;
}

/* Starts from `medoids`, or if it `builds` from greedy choices, as R does. Returns the total
 * distance, which no swap lowers. The measure must be laid out, and k at least 2. */
double pam_medoids(Run *run, const Measure *measure, size_t k, bool builds, uint32_t *medoids);

#endif
