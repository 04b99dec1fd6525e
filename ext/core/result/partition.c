#include "core/result/partition.h"

#include "core/base/parallel.h"
#include "core/base/sort.h"
#include "core/data/sums.h"

#include <string.h>

void partition_free(Run *run, Partition *partition) {
  run_free(run, partition->labels);
  run_free(run, partition->distances);
  run_free(run, partition->centers);
  run_free(run, partition->outputs);
}

Clustered without_noise(Run *run, const Points *points, const uint32_t *labels) {
  size_t count = 0;
  for (size_t i = 0; i < points->count; i++) count += labels[i] != NO_POINT;
  if (count == points->count) return (Clustered){*points, labels};
  Points kept = {.features = points->features,
                 .doubles = points->doubles,
                 .floats = points->floats,
                 .directions = points->directions,
                 .places = RUN_NEW(run, uint32_t, count),
                 .weights = RUN_NEW(run, double, count)};
  uint32_t *kept_labels = RUN_NEW(run, uint32_t, count);
  for (uint32_t i = 0; i < points->count && run_ok(run); i++) {
    if (labels[i] == NO_POINT) continue;
    kept.places[kept.count] = points->places ? points->places[i] : i;
    kept.weights[kept.count] = points_weight(points, i);
    kept_labels[kept.count++] = labels[i];
  }
  return (Clustered){kept, kept_labels};
}

/* Directions that cancel out have no mean direction, so the first of them stands for it. */
bool cluster_means(Run *run, const Space *space, const Points *points, const uint32_t *labels,
                   size_t k, double *means) {
  size_t features = points->features;
  size_t mark = run_mark(run);
  bool *done = RUN_ZEROED(run, bool, k);
  Sums sums;
  if (!sums_new(run, &sums, k, features) || !sums_add_points(run, &sums, points, labels))
    return false;
  for (size_t i = 0; i < points->count; i++) {
    double *mean = means + labels[i] * features;
    if (done[labels[i]]) continue;
    done[labels[i]] = true;
    sums_mean(&sums, labels[i], mean, NULL);
    if (!metric_has(space->rules.metric, METRIC_IS_SPHERICAL)) continue;
    if (direction_of(mean, features).largest < SHAPE_NOISE) points_copy_row(points, i, mean);
    make_unit_length(mean, features);
  }
  run_release(run, mark);
  return true;
}

bool partition_center(Run *run, Partition *partition, const Space *space, const Points *points) {
  partition->centers = run_alloc(run, partition->k, points->features * sizeof(double));
  size_t mark = run_mark(run);
  Clustered clustered = without_noise(run, points, partition->labels);
  if (!run_ok(run) || !cluster_means(run, space, &clustered.points, clustered.labels, partition->k,
                                     partition->centers))
    return false;
  run_release(run, mark);
  for (size_t j = 0; j < partition->k; j++)
    space_restore(space, partition->centers + j * points->features);
  return true;
}

static bool center_precedes(const void *context, size_t a, size_t b) {
  return points_compare(context, a, b) < 0;
}

bool order_centers(Run *run, const double *centers, size_t k, size_t features, uint32_t *order) {
  Points rows = {.count = k, .features = features, .doubles = (double *)centers};
  return sort_indexes(run, order, k, center_precedes, &rows);
}

bool partition_sort(Run *run, Partition *partition, const Points *points) {
  size_t mark = run_mark(run);
  size_t features = points->features;
  uint32_t *numbers = RUN_NEW(run, uint32_t, partition->k);
  double *centers = run_copy(run, partition->centers, partition->k, features * sizeof(double));
  uint32_t *order = RUN_NEW(run, uint32_t, partition->k);
  if (!order_centers(run, centers, partition->k, features, order)) return false;
  for (size_t j = 0; j < partition->k; j++) {
    numbers[order[j]] = (uint32_t)j;
    memcpy(partition->centers + j * features, centers + order[j] * features,
           features * sizeof(double));
  }
  for (size_t i = 0; i < points->count; i++)
    if (partition->labels[i] != NO_POINT) partition->labels[i] = numbers[partition->labels[i]];
  run_release(run, mark);
  return true;
}

Members list_members(Run *run, const uint32_t *labels, size_t count, size_t k) {
  Members members = {RUN_ZEROED(run, uint32_t, k + 2), RUN_NEW(run, uint32_t, count)};
  if (!run_ok(run)) return members;
  for (size_t i = 0; i < count; i++) members.starts[labels[i] + 2]++;
  for (size_t j = 0; j < k; j++) members.starts[j + 2] += members.starts[j + 1];
  for (size_t i = 0; i < count; i++) members.points[members.starts[labels[i] + 1]++] = (uint32_t)i;
  return members;
}

double *cluster_sizes(Run *run, const Points *points, const uint32_t *labels, size_t k) {
  double *sizes = RUN_ZEROED(run, double, k);
  for (size_t i = 0; sizes && i < points->count && run_goes_on(run, i); i++)
    sizes[labels[i]] += points_weight(points, i);
  return run_ok(run) ? sizes : NULL;
}

typedef struct Finding {
  const Points *points;
  const Panels *centers;
  Norm norm;
  NearestLists lists;
  Scratch buffers;
} Finding;

static void find_in_chunk(void *context, Chunk chunk) {
  const Finding work = *(const Finding *)context;
  const Kernels *kernels = chunk.run->resources.kernels;
  double *buffer = scratch_of(&work.buffers, chunk.worker);
  for (size_t first = chunk.first; first < chunk.end; first += TILE_ROWS) {
    Tile tile = tile_of_points(work.points, first, chunk.end, kernels, buffer, 1);
    Nearest nearest[TILE_ROWS];
    kernels->nearest_to_tile(work.centers, &tile, work.norm, nearest);
    for (size_t r = 0; r < tile.count; r++) {
      work.lists.distances[first + r] = nearest[r].distance;
      if (work.lists.seconds) work.lists.seconds[first + r] = nearest[r].second;
      if (work.lists.labels) work.lists.labels[first + r] = (uint32_t)nearest[r].index;
    }
  }
}

bool find_nearest(Run *run, const Points *points, const Panels *centers, Norm norm,
                  NearestLists lists) {
  Finding work = {points, centers, norm, lists,
                  scratch_new(run, TILE_ROWS * points->features, sizeof(double))};
  size_t cost = nearest_cost(centers->count, points->features);
  parallel_chunks(run, points->count, whole_panels(parallel_grain(cost)), cost, find_in_chunk,
                  &work);
  run_free(run, work.buffers.memory);
  return run_ok(run);
}

typedef struct Measuring {
  const Kernels *kernels;
  const Points *points;
  const uint32_t *labels;
  const double *centers;
  Norm norm;
  double *distances;
  double *chunk_totals;
  Scratch buffers;
} Measuring;

static void measure_chunk(void *context, Chunk chunk) {
  const Measuring work = *(const Measuring *)context;
  const Points points = *work.points;
  double *buffer = scratch_of(&work.buffers, chunk.worker);
  double total = 0;
  for (size_t first = chunk.first; first < chunk.end; first += PANEL) {
    const double *rows[PANEL];
    const double *centers[PANEL];
    double distances[PANEL];
    for (size_t r = 0; r < PANEL; r++) {
      size_t i = smaller_size(first + r, chunk.end - 1);
      if (points.places && i + PANEL < chunk.end) points_prefetch(&points, i + PANEL);
      rows[r] = points_row(&points, i, work.kernels, buffer + r * points.features);
      centers[r] = work.centers + (work.labels ? work.labels[i] * points.features : 0);
    }
    work.kernels->measure_pairs(rows, centers, points.features, work.norm, distances);
    for (size_t i = first; i < smaller_size(first + PANEL, chunk.end); i++) {
      if (work.distances) work.distances[i] = distances[i - first];
      total += points_weight(&points, i) * distances[i - first];
    }
  }
  work.chunk_totals[chunk.index] = total;
}

double measure_to_centers(Run *run, const Points *points, const uint32_t *labels,
                          const double *centers, Norm norm, double *distances) {
  size_t mark = run_mark(run);
  size_t cost = 8 + 2 * points->features;
  size_t grain = whole_panels(parallel_grain(cost));
  size_t chunks = divide_up(points->count, grain);
  Measuring work = {run->resources.kernels,
                    points,
                    labels,
                    centers,
                    norm,
                    distances,
                    RUN_NEW(run, double, chunks),
                    scratch_new(run, PANEL * points->features, sizeof(double))};
  if (!parallel_chunks(run, points->count, grain, cost, measure_chunk, &work)) return 0;
  double total = 0;
  for (size_t chunk = 0; chunk < chunks; chunk++) total += work.chunk_totals[chunk];
  run_release(run, mark);
  return total;
}

/* Noise has no distance. */
static bool measure_partition(Run *run, Partition *partition, const Space *space,
                              const Points *points) {
  const Metric *metric = space->rules.metric;
  double *distances = partition->distances = RUN_NEW(run, double, points->count);
  size_t mark = run_mark(run);
  Clustered clustered = without_noise(run, points, partition->labels);
  double *centers = space_embed_centers(run, space, partition->centers, partition->k);
  measure_to_centers(run, &clustered.points, clustered.labels, centers, metric->norm, distances);
  if (!run_ok(run)) return false;
  for (size_t i = points->count, measured = clustered.points.count; i-- > 0;)
    distances[i] =
        partition->labels[i] == NO_POINT ? NAN : metric_distance(metric, distances[--measured]);
  run_release(run, mark);
  return true;
}

bool partition_finish(Run *run, Partition *partition, const Space *space, const Points *points) {
  if (!partition->centers || partition->k == 0) return run_ok(run);
  return (partition->is_numbered || partition_sort(run, partition, points)) &&
         (partition->distances || measure_partition(run, partition, space, points));
}
