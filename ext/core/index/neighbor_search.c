/* Searching the index that neighbors.c keeps. */
#include "core/index/neighbors.h"
#include "core/index/quantized.h"

#include <string.h>

enum { BLOCKS_BETWEEN_POLLS = 4 };

static double sieve_at(const Sieve *sieve, double reach) {
  return sieve->base + sieve->slope * reach;
}

static bool has_many_bits(uint64_t bits) {
  for (int i = 0; i < 3; i++) bits &= bits - 1;
  return bits != 0;
}

static void scan_rows(const Neighbors *neighbors, Probe *probe, const double *center, size_t first,
                      size_t end) {
  double distances[BLOCK_ROWS];
  const Kernels *kernels = neighbors->centers->kernels;
  uint64_t bits = kernels->sift_columns(&neighbors->tree.columns, first, end - first, center,
                                        neighbors->norm, &probe->sieve, neighbors->labels + first,
                                        neighbors->reaches + first, distances);
  for (; bits; bits &= bits - 1) {
    size_t i = (size_t)__builtin_ctzll(bits);
    if (distances[i] <= sieve_at(&probe->sieve, neighbors->reaches[first + i]) &&
        distances[i] < INFINITY)
      probe->visit(probe, neighbors->clusters[first + i], distances[i]);
  }
}

/* Rounding keeps it at or below the distance to any row in the box. */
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
  return (pending.distance <= sieve_at(&probe->sieve, neighbors->greatest_reaches[pending.node])) &
         (neighbors->shared_labels[pending.node] != probe->sieve.label);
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

/* The siblings of a leaf and of its ancestors, with how near each comes to the leaf's box. Probes
 * from one leaf share them, and most are too far for any. */
typedef struct Surroundings {
  uint32_t leaf;
  size_t count;
  Pending siblings[KDTREE_MAX_DEPTH];
} Surroundings;

static inline void survey_leaf(const KdTree *tree, uint32_t leaf, const double *box,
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

/* From the probe's own leaf upwards, so that the sieve is tight before the large subtrees. */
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
      survey_leaf(tree, leaf, p + 1 < count ? kdtree_box(tree, leaf) : NULL, features, norm,
                  &around);
    if (neighbors->shared_labels[leaf] != probe->sieve.label)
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
  const Code *code;
  Sieve sieve; /* for codes: loosened by their error */
  size_t own_block;
} Scan;

/* (a + b)² ≤ (1 + margin)·a² + (1 + 1 / margin)·b², which keeps the sieve linear. */
static void loosen_sieve(const Neighbors *neighbors, Scan *scan) {
  const Sieve *exact = &scan->probe->sieve;
  double error = codes_error(neighbors->frame.features);
  double margin = 2 * error;
  double length = scan->code->step * (double)CODE_LENGTH;
  double stretch = (1 + margin) * (1 + error) * (1 + error) * (1 + 1e-5) * neighbors->frame.unit *
                   neighbors->frame.unit;
  double noise =
      (4 * error * error * (1 + 1 / margin) + CODES_NOISE * CODES_NOISE) * 1.01 * length * length;
  scan->sieve =
      (Sieve){exact->base * stretch + noise, smaller(exact->slope * stretch, 1e300), exact->label};
}

static CodeBlock code_block(const Neighbors *neighbors, size_t block) {
  size_t first = block * BLOCK_ROWS;
  return (CodeBlock){neighbors->blocks + block * neighbors_block_words(neighbors),
                     divide_up(neighbors->frame.features, 2), neighbors->labels + first,
                     neighbors->reaches + first, neighbors->greatest_reaches[block]};
}

/* Measures up to a panel of those that have bits, and returns the bits of the rest. */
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
    if (distances[i] <= sieve_at(&scan->probe->sieve, neighbors->reaches[slots[i]]))
      scan->probe->visit(scan->probe, neighbors->clusters[slots[i]], distances[i]);
  return bits;
}

/* Among many, the nearest tightens the sieve the most. */
static void visit_sifted(const Neighbors *neighbors, Scan *scan, size_t block, Sifted sifted,
                         double *buffer) {
  uint64_t bits = sifted.bits;
  uint64_t next = has_many_bits(bits) ? (uint64_t)1 << sifted.nearest : bits;
  for (; bits; next = bits) {
    double before = scan->probe->sieve.base;
    bits ^= next ^ visit_some(neighbors, scan, block * BLOCK_ROWS, next, buffer);
    if (scan->probe->sieve.base == before) continue;
    loosen_sieve(neighbors, scan);
    if (!has_many_bits(bits)) continue;
    CodeBlock codes = code_block(neighbors, block);
    bits &= neighbors->centers->kernels->sift_codes(&codes, scan->code, &scan->sieve).bits;
  }
}

static inline void scan_block(const Neighbors *neighbors, Scan *scan, size_t block,
                              double *buffer) {
  size_t first = block * BLOCK_ROWS;
  if (neighbors->shared_labels[block] == scan->sieve.label) return;
  if (!neighbors->blocks) {
    scan_rows(neighbors, scan->probe, scan->center, first,
              smaller_size(first + BLOCK_ROWS, neighbors->count));
    return;
  }
  CodeBlock codes = code_block(neighbors, block);
  Sifted sifted = neighbors->centers->kernels->sift_codes(&codes, scan->code, &scan->sieve);
  if (sifted.bits) visit_sifted(neighbors, scan, block, sifted, buffer);
}

static const Code *copy_code(const Neighbors *neighbors, size_t slot, char *code) {
  const int32_t *words = code_block(neighbors, slot / BLOCK_ROWS).words + slot % BLOCK_ROWS;
  for (size_t word = 0; word < neighbors_block_words(neighbors) / BLOCK_ROWS; word++)
    memcpy(code + word * sizeof *words, words + word * BLOCK_ROWS, sizeof *words);
  return (const Code *)code;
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
                   .sieve = probes[p]->sieve,
                   .own_block = slot / BLOCK_ROWS};
    if (neighbors->blocks) {
      char *codes = scratch_of(&neighbors->codes, chunk.worker);
      scan->code = copy_code(neighbors, slot, codes + p * code_size(features));
      loosen_sieve(neighbors, scan);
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
  probe->sieve.base = distance;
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
              probe.sieve.base)
        rows += tree->nodes[node].end - tree->nodes[node].first;
  }
  return rows / TRIALS;
}
