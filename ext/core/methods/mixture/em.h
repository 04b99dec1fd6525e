/* Expectation-maximization. */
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
  Statistics earlier; /* from which it was made */
  Statistics earliest, spare;
  double *saved_bases;
} Em;

bool em_new(Run *run, Em *em, const Blocks *blocks, const Statistics *whole, Covariance covariance,
            size_t k, bool prior);
/* Both take the first step. The statistics may be whole even if the model is diagonal. */
bool em_start(Em *em, const Statistics *start);
bool em_resume(Em *em, const Mixture *start);
/* Leaves `current` with its log-likelihood, and says whether it is degenerate. */
bool em_iterate(Em *em, EmLimits limits);
/* Sets its information criteria. */
bool em_score(Em *em);

#endif
