/* Searches the index that neighbors.c maintains: by branch and bound in the kd-tree (Friedman,
 * Bentley and Finkel, 1977), or else by scanning blocks of rows. */
#include "core/index/neighbors.h"
#include "core/index/quantized.h"

#include <string.h>

enum { BLOCKS_BETWEEN_POLLS = 4 };

static double radius_for(const RadiusFilter *filter, double radius_term) {
  return filter->base + filter->slope * radius_term;
}

/* Whether more than three bits are set. */
static bool has_many_bits(uint64_t bits) {
  for (int i = 0; i < 3; i++) bits &= bits - 1;
  return bits != 0;
}

static void scan_rows(const Neighbors *neighbors, Probe *probe, const double *center, size_t first,
                      size_t end) {
  double distances[BLOCK_ROWS];
  const Kernels *kernels = neighbors->centers->kernels;
  uint64_t bits = kernels->filter_columns(
      &neighbors->tree.columns, first, end - first, center, neighbors->norm, &probe->filter,
      neighbors->labels + first, neighbors->radius_terms + first, distances);
  for (; bits; bits &= bits - 1) {
    size_t i = (size_t)__builtin_ctzll(bits);
    if (distances[i] <= radius_for(&probe->filter, neighbors->radius_terms[first + i]) &&
        distances[i] < INFINITY)
      probe->visit(probe, neighbors->clusters[first + i], distances[i]);
  }
}

/* The distance from `center` to the box. Even after rounding, no row in the box is nearer. */
static inline double box_distance(const double *box, const double *center, size_t features,
                                  Norm norm) {
  double distance = 0;
  for (size_t f = 0; f < features; f++)
    distance =
        norm_add(distance, center[f] - smaller(larger(center[f], box[f]), box[features + f]), norm);
  return distance;
}

typedef struct Pending {
  uint32_t node;
  double distance;
} Pending;

static inline bool may_hold_neighbors(const Neighbors *neighbors, const Probe *probe,
                                      Pending pending) {
  return (pending.distance <=
          radius_for(&probe->filter, neighbors->greatest_radius_terms[pending.node])) &
         (neighbors->shared_labels[pending.node] != probe->filter.label);
}

static inline __attribute__((always_inline)) void search_subtree(const Neighbors *neighbors,
                                                                 Probe *probe, const double *center,
                                                                 Pending top, size_t features,
                                                                 Norm norm) {
  const KdTree *tree = &neighbors->tree;
  Pending stack[KDTREE_MAX_DEPTH + 1];
  for (size_t depth = 0;; top = stack[--depth]) {
    while (may_hold_neighbors(neighbors, probe, top)) {
      KdNode node = tree->nodes[top.node];
      if (!node.right) {
        scan_rows(neighbors, probe, center, node.first, node.end);
        break;
      }
      double left =
          box_distance(tree->boxes + (top.node + 1) * 2 * features, center, features, norm);
      double right = box_distance(tree->boxes + node.right * 2 * features, center, features, norm);
      uint32_t nearer = top.node + 1 + (uint32_t)(right < left) * (node.right - top.node - 1);
      stack[depth] = (Pending){top.node + 1 + node.right - nearer, larger(left, right)};
      depth += may_hold_neighbors(neighbors, probe, stack[depth]);
      top = (Pending){nearer, smaller(left, right)};
    }
    if (depth == 0) return;
  }
}

/* The siblings of a leaf and of its ancestors, each with a lower bound on its distance from the
 * leaf's box. Probes from the same leaf share the list, which rules out most of these subtrees. */
typedef struct Surroundings {
  uint32_t leaf;
  size_t count;
  Pending siblings[KDTREE_MAX_DEPTH];
} Surroundings;

static inline void list_siblings(const KdTree *tree, uint32_t leaf, const double *box,
                                 size_t features, Norm norm, Surroundings *around) {
  around->leaf = leaf;
  around->count = 0;
  for (uint32_t node = leaf; node > 0; node = tree->nodes[node].parent) {
    uint32_t parent = tree->nodes[node].parent;
    uint32_t sibling = parent + 1 + tree->nodes[parent].right - node;
    const double *other = tree->boxes + sibling * 2 * features;
    double distance = 0;
    for (size_t f = 0; box && f < features; f++) {
      double nearest = larger(smaller(other[f], box[features + f]), box[f]);
      distance = norm_add(distance,
                          nearest - smaller(larger(nearest, other[f]), other[features + f]), norm);
    }
    around->siblings[around->count++] = (Pending){sibling, distance};
  }
}

/* From the probe's own leaf upwards, so that the filter is tight before the large subtrees. */
static inline __attribute__((always_inline)) void search_tree_of(const Neighbors *neighbors,
                                                                 Probe *const *probes, size_t count,
                                                                 double *buffer, size_t features,
                                                                 Norm norm) {
  const KdTree *tree = &neighbors->tree;
  Surroundings around;
  around.leaf = NO_POINT;
  around.count = 0;
  for (size_t p = 0; p < count; p++) {
    Probe *probe = probes[p];
    const double *center = centers_get(neighbors->centers, probe->cluster, buffer);
    uint32_t leaf = neighbors->leaves[neighbors->slots[probe->cluster]];
    if (leaf != around.leaf)
      list_siblings(tree, leaf, p + 1 < count ? kdtree_box(tree, leaf) : NULL, features, norm,
                    &around);
    if (neighbors->shared_labels[leaf] != probe->filter.label)
      scan_rows(neighbors, probe, center, tree->nodes[leaf].first, tree->nodes[leaf].end);
    for (size_t s = 0; s < around.count; s++) {
      Pending sibling = around.siblings[s];
      if (!may_hold_neighbors(neighbors, probe, sibling)) continue;
      sibling.distance =
          box_distance(tree->boxes + sibling.node * 2 * features, center, features, norm);
      search_subtree(neighbors, probe, center, sibling, features, norm);
    }
  }
}

static void search_tree(const Neighbors *neighbors, Probe *const *probes, size_t count,
                        double *buffer) {
  size_t features = neighbors->tree.columns.features;
  if (neighbors->norm != NORM_SQUARED)
    search_tree_of(neighbors, probes, count, buffer, features, neighbors->norm);
  else
    search_tree_of(neighbors, probes, count, buffer, features, NORM_SQUARED);
}

typedef struct Scan {
  Probe *probe;
  const double *center;
  const QuantizedRow *quantized;
  RadiusFilter filter; /* widened by the quantization error, if the rows are quantized */
  size_t own_block;
} Scan;

/* Widens the probe's filter so that quantization cannot reject a true neighbour. The inequality (a
 * + b)² ≤ (1 + margin)·a² + (1 + 1 / margin)·b² keeps the radius linear in the radius term. */
static void loosen_filter(const Neighbors *neighbors, Scan *scan) {
  const RadiusFilter *exact = &scan->probe->filter;
  double error = quantization_error(neighbors->frame.features);
  double margin = 2 * error;
  double length = scan->quantized->step * (double)QUANTIZED_LENGTH;
  double stretch = (1 + margin) * (1 + error) * (1 + error) * (1 + 1e-5) * neighbors->frame.unit *
                   neighbors->frame.unit;
  double noise = (4 * error * error * (1 + 1 / margin) + QUANTIZATION_NOISE * QUANTIZATION_NOISE) *
                 1.01 * length * length;
  scan->filter = (RadiusFilter){exact->base * stretch + noise,
                                smaller(exact->slope * stretch, 1e300), exact->label};
}

static QuantizedBlock quantized_block(const Neighbors *neighbors, size_t block) {
  size_t first = block * BLOCK_ROWS;
  return (QuantizedBlock){neighbors->blocks + block * neighbors_block_words(neighbors),
                          divide_up(neighbors->frame.features, 2), neighbors->labels + first,
                          neighbors->radius_terms + first, neighbors->greatest_radius_terms[block]};
}

/* Computes exact distances to up to PANEL of the rows in `bits`, and visits those that pass.
 * Returns the bits of the rows that are left. */
static uint64_t visit_some(const Neighbors *neighbors, const Scan *scan, size_t first,
                           uint64_t bits, double *buffer) {
  size_t features = neighbors->centers->points->features;
  size_t slots[PANEL];
  const double *rows[PANEL];
  const double *partners[PANEL];
  double distances[PANEL];
  size_t count = 0;
  for (; bits && count < PANEL; bits &= bits - 1, count++) {
    slots[count] = first + (size_t)__builtin_ctzll(bits);
    rows[count] = centers_get(neighbors->centers, neighbors->clusters[slots[count]],
                              buffer + count * features);
  }
  for (size_t i = 0; i < PANEL; i++) {
    partners[i] = scan->center;
    if (i >= count) rows[i] = scan->center;
  }
  if (count == 1)
    distances[0] = distance_between(rows[0], scan->center, features, NORM_SQUARED);
  else
    neighbors->centers->kernels->measure_pairs(rows, partners, features, NORM_SQUARED, distances);
  for (size_t i = 0; i < count; i++)
    if (distances[i] <= radius_for(&scan->probe->filter, neighbors->radius_terms[slots[i]]))
      scan->probe->visit(scan->probe, neighbors->clusters[slots[i]], distances[i]);
  return bits;
}

/* Visits the rows that passed the quantized filter. If there are many, the nearest goes first, as
 * it tightens the filter the most. */
static void visit_filtered(const Neighbors *neighbors, Scan *scan, size_t block, Filtered filtered,
                           double *buffer) {
  uint64_t bits = filtered.bits;
  uint64_t next = has_many_bits(bits) ? (uint64_t)1 << filtered.nearest : bits;
  for (; bits; next = bits) {
    double before = scan->probe->filter.base;
    bits ^= next ^ visit_some(neighbors, scan, block * BLOCK_ROWS, next, buffer);
    if (scan->probe->filter.base == before) continue;
    loosen_filter(neighbors, scan);
    if (!has_many_bits(bits)) continue;
    QuantizedBlock quantized_rows = quantized_block(neighbors, block);
    bits &= neighbors->centers->kernels
                ->filter_quantized(&quantized_rows, scan->quantized, &scan->filter)
                .bits;
  }
}

static inline void scan_block(const Neighbors *neighbors, Scan *scan, size_t block,
                              double *buffer) {
  size_t first = block * BLOCK_ROWS;
  if (neighbors->shared_labels[block] == scan->filter.label) return;
  if (!neighbors->blocks) {
    scan_rows(neighbors, scan->probe, scan->center, first,
              smaller_size(first + BLOCK_ROWS, neighbors->count));
    return;
  }
  QuantizedBlock quantized_rows = quantized_block(neighbors, block);
  Filtered filtered = neighbors->centers->kernels->filter_quantized(&quantized_rows,
                                                                    scan->quantized, &scan->filter);
  if (filtered.bits) visit_filtered(neighbors, scan, block, filtered, buffer);
}

static const QuantizedRow *copy_quantized(const Neighbors *neighbors, size_t slot,
                                          char *quantized) {
  const int32_t *words = quantized_block(neighbors, slot / BLOCK_ROWS).words + slot % BLOCK_ROWS;
  for (size_t word = 0; word < neighbors_block_words(neighbors) / BLOCK_ROWS; word++)
    memcpy(quantized + word * sizeof *words, words + word * BLOCK_ROWS, sizeof *words);
  return (const QuantizedRow *)quantized;
}

static void scan_all(const Neighbors *neighbors, Probe *const *probes, size_t count, Chunk chunk) {
  size_t features = neighbors->centers->points->features;
  double *buffer = scratch_of(&neighbors->rows, chunk.worker);
  Scan scans[PROBE_BATCH];
  for (size_t p = 0; p < count; p++) {
    Scan *scan = &scans[p];
    size_t slot = neighbors->slots[probes[p]->cluster];
    *scan = (Scan){.probe = probes[p],
                   .center = centers_get(neighbors->centers, probes[p]->cluster,
                                         buffer + (PANEL + p) * features),
                   .filter = probes[p]->filter,
                   .own_block = slot / BLOCK_ROWS};
    if (neighbors->blocks) {
      char *quantized_rows = scratch_of(&neighbors->quantized_rows, chunk.worker);
      scan->quantized =
          copy_quantized(neighbors, slot, quantized_rows + p * quantized_size(features));
      loosen_filter(neighbors, scan);
    }
    if (chunk_poll(chunk, BLOCK_ROWS * features))
      scan_block(neighbors, scan, scan->own_block, buffer);
  }
  size_t blocks = divide_up(neighbors->count, BLOCK_ROWS);
  for (size_t step = 1; step <= blocks; step++) {
    if (step % BLOCKS_BETWEEN_POLLS == 0 &&
        !chunk_poll(chunk, BLOCKS_BETWEEN_POLLS * 8 * count * features))
      return;
    size_t block = scans[0].own_block + step;
    if (block >= blocks) block -= blocks;
    for (size_t p = 0; p < count; p++)
      if (block != scans[p].own_block) scan_block(neighbors, &scans[p], block, buffer);
  }
}

void neighbors_search(const Neighbors *neighbors, Probe *const *probes, size_t count, Chunk chunk) {
  if (neighbors->has_tree)
    search_tree(neighbors, probes, count, scratch_of(&neighbors->rows, chunk.worker));
  else if (count > 0)
    scan_all(neighbors, probes, count, chunk);
}

static void keep_nearest(Probe *probe, uint32_t cluster, double distance) {
  (void)cluster;
  probe->filter.base = distance;
}

double neighbors_rows_per_search(const Neighbors *neighbors) {
  enum { TRIALS = 16 };
  const KdTree *tree = &neighbors->tree;
  double *buffer = scratch_of(&neighbors->rows, 0);
  double rows = 0;
  for (size_t trial = 0; trial < TRIALS && run_poll(neighbors->run, neighbors->count); trial++) {
    uint32_t cluster = (uint32_t)(((double)trial + 0.5) / TRIALS * (double)neighbors->count);
    Probe probe = {cluster, {INFINITY, 0, cluster}, keep_nearest};
    search_tree(neighbors, &(Probe *){&probe}, 1, buffer);
    const double *center = centers_get(neighbors->centers, cluster, buffer);
    for (size_t node = 0; node < tree->node_count; node++)
      if (!tree->nodes[node].right &&
          box_distance(kdtree_box(tree, node), center, tree->columns.features, neighbors->norm) <=
              probe.filter.base)
        rows += tree->nodes[node].end - tree->nodes[node].first;
  }
  return rows / TRIALS;
}
