/* Builds the neighbour index and updates it after merges. neighbor_search.c searches it. */
#include "core/index/neighbors.h"

#include "core/base/union_find.h"
#include "core/index/quantized.h"

#include <stdatomic.h>
#include <string.h>

/* Rows are quantized only if there are more than this many. */
enum { FEWEST_QUANTIZED = 512 };

static size_t features_of(const Neighbors *neighbors) {
  return neighbors->centers->points->features;
}

static void set_quantized_word(const Neighbors *neighbors, size_t slot, size_t word,
                               const void *value) {
  int32_t *block = neighbors->blocks + slot / BLOCK_ROWS * neighbors_block_words(neighbors);
  memcpy(block + word * BLOCK_ROWS + slot % BLOCK_ROWS, value, sizeof *block);
}

/* Copies a slot's centre into the index. False if it is too far out to be quantized. */
static bool store_center(const Neighbors *neighbors, size_t slot, size_t worker) {
  const double *center = centers_get(neighbors->centers, neighbors->clusters[slot],
                                     scratch_of(&neighbors->rows, worker));
  if (!neighbors->blocks) {
    kdtree_set_row(&neighbors->tree, slot, center);
    return true;
  }
  QuantizedRow *quantized = scratch_of(&neighbors->quantized_rows, worker);
  if (!neighbors->centers->kernels->quantize(&neighbors->frame, center, quantized)) return false;
  for (size_t word = 0; word < neighbors_block_words(neighbors) / BLOCK_ROWS; word++)
    set_quantized_word(neighbors, slot, word, (const char *)quantized + word * sizeof(int32_t));
  return true;
}

static void clear_slot(Neighbors *neighbors, size_t slot) {
  neighbors->clusters[slot] = NO_POINT;
  if (neighbors->blocks)
    set_quantized_word(neighbors, slot, 1, &(float){REMOVED_SQUARE});
  else
    neighbors->tree.columns.values[slot] = MISSING;
}

static size_t region_count(const Neighbors *neighbors) {
  return neighbors->has_tree ? neighbors->tree.node_count : divide_up(neighbors->count, BLOCK_ROWS);
}

/* A node of the tree, or a block as if it were a leaf. */
static KdNode region_at(const Neighbors *neighbors, size_t index) {
  if (neighbors->has_tree) return neighbors->tree.nodes[index];
  return (KdNode){.first = (uint32_t)(index * BLOCK_ROWS),
                  .end = (uint32_t)smaller_size((index + 1) * BLOCK_ROWS, neighbors->count)};
}

static void fit_radius_term(Neighbors *neighbors, size_t index) {
  KdNode node = region_at(neighbors, index);
  double *greatest = neighbors->greatest_radius_terms;
  greatest[index] = node.right ? larger(greatest[index + 1], greatest[node.right]) : -1e300;
  for (size_t slot = node.first; !node.right && slot < node.end; slot++)
    if (neighbors->clusters[slot] != NO_POINT)
      greatest[index] = larger(greatest[index], neighbors->radius_terms[slot]);
}

void neighbors_share_labels(Neighbors *neighbors) {
  uint32_t *shared = neighbors->shared_labels;
  for (size_t index = region_count(neighbors); index-- > 0;) {
    KdNode node = region_at(neighbors, index);
    uint32_t label = neighbors->labels[node.first];
    uint32_t differences =
        node.right ? (shared[index + 1] ^ label) | (shared[node.right] ^ label) : 0;
    for (size_t slot = node.first; !node.right && slot < node.end; slot++)
      differences |= neighbors->labels[slot] ^ label;
    shared[index] = differences ? NO_POINT : label;
  }
}

typedef struct Storing {
  const Neighbors *neighbors;
  atomic_bool complete;
} Storing;

static void store_centers(void *context, Chunk chunk) {
  Storing *work = context;
  for (size_t slot = chunk.first; slot < chunk.end; slot++)
    if (!store_center(work->neighbors, slot, chunk.worker)) work->complete = false;
}

static bool store_all_centers(Neighbors *neighbors) {
  Storing work = {neighbors, true};
  size_t cost = 20 + 4 * features_of(neighbors);
  parallel_chunks(neighbors->run, neighbors->count,
                  divide_up(parallel_grain(cost), BLOCK_ROWS) * BLOCK_ROWS, cost, store_centers,
                  &work);
  for (size_t slot = neighbors->count;
       neighbors->blocks && slot % BLOCK_ROWS && run_ok(neighbors->run); slot++)
    clear_slot(neighbors, slot);
  return work.complete;
}

/* Compacts the slots. The cut between two remaining slots is the shallowest that lay between. */
static void close_gaps(Neighbors *neighbors) {
  size_t count = 0;
  uint8_t cut = CUT_UNSPLIT;
  for (size_t slot = 0; slot < neighbors->count; slot++) {
    uint32_t cluster = neighbors->clusters[slot];
    cut = neighbors->cuts[slot] < cut ? neighbors->cuts[slot] : cut;
    if (cluster == NO_POINT) continue;
    neighbors->clusters[count] = neighbors->labels[count] = cluster;
    neighbors->radius_terms[count] = neighbors->radius_terms[slot];
    neighbors->cuts[count] = cut;
    neighbors->slots[cluster] = (uint32_t)count++;
    cut = CUT_UNSPLIT;
  }
  neighbors->count = neighbors->alive = count;
}

static bool index_regions(Neighbors *neighbors) {
  Run *run = neighbors->run;
  size_t leaf_size = features_of(neighbors) <= 3 ? 32 : BLOCK_ROWS;
  if (neighbors->has_tree &&
      !kdtree_split(run, &neighbors->tree, neighbors->cuts, neighbors->count, leaf_size))
    return false;
  size_t regions = region_count(neighbors);
  if (!run_reserve(run, &neighbors->greatest_radius_terms, regions, sizeof(double)) ||
      !run_reserve(run, &neighbors->shared_labels, regions, sizeof(uint32_t)) || !run_ok(run))
    return false;
  for (size_t index = regions; index-- > 0 && run_goes_on(run, index);) {
    KdNode node = region_at(neighbors, index);
    for (size_t slot = node.first; !node.right && slot < node.end; slot++)
      neighbors->leaves[slot] = (uint32_t)index;
    neighbors->shared_labels[index] = NO_POINT;
    fit_radius_term(neighbors, index);
  }
  return run_ok(run);
}

static bool rebuild_index(Neighbors *neighbors) {
  close_gaps(neighbors);
  store_all_centers(neighbors);
  return index_regions(neighbors);
}

/* Merged centres lie between the points, so if every point can be quantized, every centre can. */
static bool try_quantizing(Neighbors *neighbors) {
  Run *run = neighbors->run;
  const Centers *centers = neighbors->centers;
  size_t features = features_of(neighbors);
  double *origin = RUN_NEW(run, double, features);
  if (!origin) return false;
  neighbors->frame = quantizer_of(centers->points, origin);

  neighbors->quantized_rows = scratch_new(run, PROBE_BATCH, quantized_size(features));
  neighbors->blocks = run_alloc_zeroed(run, divide_up(neighbors->count, BLOCK_ROWS),
                                       neighbors_block_words(neighbors) * sizeof(int32_t));
  if (neighbors->blocks && store_all_centers(neighbors)) return true;
  run_free(run, neighbors->blocks);
  neighbors->blocks = NULL;
  return false;
}

static bool lay_out_centers(Neighbors *neighbors) {
  if (!neighbors->tree.columns.values && columns_new(neighbors->run, &neighbors->tree.columns,
                                                     neighbors->count, features_of(neighbors)))
    store_all_centers(neighbors);
  return index_regions(neighbors);
}

/* Whether a tree beats a scan. Pruning depends on the points' distribution more than on the number
 * of features, so a few trial searches decide. A scan is far cheaper per row, especially a
 * quantized one. */
static bool tree_pays(Neighbors *neighbors, bool may_quantize) {
  if (!lay_out_centers(neighbors)) return false;
  double count = (double)neighbors->count;
  double most_rows = may_quantize ? larger(420, count / 20 - 500) : 300 + count / 6;
  return features_of(neighbors) <= 4 ||
         neighbors_rows_per_search(neighbors) < smaller(count / 2, most_rows);
}

bool neighbors_new(Run *run, Neighbors *neighbors, const Centers *centers, Norm norm,
                   const double *radius_terms) {
  const Points *points = centers->points;
  size_t padded = points->count + BLOCK_ROWS;
  *neighbors = (Neighbors){
      .run = run,
      .centers = centers,
      .norm = norm,
      .count = points->count,
      .alive = points->count,
      .slots = union_find_new(run, points->count),
      .clusters = union_find_new(run, padded),
      .labels = union_find_new(run, padded),
      .radius_terms = RUN_ZEROED(run, double, padded),
      .cuts = run_copy(run, points->cuts, points->count, 1),
      .leaves = RUN_NEW(run, uint32_t, points->count),
      .has_tree = points->features <= NEIGHBORS_TREE_FEATURES && norm != NORM_GOWER,
      .rows = scratch_new(run, (PROBE_BATCH + PANEL) * points->features, sizeof(double))};
  if (!run_ok(run)) return false;
  if (radius_terms)
    memcpy(neighbors->radius_terms, radius_terms, points->count * sizeof *radius_terms);
  bool may_quantize = norm == NORM_SQUARED && points->count > FEWEST_QUANTIZED;
  if (neighbors->has_tree && tree_pays(neighbors, may_quantize)) return true;
  neighbors->has_tree = false;
  if (!may_quantize || !try_quantizing(neighbors)) return lay_out_centers(neighbors);
  run_free(run, neighbors->tree.columns.values);
  neighbors->tree.columns.values = NULL;
  return index_regions(neighbors);
}

/* Grows the boxes and greatest radius terms above a slot to cover it. Only a rebuild shrinks
 * them. */
static void make_room_for(Neighbors *neighbors, size_t slot) {
  const KdTree *tree = &neighbors->tree;
  size_t features = neighbors->has_tree ? features_of(neighbors) : 0;
  double radius_term = neighbors->radius_terms[slot];
  bool grew = true;
  for (size_t index = neighbors->leaves[slot]; grew;) {
    grew = radius_term > neighbors->greatest_radius_terms[index];
    neighbors->greatest_radius_terms[index] =
        larger(neighbors->greatest_radius_terms[index], radius_term);
    for (size_t f = 0; f < features; f++) {
      double *least = tree->boxes + index * 2 * features + f;
      double value = tree->columns.values[f * tree->columns.stride + slot];
      grew |= (value < least[0]) | (value > least[features]);
      least[0] = smaller(least[0], value);
      least[features] = larger(least[features], value);
    }
    if (!neighbors->has_tree || index == 0) return;
    index = tree->nodes[index].parent;
  }
}

void neighbors_merge(Neighbors *neighbors, uint32_t kept, uint32_t other, double radius_term,
                     bool in_bulk) {
  uint32_t slot = neighbors->slots[kept];
  uint32_t removed = neighbors->slots[other];
  neighbors->radius_terms[slot] = radius_term;
  neighbors->alive--;
  clear_slot(neighbors, removed);
  if (in_bulk && neighbors->has_tree) return;
  if (!in_bulk && neighbors->alive < neighbors->count / 4 * 3) {
    rebuild_index(neighbors);
    return;
  }
  store_center(neighbors, slot, 0);
  make_room_for(neighbors, slot);
}

bool neighbors_refresh(Neighbors *neighbors) {
  return (!neighbors->has_tree && neighbors->alive >= neighbors->count / 8 * 7) ||
         rebuild_index(neighbors);
}

size_t neighbors_cost(const Neighbors *neighbors) {
  size_t features = features_of(neighbors);
  size_t scan = 100 + neighbors->count * features / (neighbors->blocks ? 16 : 4);
  return neighbors->has_tree ? smaller_size(scan, 300 + 40 * features * features * features) : scan;
}

size_t neighbors_grain(const Neighbors *neighbors) {
  return divide_up(parallel_grain(neighbors_cost(neighbors)), PROBE_BATCH) * PROBE_BATCH;
}
