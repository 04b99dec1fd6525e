/* The search for a handful of points, where setting up Lloyd's iterations would cost more than the
 * work: k-means++ starts, each improved by Hartigan's transfers. */
#ifndef CLUSTERING_TINY_H
#define CLUSTERING_TINY_H

#include "core/base/random.h"
#include "core/prepare/space.h"

bool suits_tiny(const Space *space, const Points *points, size_t k);
void search_tiny(const Kernels *kernels, const Points *points, Random *random, size_t k,
                 double *centers);

#endif
