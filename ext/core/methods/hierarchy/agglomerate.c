/* Each cluster caches a link to its nearest neighbour. Time stamps show when a merge has made a
 * link stale, and only then is it searched for again. */
#include "core/methods/hierarchy/agglomerate.h"

#include "core/base/union_find.h"

#define MERGED_AWAY UINT32_MAX

/* A parallel round is worth repeating if it made a merge for fewer than so many searches, and for
 * fewer than so many clusters. */
enum { MOST_SEARCHES_PER_MERGE = 16, MOST_CLUSTERS_PER_MERGE = 64 };

typedef struct Merger {
  Clusters *clusters;
  Tree *tree;
  Link *links;
  uint32_t *changed_at; /* the time at which each cluster last changed, or MERGED_AWAY */
  uint32_t time;        /* from 1, so that no link is valid at first */
  size_t left;
  uint32_t *list; /* the clusters in order, including some since merged away */
  size_t listed;
  uint32_t *work;
} Merger;

static bool merger_open(Merger *merger, Clusters *clusters, Tree *tree) {
  Run *run = clusters->run;
  size_t count = clusters->count;
  *merger = (Merger){clusters,
                     tree,
                     RUN_ZEROED(run, Link, count),
                     RUN_NEW(run, uint32_t, count),
                     1,
                     count,
                     union_find_new(run, count),
                     count,
                     RUN_NEW(run, uint32_t, count + 1)};
  for (size_t i = 0; i < count && run_ok(run); i++) merger->changed_at[i] = 1;
  return merger->list && run_ok(run);
}

static bool link_holds(const Merger *merger, uint32_t cluster) {
  Link link = merger->links[cluster];
  return merger->changed_at[cluster] <= link.time && merger->changed_at[link.other] <= link.time;
}

static bool renew_links(Merger *merger, const uint32_t *list, size_t count) {
  Clusters *clusters = merger->clusters;
  progress_note(&clusters->run->progress, "merging", merger->tree->count, merger->tree->points);
  for (size_t i = 0; i < count; i++) merger->links[list[i]].time = merger->time;
  return clusters->find(clusters, list, count, merger->links);
}

static uint32_t merge_pair(Merger *merger, uint32_t a, uint32_t b, double distance, bool in_bulk) {
  uint32_t kept = merger->clusters->merge(merger->clusters, a, b, in_bulk);
  tree_add(merger->tree, a, b, distance);
  merger->changed_at[a + b - kept] = MERGED_AWAY;
  merger->changed_at[kept] = ++merger->time;
  merger->left--;
  return kept;
}

/* Drops merged-away clusters from `list`, and puts those with stale links in `work`. Returns how
 * many are stale. */
static size_t list_stale(Merger *merger) {
  size_t listed = 0;
  size_t stale = 0;
  for (size_t i = 0; i < merger->listed && run_goes_on(merger->clusters->run, i); i++) {
    uint32_t cluster = merger->list[i];
    if (merger->changed_at[cluster] == MERGED_AWAY) continue;
    merger->list[listed++] = cluster;
    if (!link_holds(merger, cluster)) merger->work[stale++] = cluster;
  }
  merger->listed = listed;
  return stale;
}

/* Updates stale links in parallel, and merges every reciprocal pair. Returns whether there were
 * enough merges to try another round. */
static bool merge_in_round(Merger *merger) {
  size_t stale = list_stale(merger);
  size_t listed = merger->listed;
  if (!run_poll(merger->clusters->run, listed) || !renew_links(merger, merger->work, stale))
    return false;
  for (size_t i = 0; i < listed && run_poll(merger->clusters->run, 50); i++) {
    uint32_t cluster = merger->list[i];
    Link link = merger->links[cluster];
    if (cluster < link.other && merger->links[link.other].other == cluster &&
        link_holds(merger, cluster) && link_holds(merger, link.other))
      merge_pair(merger, cluster, link.other, link.distance, true);
  }
  size_t merges = listed - merger->left;
  if (merges > 0 && merger->clusters->refresh) merger->clusters->refresh(merger->clusters);
  return MOST_SEARCHES_PER_MERGE * merges > stale && MOST_CLUSTERS_PER_MERGE * merges > listed;
}

/* The nearest-neighbour chain algorithm (Benzécri, 1982; Murtagh, 1983): follows nearest neighbours
 * until two are each other's. That takes at most three searches a merge on any data, including
 * lattices and steadily growing gaps, where a round finds only one pair. */
static void merge_along_chains(Merger *merger, size_t remaining) {
  uint32_t *chain = merger->work;
  size_t length = 0;
  size_t start = 0;
  while (merger->left > remaining && run_poll(merger->clusters->run, 100)) {
    /* Rounding can lead a chain back to a cluster that is already on it. */
    if (length > 0 && merger->changed_at[chain[length - 1]] == MERGED_AWAY) length = 0;
    while (length == 0 && merger->changed_at[merger->list[start]] == MERGED_AWAY) start++;
    if (length == 0) chain[length++] = merger->list[start];
    uint32_t top = chain[length - 1];
    if (!link_holds(merger, top) && !renew_links(merger, &top, 1)) return;
    uint32_t below = length > 1 ? chain[length - 2] : top;
    if (length > 1 && (!link_holds(merger, below) || merger->links[below].other != top)) {
      length--;
    } else if (length > 1 && (merger->links[top].other == below ||
                              merger->links[top].distance >= merger->links[below].distance)) {
      merge_pair(merger, below, top, merger->links[below].distance, false);
      length -= 2;
    } else {
      chain[length++] = merger->links[top].other;
    }
  }
}

bool merge_reciprocal_neighbors(Clusters *clusters, size_t remaining, Tree *tree) {
  Merger merger;
  if (!merger_open(&merger, clusters, tree)) return false;
  while (merger.left > remaining && run_ok(clusters->run))
    /* After a poor round, chains merge a quarter of the clusters before rounds are tried again. */
    if (!merge_in_round(&merger))
      merge_along_chains(&merger, larger_size(remaining, merger.left / 4 * 3));
  return run_ok(clusters->run);
}

/* A priority queue of the clusters' links, as a winner tree: the root is at 1, and the leaves start
 * at `leaves`. Each node holds the least distance below it and its cluster, the lower on a tie. */
typedef struct WinnerTree {
  size_t leaves; /* a power of 2 */
  double *distances;
  uint32_t *winners;
} WinnerTree;

static void set_leaf(const WinnerTree *queue, uint32_t cluster, double distance) {
  double *distances = queue->distances;
  uint32_t *winners = queue->winners;
  size_t place = queue->leaves + cluster;
  distances[place] = distance;
  winners[place] = cluster;
  for (; place > 1; place /= 2) {
    double sibling = distances[place ^ 1];
    uint32_t loses = (sibling < distance) | ((sibling == distance) & (uint32_t)place);
    cluster ^= (cluster ^ winners[place ^ 1]) & -loses;
    distance = smaller(distance, sibling);
    distances[place / 2] = distance;
    winners[place / 2] = cluster;
  }
}

/* Of any two clusters, the one that searched later has a link at or below their distance. So if the
 * least link is not stale, it is the closest pair. */
bool merge_closest_pairs(Clusters *clusters, Tree *tree) {
  Run *run = clusters->run;
  Merger merger;
  WinnerTree queue = {.leaves = 2};
  while (queue.leaves < clusters->count) queue.leaves *= 2;
  queue.distances = run_alloc(run, queue.leaves, 2 * sizeof(double));
  queue.winners = run_alloc_zeroed(run, queue.leaves, 2 * sizeof(uint32_t));
  if (!merger_open(&merger, clusters, tree) || !renew_links(&merger, merger.list, clusters->count))
    return false;
  for (size_t i = 0; i < 2 * queue.leaves; i++) queue.distances[i] = INFINITY;
  for (uint32_t i = 0; i < clusters->count && run_goes_on(run, i); i++)
    set_leaf(&queue, i, merger.links[i].distance);
  while (merger.left > 1 && run_poll(run, 200)) {
    uint32_t cluster = queue.winners[1];
    Link link = merger.links[cluster];
    if (link_holds(&merger, cluster)) {
      uint32_t kept = merge_pair(&merger, cluster, link.other, link.distance, false);
      set_leaf(&queue, cluster + link.other - kept, INFINITY);
      cluster = kept;
    }
    if (merger.left > 1 && renew_links(&merger, &cluster, 1))
      set_leaf(&queue, cluster, merger.links[cluster].distance);
  }
  return run_ok(run);
}
