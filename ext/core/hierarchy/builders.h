/* The ways to build a tree. Each adds merges in an order in which children precede their parents,
 * but the spanning tree's are in no order. */
#ifndef CLUSTERING_BUILDERS_H
#define CLUSTERING_BUILDERS_H

#include "core/hierarchy/tree.h"

/* Single linkage from coordinates. Heights are under the metric's norm. */
bool build_spanning_tree(Run *run, const Points *points, Norm norm, Tree *tree);
/* The other agglomerative linkages from coordinates. Heights are as the user sees them. */
bool build_from_centers(Run *run, const Points *points, Metric metric, Linkage linkage, Tree *tree);
/* Single, complete, average or weighted linkage from a matrix, which it uses up. Item i has weight
 * `weights[i]` and holds point `members[i]`; NULL stands for 1 and for i. */
bool build_from_matrix(Run *run, const Triangle *matrix, Linkage linkage, const double *weights,
                       const uint32_t *members, Tree *tree);
/* Heights are as the user sees them. */
bool build_by_division(Run *run, const TreeInput *input, Tree *tree);

#endif
