/* A Gaussian mixture's parameters, with the covariance models of mclust (Banfield and Raftery,
 * 1993; Celeux and Govaert, 1995). Also classifies rows by a mixture, and draws rows from one. The
 * run owns all the arrays. */
#ifndef CLUSTERING_MIXTURE_H
#define CLUSTERING_MIXTURE_H

#include "core/base/property.h"
#include "core/base/random.h"
#include "core/methods/mixture/kernels.h"
#include "core/result/partition.h"

/* The letters say whether volume, shape and orientation are Equal in all components, Vary, or are
 * the Identity. E and V are for one feature. */
typedef enum Covariance {
  COVARIANCE_EII,
  COVARIANCE_VII,
  COVARIANCE_EEI,
  COVARIANCE_VEI,
  COVARIANCE_EVI,
  COVARIANCE_VVI,
  COVARIANCE_EEE,
  COVARIANCE_VEE,
  COVARIANCE_EVE,
  COVARIANCE_VVE,
  COVARIANCE_EEV,
  COVARIANCE_VEV,
  COVARIANCE_EVV,
  COVARIANCE_VVV,
  COVARIANCE_E,
  COVARIANCE_V,
  COVARIANCE_COUNT
} Covariance;

#define COVARIANCE_NAMES                                                                           \
  "EII", "VII", "EEI", "VEI", "EVI", "VVI", "EEE", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV",       \
      "VVV", "E", "V"

extern const Choices covariance_choices;

typedef struct Structure {
  char volume, shape, orientation;
} Structure;

Structure structure_of(Covariance covariance);

static inline bool is_diagonal(Covariance covariance) {
  return structure_of(covariance).orientation == 'I';
}

/* Whether the model is invariant under rescaling a single feature. */
bool ignores_units(Covariance covariance);
/* With one component, Equal and Varying mean the same, so a model reduces to V, VII, VVI or VVV. */
Covariance effective_covariance(Covariance covariance, size_t k);
size_t count_parameters(Covariance covariance, size_t k, size_t features);

typedef enum Criterion { CRITERION_BIC, CRITERION_AIC, CRITERION_ICL, CRITERION_COUNT } Criterion;

/* The parameters are in the scaled space, not in the data's own units. */
typedef struct Mixture {
  Covariance covariance;
  size_t k, features;
  double *weights, *means;
  double *covariances; /* per component: a square matrix, or a diagonal model's diagonal */
  double loglik;
  double criteria[CRITERION_COUNT]; /* lower is better */
  size_t iterations;
  bool converged;
  bool collapsed;  /* some component has collapsed: see degenerate.h */
  bool degenerate; /* collapsed, or some feature is constant or collinear */
} Mixture;

bool mixture_new(Run *run, Mixture *mixture, Covariance covariance, size_t k, size_t features);
/* `to` must already have arrays of the same sizes. */
void mixture_copy(Mixture *to, const Mixture *from);

static inline size_t covariance_size(const Mixture *mixture) {
  return whitening_size(mixture->features, is_diagonal(mixture->covariance));
}

static inline int mixture_flaws(const Mixture *mixture) {
  return mixture->degenerate + mixture->collapsed;
}

/* Sound beats degenerate, which beats collapsed, and then the lower score wins. */
static inline bool ranks_above(const Mixture *fit, double score, const Mixture *other,
                               double other_score) {
  int flaws = mixture_flaws(fit);
  int other_flaws = mixture_flaws(other);
  return flaws != other_flaws ? flaws < other_flaws : score < other_score;
}

bool gaussians_new(Run *run, Gaussians *gaussians, const Mixture *mixture);
/* Prepares a mixture for the kernels, borrowing its means. `spare` has room for a covariance. */
void gaussians_set(Gaussians *gaussians, const Mixture *mixture, double *spare);

/* What a mixture says about one row: the outputs of its method. */
typedef struct Posterior {
  double probability; /* of the likeliest component */
  double log_density;
} Posterior;

bool mixture_panels(Run *run, const Mixture *mixture, GaussianPanels *panels);
/* Returns the likeliest component; the first on a tie. `scratch` then starts with every
 * component's posterior probability, unless `posterior` is NULL. */
size_t mixture_classify(const GaussianPanels *panels, const Kernels *kernels, const double *row,
                        double *scratch, Posterior *posterior);

static inline size_t classify_scratch_size(size_t k, size_t features) {
  return k + PANEL + PANEL * features;
}

/* Draws rows from the mixture. */
bool mixture_simulate(Run *run, const Mixture *mixture, size_t count, Random *random,
                      Points *points);

#endif
