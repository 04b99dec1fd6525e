/* Agglomeration from coordinates, through the clusters' centres.
 *
 * The centres give Ward, centroid and median distances outright, and with the variances also the
 * mean squared distance. For the other linkages they give a lower bound (as in ParChain, Yu et al.
 * 2021), so that only a few neighbours are compared point by point. Those linkages finish on a
 * matrix, once few enough clusters are left. */
#include "core/index/neighbors.h"
#include "core/methods/hierarchy/agglomerate.h"
#include "core/methods/hierarchy/builders.h"
#include "core/methods/hierarchy/members.h"

/* The index holds rounded centres. (a + b)² ≤ (1 + MARGIN)·a² + (1 + 1 / MARGIN)·b² lets the radius
 * filter allow for that, and for the rounding of the bounds themselves. */
#define MARGIN 1e-4
/* Weights are raised to this, so that 1/w is finite. */
#define LIGHTEST_WEIGHT 1e-280
enum {
  BOUNDED_FEATURES = 10,        /* up to so many, the centres' bounds rule out most pairs */
  SMALLEST_MATRIX = 64,         /* up to so many points go straight to a matrix */
  LARGEST_MATRIX = 11000,       /* just under 1 GB */
  LARGEST_MIXED_MATRIX = 23000, /* 4.2 GB; without centres, the search is some 20 times slower */
  MATRIX_CELLS_PER_POINT = 16   /* the matrix's size with up to BOUNDED_FEATURES */
};

/* What the distance between two centres, Δ under the norm, says about the linkage. */
typedef enum Bound {
  BOUND_WARD,        /* it is Δ / (1/w + 1/w') */
  BOUND_CENTERS,     /* it is at least Δ */
  BOUND_ROOT,        /* it is at least √Δ */
  BOUND_MEAN_SQUARE, /* it is at least Δ + v + v', with the clusters' variances */
} Bound;

typedef struct SpatialClusters {
  Clusters base;
  Bound bound;
  bool halves;   /* the two sides of a merge count equally, whatever their weights */
  bool by_pairs; /* the centres give only a bound, so points must be compared */
  Centers centers;
  Neighbors neighbors;
  MemberLists members;
  double *weights;
  double *radius_terms; /* 1/w, −v or 0, as the bound needs */
  /* The call in progress. */
  const uint32_t *list;
  Link *links;
} SpatialClusters;

typedef struct LinkProbe {
  Probe base;
  const SpatialClusters *clusters;
  const Chunk *chunk;
  double rounding;
  Link link;
} LinkProbe;

/* Limits the search to centres that could still beat the best link so far. */
static void tighten_radius_filter(LinkProbe *probe) {
  double limit = probe->link.distance;
  double radius_term = probe->clusters->radius_terms[probe->base.cluster];
  RadiusFilter *filter = &probe->base.filter;
  switch (probe->clusters->bound) {
  case BOUND_WARD: *filter = (RadiusFilter){limit * radius_term, limit, filter->label}; break;
  case BOUND_MEAN_SQUARE: *filter = (RadiusFilter){limit + radius_term, 1, filter->label}; break;
  case BOUND_ROOT: filter->base = limit * limit; break;
  default: filter->base = limit;
  }
  filter->base = filter->base * (1 + MARGIN) + probe->rounding * (1 + 1 / MARGIN);
  filter->slope *= 1 + MARGIN;
}

static void visit_cluster(Probe *base, uint32_t other, double distance) {
  LinkProbe *probe = (LinkProbe *)base;
  const SpatialClusters *clusters = probe->clusters;
  double radius_terms = clusters->radius_terms[base->cluster] + clusters->radius_terms[other];
  if (!clusters->by_pairs && probe->rounding > 1e-26 * distance)
    distance = centers_squared_distance(&clusters->centers, base->cluster, other);
  if (clusters->by_pairs)
    distance = members_distance(&clusters->members, base->cluster, other, probe->link.distance,
                                *probe->chunk);
  else
    distance = clusters->bound == BOUND_WARD ? distance / radius_terms : distance - radius_terms;
  if (distance > probe->link.distance ||
      (distance == probe->link.distance && other > probe->link.other))
    return;
  probe->link.distance = distance;
  probe->link.other = other;
  tighten_radius_filter(probe);
}

static void find_in_space(void *context, Chunk chunk) {
  const SpatialClusters *clusters = context;
  for (size_t first = chunk.first; first < chunk.end; first += PROBE_BATCH) {
    size_t count = smaller_size(PROBE_BATCH, chunk.end - first);
    LinkProbe probes[PROBE_BATCH];
    Probe *batch[PROBE_BATCH];
    for (size_t p = 0; p < count; p++) {
      uint32_t cluster = clusters->list[first + p];
      probes[p] =
          (LinkProbe){{cluster, {INFINITY, 0, cluster}, visit_cluster},
                      clusters,
                      &chunk,
                      centers_rounding(&clusters->centers, cluster, clusters->neighbors.norm),
                      {INFINITY, NO_POINT, clusters->links[cluster].time}};
      batch[p] = &probes[p].base;
    }
    neighbors_search(&clusters->neighbors, batch, count, chunk);
    for (size_t p = 0; p < count; p++) clusters->links[probes[p].base.cluster] = probes[p].link;
  }
}

static bool find_by_centers(Clusters *base, const uint32_t *list, size_t count, Link *links) {
  SpatialClusters *clusters = (SpatialClusters *)base;
  const Neighbors *neighbors = &clusters->neighbors;
  clusters->list = list;
  clusters->links = links;
  return parallel_chunks(base->run, count, neighbors_grain(neighbors), neighbors_cost(neighbors),
                         find_in_space, clusters);
}

/* The larger side keeps its number, since the merged centre is nearer to its place in the index. */
static uint32_t merge_in_space(Clusters *base, uint32_t a, uint32_t b, bool in_bulk) {
  SpatialClusters *clusters = (SpatialClusters *)base;
  double *weights = clusters->weights;
  double *radius_terms = clusters->radius_terms;
  const uint32_t *sizes = clusters->members.sizes;
  uint32_t kept = (sizes ? sizes[a] >= sizes[b] : weights[a] >= weights[b]) ? a : b;
  uint32_t other = a + b - kept;
  weights[kept] += weights[other];
  double share = clusters->halves ? 0.5 : weights[other] / weights[kept];
  if (clusters->by_pairs) members_merge(&clusters->members, kept, other, share);
  if (!base->refresh) return kept;
  double distance = centers_merge(&clusters->centers, kept, other, share);
  if (clusters->bound == BOUND_WARD) radius_terms[kept] = 1 / weights[kept];
  if (clusters->bound == BOUND_MEAN_SQUARE)
    radius_terms[kept] =
        (1 - share) * (radius_terms[kept] - share * distance) + share * radius_terms[other];

  neighbors_merge(&clusters->neighbors, kept, other, radius_terms[kept], in_bulk);
  return kept;
}

static bool refresh_space(Clusters *base) {
  return neighbors_refresh(&((SpatialClusters *)base)->neighbors);
}

static bool takes_means(Linkage linkage) {
  return linkage == LINKAGE_AVERAGE || linkage == LINKAGE_WEIGHTED;
}

static bool goes_by_pairs(const Metric *metric, Linkage linkage) {
  return linkage == LINKAGE_COMPLETE ||
         (takes_means(linkage) && (metric->norm != NORM_SQUARED || metric->takes_root));
}

static SpatialClusters plan_clusters(Run *run, const Points *points, const Metric *metric,
                                     Linkage linkage) {
  bool squared = metric->norm == NORM_SQUARED;
  bool averages = takes_means(linkage);
  SpatialClusters clusters = {
      .base = {run, points->count, find_by_centers, merge_in_space, refresh_space},
      .bound = linkage == LINKAGE_WARD ? BOUND_WARD : BOUND_CENTERS,
      .halves = merges_by_halves(linkage),
      .by_pairs = goes_by_pairs(metric, linkage)};
  if (squared && (averages || linkage == LINKAGE_COMPLETE))
    clusters.bound = averages && metric->takes_root ? BOUND_ROOT : BOUND_MEAN_SQUARE;
  return clusters;
}

static bool weigh_clusters(SpatialClusters *clusters, const Points *points) {
  Run *run = clusters->base.run;
  clusters->weights = RUN_NEW(run, double, points->count);
  clusters->radius_terms = RUN_NEW(run, double, points->count);
  for (size_t i = 0; i < points->count && run_ok(run); i++) {
    clusters->weights[i] = larger(points_weight(points, i), LIGHTEST_WEIGHT);
    clusters->radius_terms[i] = clusters->bound == BOUND_WARD ? 1 / clusters->weights[i] : 0;
  }
  return run_ok(run);
}

static bool merge_through_centers(SpatialClusters *clusters, const Points *points, Norm norm,
                                  bool reducible, size_t remaining, Tree *tree) {
  Run *run = clusters->base.run;
  size_t mark = run_mark(run);
  if (!centers_new(run, &clusters->centers, points, true) ||
      !neighbors_new(run, &clusters->neighbors, &clusters->centers, norm, clusters->radius_terms))
    return false;
  reducible ? merge_reciprocal_neighbors(&clusters->base, remaining, tree)
            : merge_closest_pairs(&clusters->base, tree);
  run_release(run, mark);
  return run_ok(run);
}

/* A matrix is used from the start for few points, or if it has at most twice as many cells as the
 * data. */
static bool suits_matrix(const Points *points, Linkage linkage) {
  return points->count <=
         larger_size(2 * points->features, linkage == LINKAGE_SINGLE ? 0 : SMALLEST_MATRIX);
}

/* For linkages that compare points. With few features the centres' bounds are tight, and the matrix
 * takes memory linear in the points. With more they are loose, but quantized rows still find the
 * first half of the merges cheaply. */
static size_t matrix_size_by_pairs(const Points *points, const Metric *metric, Linkage linkage) {
  /* The most features for which quantized rows are used so. */
  enum { QUANTIZED_FOR_MEANS = 24, QUANTIZED_FOR_COMPLETE = 100 };
  size_t count = points->count;
  size_t features = points->features;
  if (metric_has(metric, METRIC_IS_MIXED) || suits_matrix(points, linkage)) return count;
  if (features <= BOUNDED_FEATURES) return (size_t)sqrt(MATRIX_CELLS_PER_POINT * (double)count);
  size_t most = takes_means(linkage) ? QUANTIZED_FOR_MEANS : QUANTIZED_FOR_COMPLETE;
  return metric->norm == NORM_SQUARED && features <= most ? count / 2 : count;
}

size_t clusters_for_matrix(const Points *points, const Metric *metric, Linkage linkage) {
  if (goes_by_pairs(metric, linkage))
    return smaller_size(matrix_size_by_pairs(points, metric, linkage),
                        metric_has(metric, METRIC_IS_MIXED) ? LARGEST_MIXED_MATRIX
                                                            : LARGEST_MATRIX);
  return suits_matrix(points, linkage) ? points->count : 1;
}

static void find_among_all(void *context, Chunk chunk) {
  const SpatialClusters *clusters = context;
  for (size_t i = chunk.first; i < chunk.end; i++) {
    uint32_t cluster = clusters->list[i];
    Link link = {INFINITY, cluster, clusters->links[cluster].time};
    for (uint32_t other = 0; other < clusters->base.count && chunk_poll(chunk, 1); other++) {
      if (other == cluster || clusters->members.sizes[other] == 0) continue;
      double distance = members_distance(&clusters->members, cluster, other, link.distance, chunk);
      if (distance < link.distance) link = (Link){distance, other, link.time};
    }
    clusters->links[cluster] = link;
  }
}

static bool find_without_centers(Clusters *base, const uint32_t *list, size_t count, Link *links) {
  SpatialClusters *clusters = (SpatialClusters *)base;
  clusters->list = list;
  clusters->links = links;
  return parallel_for(base->run, count, 100 * base->count, find_among_all, clusters);
}

/* Under Gower's distance (Gower, 1971) clusters have no centres. Until they fit in the matrix, each
 * is compared with all the others. */
static bool merge_without_centers(SpatialClusters *clusters, size_t remaining, Tree *tree) {
  clusters->base.find = find_without_centers;
  clusters->base.refresh = NULL;
  return merge_reciprocal_neighbors(&clusters->base, remaining, tree);
}

static bool merge_by_pairs(SpatialClusters *clusters, const Points *points, Norm norm, Fold fold,
                           size_t size, Linkage linkage, Tree *tree) {
  Run *run = clusters->base.run;
  if (!members_new(run, &clusters->members, points, norm, fold) ||
      !(norm == NORM_GOWER ? merge_without_centers(clusters, size, tree)
                           : merge_through_centers(clusters, points, norm, true, size, tree)))
    return false;
  size_t count = points->count - tree->count;
  uint32_t *members = RUN_NEW(run, uint32_t, count);
  double *weights = RUN_NEW(run, double, count);
  DistanceMatrix matrix;
  if (!members_matrix(run, &clusters->members, count, members, &matrix)) return false;
  for (size_t i = 0; i < count; i++) weights[i] = clusters->weights[members[i]];
  return build_from_matrix(run, &matrix, linkage, weights, members, tree);
}

bool build_from_centers(Run *run, const Points *points, const Metric *metric, Linkage linkage,
                        size_t size, Tree *tree) {
  SpatialClusters clusters = plan_clusters(run, points, metric, linkage);
  Norm norm = metric->norm;
  Fold fold = linkage == LINKAGE_COMPLETE    ? FOLD_MAX
              : clusters.bound == BOUND_ROOT ? FOLD_SUM_OF_ROOTS
                                             : FOLD_SUM;
  DistanceMatrix matrix;
  if (!weigh_clusters(&clusters, points)) return false;
  if (size < points->count && clusters.by_pairs)
    merge_by_pairs(&clusters, points, norm, fold, size, linkage, tree);
  else if (size < points->count)
    merge_through_centers(&clusters, points, norm, is_reducible(linkage), 1, tree);
  else if (matrix_of_points(run, points, norm, fold, 1, &matrix))
    build_from_matrix(run, &matrix, linkage, clusters.weights, NULL, tree);
  for (size_t i = 0; i < tree->count && clusters.bound != BOUND_ROOT; i++)
    tree->merges[i].height =
        metric_distance(metric, (linkage == LINKAGE_WARD ? 2 : 1) * tree->merges[i].height);
  return run_ok(run);
}
