/* The k-means search for at most TINY_ROWS points, where setting up Lloyd's iterations would cost
 * more than running them: k-means++ starts, each improved by Hartigan's transfers. It allocates
 * nothing and cannot fail. */
#ifndef CLUSTERING_TINY_H
#define CLUSTERING_TINY_H

#include "core/base/random.h"
#include "core/prepare/space.h"

bool suits_tiny(const Space *space, const Points *points, size_t k);
/* Writes the k centres of the best start. `suits_tiny` must hold. */
void search_tiny(const Kernels *kernels, const Points *points, Random *random, size_t k,
                 double *centers);

#endif
