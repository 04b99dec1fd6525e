/* Implements `points_deduplicate`: sorts the rows into the canonical order, and merges runs of
 * equal rows. */
#include "core/base/parallel.h"
#include "core/data/order.h"

#include <string.h>

static bool within_noise(const Points *points, size_t a, size_t b, double noise) {
  for (size_t f = 0; f < points->features; f++)
    if (fabs(points_value(points, a, f) - points_value(points, b, f)) > noise) return false;
  return !points->groups || points->groups[a] == points->groups[b];
}

static void mark_near_duplicates(Run *run, const Points *points, RowOrder *ordering, double noise) {
  const Entry *entries = ordering->entries;
  for (size_t i = 1, kept = 0; i < ordering->count && run_goes_on(run, i); i++) {
    if (within_noise(points, entry_index(entries[kept]), entry_index(entries[i]), noise))
      ordering->cuts[i] = CUT_DUPLICATE;
    if (ordering->cuts[i] != CUT_DUPLICATE) kept = i;
  }
}

typedef struct Numbering {
  const Points *from;
  const Points *to;
  const Entry *entries;
  uint32_t *map;
} Numbering;

static void number_unrepeated(void *context, Chunk chunk) {
  const Numbering *work = context;
  for (size_t i = chunk.first; i < chunk.end; i++) {
    uint32_t row = entry_index(work->entries[i]);
    if (work->to->weights) work->to->weights[i] = work->from->weights[row];
    if (work->to->groups) work->to->groups[i] = work->from->groups[row];
    work->map[row] = (uint32_t)i;
  }
}

/* Numbers the distinct rows in `map`, and sums their weights. Afterwards the front of `entries`
 * lists one row for each, and the front of `cuts` has their cuts. */
static void merge_duplicates(Run *run, const Points *points, RowOrder *ordering, Points *distinct,
                             uint32_t *map) {
  distinct->count = 0;
  for (size_t i = 0; i < ordering->count; i++)
    distinct->count += ordering->cuts[i] != CUT_DUPLICATE;
  if (points->weights || distinct->count < ordering->count)
    distinct->weights = RUN_ZEROED(run, double, distinct->count);
  if (points->groups) distinct->groups = RUN_NEW(run, uint32_t, distinct->count);
  if (!run_ok(run)) return;
  if (distinct->count == ordering->count) {
    parallel_for(run, distinct->count, 15, number_unrepeated,
                 &(Numbering){points, distinct, ordering->entries, map});
    return;
  }
  size_t count = 0;
  for (size_t i = 0; i < ordering->count && run_goes_on(run, i); i++) {
    uint32_t row = entry_index(ordering->entries[i]);
    if (ordering->cuts[i] != CUT_DUPLICATE) {
      if (distinct->groups) distinct->groups[count] = points->groups[row];
      ordering->cuts[count] = ordering->cuts[i];
      ordering->entries[count++] = row;
    }
    if (distinct->weights) distinct->weights[count - 1] += points_weight(points, row);
    map[row] = (uint32_t)(count - 1);
  }
}

typedef struct Gathering {
  const Points *from;
  Points *to;
  const Entry *entries;
} Gathering;

static void gather_chunk(void *context, Chunk chunk) {
  enum { LOOK_AHEAD = 16 };
  const Gathering *gathering = context;
  const Points *from = gathering->from;
  const char *source = from->doubles ? (char *)from->doubles : (char *)from->floats;
  char *target = from->doubles ? (char *)gathering->to->doubles : (char *)gathering->to->floats;
  size_t size = from->features * (from->doubles ? sizeof(double) : sizeof(float));
  for (size_t i = chunk.first; i < chunk.end; i++) {
    if (i + LOOK_AHEAD < chunk.end)
      __builtin_prefetch(source + entry_index(gathering->entries[i + LOOK_AHEAD]) * size);
    memcpy(target + i * size, source + entry_index(gathering->entries[i]) * size, size);
  }
}

static void arrange_rows(Run *run, Points *points, Points *distinct, const Entry *entries) {
  if (points->features > LONGEST_MOVED_ROW) {
    distinct->doubles = points->doubles;
    distinct->floats = points->floats;
    distinct->directions = points->directions;
    points->directions = NULL;
    points->doubles = NULL;
    points->floats = NULL;
    distinct->places = RUN_NEW(run, uint32_t, distinct->count);
    for (size_t i = 0; distinct->places && i < distinct->count; i++)
      distinct->places[i] =
          points->places ? points->places[entry_index(entries[i])] : entry_index(entries[i]);
    return;
  }
  size_t cells = distinct->count * points->features;
  if (points->doubles)
    distinct->doubles = RUN_NEW(run, double, cells);
  else
    distinct->floats = RUN_NEW(run, float, cells);
  Gathering gathering = {points, distinct, entries};
  parallel_for(run, distinct->count, 30 + 2 * points->features, gather_chunk, &gathering);
}

static uint32_t *deduplicate_once(Run *run, Points *points, double noise, bool *merged) {
  RowOrder ordering;
  if (!order_rows(run, points, &ordering)) return NULL;
  if (noise > 0) mark_near_duplicates(run, points, &ordering, noise);
  uint32_t *map = RUN_NEW(run, uint32_t, points->count);
  if (!map) return NULL;
  if (ordering.count < points->count) memset(map, 0xff, points->count * sizeof *map);
  Points distinct = {.features = points->features, .cuts = ordering.cuts};
  merge_duplicates(run, points, &ordering, &distinct, map);
  if (run_ok(run)) arrange_rows(run, points, &distinct, ordering.entries);
  if (!run_ok(run)) return NULL;
  run_free(run, ordering.entries);
  points_free(run, points);
  *points = distinct;
  *merged = distinct.count < ordering.count;
  return map;
}

/* With several features the order depends on the number of rows. So if any were merged, the rest
 * are sorted again, to get the order that the same rows would have if given with weights. */
uint32_t *points_deduplicate(Run *run, Points *points, double noise) {
  size_t rows = points->count;
  bool merged = false;
  uint32_t *map = deduplicate_once(run, points, noise, &merged);
  if (!map || !merged || points->features == 1) return map;
  uint32_t *moves = deduplicate_once(run, points, 0, &merged);
  if (!moves) return NULL;
  for (size_t i = 0; i < rows && run_goes_on(run, i); i++)
    map[i] = map[i] == NO_POINT ? NO_POINT : moves[map[i]];
  run_free(run, moves);
  return run_ok(run) ? map : NULL;
}
