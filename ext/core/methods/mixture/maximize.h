/* The M step of every covariance model: from sufficient statistics to a mixture's weights, means
 * and covariances. It reads no rows, so its cost depends only on k and the number of features. */
#ifndef CLUSTERING_MAXIMIZE_H
#define CLUSTERING_MAXIMIZE_H

#include "core/base/sort.h"
#include "core/methods/mixture/mixture.h"
#include "core/methods/mixture/redundancy.h"

typedef struct Maximizer {
  Run *run;
  Covariance covariance;
  size_t k, features;
  const Statistics *whole; /* of all the rows as one component */
  bool prior;
  bool has_bases;
  double *counts;    /* per component: what its scatter is divided by */
  double *scatters;  /* per component, with the prior and the floor */
  double *variances; /* per component, along its axes */
  double *bases;     /* the axes as rows, kept from step to step as a warm start */
  double *floors, *volumes, *shape, *spare;
  Weighted *items;
  Redundancy redundancy;
} Maximizer;

bool maximizer_new(Run *run, Maximizer *maximizer, Covariance covariance, size_t k,
                   const Statistics *whole, bool prior);
/* Overwrites the mixture's parameters. A small floor is added to every variance, in proportion to
 * the components' typical variance and to `floor_factor`, which is 1 in an ordinary step. */
void maximize(Maximizer *maximizer, const Statistics *statistics, double floor_factor,
              Mixture *mixture);

static inline size_t bases_size(const Maximizer *maximizer) {
  char orientation = structure_of(maximizer->covariance).orientation;
  return orientation == 'I'
             ? 0
             : (orientation == 'V' ? maximizer->k : 1) * maximizer->features * maximizer->features;
}

#endif
