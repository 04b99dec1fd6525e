/* Partitions from trees, and the two ways to combine a tree with k-means. */
#ifndef CLUSTERING_TREES_H
#define CLUSTERING_TREES_H

#include "core/analysis/fit.h"

/* Uses up given distances. */
bool tree_of_dataset(Run *run, const Dataset *dataset, Linkage linkage, Tree *tree);
bool fit_tree(Run *run, const Dataset *dataset, const Request *request, Partition *partition);
/* The centres of a tree's k groups, in the data's own units; NULL on failure. */
double *centers_from_tree(Run *run, const Dataset *dataset, Linkage linkage, size_t k);

#endif
