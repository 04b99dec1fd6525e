#include "core/kmeans/medians.h"

#include "core/base/sort.h"

#include <string.h>

/* Of one cluster and one feature. */
typedef struct Marker {
  Wide below; /* the weight of the members before its place */
  uint32_t place, point;
  double value; /* of that point, which need not be a member */
  double median;
} Marker;

struct Medians {
  const Assignment *state;
  const Sums *sums;
  size_t capacity;
  uint32_t *orders; /* the points by rising value and then by index, feature after feature */
  Marker *markers;  /* feature after feature */
  uint32_t *labels; /* that the markers have counted */
  uint32_t *moved;
  size_t moves;
  bool forgotten;
};

Medians *medians_new(Run *run, const Assignment *state, const Sums *sums, size_t capacity) {
  const Points *points = state->points;
  size_t count = points->count;
  Medians *medians = RUN_NEW(run, Medians, 1);
  if (!medians) return NULL;
  *medians = (Medians){state,
                       sums,
                       capacity,
                       run_alloc(run, points->features, count * sizeof(uint32_t)),
                       run_alloc(run, points->features, capacity * sizeof(Marker)),
                       RUN_NEW(run, uint32_t, count),
                       RUN_NEW(run, uint32_t, count),
                       .forgotten = true};
  double *column = RUN_NEW(run, double, count);
  for (size_t f = 0; f < points->features && run_ok(run); f++) {
    for (size_t i = 0; i < count; i++) column[i] = points_value(points, i, f);
    sort_by_value(run, medians->orders + f * count, count, column);
  }
  run_free(run, column);
  return run_ok(run) ? medians : NULL;
}

void medians_forget(Medians *medians) {
  medians->forgotten = true;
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
  double center = medians->state->centers[cluster * points->features + feature];
  *marker = (Marker){0};
  for (size_t first = 0, end = points->count; first < end;) {
    place_marker(medians, feature, (first + end) / 2, marker);
    if (marker->value < center)
      first = marker->place + 1;
    else
      end = marker->place;
  }
}

static void count_below(Marker *marker, uint32_t point, double value, double weight) {
  bool precedes = (value < marker->value) | ((value == marker->value) & (point < marker->point));
  marker->below = wide_add_double(marker->below, weight * precedes);
}

/* By how much that weight is more than half the cluster's. */
static double beyond_half(Wide below, Wide total) {
  return wide_value(wide_subtract(wide_add(below, below), total));
}

/* Moves to the first member that takes the weight past the half. If the weight before it is just
 * the half, the median is midway to the member before. */
static void walk_to_median(const Medians *medians, size_t feature, size_t cluster, Marker *marker) {
  const Points *points = medians->state->points;
  const uint32_t *order = medians->orders + feature * points->count;
  const uint32_t *labels = medians->state->labels;
  Wide total = sums_tally(medians->sums, cluster)->weight;
  size_t place = marker->place;
  while (place > 0 && beyond_half(marker->below, total) > 0) {
    do place--;
    while (place > 0 && labels[order[place]] != cluster);
    if (labels[order[place]] == cluster)
      marker->below = wide_add_double(marker->below, -points_weight(points, order[place]));
  }
  for (; place + 1 < points->count; place++) {
    if (labels[order[place]] != cluster) continue;
    Wide through = wide_add_double(marker->below, points_weight(points, order[place]));
    if (beyond_half(through, total) > 0) break;
    marker->below = through;
  }
  place_marker(medians, feature, place, marker);
  marker->median = marker->value;
  if (place == 0 || beyond_half(marker->below, total) < 0) return;
  do place--;
  while (place > 0 && labels[order[place]] != cluster);
  marker->median = (points_value(points, order[place], feature) + marker->value) / 2;
}

static void update_features(void *context, Chunk chunk) {
  const Medians *medians = context;
  const Assignment *state = medians->state;
  for (size_t f = chunk.first; f < chunk.end; f++) {
    Marker *markers = medians->markers + f * medians->capacity;
    for (size_t j = 0; j < state->k && medians->forgotten; j++)
      start_at_center(medians, f, j, &markers[j]);
    for (size_t m = 0; m < medians->moves; m++) {
      if (!chunk_goes_on(chunk, m)) return;
      uint32_t point = medians->moved[m];
      double value = points_value(state->points, point, f);
      double weight = points_weight(state->points, point);
      if (!medians->forgotten) count_below(&markers[medians->labels[point]], point, value, -weight);
      count_below(&markers[state->labels[point]], point, value, weight);
    }
    for (size_t j = 0; j < state->k && chunk_poll(chunk, 10 * state->k); j++)
      walk_to_median(medians, f, j, &markers[j]);
  }
}

bool medians_update(Run *run, Medians *medians) {
  const Assignment *state = medians->state;
  size_t moves = 0;
  for (uint32_t i = 0; i < state->points->count; i++)
    if (medians->forgotten || medians->labels[i] != state->labels[i]) medians->moved[moves++] = i;
  medians->moves = moves;
  parallel_for(run, state->points->features, 20 * moves + 10 * state->k * state->k, update_features,
               medians);
  memcpy(medians->labels, state->labels, state->points->count * sizeof(uint32_t));
  medians->forgotten = false;
  return run_ok(run);
}

void medians_get(const Medians *medians, size_t cluster, double *center) {
  for (size_t f = 0; f < medians->state->points->features; f++)
    center[f] = medians->markers[f * medians->capacity + cluster].median;
}
