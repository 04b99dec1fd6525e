/* Chooses which clusters to merge, given callbacks that find nearest neighbours and that merge two
 * clusters. matrix.c and spatial.c supply those. Merges are appended to the caller's tree. */
#ifndef CLUSTERING_AGGLOMERATE_H
#define CLUSTERING_AGGLOMERATE_H

#include "core/methods/hierarchy/tree.h"

/* A cluster's nearest neighbour; the lowest one on a tie. */
typedef struct Link {
  double distance;
  uint32_t other;
  uint32_t time; /* 1 + the number of merges when it was found; 0 if it never was */
} Link;

/* Clusters are numbered from 0. A merged one keeps one of the two numbers. */
typedef struct Clusters Clusters;
struct Clusters {
  Run *run;
  size_t count;
  /* Sets the distance and the other of each listed cluster's link. The list is in order. */
  bool (*find)(Clusters *clusters, const uint32_t *list, size_t count, Link *links);
  /* Returns the merged cluster's number. After merges `in_bulk`, `refresh` precedes the next
   * `find`. */
  uint32_t (*merge)(Clusters *clusters, uint32_t a, uint32_t b, bool in_bulk);
  bool (*refresh)(Clusters *clusters); /* may be NULL */
};

/* For reducible linkages, where a merge never brings a cluster nearer to a third, so that any two
 * that are each other's nearest may merge at once. Merges are not added in order of height. Stops
 * when `remaining` or fewer clusters are left. */
bool merge_reciprocal_neighbors(Clusters *clusters, size_t remaining, Tree *tree);
/* For any linkage: always merges the closest pair, as in the generic algorithm of Müllner
 * (2011). */
bool merge_closest_pairs(Clusters *clusters, Tree *tree);

#endif
