/* Each query runs one probe per point through the index of neighbors.h. */
#include "core/index/queries.h"

bool point_index_new(Run *run, const Points *points, Norm norm, PointIndex *index) {
  return centers_new(run, &index->centers, points, false) &&
         neighbors_new(run, &index->neighbors, &index->centers, norm, NULL);
}

typedef struct IndexQuery {
  const Neighbors *neighbors;
  double radius;
  Visit *visit;
  size_t k;
  Neighbor *lists;
  TakeNeighbor *take;
  void *context;
} IndexQuery;

typedef struct QueryProbe {
  Probe base;
  const IndexQuery *query;
} QueryProbe;

static void probe_points(void *context, Chunk chunk) {
  const IndexQuery *query = context;
  for (size_t first = chunk.first; first < chunk.end; first += PROBE_BATCH) {
    size_t count = smaller_size(PROBE_BATCH, chunk.end - first);
    QueryProbe probes[PROBE_BATCH];
    Probe *batch[PROBE_BATCH];
    for (size_t p = 0; p < count; p++) {
      uint32_t point = (uint32_t)(first + p);
      probes[p] = (QueryProbe){{point, {query->radius, 0, point}, query->visit}, query};
      batch[p] = &probes[p].base;
    }
    neighbors_search(query->neighbors, batch, count, chunk);
  }
}

static bool probe_all_points(IndexQuery *query) {
  const Neighbors *neighbors = query->neighbors;
  return parallel_chunks(neighbors->run, neighbors->count, neighbors_grain(neighbors),
                         neighbors_cost(neighbors), probe_points, query);
}

static bool is_nearer(Neighbor a, Neighbor b) {
  return a.distance < b.distance || (a.distance == b.distance && a.point < b.point);
}

/* Inserts it in the sorted list, whose last distance then bounds the search. */
static void keep_if_nearer(Probe *probe, uint32_t other, double distance) {
  const IndexQuery *query = ((QueryProbe *)probe)->query;
  Neighbor *list = query->lists + probe->cluster * query->k;
  Neighbor found = {distance, other};
  size_t place = query->k - 1;
  if (!is_nearer(found, list[place])) return;
  for (; place > 0 && is_nearer(found, list[place - 1]); place--) list[place] = list[place - 1];
  list[place] = found;
  probe->filter.base = list[query->k - 1].distance;
}

Neighbor *query_nearest(const PointIndex *index, size_t k) {
  Run *run = index->neighbors.run;
  size_t count = index->neighbors.count;
  IndexQuery query = {&index->neighbors, INFINITY, keep_if_nearer, k,
                      .lists = run_alloc(run, count, k * sizeof(Neighbor))};
  for (size_t i = 0; query.lists && i < count * k; i++)
    query.lists[i] = (Neighbor){INFINITY, NO_POINT};
  return probe_all_points(&query) ? query.lists : NULL;
}

static void pass_on_neighbor(Probe *probe, uint32_t other, double distance) {
  const IndexQuery *query = ((QueryProbe *)probe)->query;
  query->take(query->context, probe->cluster, (Neighbor){distance, other});
}

bool query_within(const PointIndex *index, double radius, TakeNeighbor *take, void *context) {
  return probe_all_points(
      &(IndexQuery){&index->neighbors, radius, pass_on_neighbor, .take = take, .context = context});
}
