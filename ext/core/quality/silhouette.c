/* With m the squared distance to a cluster's mean and v its variance, the mean squared distance to
 * its members is m + v. The mean distance lies between the roots of m and of m + v, so a point
 * needs exact sums only for its own cluster and a few rivals. */
#include "core/quality/silhouette.h"

#include "core/quality/inertia.h"
#include "core/space/partition.h"

#define CEILING_MARGIN (1 + 1e-9)

typedef struct Widths {
  Run *run;
  const Measure *measure;
  const uint32_t *labels;
  Members members;
  Inertia inertia;  /* has no means unless the norm is squared */
  double *own;      /* the mean distance to the others in its cluster; NaN if there are none */
  double *rival;    /* to the nearest other cluster so far */
  double *ceilings; /* the square of a mean distance that the nearest other cluster cannot exceed */
  uint32_t *neighbors;
  uint32_t *asking;
  double *squares, *totals;
} Widths;

static bool measure_to_mean(const Widths *work, size_t cluster) {
  const Points *points = &work->measure->points;
  measure_to_centers(work->run, points, NULL, work->inertia.means + cluster * points->features,
                     NORM_SQUARED, work->squares);
  return run_ok(work->run);
}

static bool is_empty(const Widths *work, size_t cluster) {
  return members_of(&work->members, cluster).count == 0;
}

static void lower_ceilings(const Widths *work, size_t cluster) {
  if (is_empty(work, cluster) || !measure_to_mean(work, cluster)) return;
  double variance = work->inertia.within[cluster] / work->inertia.sizes[cluster];
  for (size_t i = 0; i < work->measure->points.count; i++)
    if (work->labels[i] != cluster)
      work->ceilings[i] = smaller(work->ceilings[i], work->squares[i] + variance);
}

/* Sets the total distance to the cluster of each point that asks for it. Returns how many do. */
static size_t total_to_cluster(const Widths *work, size_t cluster) {
  const Measure *measure = work->measure;
  bool has_means = work->inertia.means != NULL;
  bool by_pairs = !has_means || metric_takes_root(measure->metric);
  if (has_means && !measure_to_mean(work, cluster)) return 0;
  size_t count = 0;
  for (uint32_t i = 0; i < measure->points.count && run_goes_on(work->run, i); i++)
    if (!has_means || work->labels[i] == cluster ||
        work->squares[i] <= CEILING_MARGIN * work->ceilings[i])
      work->asking[count++] = i;

  if (by_pairs)
    total_distances(work->run, measure, (PointList){work->asking, count},
                    members_of(&work->members, cluster), 1, work->totals);
  for (size_t i = 0; i < count && !by_pairs; i++)
    work->totals[i] = metric_distance(measure->metric, work->inertia.sizes[cluster] *
                                                               work->squares[work->asking[i]] +
                                                           work->inertia.within[cluster]);
  return run_ok(work->run) ? count : 0;
}

/* A point leaves one of its rows out of its own cluster, or all its weight if that is less. */
static void measure_against_cluster(const Widths *work, uint32_t cluster) {
  const Points *points = &work->measure->points;
  if (is_empty(work, cluster)) return;
  double size = 0;
  PointList members = members_of(&work->members, cluster);
  for (size_t i = 0; i < members.count; i++) size += points_weight(points, members.points[i]);
  for (size_t i = 0, count = total_to_cluster(work, cluster); i < count; i++) {
    uint32_t point = work->asking[i];
    double mean = work->totals[i] / size;
    if (work->labels[point] == cluster) {
      double others = size - smaller(points_weight(points, point), 1);
      work->own[point] = others > 0 ? work->totals[i] / others : NAN;
    } else if (mean < work->rival[point]) {
      work->rival[point] = mean;
      work->neighbors[point] = cluster;
      if (metric_takes_root(work->measure->metric))
        work->ceilings[point] = smaller(work->ceilings[point], mean * mean);
    }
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
                 .own = silhouette->widths,
                 .rival = RUN_NEW(run, double, count),
                 .ceilings = RUN_NEW(run, double, count),
                 .neighbors = silhouette->neighbors,
                 .asking = RUN_NEW(run, uint32_t, count),
                 .squares = RUN_NEW(run, double, count),
                 .totals = RUN_NEW(run, double, count)};
  for (size_t i = 0; i < count && run_poll(run, 10); i++) {
    work.rival[i] = work.ceilings[i] = INFINITY;
    work.neighbors[i] = NO_POINT;
  }
  if (run_ok(run) && !measure->given.values && metric_norm(measure->metric) == NORM_SQUARED)
    inertia_decompose(run, points, labels, k, &work.inertia);
  for (size_t j = 0; j < k && run_ok(run) && work.inertia.means; j++) lower_ceilings(&work, j);
  for (uint32_t j = 0; j < k && run_poll(run, 10 * count); j++) {
    progress_note(&run->progress, "silhouette", j, k);
    measure_against_cluster(&work, j);
  }
  for (size_t i = 0; i < count && run_ok(run); i++) {
    silhouette->widths[i] = width_of(work.own[i], work.rival[i]);
    silhouette->mean += points_weight(points, i) * silhouette->widths[i];
  }
  silhouette->mean /= points_total_weight(points);
  run_release(run, mark);
  return run_ok(run);
}
