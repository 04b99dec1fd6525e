/* Searching the index that neighbors.c keeps. */
#include "core/space/codes.h"
#include "core/space/neighbors.h"

/* (a + b)² ≤ (1 + CODE_MARGIN)·a² + (1 + 1 / CODE_MARGIN)·b², which keeps a sieve linear. */
#define CODE_MARGIN 1e-3

static double sieve_at(const Sieve *sieve, double reach) {
  return sieve->base + sieve->slope * reach;
}

static void scan_rows(const Neighbors *neighbors, Probe *probe, const double *center, size_t first, size_t end) {
  double distances[BLOCK_ROWS];
  uint64_t bits = neighbors->centers->kernels->sift_columns(&neighbors->tree.columns, first, end - first, center, neighbors->norm,
                                                            &probe->sieve, neighbors->labels + first, neighbors->reaches + first, distances);
  for (; bits; bits &= bits - 1) {
    size_t i = (size_t)__builtin_ctzll(bits);
    if (distances[i] <= sieve_at(&probe->sieve, neighbors->reaches[first + i]) && distances[i] < INFINITY)
      probe->visit(probe, neighbors->clusters[first + i], distances[i]);
  }
}

/* Rounding keeps it at or below the distance to any row in the box. */
static inline double box_distance(const double *box, const double *center, size_t features, Norm norm) {
  double distance = 0;
  for (size_t f = 0; f < features; f++)
    distance = norm_add(distance, larger(larger(box[f] - center[f], center[f] - box[features + f]), 0), norm);
  return distance;
}

typedef struct Pending {
  uint32_t node;
  double distance;
} Pending;

static inline __attribute__((always_inline)) void search_subtree(const Neighbors *neighbors, Probe *probe, const double *center,
                                                                 Pending root, size_t features, Norm norm) {
  const KdTree *tree = &neighbors->tree;
  Pending stack[KDTREE_MAX_DEPTH + 2];
  stack[0] = root;
  for (size_t depth = 1; depth > 0;) {
    Pending top = stack[--depth];
    if (top.distance > sieve_at(&probe->sieve, neighbors->greatest_reaches[top.node]) ||
        neighbors->shared_labels[top.node] == probe->sieve.label)
      continue;
    KdNode node = tree->nodes[top.node];
    if (!node.right) {
      scan_rows(neighbors, probe, center, node.first, node.end);
      continue;
    }
    Pending left = {top.node + 1, box_distance(tree->boxes + (top.node + 1) * 2 * features, center, features, norm)};
    Pending right = {node.right, box_distance(tree->boxes + node.right * 2 * features, center, features, norm)};
    size_t left_is_nearer = left.distance <= right.distance;
    stack[depth + left_is_nearer] = left;
    stack[depth + 1 - left_is_nearer] = right;
    depth += 2;
  }
}

/* From the probe's own leaf upwards, so that the sieve is tight before the large subtrees. */
static inline __attribute__((always_inline)) void search_tree_of(const Neighbors *neighbors, Probe *probe, const double *center,
                                                                 size_t features, Norm norm) {
  const KdTree *tree = &neighbors->tree;
  uint32_t node = neighbors->leaves[neighbors->slots[probe->cluster]];
  if (neighbors->shared_labels[node] != probe->sieve.label) scan_rows(neighbors, probe, center, tree->nodes[node].first, tree->nodes[node].end);
  for (; node > 0; node = tree->nodes[node].parent) {
    uint32_t parent = tree->nodes[node].parent;
    uint32_t sibling = parent + 1 + tree->nodes[parent].right - node;
    double distance = box_distance(tree->boxes + sibling * 2 * features, center, features, norm);
    if (distance <= sieve_at(&probe->sieve, neighbors->greatest_reaches[sibling]))
      search_subtree(neighbors, probe, center, (Pending){sibling, distance}, features, norm);
  }
}

static void search_tree(const Neighbors *neighbors, Probe *probe, const double *center) {
  size_t features = neighbors->tree.columns.features;
  if (neighbors->norm != NORM_SQUARED)
    search_tree_of(neighbors, probe, center, features, neighbors->norm);
  else if (features == 2)
    search_tree_of(neighbors, probe, center, 2, NORM_SQUARED);
  else if (features == 3)
    search_tree_of(neighbors, probe, center, 3, NORM_SQUARED);
  else
    search_tree_of(neighbors, probe, center, features, NORM_SQUARED);
}

typedef struct Scan {
  Probe *probe;
  const double *center;
  const Code *code;
  Sieve sieve; /* for codes: loosened by their error */
  size_t own_block;
} Scan;

static void loosen_sieve(const Neighbors *neighbors, Scan *scan) {
  const Sieve *exact = &scan->probe->sieve;
  double error = codes_error(neighbors->frame.features);
  double length = scan->code->step * (double)CODE_LENGTH;
  double stretch = (1 + CODE_MARGIN) * (1 + error) * (1 + error) * (1 + 1e-5) * neighbors->frame.unit * neighbors->frame.unit;
  double noise = (4 * error * error * (1 + 1 / CODE_MARGIN) + CODES_NOISE * CODES_NOISE) * 1.01 * length * length;
  scan->sieve = (Sieve){exact->base * stretch + noise, smaller(exact->slope * stretch, 1e300), exact->label};
}

static void scan_block(const Neighbors *neighbors, Scan *scan, size_t block, double *buffer) {
  Probe *probe = scan->probe;
  size_t first = block * BLOCK_ROWS;
  size_t features = neighbors->centers->points->features;
  if (neighbors->shared_labels[block] == probe->sieve.label) return;
  if (!neighbors->blocks) {
    scan_rows(neighbors, probe, scan->center, first, smaller_size(first + BLOCK_ROWS, neighbors->count));
    return;
  }
  uint64_t bits = neighbors->centers->kernels->sift_codes(neighbors->blocks + block * neighbors_block_words(neighbors), divide_up(features, 2),
      scan->code, &scan->sieve, neighbors->labels + first, neighbors->reaches + first, neighbors->greatest_reaches[block]);
  if (!bits) return;
  for (; bits; bits &= bits - 1) {
    size_t slot = first + (size_t)__builtin_ctzll(bits);
    const double *center = centers_get(neighbors->centers, neighbors->clusters[slot], buffer);
    double distance = distance_between(scan->center, center, features, NORM_SQUARED);
    if (distance <= sieve_at(&probe->sieve, neighbors->reaches[slot])) probe->visit(probe, neighbors->clusters[slot], distance);
  }
  loosen_sieve(neighbors, scan);
}

static void scan_all(const Neighbors *neighbors, Probe *const *probes, size_t count, Chunk chunk) {
  size_t features = neighbors->centers->points->features;
  double *buffer = scratch_of(&neighbors->rows, chunk.worker);
  Scan scans[PROBE_BATCH];
  for (size_t p = 0; p < count; p++) {
    Scan *scan = &scans[p];
    *scan = (Scan){.probe = probes[p],
                   .center = centers_get(neighbors->centers, probes[p]->cluster, buffer + (p + 1) * features),
                   .own_block = neighbors->slots[probes[p]->cluster] / BLOCK_ROWS};
    if (neighbors->blocks) {
      Code *code = (Code *)((char *)scratch_of(&neighbors->codes, chunk.worker) + p * code_size(features));
      neighbors->centers->kernels->encode(&neighbors->frame, scan->center, code);
      scan->code = code;
      loosen_sieve(neighbors, scan);
    }
    scan_block(neighbors, scan, scan->own_block, buffer);
  }
  size_t blocks = divide_up(neighbors->count, BLOCK_ROWS);
  for (size_t step = 1; step <= blocks && (step % 64 || chunk_poll(chunk, 256 * count * features)); step++) {
    size_t block = scans[0].own_block + step;
    if (block >= blocks) block -= blocks;
    for (size_t p = 0; p < count; p++)
      if (block != scans[p].own_block) scan_block(neighbors, &scans[p], block, buffer);
  }
}

void neighbors_search(const Neighbors *neighbors, Probe *const *probes, size_t count, Chunk chunk) {
  double *buffer = scratch_of(&neighbors->rows, chunk.worker);
  for (size_t p = 0; p < count && neighbors->has_tree; p++)
    search_tree(neighbors, probes[p], centers_get(neighbors->centers, probes[p]->cluster, buffer));
  if (count > 0 && !neighbors->has_tree) scan_all(neighbors, probes, count, chunk);
}
