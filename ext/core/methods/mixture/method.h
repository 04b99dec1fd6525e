/* Gaussian mixtures as a method. Its options are a MixtureOptions. */
#ifndef CLUSTERING_MIXTURE_METHOD_H
#define CLUSTERING_MIXTURE_METHOD_H

#include "core/methods/method.h"

extern const Method gmm_method;

#endif
