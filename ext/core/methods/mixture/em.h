/* Expectation-maximization (Dempster, Laird and Rubin, 1977) for one covariance model and one k. An
 * iteration is one pass over the rows, at O(nkd²), or O(nkd) for a diagonal model. An Em borrows
 * its blocks and the whole data's statistics, and each start overwrites `current`. */
#ifndef CLUSTERING_EM_H
#define CLUSTERING_EM_H

#include "core/methods/mixture/maximize.h"

typedef struct EmLimits {
  size_t max_iter; /* updates of the parameters, after the first */
  double tol;      /* the gain in log-likelihood per unit of weight below which it stops */
  bool accelerate;
} EmLimits;

/* For one model, one k and one set of blocks, from any number of starts. */
typedef struct Em {
  Run *run;
  Pass pass;
  Maximizer maximizer;
  Gaussians gaussians;
  Mixture current, candidate;
  Statistics latest;  /* of the current mixture's E step */
  Statistics earlier; /* from which the current mixture was made */
  Statistics earliest, spare;
  double *saved_bases;
} Em;

bool em_new(Run *run, Em *em, const Blocks *blocks, const Statistics *whole, Covariance covariance,
            size_t k, bool prior);
/* Both set `current` and run its E step. `em_start` makes it by an M step from the statistics,
 * which may hold full covariances even if the model is diagonal. */
bool em_start(Em *em, const Statistics *start);
bool em_resume(Em *em, const Mixture *start);
/* Iterates to convergence or the limit. Sets the log-likelihood and the flags of `current`. */
bool em_iterate(Em *em, EmLimits limits);
/* Sets the AIC, BIC and ICL of `current`, which takes one more pass. */
bool em_score(Em *em);

#endif
