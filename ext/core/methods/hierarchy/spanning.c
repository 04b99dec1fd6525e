/* Single linkage is the minimum spanning tree (Gower and Ross, 1969), here by the algorithm of
 * Borůvka (1926): in each round every component adds its shortest outgoing edge. Each point caches
 * a few nearest neighbours, which saves most searches in the early rounds.
 *
 * Edges are ordered by length and then by their ends, so the tree is unique whatever the threads'
 * timing. Small inputs for which no index is built go to prim.c. With one feature, each point is
 * joined to the next. */
#include "core/base/union_find.h"
#include "core/index/neighbors.h"
#include "core/methods/hierarchy/builders.h"

#include <stdatomic.h>
#include <string.h>

/* LISTED neighbours are cached for each point. Without an index all pairs must be measured. Prim's
 * algorithm then does half the work but uses few threads, so it takes only small inputs. */
enum { LISTED = 5, MOST_SCANNED_BY_PRIM = 5000 };

/* A point's nearest neighbours in order. Those before `next` are in its own component, and once all
 * are, no other point is nearer than the last distance. */
typedef struct Shortlist {
  double distances[LISTED];
  uint32_t others[LISTED];
  uint32_t next;
} Shortlist;

typedef struct Spanning {
  Neighbors neighbors; /* its labels are the components, numbered from 0 */
  Shortlist *lists;
  size_t components;
  /* This component does not search, which saves most of the last rounds' work. */
  uint32_t largest;
  _Atomic double *bounds; /* per component: the shortest edge found so far */
  uint32_t *finders;      /* per component: the point that has it */
  uint32_t *parents, *sizes;
} Spanning;

typedef struct EdgeProbe {
  Probe base;
  Shortlist *list;
} EdgeProbe;

/* Inserts a neighbour in the sorted part of the list, from `next` on. */
static void visit_point(Probe *probe, uint32_t other, double distance) {
  Shortlist *list = ((EdgeProbe *)probe)->list;
  size_t place = LISTED;
  while (place > list->next &&
         (distance < list->distances[place - 1] ||
          (distance == list->distances[place - 1] && other < list->others[place - 1]))) {
    if (--place + 1 == LISTED) continue;
    list->distances[place + 1] = list->distances[place];
    list->others[place + 1] = list->others[place];
  }
  if (place == LISTED) return;
  list->distances[place] = distance;
  list->others[place] = other;
  probe->filter.base = list->distances[LISTED - 1];
}

static void lower_component_bound(Spanning *spanning, size_t point) {
  const Shortlist *list = &spanning->lists[point];
  _Atomic double *bound = &spanning->bounds[spanning->neighbors.labels[point]];
  double known = atomic_load_explicit(bound, memory_order_relaxed);
  while (list->distances[list->next] < known &&
         !atomic_compare_exchange_weak(bound, &known, list->distances[list->next]))
    continue;
}

static void advance_lists(void *context, Chunk chunk) {
  Spanning *spanning = context;
  const uint32_t *labels = spanning->neighbors.labels;
  for (size_t point = chunk.first; point < chunk.end; point++) {
    if (labels[point] == spanning->largest) continue;
    Shortlist *list = &spanning->lists[point];
    while (list->next < LISTED && (list->others[list->next] == NO_POINT ||
                                   labels[list->others[list->next]] == labels[point]))
      list->next++;
    if (list->next < LISTED) lower_component_bound(spanning, point);
  }
}

static void search_batch(Spanning *spanning, EdgeProbe *probes, size_t count, Chunk chunk) {
  Probe *batch[PROBE_BATCH];
  if (count == 0) return;
  for (size_t p = 0; p < count; p++) batch[p] = &probes[p].base;
  neighbors_search(&spanning->neighbors, batch, count, chunk);
  for (size_t p = 0; p < count; p++) {
    Shortlist *list = probes[p].list;
    if (list->others[list->next] == NO_POINT)
      list->next = LISTED;
    else
      lower_component_bound(spanning, probes[p].base.cluster);
  }
}

/* A search radius for the next points, from the mean of this batch's. A list that comes out short
 * or empty is still correct, and costs far less than a search with no bound: the whole tree is 1.2
 * times as fast, which its goal in docs/performance.md needs. */
static double guess_radius(const EdgeProbe *probes, size_t count) {
  double sum = 0;
  for (size_t p = 0; p < count; p++) {
    const Shortlist *list = probes[p].list;
    sum += list->distances[LISTED - 1] * (list->others[LISTED - 1] == NO_POINT ? 1.5 : 1);
  }
  return sum / (double)count;
}

/* In the first round the whole list is filled. Later only its last place is, and only with an edge
 * that could be the component's shortest. */
static void search_edges(void *context, Chunk chunk) {
  Spanning *spanning = context;
  bool first_round = spanning->components == spanning->neighbors.count;
  EdgeProbe probes[PROBE_BATCH];
  size_t count = 0;
  double guess = INFINITY;
  for (size_t point = chunk.first; point < chunk.end; point++) {
    uint32_t label = spanning->neighbors.labels[point];
    if (label == spanning->largest) continue;
    Shortlist *list = &spanning->lists[point];
    double bound =
        first_round ? guess : atomic_load_explicit(&spanning->bounds[label], memory_order_relaxed);
    if (!first_round && (list->next < LISTED || list->distances[LISTED - 1] > bound)) continue;
    list->next = first_round ? 0 : LISTED - 1;
    for (size_t i = list->next; i < LISTED; i++) {
      list->distances[i] = bound;
      list->others[i] = NO_POINT;
    }
    probes[count++] = (EdgeProbe){{(uint32_t)point, {bound, 0, label}, visit_point}, list};
    /* A component's first edge bounds all its other searches, so an unbounded search runs at once,
     * without waiting for a full batch. */
    if (count < PROBE_BATCH && (first_round || bound < INFINITY)) continue;
    search_batch(spanning, probes, count, chunk);
    if (first_round && spanning->neighbors.has_tree) guess = guess_radius(probes, count);
    count = 0;
  }
  search_batch(spanning, probes, count, chunk);
}

static uint64_t edge_ends(const Spanning *spanning, uint32_t point) {
  uint32_t other = spanning->lists[point].others[spanning->lists[point].next];
  return point < other ? (uint64_t)point << 32 | other : (uint64_t)other << 32 | point;
}

static void choose_edges(Run *run, Spanning *spanning) {
  memset(spanning->finders, 0xff, spanning->components * sizeof(uint32_t));
  for (uint32_t point = 0; point < spanning->neighbors.count && run_goes_on(run, point); point++) {
    uint32_t label = spanning->neighbors.labels[point];
    const Shortlist *list = &spanning->lists[point];
    if (label == spanning->largest || list->next == LISTED ||
        list->distances[list->next] !=
            atomic_load_explicit(&spanning->bounds[label], memory_order_relaxed))
      continue;
    uint32_t *finder = &spanning->finders[label];
    if (*finder == NO_POINT || edge_ends(spanning, point) < edge_ends(spanning, *finder))
      *finder = point;
  }
}

static void join_components(Run *run, Spanning *spanning, Tree *tree) {
  uint32_t *parents = spanning->parents;
  const uint32_t *labels = spanning->neighbors.labels;
  for (uint32_t label = 0; label < spanning->components; label++) parents[label] = label;
  for (uint32_t label = 0; label < spanning->components && run_goes_on(run, label); label++) {
    uint32_t point = spanning->finders[label];
    if (point == NO_POINT) continue;
    const Shortlist *list = &spanning->lists[point];
    uint32_t a = union_find_root(parents, label);
    uint32_t b = union_find_root(parents, labels[list->others[list->next]]);
    if (a == b) continue;
    union_find_join(parents, a, b);
    tree_add(tree, point, list->others[list->next], list->distances[list->next]);
  }
}

static void renumber_components(Spanning *spanning) {
  uint32_t *numbers = spanning->parents;
  uint32_t *sizes = spanning->sizes;
  uint32_t count = 0;
  spanning->largest = 0;
  for (uint32_t label = 0; label < spanning->components; label++) {
    uint32_t size = sizes[label];
    if (numbers[label] == label) sizes[count] = 0;
    numbers[label] = numbers[label] == label ? count++ : numbers[numbers[label]];
    sizes[numbers[label]] += size;
    if (sizes[numbers[label]] > sizes[spanning->largest]) spanning->largest = numbers[label];
  }
  spanning->components = count;
  uint32_t *labels = spanning->neighbors.labels;
  for (size_t point = 0; point < spanning->neighbors.count; point++)
    labels[point] = numbers[labels[point]];
  neighbors_share_labels(&spanning->neighbors);
}

/* Points of one feature are in ascending order. On a million, this is nearly 4 times as fast. */
static bool join_consecutive(Run *run, const Points *points, Norm norm, Tree *tree) {
  for (uint32_t i = 1; i < points->count && run_goes_on(run, i); i++)
    tree_add(tree, i - 1, i,
             norm_add(0, points_value(points, i, 0) - points_value(points, i - 1, 0), norm));
  return run_ok(run);
}

bool build_spanning_tree(Run *run, const Points *points, Norm norm, Tree *tree) {
  size_t count = points->count;
  if (points->features == 1 && norm != NORM_GOWER) return join_consecutive(run, points, norm, tree);
  size_t mark = run_mark(run);
  Centers centers;
  Spanning spanning = {.lists = RUN_NEW(run, Shortlist, count),
                       .components = count,
                       .largest = NO_POINT,
                       .bounds = RUN_NEW(run, _Atomic double, count),
                       .finders = RUN_NEW(run, uint32_t, count),
                       .parents = RUN_NEW(run, uint32_t, count),
                       .sizes = RUN_NEW(run, uint32_t, count)};
  const Neighbors *neighbors = &spanning.neighbors;
  if (!centers_new(run, &centers, points, false) ||
      !neighbors_new(run, &spanning.neighbors, &centers, norm, NULL))
    return false;
  if (!neighbors->has_tree && !neighbors->blocks && count <= MOST_SCANNED_BY_PRIM) {
    run_release(run, mark);
    return build_by_prim(run, points, norm, tree);
  }
  for (size_t point = 0; point < count && run_goes_on(run, point); point++)
    spanning.sizes[point] = 1;
  while (spanning.components > 1) {
    progress_note(&run->progress, "merging", tree->count, count);
    for (size_t label = 0; label < spanning.components && run_goes_on(run, label); label++)
      atomic_init(&spanning.bounds[label], INFINITY);
    if (spanning.components < count) parallel_for(run, count, 20, advance_lists, &spanning);
    if (!parallel_chunks(run, count, 8 * neighbors_grain(neighbors), neighbors_cost(neighbors),
                         search_edges, &spanning))
      return false;
    choose_edges(run, &spanning);
    join_components(run, &spanning, tree);
    if (!run_poll(run, count)) return false;
    renumber_components(&spanning);
  }
  return true;
}
