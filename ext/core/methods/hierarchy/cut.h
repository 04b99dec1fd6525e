/* Partitions from trees, and the two ways to combine a tree with k-means. */
#ifndef CLUSTERING_CUT_H
#define CLUSTERING_CUT_H

#include "core/methods/method.h"

/* Uses up given distances. */
bool tree_of_dataset(Run *run, const Dataset *dataset, Linkage linkage, Tree *tree);

/* A tree to cut any number of times. */
typedef struct Hierarchy {
  Tree tree;
  uint32_t *leaves; /* each point's, if the tree is built on preclusters */
} Hierarchy;

bool hierarchy_cut(Run *run, const Dataset *dataset, const Hierarchy *hierarchy,
                   const Request *request, Partition *partition);
/* For several k with any method: a linkage builds its tree once, and others leave it empty. */
bool series_open(Run *run, const Dataset *dataset, const Request *request, Hierarchy *hierarchy);
bool series_fit(Run *run, const Dataset *dataset, const Hierarchy *hierarchy,
                const Request *request, Partition *partition);
/* Builds and cuts. */
bool fit_tree(Run *run, const Dataset *dataset, const Request *request, Partition *partition);
/* The centres of a tree's k groups, in the data's own units; NULL on failure. */
double *centers_from_tree(Run *run, const Dataset *dataset, Linkage linkage, size_t k);

#endif
