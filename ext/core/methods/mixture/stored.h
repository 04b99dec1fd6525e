/* The members that a mixture adds to a stored model, and prediction from them. */
#ifndef CLUSTERING_MIXTURE_STORED_H
#define CLUSTERING_MIXTURE_STORED_H

#include "core/methods/method.h"
#include "core/methods/mixture/mixture.h"

typedef struct MixtureModel {
  Mixture mixture; /* its arrays are set for prediction */
  Matrix weights, covariances, variances;
  size_t parameters;
  GaussianPanels panels;
} MixtureModel;

/* These are the Method callbacks of the same names. The partition's `details` is its Mixture. */
bool describe_mixture(Run *run, const Dataset *dataset, const Request *request,
                      const Partition *partition, Model *model);
bool prepare_mixture(Run *run, Model *model);
Closest predict_by_mixture(const Model *model, const Kernels *kernels, double *row,
                           double *outputs);

#endif
