/* Distances are computed from a strip of one cluster's points, copied into panels, to all the
 * points of another cluster. */
#include "core/methods/hierarchy/members.h"

#include "core/base/sort.h"
#include "core/base/union_find.h"

#include <string.h>

/* The most points in a strip, and about how many points' rows one task of the matrix takes. */
enum { LONGEST_STRIP = 256, ROWS_PER_TASK = 32 };

/* A smaller factor is multiplied into its cluster's shares, before it can underflow. */
#define SMALLEST_FACTOR 1e-30

static size_t strip_length(const MemberLists *lists) {
  return smaller_size(cached_rows(lists->points->features), LONGEST_STRIP);
}

bool members_new(Run *run, MemberLists *lists, const Points *points, Norm norm, Fold fold) {
  size_t count = points->count;
  *lists = (MemberLists){run->resources.kernels,
                         points,
                         norm,
                         fold,
                         RUN_NEW(run, uint32_t, count),
                         RUN_NEW(run, double, count),
                         union_find_new(run, count),
                         RUN_NEW(run, uint32_t, count),
                         RUN_NEW(run, double, count),
                         {0}};
  lists->scratch =
      scratch_new(run, (strip_length(lists) + TILE_ROWS) * points->features, sizeof(double));
  for (size_t i = 0; i < count && run_ok(run); i++) {
    lists->next[i] = NO_POINT;
    lists->sizes[i] = 1;
    lists->shares[i] = lists->factors[i] = 1;
  }
  return run_ok(run);
}

static void scale_shares(MemberLists *lists, uint32_t cluster, double factor) {
  for (uint32_t point = cluster; point != NO_POINT; point = lists->next[point])
    lists->shares[point] *= factor;
}

void members_merge(MemberLists *lists, uint32_t kept, uint32_t other, double share) {
  double *factor = &lists->factors[kept];
  *factor *= 1 - share;
  if (*factor < SMALLEST_FACTOR) {
    scale_shares(lists, kept, *factor);
    *factor = 1;
  }
  scale_shares(lists, other, lists->factors[other] * share / *factor);
  lists->next[lists->lasts[kept]] = other;
  lists->lasts[kept] = lists->lasts[other];
  lists->sizes[kept] += lists->sizes[other];
  lists->sizes[other] = 0;
}

/* For each of `count` rows of the panels, from `first`: its distance to the cluster. */
static void fold_cluster(const MemberLists *lists, uint32_t cluster, const Panels *panels,
                         size_t first, size_t count, double *buffer, double *totals) {
  memset(totals, 0, whole_panels(count) * sizeof *totals);
  Tile tile = {0};
  for (uint32_t point = cluster; point != NO_POINT; point = lists->next[point]) {
    if (!tile_add_point(&tile, lists->points, point, lists->kernels, buffer,
                        lists->shares[point] * lists->factors[cluster]) &&
        lists->next[point] != NO_POINT)
      continue;
    lists->kernels->fold_distances(panels, first / PANEL, divide_up(count, PANEL), &tile,
                                   lists->norm, lists->fold, totals);
    tile.count = 0;
  }
}

static double fold_total(Fold fold, double distance, double total, double share) {
  return fold == FOLD_MAX ? larger(distance, total) : distance + total * share;
}

double members_distance(const MemberLists *lists, uint32_t a, uint32_t b, double limit,
                        Chunk chunk) {
  size_t features = lists->points->features;
  bool a_is_larger = lists->sizes[a] != lists->sizes[b] ? lists->sizes[a] > lists->sizes[b] : a < b;
  uint32_t large = a_is_larger ? a : b;
  uint32_t small = a_is_larger ? b : a;
  double *buffer = scratch_of(&lists->scratch, chunk.worker);
  Panels strip = {buffer + TILE_ROWS * features, 0, features};
  double distance = 0;
  size_t length = PANEL;
  for (uint32_t point = large; point != NO_POINT && distance <= limit;
       length = smaller_size(2 * length, strip_length(lists))) {
    double shares[LONGEST_STRIP];
    double totals[LONGEST_STRIP];
    size_t count = 0;
    for (; count < length && point != NO_POINT; point = lists->next[point], count++) {
      panels_set(&strip, count, points_row(lists->points, point, lists->kernels, buffer));
      shares[count] = lists->shares[point] * lists->factors[large];
    }
    for (size_t i = count; i % PANEL; i++) panels_set(&strip, i, NULL);
    fold_cluster(lists, small, &strip, 0, count, buffer, totals);
    for (size_t i = 0; i < count; i++)
      distance = fold_total(lists->fold, distance, totals[i], shares[i]);
    if (!chunk_poll(chunk, count * lists->sizes[small] * features)) break;
  }
  return distance;
}

/* The state of `members_matrix`. All points are copied to panels, cluster by cluster. A row is
 * measured against later clusters only, and small clusters come first, so that no one thread gets a
 * large cluster against all the rest. */
typedef struct Tabulating {
  const MemberLists *lists;
  const uint32_t *clusters;
  const DistanceMatrix *matrix;
  Panels panels;
  uint32_t *starts; /* per cluster */
  uint32_t *owners; /* per laid-out point */
  double *shares;
} Tabulating;

static void tabulate_strip(const Tabulating *work, size_t row, size_t first, size_t end,
                           double *buffer) {
  const MemberLists *lists = work->lists;
  size_t start = larger_size(first, work->starts[row + 1]);
  if (start >= end) return;
  double totals[LONGEST_STRIP];
  fold_cluster(lists, work->clusters[row], &work->panels, first, end - first, buffer, totals);
  double *cell = matrix_row(work->matrix, row) + work->owners[start];
  for (size_t owner = work->owners[start], i = start; i < end; owner++, cell++) {
    double distance = i == work->starts[owner] ? 0 : *cell;
    for (; i < end && i < work->starts[owner + 1]; i++)
      distance = fold_total(lists->fold, distance, totals[i - first], work->shares[i]);
    *cell = distance;
  }
}

static void tabulate_rows(void *context, Chunk chunk) {
  const Tabulating *work = context;
  size_t length = strip_length(work->lists);
  size_t count = work->panels.count;
  size_t cost =
      length * work->panels.features * (work->starts[chunk.end] - work->starts[chunk.first]);
  for (size_t first = work->starts[chunk.first + 1] / length * length;
       first < count && chunk_poll(chunk, cost); first += length)
    for (size_t row = chunk.first; row < chunk.end; row++)
      tabulate_strip(work, row, first, smaller_size(first + length, count),
                     scratch_of(&work->lists->scratch, chunk.worker));
}

static bool list_by_size(Run *run, const MemberLists *lists, size_t count, uint32_t *clusters) {
  double *sizes = RUN_NEW(run, double, count);
  uint32_t *alive = RUN_NEW(run, uint32_t, count);
  if (!run_ok(run)) return false;
  for (uint32_t cluster = 0, i = 0; i < count; cluster++) {
    if (lists->sizes[cluster] == 0) continue;
    sizes[i] = lists->sizes[cluster];
    alive[i++] = cluster;
  }
  if (!sort_by_value(run, clusters, count, sizes)) return false;
  for (size_t i = 0; i < count; i++) clusters[i] = alive[clusters[i]];
  return true;
}

bool members_matrix(Run *run, const MemberLists *lists, size_t count, uint32_t *clusters,
                    DistanceMatrix *matrix) {
  const Points *points = lists->points;
  if (!matrix_new(run, matrix, count)) return false;
  size_t mark = run_mark(run);
  Tabulating work = {lists,
                     clusters,
                     matrix,
                     .starts = RUN_NEW(run, uint32_t, count + 1),
                     .owners = RUN_NEW(run, uint32_t, points->count),
                     .shares = RUN_NEW(run, double, points->count)};
  uint32_t *order = RUN_NEW(run, uint32_t, points->count);
  if (!list_by_size(run, lists, count, clusters)) return false;
  uint32_t place = 0;
  for (uint32_t i = 0; i < count; i++) {
    work.starts[i] = place;
    for (uint32_t point = clusters[i]; point != NO_POINT; point = lists->next[point], place++) {
      order[place] = point;
      work.owners[place] = i;
      work.shares[place] = lists->shares[point] * lists->factors[clusters[i]];
    }
  }
  work.starts[count] = place;
  panels_of_points(run, points, order, place, &work.panels);
  size_t size = points->count / larger_size(count, 1);
  progress_note(&run->progress, "measuring distances", points->count, 0);
  parallel_chunks(run, count - 1, divide_up(ROWS_PER_TASK, size),
                  size * points->count * points->features / 4, tabulate_rows, &work);
  run_release(run, mark);
  return matrix_mirror(run, matrix);
}
