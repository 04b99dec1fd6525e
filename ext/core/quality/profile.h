/* Summaries of each feature within each cluster, and a one-way analysis of variance for each
 * feature. An undefined statistic is NaN. The run owns the result. */
#ifndef CLUSTERING_PROFILE_H
#define CLUSTERING_PROFILE_H

#include "core/prepare/dataset.h"

/* One feature in one cluster, over the cells that are not missing. */
typedef struct Summary {
  double size, mean, squares; /* `squares` is the sum of squared deviations from the mean */
  double least, greatest;
  uint32_t mode; /* a category's commonest code, the lowest on a tie; NO_POINT for a number */
  double mode_size;
} Summary;

typedef struct Profile {
  size_t k, features;
  Summary *summaries; /* by cluster and feature; cluster k is all the rows */
  bool has_shares;    /* the weights add up to less than 2 */
} Profile;

/* The clusters are the points' `groups`. Values are in the units of the dataset's `originals` if it
 * has any. `codes` is the number of categories. */
bool profile_measure(Run *run, const Dataset *dataset, size_t k, size_t codes, Profile *profile);

static inline const Summary *profile_at(const Profile *profile, size_t cluster, size_t feature) {
  return &profile->summaries[cluster * profile->features + feature];
}

/* The sample standard deviation. */
double profile_deviation(const Profile *profile, size_t cluster, size_t feature);

typedef struct Anova {
  double between_ms, between_df, within_ms, within_df, f, p;
} Anova;

Anova profile_anova(const Profile *profile, size_t feature);

#endif
