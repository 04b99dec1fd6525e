/* Linkages on a stored matrix, by the update rules of Lance and Williams (1967).
 *
 * Writing a merged cluster's column would miss the cache in every row. So a merge is only logged,
 * and a row replays the log when it is next searched. Both rows of a pair take the same steps in
 * the same order, so they agree to the last bit. Under Ward's linkage the matrix holds squared
 * distances between centroids, and the weights are applied during the search. */
#include "core/base/parallel.h"
#include "core/methods/hierarchy/agglomerate.h"
#include "core/methods/hierarchy/builders.h"
#include "core/methods/hierarchy/kernels.h"

/* `near` is the heavier side. The merged cluster keeps the lower of the two numbers. */
typedef struct LoggedMerge {
  uint32_t near, far;
  double share, shift;
} LoggedMerge;

typedef struct MatrixClusters {
  Clusters base;
  const DistanceMatrix *matrix; /* infinite on the diagonal and for merged-away clusters */
  size_t width;
  Linkage linkage;
  UpdateRule rule;
  double *weights, *inverse_weights; /* w and 1/w; only Ward reads the second */
  LoggedMerge *log;
  uint32_t logged;
  uint32_t *replayed; /* per row: how many logged merges it reflects */
  Scratch scratch;
  /* The call in progress. */
  const uint32_t *list;
  Link *links;
} MatrixClusters;

static inline uint32_t replay_by(UpdateRule rule, const LoggedMerge *log, uint32_t time,
                                 uint32_t end, uint32_t cluster, double *restrict row) {
  for (; time < end && log[time].near != cluster && log[time].far != cluster; time++) {
    LoggedMerge step = log[time];
    size_t kept = smaller_size(step.near, step.far);
    row[kept] = updated_distance((LanceWilliams){rule, step.share, step.shift}, row[step.near],
                                 row[step.far]);
    row[step.near + step.far - kept] = INFINITY;
  }
  return time;
}

/* Replays the log on a row up to `end`, or to a merge of the cluster itself. Returns where it
 * stopped. */
static uint32_t replay_merges(const MatrixClusters *clusters, uint32_t cluster, uint32_t end) {
  double *row = matrix_row(clusters->matrix, cluster);
  uint32_t *time = &clusters->replayed[cluster];
  /* Loads the row into the cache in order, which is much faster than the replay's random access.
   * These are real loads, since the processor drops prefetches that come in such numbers. */
  for (size_t i = 0; end - *time > 8 && i < clusters->width; i += PANEL)
    (void)((const volatile double *)row)[i];
  return *time = clusters->rule == UPDATE_INTERPOLATE
                     ? replay_by(UPDATE_INTERPOLATE, clusters->log, *time, end, cluster, row)
                 : clusters->rule == UPDATE_MAXIMUM
                     ? replay_by(UPDATE_MAXIMUM, clusters->log, *time, end, cluster, row)
                     : replay_by(UPDATE_MINIMUM, clusters->log, *time, end, cluster, row);
}

/* Brings a row up to date. Both sides of a merge were searched after they last changed, so the
 * other side's row has no merge of its own left to replay. */
static double *current_row(const MatrixClusters *clusters, uint32_t cluster) {
  double *row = matrix_row(clusters->matrix, cluster);
  while (replay_merges(clusters, cluster, clusters->logged) < clusters->logged) {
    uint32_t time = clusters->replayed[cluster]++;
    LoggedMerge step = clusters->log[time];
    uint32_t other = step.near + step.far - cluster;
    replay_merges(clusters, other, time);
    hierarchy_kernels(clusters->base.run->resources.kernels)
        ->update_row((LanceWilliams){clusters->rule, step.share, step.shift}, row,
                     matrix_row(clusters->matrix, other), clusters->width, cluster == step.near);
    row[cluster] = row[other] = INFINITY;
  }
  return row;
}

static void find_in_matrix(void *context, Chunk chunk) {
  const MatrixClusters *clusters = context;
  const Kernels *kernels = clusters->base.run->resources.kernels;
  for (size_t i = chunk.first; i < chunk.end; i++) {
    uint32_t cluster = clusters->list[i];
    double *row = current_row(clusters, cluster);
    if (clusters->linkage == LINKAGE_WARD) {
      double *gains = scratch_of(&clusters->scratch, chunk.worker);
      kernels->ward_costs(row, clusters->inverse_weights, clusters->inverse_weights[cluster],
                          clusters->width, gains);
      row = gains;
    }
    Link *link = &clusters->links[cluster];
    link->other = (uint32_t)kernels->index_of_least(row, clusters->width);
    link->distance = row[link->other];
  }
}

static bool find_by_matrix(Clusters *base, const uint32_t *list, size_t count, Link *links) {
  MatrixClusters *clusters = (MatrixClusters *)base;
  clusters->list = list;
  clusters->links = links;
  return parallel_for(base->run, count, 50 + clusters->width, find_in_matrix, clusters);
}

static uint32_t merge_in_matrix(Clusters *base, uint32_t a, uint32_t b, bool in_bulk) {
  (void)in_bulk;
  MatrixClusters *clusters = (MatrixClusters *)base;
  Linkage linkage = clusters->linkage;
  double *weights = clusters->weights;
  uint32_t kept = a < b ? a : b;
  uint32_t near = weights[a + b - kept] > weights[kept] ? a + b - kept : kept;
  uint32_t later = clusters->replayed[a] > clusters->replayed[b] ? a : b;
  double between = matrix_row(clusters->matrix, later)[a + b - later];
  double share =
      merges_by_halves(linkage) ? 0.5 : weights[a + b - near] / (weights[a] + weights[b]);
  clusters->log[clusters->logged++] = (LoggedMerge){
      near, a + b - near, share, goes_by_centers(linkage) ? share * (1 - share) * between : 0};
  weights[kept] = weights[a] + weights[b];
  clusters->inverse_weights[kept] = 1 / weights[kept];
  return kept;
}

bool build_from_matrix(Run *run, const DistanceMatrix *matrix, Linkage linkage,
                       const double *weights, const uint32_t *members, Tree *tree) {
  size_t count = matrix->count;
  size_t width = whole_panels(count);
  size_t first = tree->count;
  MatrixClusters clusters = {{run, count, find_by_matrix, merge_in_matrix, NULL},
                             matrix,
                             width,
                             linkage,
                             linkage == LINKAGE_SINGLE     ? UPDATE_MINIMUM
                             : linkage == LINKAGE_COMPLETE ? UPDATE_MAXIMUM
                                                           : UPDATE_INTERPOLATE,
                             RUN_NEW(run, double, count),
                             RUN_ZEROED(run, double, width),
                             RUN_NEW(run, LoggedMerge, count),
                             .replayed = RUN_ZEROED(run, uint32_t, count),
                             .scratch = scratch_new(run, width, sizeof(double))};
  if (!run_ok(run)) return false;
  for (size_t i = 0; i < count; i++) {
    clusters.weights[i] = weights ? weights[i] : 1;
    clusters.inverse_weights[i] = 1 / clusters.weights[i];
    matrix_row(matrix, i)[i] = INFINITY;
  }
  if (!(is_reducible(linkage) ? merge_reciprocal_neighbors(&clusters.base, 1, tree)
                              : merge_closest_pairs(&clusters.base, tree)))
    return false;
  for (Merge *merge = tree->merges + first; members && merge < tree->merges + tree->count; merge++)
    *merge = (Merge){members[merge->a], members[merge->b], merge->height};
  return true;
}
