/* What the user may choose about a mixture. */
#ifndef CLUSTERING_MIXTURE_OPTIONS_H
#define CLUSTERING_MIXTURE_OPTIONS_H

#include "core/base/property.h"
#include "core/methods/mixture/mixture.h"

/* The option "covariance" takes these after the models' own names. */
#define COVARIANCE_ALIAS_NAMES "full", "tied", "diag", "spherical", "auto"
enum { ALIAS_FULL = COVARIANCE_COUNT, ALIAS_TIED, ALIAS_DIAG, ALIAS_SPHERICAL, ALIAS_AUTO };

typedef struct MixtureOptions {
  unsigned covariances; /* a bit for each model or alias; 0 where the user did not say */
  bool prior;
  Criterion criterion;
  Start start;
  size_t restarts; /* 0 where the user did not say */
  size_t max_iter;
  double tol; /* negative where the user did not say */
} MixtureOptions;

/* A bit for each model to try. The default is `full`, but all of them where k is to be chosen. */
static inline unsigned covariances_to_try(const MixtureOptions *options, bool chooses_k) {
  const unsigned meanings[] = {1U << COVARIANCE_VVV, 1U << COVARIANCE_EEE, 1U << COVARIANCE_VVI,
                               1U << COVARIANCE_VII, (1U << COVARIANCE_E) - 1};
  unsigned named =
      options->covariances ? options->covariances : 1U << (chooses_k ? ALIAS_AUTO : ALIAS_FULL);
  unsigned models = named & ((1U << COVARIANCE_COUNT) - 1);
  for (unsigned alias = ALIAS_FULL; alias <= ALIAS_AUTO; alias++)
    if (named >> alias & 1) models |= meanings[alias - ALIAS_FULL];
  return models;
}

#endif
