/* Each linkage as a method, which builds a tree and cuts it. */
#ifndef CLUSTERING_HIERARCHY_METHOD_H
#define CLUSTERING_HIERARCHY_METHOD_H

#include "core/methods/hierarchy/tree.h"
#include "core/methods/method.h"

typedef struct TreeOptions {
  double height;      /* at which to cut where k is 0; negative if the user gave none */
  size_t preclusters; /* 0 for none */
} TreeOptions;

/* The series of these methods: a tree to cut any number of times. */
typedef struct Hierarchy {
  Series series;
  Tree tree;
  uint32_t *leaves; /* each point's leaf if the tree is built on preclusters; otherwise NULL */
} Hierarchy;

extern const Method linkage_methods[LINKAGE_COUNT];

#endif
