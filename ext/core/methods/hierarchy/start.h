/* A tree's groups as a start for other methods. */
#ifndef CLUSTERING_TREE_START_H
#define CLUSTERING_TREE_START_H

#include "core/methods/hierarchy/tree.h"

/* The centres of a tree's k groups, in the data's own units and in their order; NULL on failure. */
double *centers_from_tree(Run *run, const Dataset *dataset, Linkage linkage, size_t k);

#endif
