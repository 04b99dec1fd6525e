/* Exact searches for neighbours among centres that move and disappear.
 *
 * With few features or tight groups it is a kd-tree. The clusters keep the order of the
 * deduplicated points, so a rebuild is one pass and needs no sorting. Where that would prune
 * little, all are scanned, as 16-bit codes where the norm allows. */
#ifndef CLUSTERING_NEIGHBORS_H
#define CLUSTERING_NEIGHBORS_H

#include "core/base/parallel.h"
#include "core/index/centers.h"
#include "core/index/kdtree.h"

enum { NEIGHBORS_TREE_FEATURES = 32, PROBE_BATCH = 16 };

typedef struct Probe Probe;
/* Gets every cluster that passes the probe's filter, and may tighten the filter. */
typedef void Visit(Probe *probe, uint32_t cluster, double distance);

struct Probe {
  uint32_t cluster;
  RadiusFilter filter; /* its slope must not be negative */
  Visit *visit;
};

typedef struct Neighbors {
  Run *run;
  const Centers *centers;
  Norm norm;
  size_t count, alive; /* slots, and how many of them are in use */
  uint32_t *slots;     /* per cluster */
  /* Per slot. */
  uint32_t *clusters; /* NO_POINT once it has been removed */
  uint32_t *labels;   /* at first, the cluster itself */
  double *radius_terms;
  uint8_t *cuts;
  uint32_t *leaves;
  /* Per node, or per block if there is no tree. */
  double *greatest_radius_terms;
  uint32_t *shared_labels; /* NO_POINT where they differ */

  bool has_tree;
  KdTree tree;     /* without one, only its columns ... */
  int32_t *blocks; /* ... or else the codes */
  Quantizer frame;
  Scratch rows, quantized_rows;
} Neighbors;

/* `reaches` has one for each point, or is NULL for all 0. */
bool neighbors_new(Run *run, Neighbors *neighbors, const Centers *centers, Norm norm,
                   const double *radius_terms);
/* Notes that `kept` has taken over `other`. In bulk, only a refresh makes the search valid again.
 */
void neighbors_merge(Neighbors *neighbors, uint32_t kept, uint32_t other, double radius_term,
                     bool in_bulk);
bool neighbors_refresh(Neighbors *neighbors);
/* Call it after changing the labels. */
void neighbors_share_labels(Neighbors *neighbors);

/* From 1 to PROBE_BATCH probes share each pass over the rows. */
void neighbors_search(const Neighbors *neighbors, Probe *const *probes, size_t count, Chunk chunk);
/* How many rows the tree leaves a search to look at, going by a few. */
double neighbors_rows_per_search(const Neighbors *neighbors);
/* Rough processor cycles for one probe, and how many probes make a chunk. */
size_t neighbors_cost(const Neighbors *neighbors);
size_t neighbors_grain(const Neighbors *neighbors);

static inline size_t neighbors_block_words(const Neighbors *neighbors) {
  return (QUANTIZED_HEADER_WORDS + divide_up(neighbors->frame.features, 2)) * BLOCK_ROWS;
}

#endif
