/* An index for exact neighbour searches among centres that move and disappear as clusters merge. It
 * borrows the centres, and the run owns its memory.
 *
 * With few features or tight groups it is a kd-tree. The clusters keep the order of the
 * deduplicated points, so a rebuild is one pass and needs no sorting. Where a tree would prune
 * little, a search scans all the centres, using quantized rows if the norm is squared. */
#ifndef CLUSTERING_NEIGHBORS_H
#define CLUSTERING_NEIGHBORS_H

#include "core/base/parallel.h"
#include "core/index/centers.h"
#include "core/index/kdtree.h"

/* The most features for which a tree is tried, and the most probes in one search. */
enum { NEIGHBORS_TREE_FEATURES = 32, PROBE_BATCH = 16 };

typedef struct Probe Probe;
/* Called for every cluster that passes the probe's filter. It may tighten the filter. */
typedef void Visit(Probe *probe, uint32_t cluster, double distance);

/* One query: a search around the centre of `cluster`. */
struct Probe {
  uint32_t cluster;
  RadiusFilter filter; /* its slope must not be negative */
  Visit *visit;
};

typedef struct Neighbors {
  Run *run;
  const Centers *centers;
  Norm norm;
  size_t count, alive; /* the number of slots, and how many still hold a cluster */
  uint32_t *slots;     /* per cluster */
  /* Per slot. */
  uint32_t *clusters; /* NO_POINT once it has been removed */
  uint32_t *labels;   /* at first, the cluster itself */
  double *radius_terms;
  uint8_t *cuts;
  uint32_t *leaves;
  /* Per node, or per block if there is no tree. */
  double *greatest_radius_terms;
  uint32_t *shared_labels; /* the label of all its slots; NO_POINT if they differ */

  bool has_tree;
  KdTree tree;     /* without `has_tree`, at most its columns are used */
  int32_t *blocks; /* the data of QuantizedBlocks, in place of the columns; or NULL */
  Quantizer frame;
  Scratch rows, quantized_rows;
} Neighbors;

/* `radius_terms` (see RadiusFilter) has one for each point and is copied. NULL means all 0. */
bool neighbors_new(Run *run, Neighbors *neighbors, const Centers *centers, Norm norm,
                   const double *radius_terms);
/* Records that `other` has merged into `kept`, which gets a new radius term. After merges
 * `in_bulk`, call `neighbors_refresh` before the next search. */
void neighbors_merge(Neighbors *neighbors, uint32_t kept, uint32_t other, double radius_term,
                     bool in_bulk);
bool neighbors_refresh(Neighbors *neighbors);
/* Recomputes `shared_labels`. Call it after changing `labels`. */
void neighbors_share_labels(Neighbors *neighbors);

/* Runs 1 to PROBE_BATCH probes. Without a tree they share one pass over the rows. */
void neighbors_search(const Neighbors *neighbors, Probe *const *probes, size_t count, Chunk chunk);
/* Estimates, from a few trial searches, how many rows a search of the tree must measure. */
double neighbors_rows_per_search(const Neighbors *neighbors);
/* Rough processor cycles for one probe, and how many probes make a chunk. */
size_t neighbors_cost(const Neighbors *neighbors);
size_t neighbors_grain(const Neighbors *neighbors);

static inline size_t neighbors_block_words(const Neighbors *neighbors) {
  return (QUANTIZED_HEADER_WORDS + divide_up(neighbors->frame.features, 2)) * BLOCK_ROWS;
}

#endif
