/* Each median has a marker in its feature's sorted order, with the cluster's weight below it.
 * Points that move adjust that weight, and the marker then steps to the new median. */
#include "core/methods/kmeans/medians.h"

#include "core/base/sort.h"

#include <string.h>

/* Up to SMALL_SORT_ROWS, threads take different features instead of sharing each sort. */
enum { FEATURES_AT_ONCE = 4, SMALL_SORT_ROWS = 100000 };

/* A position in one feature's sorted order, for one cluster. */
typedef struct Marker {
  DoubleDouble below; /* the weight of the members before its place */
  uint32_t place, point;
  double value; /* of that point, which need not be a member */
  double median;
} Marker;

struct Medians {
  const Assignment *state;
  const Sums *sums;
  size_t capacity;
  uint32_t *orders; /* the points by rising value and then by index, feature after feature */
  Marker *markers;  /* cluster after cluster */
  uint32_t *labels; /* that the markers have counted */
  uint32_t *moved;
  size_t moves;
  const bool *changed;
  bool is_new;
};

Medians *medians_new(Run *run, const Assignment *state, const Sums *sums, size_t capacity) {
  size_t features = state->points->features;
  size_t count = state->points->count;
  Medians *medians = RUN_NEW(run, Medians, 1);
  if (!medians) return NULL;
  *medians = (Medians){state,
                       sums,
                       capacity,
                       run_alloc(run, features, count * sizeof(uint32_t)),
                       run_alloc(run, features, capacity * sizeof(Marker)),
                       RUN_NEW(run, uint32_t, count),
                       RUN_NEW(run, uint32_t, count),
                       .is_new = true};
  return run_ok(run) ? medians : NULL;
}

static Marker *markers_of(const Medians *medians, size_t cluster) {
  return medians->markers + cluster * medians->state->points->features;
}

static void place_marker(const Medians *medians, size_t feature, size_t place, Marker *marker) {
  const Points *points = medians->state->points;
  marker->place = (uint32_t)place;
  marker->point = medians->orders[feature * points->count + place];
  marker->value = points_value(points, marker->point, feature);
}

static void start_at_center(const Medians *medians, size_t feature, size_t cluster,
                            Marker *marker) {
  const Points *points = medians->state->points;
  double center =
      medians->state
          ->centers[smaller_size(cluster, medians->state->k - 1) * points->features + feature];
  *marker = (Marker){0};
  for (size_t first = 0, end = points->count; first < end;) {
    place_marker(medians, feature, (first + end) / 2, marker);
    if (marker->value < center)
      first = marker->place + 1;
    else
      end = marker->place;
  }
}

/* A few features at a time, which share the cache lines of each row. */
static void sort_features(void *context, Run *run, size_t index) {
  const Medians *medians = context;
  const Points *points = medians->state->points;
  size_t first = index * FEATURES_AT_ONCE;
  size_t count = smaller_size(FEATURES_AT_ONCE, points->features - first);
  double *columns = run_alloc(run, count, points->count * sizeof(double));
  for (size_t i = 0; i < points->count && run_poll(run, 10 * count); i++)
    for (size_t f = 0; f < count; f++)
      columns[f * points->count + i] = points_value(points, i, first + f);
  for (size_t f = first; f < first + count && run_ok(run); f++) {
    if (!sort_by_value(run, medians->orders + f * points->count, points->count,
                       columns + (f - first) * points->count))
      return;
    for (size_t j = 0; j < medians->capacity; j++)
      start_at_center(medians, f, j, markers_of(medians, j) + f);
  }
  run_free(run, columns);
}

static void count_below(Marker *marker, uint32_t point, double value, double weight) {
  bool precedes = (value < marker->value) | ((value == marker->value) & (point < marker->point));
  marker->below = dd_add_double(marker->below, weight * precedes);
}

/* 2·below − total, which is positive if `below` is more than half the cluster's weight. */
static double beyond_half(DoubleDouble below, DoubleDouble total) {
  return dd_value(dd_subtract(dd_add(below, below), total));
}

/* The last member's place before `place`, or 0 if there is none. */
static size_t member_before(const uint32_t *order, const uint32_t *labels, size_t cluster,
                            size_t place) {
  do place--;
  while (place > 0 && labels[order[place]] != cluster);
  return place;
}

/* Moves to the first member that takes the weight past the half. If the weight before it is just
 * the half, the median is midway to the member before. */
static void walk_to_median(const Medians *medians, size_t feature, size_t cluster, Marker *marker) {
  const Points *points = medians->state->points;
  const uint32_t *order = medians->orders + feature * points->count;
  const uint32_t *labels = medians->state->labels;
  DoubleDouble total = sums_tally(medians->sums, cluster)->weight;
  size_t place = marker->place;
  while (place > 0 && beyond_half(marker->below, total) > 0) {
    place = member_before(order, labels, cluster, place);
    if (labels[order[place]] == cluster)
      marker->below = dd_add_double(marker->below, -points_weight(points, order[place]));
  }
  for (; place + 1 < points->count; place++) {
    if (labels[order[place]] != cluster) continue;
    DoubleDouble through = dd_add_double(marker->below, points_weight(points, order[place]));
    if (beyond_half(through, total) > 0) break;
    marker->below = through;
  }
  place_marker(medians, feature, place, marker);
  marker->median = marker->value;
  if (place == 0 || beyond_half(marker->below, total) < 0) return;
  place = member_before(order, labels, cluster, place);
  marker->median = (points_value(points, order[place], feature) + marker->value) / 2;
}

static void count_move(const Medians *medians, Chunk features, uint32_t point, uint32_t cluster,
                       double weight) {
  Marker *markers = markers_of(medians, cluster);
  for (size_t f = features.first; f < features.end; f++)
    count_below(&markers[f], point, points_value(medians->state->points, point, f), weight);
}

static void update_features(void *context, Chunk chunk) {
  const Medians *medians = context;
  const Assignment *state = medians->state;
  for (size_t m = 0; m < medians->moves; m++) {
    if (!chunk_goes_on(chunk, m)) return;
    uint32_t point = medians->moved[m];
    double weight = points_weight(state->points, point);
    if (!medians->is_new) count_move(medians, chunk, point, medians->labels[point], -weight);
    count_move(medians, chunk, point, state->labels[point], weight);
  }
  for (size_t f = chunk.first; f < chunk.end; f++)
    for (size_t j = 0; j < state->k && chunk_poll(chunk, state->points->count / 16); j++)
      if (medians->changed[j]) walk_to_median(medians, f, j, markers_of(medians, j) + f);
}

bool medians_update(Run *run, Medians *medians, const bool *changed) {
  const Assignment *state = medians->state;
  const Points *points = state->points;
  if (medians->is_new)
    parallel_runs(run, divide_up(points->features, FEATURES_AT_ONCE),
                  50 * FEATURES_AT_ONCE * points->count, points->count <= SMALL_SORT_ROWS,
                  sort_features, medians);
  size_t moves = 0;
  for (uint32_t i = 0; i < points->count; i++)
    if (medians->is_new || medians->labels[i] != state->labels[i]) medians->moved[moves++] = i;
  medians->moves = moves;
  medians->changed = changed;
  size_t cost = 20 * moves + 100 * state->k;
  parallel_chunks(run, points->features, larger_size(parallel_grain(cost), FEATURES_AT_ONCE), cost,
                  update_features, medians);
  memcpy(medians->labels, state->labels, points->count * sizeof(uint32_t));
  medians->is_new = false;
  return run_ok(run);
}

void medians_get(const Medians *medians, size_t cluster, double *center) {
  for (size_t f = 0; f < medians->state->points->features; f++)
    center[f] = markers_of(medians, cluster)[f].median;
}
