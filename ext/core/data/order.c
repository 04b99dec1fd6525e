/* Sorts rows in Morton order (Morton, 1966), by a key whose bits each halve the widest side of the
 * bounding box. Rows that share a key are sorted again within their own box, so outliers and dense
 * clumps cost one more round each. Ranges of up to FEW_ROWS, and those left after KEY_ROUNDS, are
 * sorted by comparing the rows. */
#include "core/data/order.h"

#include "core/base/parallel.h"

enum { KEY_ROUNDS = 4, FEW_ROWS = 12 };

typedef struct Ordering {
  const Kernels *kernels;
  const Points *points;
  size_t key_features;
  Entry *entries, *spare;
  uint8_t *cuts;
  size_t count;
  MortonKey morton;
  Scratch boxes;
  size_t *chunk_starts;
} Ordering;

/* Equal rows are ordered by weight, so that their weights are always added in the same order. */
static bool row_precedes(const void *context, size_t a, size_t b) {
  const Points *points = context;
  int order = points_compare(points, a, b);
  return order ? order < 0 : points_weight(points, a) < points_weight(points, b);
}

static void order_by_comparing(Ordering *ordering, Chunk chunk, size_t first, size_t end) {
  Entry *entries = ordering->entries;
  sort_by_rule(chunk, entries + first, ordering->spare + first, end - first, row_precedes,
               ordering->points);
  for (size_t i = first + 1; i < end; i++) {
    int order =
        points_compare(ordering->points, entry_index(entries[i - 1]), entry_index(entries[i]));
    ordering->cuts[i] = order ? CUT_UNSPLIT : CUT_DUPLICATE;
  }
}

/* Chooses the key's bits for a box; more rows get more bits. False if the box is a point. The
 * irregular constants keep evenly spaced data off the cells' edges and break ties between sides, so
 * that rounding in a change of units leaves the order alone. */
static bool plan_morton_key(MortonKey *morton, const double *box, size_t features, size_t rows) {
  double sides[KEY_FEATURES] = {0};
  uint8_t used[KEY_FEATURES] = {0};
  morton->used = 0;
  morton->bits = rows < 400 ? 8 : rows < 4000 ? 16 : rows < 1500000 ? 22 : KEY_BITS;
  for (size_t f = 0; f < features; f++) {
    double side = box[features + f] - box[f];
    sides[f] = side > 1e-290 ? side : 0;
    morton->origin[f] = sides[f] > 0 ? box[f] - 0.00411 * side : 0;
    morton->scale[f] = sides[f] > 0 ? 0x1p31 / (1.01371 * side) : 0;
  }
  for (unsigned bit = 0; bit < morton->bits; bit++) {
    size_t widest = 0;
    const double margin = 1.0000313;
    double bar = margin * sides[0];
    for (size_t f = 1; f < features; f++) {
      if (!(sides[f] > bar)) continue;
      widest = f;
      bar = margin * sides[f];
    }
    if (sides[widest] == 0) return false;
    sides[widest] /= 2;
    morton->used |= 1U << widest;
    morton->bit_feature[bit] = (uint8_t)widest;
    morton->bit_shift[bit] = (uint8_t)(KEY_BITS - ++used[widest]);
  }
  return true;
}

/* The key features of up to KEY_BATCH rows. The last row fills the rest. */
typedef struct KeyBatch {
  const double *rows[KEY_BATCH];
  double widened[KEY_BATCH][KEY_FEATURES];
} KeyBatch;

static void load_batch(const Ordering *ordering, size_t first, size_t end, KeyBatch *batch) {
  const Points points = *ordering->points;
  const Entry *entries = ordering->entries;
  size_t features = ordering->key_features;
  for (size_t i = first + KEY_BATCH;
       features > PANEL && i < smaller_size(first + 2 * KEY_BATCH, end); i++)
    points_prefetch_start(&points, entry_index(entries[i]), features);
  for (size_t i = 0; i < KEY_BATCH; i++)
    batch->rows[i] =
        points_row_start(&points, entry_index(entries[smaller_size(first + i, end - 1)]), features,
                         ordering->kernels, batch->widened[i]);
}

static void set_keys(Ordering *ordering, const MortonKey *morton, size_t first, size_t end) {
  for (; first < end; first += KEY_BATCH) {
    KeyBatch batch;
    uint32_t keys[KEY_BATCH];
    load_batch(ordering, first, end, &batch);
    ordering->kernels->key_rows(morton, batch.rows, keys);
    Entry *entries = ordering->entries + first;
    for (size_t i = 0; i < smaller_size(KEY_BATCH, end - first); i++)
      entries[i] = entry_of(keys[i], entry_index(entries[i]));
  }
}

static void include_entries(const Ordering *ordering, double *box, size_t first, size_t end) {
  for (; first < end; first += KEY_BATCH) {
    KeyBatch batch;
    load_batch(ordering, first, end, &batch);
    ordering->kernels->bound_rows(batch.rows, ordering->key_features, box);
  }
}

static uint8_t cut_depth(uint32_t key, uint32_t next_key, unsigned bits, unsigned round) {
  return (uint8_t)(round * KEY_BITS + (unsigned)__builtin_clz(key ^ next_key) - (32 - bits));
}

static void order_range(Ordering *ordering, Chunk chunk, size_t first, size_t end, unsigned round);

/* The recursion is KEY_ROUNDS deep at most. */
static void order_equal_keys(Ordering *ordering, Chunk chunk, size_t first, size_t end,
                             unsigned bits, unsigned round) {
  const Entry *entries = ordering->entries;
  while (first < end) {
    uint32_t key = entry_key(entries[first]);
    size_t next = first + 1;
    while (next < end && entry_key(entries[next]) == key) next++;
    if (next < end) ordering->cuts[next] = cut_depth(key, entry_key(entries[next]), bits, round);
    if (next - first > FEW_ROWS && !chunk_poll(chunk, 100 * (next - first))) return;
    if (next - first > 1) order_range(ordering, chunk, first, next, round + 1);
    first = next;
  }
}

static void order_range(Ordering *ordering, Chunk chunk, size_t first, size_t end, unsigned round) {
  MortonKey morton;
  bool keyed = end - first > FEW_ROWS && round < KEY_ROUNDS;
  if (keyed) {
    double box[2 * KEY_FEATURES];
    box_clear(box, ordering->key_features);
    include_entries(ordering, box, first, end);
    keyed = plan_morton_key(&morton, box, ordering->key_features, end - first);
  }
  if (!keyed) {
    order_by_comparing(ordering, chunk, first, end);
    return;
  }
  set_keys(ordering, &morton, first, end);
  sort_by_key(chunk, ordering->entries + first, ordering->spare + first, end - first, morton.bits);
  order_equal_keys(ordering, chunk, first, end, morton.bits, round);
}

static void bound_chunk(void *context, Chunk chunk) {
  Ordering *ordering = context;
  include_entries(ordering, scratch_of(&ordering->boxes, chunk.worker), chunk.first, chunk.end);
}

static void key_chunk(void *context, Chunk chunk) {
  Ordering *ordering = context;
  set_keys(ordering, &ordering->morton, chunk.first, chunk.end);
}

static void refine_chunk(void *context, Chunk chunk) {
  Ordering *ordering = context;
  const size_t *starts = ordering->chunk_starts + chunk.index;
  order_equal_keys(ordering, chunk, starts[0], starts[1], ordering->morton.bits, 0);
}

/* Moves each chunk's start to the next change of key, so that no two threads share a key. */
static void align_chunks(Ordering *ordering, size_t grain, size_t chunks) {
  const Entry *entries = ordering->entries;
  size_t start = 0;
  ordering->chunk_starts[0] = 0;
  for (size_t chunk = 1; chunk <= chunks; chunk++) {
    start = larger_size(start, smaller_size(chunk * grain, ordering->count));
    while (start < ordering->count && entry_key(entries[start]) == entry_key(entries[start - 1]))
      start++;
    ordering->chunk_starts[chunk] = start;
    if (start < ordering->count)
      ordering->cuts[start] = cut_depth(entry_key(entries[start - 1]), entry_key(entries[start]),
                                        ordering->morton.bits, 0);
  }
}

/* The first round of `order_range`, in parallel. */
static bool order_all(Run *run, Ordering *ordering) {
  size_t features = ordering->key_features;
  size_t count = ordering->count;
  size_t cost = 30 + 4 * features;
  size_t grain = parallel_grain(cost);
  size_t chunks = divide_up(count, grain);
  if (chunks < 2) {
    order_range(ordering, whole_chunk(run), 0, count, 0);
    return true;
  }
  ordering->boxes = scratch_new(run, 2 * features, sizeof(double));
  ordering->chunk_starts = RUN_NEW(run, size_t, chunks + 1);
  if (!run_ok(run)) return false;
  for (size_t worker = 0; worker < run->resources.threads; worker++)
    box_clear(scratch_of(&ordering->boxes, worker), features);
  if (!parallel_for(run, count, cost, bound_chunk, ordering)) return false;
  double *box = scratch_of(&ordering->boxes, 0);
  for (size_t worker = 1; worker < run->resources.threads; worker++)
    box_merge(box, scratch_of(&ordering->boxes, worker), features);
  if (plan_morton_key(&ordering->morton, box, features, count)) {
    if (!parallel_for(run, count, cost, key_chunk, ordering) ||
        !sort_by_key_in_parts(run, ordering->entries, ordering->spare, count,
                              ordering->morton.bits))
      return false;
  }
  align_chunks(ordering, grain, chunks);
  return parallel_chunks(run, count, grain, cost, refine_chunk, ordering);
}

bool order_rows(Run *run, const Points *points, RowOrder *order) {
  progress_note(&run->progress, "ordering rows", points->count, 0);
  Ordering ordering = {.kernels = run->resources.kernels,
                       .points = points,
                       .key_features = smaller_size(points->features, KEY_FEATURES)};
  ordering.entries = RUN_NEW(run, Entry, points->count);
  ordering.cuts = RUN_ZEROED(run, uint8_t, points->count);
  size_t mark = run_mark(run);
  /* A radix sort touches every page at once, which would be a long time without a poll. */
  ordering.spare = RUN_ZEROED(run, Entry, points->count);
  if (!run_ok(run)) return false;
  for (size_t i = 0; i < points->count && run_goes_on(run, i); i++)
    if (points_weight(points, i) > 0) ordering.entries[ordering.count++] = i;
  if (run_ok(run)) order_all(run, &ordering);
  run_release(run, mark);
  *order = (RowOrder){ordering.count, ordering.entries, ordering.cuts};
  return run_ok(run);
}
