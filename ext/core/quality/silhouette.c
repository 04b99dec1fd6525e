/* With m the squared distance to a cluster's mean and v its variance, the mean squared distance to
 * its members is m + v. The mean distance lies between √m and √(m + v), so under the squared norm a
 * point needs exact sums only for its own cluster and those that the bounds leave open. */
#include "core/quality/silhouette.h"

#include "core/base/parallel.h"
#include "core/result/inertia.h"
#include "core/result/partition.h"

/* Keeps rounding from ruling out the nearest cluster. */
#define BOUND_MARGIN (1 + 1e-9)

typedef struct Widths {
  Run *run;
  const Measure *measure;
  const uint32_t *labels;
  Members members;
  Inertia inertia; /* has no means unless the norm is squared */
  double *sizes;
  double *own;          /* a: the mean distance within its cluster; NaN if it is alone */
  double *rival;        /* b: the least mean distance to another cluster so far */
  double *upper_bounds; /* on b², for each point */
  uint32_t *neighbors;
  uint32_t *candidates;
  double *totals;
  /* The squared distances from each point to the means of a batch of clusters. */
  double *squares;
  size_t batch_size, batch_start;
  Panels means;
  Scratch buffers;
} Widths;

static void measure_to_batch(void *context, Chunk chunk) {
  const Widths *work = context;
  const Kernels *kernels = work->measure->kernels;
  for (size_t first = chunk.first; first < chunk.end; first += TILE_ROWS) {
    Tile tile = tile_of_points(&work->measure->points, first, chunk.end, kernels,
                               scratch_of(&work->buffers, chunk.worker), 1);
    kernels->tile_distances(&work->means, 0, divide_up(work->means.count, PANEL), &tile,
                            NORM_SQUARED, false, work->squares + first * work->batch_size,
                            work->batch_size);
  }
}

/* The points' squared distances to the cluster's mean, `batch_size` apart. NULL on failure. */
static const double *squares_to_mean(Widths *work, size_t cluster) {
  const Points *points = &work->measure->points;
  size_t start = cluster / work->batch_size * work->batch_size;
  const double *means = work->inertia.means + start * points->features;
  if (work->batch_size == 1) {
    measure_to_centers(work->run, points, NULL, means, NORM_SQUARED, work->squares);
  } else if (work->means.count == 0 || start != work->batch_start) {
    size_t cost = nearest_cost(work->batch_size, points->features);
    work->batch_start = start;
    panels_fill(&work->means, means, NULL, smaller_size(work->batch_size, work->inertia.k - start));
    parallel_chunks(work->run, points->count, whole_panels(parallel_grain(cost)), cost,
                    measure_to_batch, work);
  }
  return run_poll(work->run, 4 * points->count) ? work->squares + (cluster - start) : NULL;
}

/* Measuring a batch of means at once saves passes over long rows. A batch's distances take at most
 * a quarter of the memory that the rows would as doubles. */
static void find_means(Widths *work, size_t k) {
  Run *run = work->run;
  const Points *points = &work->measure->points;
  work->batch_size =
      larger_size(smaller_size(whole_panels(k), points->features / 4 / PANEL * PANEL), 1);
  work->squares = run_alloc(run, points->count, work->batch_size * sizeof(double));
  work->buffers = scratch_new(run, TILE_ROWS * points->features, sizeof(double));
  if (panels_new(run, &work->means, work->batch_size, points->features))
    inertia_decompose(run, points, work->labels, k, &work->inertia);
}

static bool is_empty(const Widths *work, size_t cluster) {
  return members_of(&work->members, cluster).count == 0;
}

static void tighten_upper_bounds(Widths *work, size_t cluster) {
  const double *squares = is_empty(work, cluster) ? NULL : squares_to_mean(work, cluster);
  if (!squares) return;
  double variance = work->inertia.within[cluster] / work->inertia.sizes[cluster];
  for (size_t i = 0; i < work->measure->points.count; i++)
    if (work->labels[i] != cluster)
      work->upper_bounds[i] =
          smaller(work->upper_bounds[i], squares[i * work->batch_size] + variance);
}

/* Lists the points that need their total distance to the cluster. */
static PointList list_points_to_measure(Widths *work, size_t cluster, const double *squares) {
  size_t count = 0;
  for (uint32_t i = 0; i < work->measure->points.count && run_goes_on(work->run, i); i++) {
    work->candidates[count] = i;
    count += !squares || (work->labels[i] == cluster) | (squares[i * work->batch_size] <=
                                                         BOUND_MARGIN * work->upper_bounds[i]);
  }
  return (PointList){work->candidates, count};
}

/* Records a point's total distance to a cluster. Its own cluster's size excludes one row, or the
 * point's whole weight if that is less than 1. */
static void take_total(const Widths *work, uint32_t point, uint32_t cluster, double total) {
  double mean = total / work->sizes[cluster];
  if (work->labels[point] == cluster) {
    double others = work->sizes[cluster] - smaller(points_weight(&work->measure->points, point), 1);
    work->own[point] = others > 0 ? total / others : NAN;
  } else if (mean < work->rival[point]) {
    work->rival[point] = mean;
    work->neighbors[point] = cluster;
    if (work->measure->metric->takes_root)
      work->upper_bounds[point] = smaller(work->upper_bounds[point], mean * mean);
  }
}

static void measure_against_cluster(Widths *work, uint32_t cluster) {
  const Measure *measure = work->measure;
  const Inertia *inertia = &work->inertia;
  const double *squares = inertia->means ? squares_to_mean(work, cluster) : NULL;
  PointList candidates = list_points_to_measure(work, cluster, squares);
  if (!inertia->means || measure->metric->takes_root)
    total_distances(work->run, measure, candidates, members_of(&work->members, cluster), 1,
                    work->totals);
  else
    for (size_t i = 0; i < candidates.count && squares; i++)
      work->totals[i] = metric_distance(measure->metric,
                                        inertia->sizes[cluster] *
                                                squares[candidates.points[i] * work->batch_size] +
                                            inertia->within[cluster]);
  for (size_t i = 0; i < candidates.count && run_ok(work->run); i++)
    take_total(work, candidates.points[i], cluster, work->totals[i]);
}

static void measure_against_all(Widths *work, size_t k) {
  Run *run = work->run;
  for (uint32_t j = 0; j < k && run_poll(run, 10 * work->measure->points.count); j++) {
    progress_note(&run->progress, "silhouette", j, k);
    if (!is_empty(work, j)) measure_against_cluster(work, j);
  }
}

static double width_of(double own, double rival) {
  if (rival == INFINITY) return NAN;
  return isnan(own) || own == rival ? 0 : (rival - own) / larger(own, rival);
}

bool silhouette_measure(Run *run, const Measure *measure, const uint32_t *labels, size_t k,
                        Silhouette *silhouette) {
  const Points *points = &measure->points;
  size_t count = points->count;
  *silhouette = (Silhouette){RUN_ZEROED(run, double, count), RUN_NEW(run, uint32_t, count), 0};
  size_t mark = run_mark(run);
  Widths work = {run,
                 measure,
                 labels,
                 list_members(run, labels, count, k),
                 .sizes = cluster_sizes(run, points, labels, k),
                 .own = silhouette->widths,
                 .rival = RUN_NEW(run, double, count),
                 .upper_bounds = RUN_NEW(run, double, count),
                 .neighbors = silhouette->neighbors,
                 .candidates = RUN_NEW(run, uint32_t, count),
                 .totals = RUN_NEW(run, double, count)};
  for (size_t i = 0; i < count && run_poll(run, 10); i++) {
    work.rival[i] = work.upper_bounds[i] = INFINITY;
    work.neighbors[i] = NO_POINT;
  }
  if (run_ok(run) && !measure->given.values && measure->metric->norm == NORM_SQUARED)
    find_means(&work, k);
  for (size_t j = 0; j < k && run_ok(run) && work.inertia.means; j++)
    tighten_upper_bounds(&work, j);
  if (run_ok(run)) measure_against_all(&work, k);
  for (size_t i = 0; i < count && run_ok(run); i++) {
    silhouette->widths[i] = width_of(work.own[i], work.rival[i]);
    silhouette->mean += points_weight(points, i) * silhouette->widths[i];
  }
  silhouette->mean /= points_total_weight(points);
  run_release(run, mark);
  return run_ok(run);
}
