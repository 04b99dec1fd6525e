/* Starting centres for other methods, from a hierarchical clustering. */
#ifndef CLUSTERING_TREE_START_H
#define CLUSTERING_TREE_START_H

#include "core/methods/hierarchy/tree.h"

/* The centres of a tree's k groups, in the data's own units and in the order of `partition_sort`.
 * They are in the run's memory; NULL on failure. */
double *centers_from_tree(Run *run, const Dataset *dataset, Linkage linkage, size_t k);

#endif
