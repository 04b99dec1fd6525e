/* The assigner for few features: the filtering algorithm of Kanungo et al. (2002). Going down a
 * kd-tree, each node drops the centres that cannot be nearest anywhere in its box. A node that is
 * left with one centre records it as its owner, and its points are not visited while that stays
 * so. */
#include "core/methods/kmeans/assign.h"
#include "core/methods/kmeans/kernels.h"

#include <float.h>
#include <string.h>

/* A task is a subtree of at most 1/16 of the points, a limit that is clamped to these sizes. */
enum { SMALLEST_SUBTREE = 1024, LARGEST_SUBTREE = 16384, MIXED = INT32_MAX };
/* A relative margin, far above the rounding error of any distance that is compared. */
#define TIE_MARGIN 1e-13

typedef struct TreeAssigner {
  Assigner base;
  KdTree tree;
  uint32_t *roots;  /* of each batch's subtree */
  uint32_t *owners; /* the label of all a node's points, or MIXED. Stale below an owned node. */
  Scratch candidates;
} TreeAssigner;

typedef struct Descent {
  const TreeAssigner *assigner;
  const Assignment *assignment;
  Batch batch;
} Descent;

static inline const double *central_candidate(const double *box, const double *centers,
                                              size_t features, const uint32_t *candidates,
                                              size_t count) {
  size_t best = 0;
  double least = INFINITY;
  for (size_t c = 0; c < count; c++) {
    double distance = 0;
    for (size_t f = 0; f < features; f++) {
      double difference = (box[f] + box[features + f]) / 2 - centers[candidates[c] * features + f];
      distance += difference * difference;
    }
    best = distance < least ? candidates[c] : best;
    least = smaller(least, distance);
  }
  return centers + best * features;
}

/* Drops each candidate that is farther than the leader (the candidate nearest the box's middle)
 * even at the corner that favours it most. Writes the rest to `kept`, and returns their number. */
static size_t filter_candidates(const Descent *descent, size_t node, const uint32_t *candidates,
                                size_t count, uint32_t *kept) {
  const double *box = kdtree_box(&descent->assigner->tree, node);
  const double *centers = descent->assignment->centers;
  size_t features = descent->assignment->points->features;
  const double *leader = central_candidate(box, centers, features, candidates, count);
  double margin = DBL_MIN;
  for (size_t f = 0; f < features; f++) {
    double extent = larger(leader[f] - box[f], box[features + f] - leader[f]);
    margin += TIE_MARGIN * extent * extent;
  }
  size_t kept_count = 0;
  for (size_t c = 0; c < count; c++) {
    const double *center = centers + candidates[c] * features;
    double to_center = 0;
    double to_leader = 0;
    for (size_t f = 0; f < features; f++) {
      double corner = box[f + (center[f] > leader[f]) * features];
      to_center += (corner - center[f]) * (corner - center[f]);
      to_leader += (corner - leader[f]) * (corner - leader[f]);
    }
    kept[kept_count] = candidates[c];
    kept_count += to_center * (1 - TIE_MARGIN) <= to_leader + margin;
  }
  return kept_count;
}

static void label_leaf(Descent *descent, KdNode leaf, const uint32_t *candidates, size_t count) {
  const Assignment *assignment = descent->assignment;
  uint32_t labels[LLOYD_LEAF_SIZE + PANEL];
  size_t size = leaf.end - leaf.first;
  kmeans_kernels(assignment->kernels)
      ->label_columns(&descent->assigner->tree.columns, leaf.first, size, assignment->centers,
                      candidates, count, labels);
  if (memcmp(labels, assignment->labels + leaf.first, size * sizeof *labels) == 0) return;
  for (size_t i = 0; i < size; i++) relabel(assignment, &descent->batch, leaf.first + i, labels[i]);
}

/* `kept` has room for the candidates of every level below, KDTREE_MAX_DEPTH at most. */
static void descend(Descent *descent, size_t index, const uint32_t *candidates, size_t count,
                    uint32_t *kept) {
  uint32_t *owners = descent->assigner->owners;
  KdNode node = descent->assigner->tree.nodes[index];
  count = filter_candidates(descent, index, candidates, count, kept);
  uint32_t owner = owners[index];
  owners[index] = count == 1 ? kept[0] : MIXED;
  if (count == 1) {
    if (owner == kept[0]) return;
    for (size_t i = node.first; i < node.end; i++)
      relabel(descent->assignment, &descent->batch, i, kept[0]);
  } else if (!node.right) {
    label_leaf(descent, node, kept, count);
  } else {
    if (owner != MIXED) owners[index + 1] = owners[node.right] = owner;
    descend(descent, index + 1, kept, count, kept + count);
    descend(descent, node.right, kept, count, kept + count);
  }
}

static void label_subtree(void *context, Chunk chunk) {
  TreeAssigner *assigner = context;
  Descent descent = {assigner, assigner->base.assignment, assigner->base.batches[chunk.index]};
  descent.batch.moves = 0;
  descend(&descent, assigner->roots[chunk.index], descent.assignment->order, descent.assignment->k,
          scratch_of(&assigner->candidates, chunk.worker));
  assigner->base.batches[chunk.index] = descent.batch;
}

static bool assign_by_tree(Run *run, Assigner *base, bool fresh) {
  TreeAssigner *assigner = (TreeAssigner *)base;
  for (size_t node = 0; fresh && node < assigner->tree.node_count; node++)
    assigner->owners[node] = MIXED;
  size_t cost = 4 * base->assignment->points->count / base->batch_count + 100 * base->assignment->k;
  return parallel_chunks(run, base->batch_count, 1, cost, label_subtree, assigner);
}

/* Lists the largest subtrees of at most `size` points, or only counts them. */
static size_t list_subtrees(TreeAssigner *assigner, size_t size) {
  size_t count = 0;
  size_t covered = 0;
  for (size_t index = 0; index < assigner->tree.node_count; index++) {
    KdNode node = assigner->tree.nodes[index];
    if (node.first < covered || node.end - node.first > size) continue;
    if (assigner->roots) {
      assigner->roots[count] = (uint32_t)index;
      assigner->base.batches[count] = (Batch){node.first, node.end, 0};
    }
    covered = node.end;
    count++;
  }
  return count;
}

Assigner *tree_assigner_new(Run *run, const Assignment *assignment, const KdTree *tree,
                            size_t capacity) {
  const Points *points = assignment->points;
  TreeAssigner *assigner = RUN_ZEROED(run, TreeAssigner, 1);
  if (!assigner) return NULL;
  assigner->tree = *tree;
  size_t size = larger_size(SMALLEST_SUBTREE, smaller_size(points->count / 16, LARGEST_SUBTREE));
  size_t count = list_subtrees(assigner, size);
  assigner->base = (Assigner){.assign = assign_by_tree,
                              .assignment = assignment,
                              .batches = RUN_NEW(run, Batch, count),
                              .batch_count = count};
  assigner->roots = RUN_NEW(run, uint32_t, count);
  assigner->owners = RUN_NEW(run, uint32_t, assigner->tree.node_count);
  assigner->candidates = scratch_new(run, (assigner->tree.depth + 1) * capacity, sizeof(uint32_t));
  if (!run_ok(run)) return NULL;
  list_subtrees(assigner, size);
  return &assigner->base;
}
