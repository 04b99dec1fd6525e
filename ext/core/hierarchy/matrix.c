/* Linkages on a stored matrix, by the update rules of Lance and Williams (1967). */
#include "core/base/forest.h"
#include "core/base/parallel.h"
#include "core/hierarchy/agglomerate.h"
#include "core/hierarchy/builders.h"

#include <string.h>

enum { COLUMNS_AT_ONCE = 32, MATRIX_LOOK_AHEAD = 16, MATRIX_ACCESS_COST = 12 };

typedef struct MatrixClusters {
  Clusters base;
  const Triangle *matrix;
  Linkage linkage;
  double *weights;
  uint32_t *alive; /* in order */
  size_t alive_count;
  /* The call in progress. */
  const uint32_t *list;
  Link *links;
  uint32_t kept, other;
  double between;
} MatrixClusters;

static void offer_link(Link *link, double distance, uint32_t other) {
  if (distance < link->distance) *link = (Link){distance, other, link->time};
}

/* A cluster's distances to those before it lie in a column of the triangle. The listed clusters are
 * in order, so several of them share the cache lines of each row. */
static void find_in_matrix(void *context, Chunk chunk) {
  const MatrixClusters *clusters = context;
  const uint32_t *list = clusters->list + chunk.first;
  const uint32_t *alive = clusters->alive;
  size_t count = chunk.end - chunk.first;
  const double *values = clusters->matrix->values;
  Link links[COLUMNS_AT_ONCE];
  for (size_t i = 0; i < count; i++)
    links[i] = (Link){INFINITY, list[i], clusters->links[list[i]].time};
  for (size_t j = 0, first = 0; first < count; j++) {
    uint32_t row = alive[j];
    size_t start = triangle_row(clusters->matrix, row);
    if (row == list[first]) {
      Link link = links[first];
      for (size_t later = j + 1; later < clusters->alive_count; later++)
        offer_link(&link, values[start + alive[later]], alive[later]);
      links[first++] = link;
    }
    size_t ahead = triangle_row(
        clusters->matrix, alive[smaller_size(j + MATRIX_LOOK_AHEAD, clusters->alive_count - 1)]);
    for (size_t i = first; i < count; i++) {
      __builtin_prefetch(values + (ahead + list[i]));
      offer_link(&links[i], values[start + list[i]], row);
    }
  }
  for (size_t i = 0; i < count; i++) clusters->links[list[i]] = links[i];
}

static bool find_by_matrix(Clusters *base, const uint32_t *list, size_t count, Link *links) {
  MatrixClusters *clusters = (MatrixClusters *)base;
  clusters->list = list;
  clusters->links = links;
  return parallel_chunks(base->run, count, COLUMNS_AT_ONCE,
                         MATRIX_ACCESS_COST * clusters->alive_count, find_in_matrix, clusters);
}

/* Written as a step, so that equal distances stay exactly equal. */
static double mean_distance(double kept, double other, double share) {
  return share <= 0.5 ? kept + (other - kept) * share : other + (kept - other) * (1 - share);
}

/* From the merged cluster to a third, given those from its two sides. */
static inline double merged_distance(const MatrixClusters *clusters, double kept, double other,
                                     uint32_t third) {
  double a = clusters->weights[clusters->kept];
  double b = clusters->weights[clusters->other];
  double c = clusters->weights[third];
  double share = b / (a + b);
  switch (clusters->linkage) {
  case LINKAGE_SINGLE: return smaller(kept, other);
  case LINKAGE_COMPLETE: return larger(kept, other);
  case LINKAGE_AVERAGE: return mean_distance(kept, other, share);
  case LINKAGE_WEIGHTED: return (kept + other) / 2;
  case LINKAGE_CENTROID:
    return mean_distance(kept, other, share) - share * (1 - share) * clusters->between;
  case LINKAGE_MEDIAN: return (kept + other) / 2 - clusters->between / 4;
  default: return ((a + c) * kept + (b + c) * other - c * clusters->between) / (a + b + c);
  }
}

/* The kept cluster is the earlier. */
static void update_distances(void *context, Chunk chunk) {
  const MatrixClusters clusters = *(const MatrixClusters *)context;
  const Triangle matrix = *clusters.matrix;
  uint32_t kept = clusters.kept;
  uint32_t other = clusters.other;
  size_t j = chunk.first;
  for (; j < chunk.end && clusters.alive[j] < other; j++) {
    uint32_t third = clusters.alive[j];
    uint32_t ahead = clusters.alive[smaller_size(j + MATRIX_LOOK_AHEAD, chunk.end - 1)];
    if (ahead < kept) __builtin_prefetch(triangle_at(&matrix, ahead, kept));
    if (ahead < other) __builtin_prefetch(triangle_at(&matrix, ahead, other));
    if (third == kept) continue;
    double *distance = triangle_at(&matrix, kept, third);
    *distance = merged_distance(&clusters, *distance,
                                matrix.values[triangle_row(&matrix, third) + other], third);
  }
  size_t kept_row = triangle_row(&matrix, kept);
  size_t other_row = triangle_row(&matrix, other);
  for (; j < chunk.end; j++) {
    uint32_t third = clusters.alive[j];
    double *distance = &matrix.values[kept_row + third];
    *distance = merged_distance(&clusters, *distance, matrix.values[other_row + third], third);
  }
}

static uint32_t merge_in_matrix(Clusters *base, uint32_t a, uint32_t b, bool in_bulk) {
  (void)in_bulk;
  MatrixClusters *clusters = (MatrixClusters *)base;
  clusters->kept = a < b ? a : b;
  clusters->other = a < b ? b : a;
  clusters->between = *triangle_at(clusters->matrix, a, b);
  size_t place = 0;
  while (clusters->alive[place] != clusters->other) place++;
  memmove(clusters->alive + place, clusters->alive + place + 1,
          (--clusters->alive_count - place) * sizeof(uint32_t));
  parallel_for(base->run, clusters->alive_count, 4 * MATRIX_ACCESS_COST, update_distances,
               clusters);
  clusters->weights[clusters->kept] += clusters->weights[clusters->other];
  return clusters->kept;
}

bool build_from_matrix(Run *run, const Triangle *matrix, Linkage linkage, const double *weights,
                       const uint32_t *members, Tree *tree) {
  size_t count = matrix->count;
  size_t first = tree->count;
  MatrixClusters clusters = {{run, count, find_by_matrix, merge_in_matrix, NULL},
                             matrix,
                             linkage,
                             .weights = RUN_NEW(run, double, count),
                             .alive = forest_new(run, count),
                             .alive_count = count};
  if (!run_ok(run)) return false;
  for (size_t i = 0; i < count; i++) clusters.weights[i] = weights ? weights[i] : 1;
  for (size_t a = 0; a < count && linkage == LINKAGE_WARD && run_poll(run, 10 * count); a++)
    for (size_t b = a + 1; b < count; b++)
      *triangle_at(matrix, a, b) /= 1 / clusters.weights[a] + 1 / clusters.weights[b];
  if (!(is_reducible(linkage) ? merge_reciprocal_neighbors(&clusters.base, 1, tree)
                              : merge_closest_pairs(&clusters.base, tree)))
    return false;
  for (Merge *merge = tree->merges + first; members && merge < tree->merges + tree->count; merge++)
    *merge = (Merge){members[merge->a], members[merge->b], merge->height};
  return true;
}
