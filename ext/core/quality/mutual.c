/* The points are laid out cluster by cluster, and cut into spans. One span at a time is measured
 * against itself and all later ones, in parallel. Its rows add to the later points' totals, and
 * their columns to its own, so that no two threads add to one total. */
#include "core/quality/mutual.h"

#include "core/base/parallel.h"

#include <string.h>

enum { LONGEST_SPAN = 128, SPAN_STRIDE = LONGEST_SPAN + PANEL, ROWS_AT_ONCE = 16 };

typedef struct Span {
  uint32_t first, end; /* places in the layout */
  uint32_t cluster;
} Span;

typedef struct Mutual {
  const Measure *measure;
  const Members *members;
  Panels panels;
  double *weights;
  Span *spans;
  size_t span_count;
  /* The span in progress. */
  size_t current;
  Tile tiles[LONGEST_SPAN / TILE_ROWS];
  double *rows;
  double *from_cluster; /* per place: the total to its cluster so far */
  double *to_spans;     /* per span: the totals of its rows */
  Scratch distances;
} Mutual;

static void cut_spans(Mutual *work, size_t k) {
  for (uint32_t j = 0; j < k; j++) {
    uint64_t first = work->members->starts[j];
    uint64_t size = members_of(work->members, j).count;
    for (size_t part = 0, parts = divide_up((size_t)size, LONGEST_SPAN); part < parts; part++)
      work->spans[work->span_count++] = (Span){(uint32_t)(first + size * part / parts),
                                               (uint32_t)(first + size * (part + 1) / parts), j};
  }
}

/* From some rows of the current span, to the panels that cover another. */
static void measure_rows(const Mutual *work, size_t row, size_t rows, Span other, double *out) {
  const Metric *metric = work->measure->metric;
  size_t strip = cached_rows(work->panels.features) / PANEL;
  size_t end = divide_up(other.end, PANEL);
  for (size_t first = other.first / PANEL; first < end; first += strip, out += strip * PANEL)
    for (size_t r = 0; r < rows; r += TILE_ROWS)
      work->measure->kernels->tile_distances(&work->panels, first, smaller_size(strip, end - first),
                                             &work->tiles[(row + r) / TILE_ROWS], metric->norm,
                                             metric->takes_root, out + r * SPAN_STRIDE,
                                             SPAN_STRIDE);
}

/* Within the current span, rows meet each other from both sides only among those taken at once. */
static void meet_span(void *context, Chunk chunk) {
  const Mutual *work = context;
  const Kernels *kernels = work->measure->kernels;
  Span own = work->spans[work->current];
  Span other = work->spans[work->current + chunk.index];
  double *distances = scratch_of(&work->distances, chunk.worker);
  double *to_span = work->to_spans + (work->current + chunk.index) * LONGEST_SPAN;
  for (size_t first = 0; own.first + first < own.end; first += ROWS_AT_ONCE) {
    size_t rows = smaller_size(ROWS_AT_ONCE, own.end - own.first - first);
    size_t skipped = chunk.index == 0 ? rows : 0;
    size_t length = other.end - other.first;
    if (!chunk_poll(chunk, rows * length * work->panels.features / 4)) return;
    measure_rows(work, first, rows, other, distances);
    for (size_t r = 0; r < rows; r++) {
      const double *row = distances + r * SPAN_STRIDE + other.first % PANEL;
      kernels->add_scaled(work->from_cluster + other.first, row, length,
                          work->weights[own.first + first + r]);
      /* The lesser of a row and itself is the row, so this is its weighted sum. */
      to_span[first + r] = kernels->total_of_least(
          row + skipped, row + skipped, work->weights + other.first + skipped, length - skipped);
    }
    other.first += (uint32_t)skipped;
  }
}

static bool meet_later_spans(Run *run, Mutual *work) {
  const Measure *measure = work->measure;
  Span own = work->spans[work->current];
  size_t features = work->panels.features;
  for (size_t r = 0; own.first + r < own.end; r++) {
    Tile *tile = &work->tiles[r / TILE_ROWS];
    tile->count = r % TILE_ROWS;
    tile_add_point(tile, &measure->points, work->members->points[own.first + r], measure->kernels,
                   work->rows + r / TILE_ROWS * TILE_ROWS * features, measure->metric->factor);
  }
  size_t cost =
      (own.end - own.first) * (work->panels.count / work->span_count) * (8 + features) / 4;
  progress_note(&run->progress, "measuring distances", work->current, work->span_count);
  return parallel_chunks(run, work->span_count - work->current, 1, cost, meet_span, work);
}

/* The current span's points have now met all others. */
static void finish_span(const Mutual *work, TakeTotal *take, void *context) {
  Span own = work->spans[work->current];
  size_t length = own.end - own.first;
  double totals[LONGEST_SPAN];
  memcpy(totals, work->from_cluster + own.first, length * sizeof *totals);
  for (size_t s = work->current; s < work->span_count; s++) {
    uint32_t cluster = work->spans[s].cluster;
    work->measure->kernels->add_scaled(totals, work->to_spans + s * LONGEST_SPAN, length, 1);
    if (s + 1 < work->span_count && work->spans[s + 1].cluster == cluster) continue;
    for (size_t r = 0; r < length; r++)
      take(context, work->members->points[own.first + r], cluster, totals[r]);
    memset(totals, 0, length * sizeof *totals);
  }
}

static void finish_cluster(const Mutual *work, TakeTotal *take, void *context) {
  Span own = work->spans[work->current];
  for (size_t place = own.end; place < work->panels.count; place++) {
    take(context, work->members->points[place], own.cluster, work->from_cluster[place]);
    work->from_cluster[place] = 0;
  }
}

bool mutual_totals(Run *run, const Measure *measure, const Members *members, size_t k,
                   TakeTotal *take, void *context) {
  const Points *points = &measure->points;
  size_t mark = run_mark(run);
  size_t most_spans = points->count / LONGEST_SPAN + k;
  Mutual work = {measure,
                 members,
                 .weights = RUN_NEW(run, double, points->count),
                 .spans = RUN_NEW(run, Span, most_spans),
                 .rows = run_alloc(run, smaller_size(LONGEST_SPAN, points->count),
                                   points->features * sizeof(double)),
                 .from_cluster = RUN_ZEROED(run, double, points->count),
                 .to_spans = run_alloc(run, most_spans, LONGEST_SPAN * sizeof(double)),
                 .distances = scratch_new(run, ROWS_AT_ONCE * SPAN_STRIDE, sizeof(double))};
  if (!panels_of_points(run, points, members->points, points->count, &work.panels)) return false;
  for (size_t place = 0; place < points->count; place++)
    work.weights[place] = points_weight(points, members->points[place]);
  cut_spans(&work, k);
  for (; work.current < work.span_count && meet_later_spans(run, &work); work.current++) {
    finish_span(&work, take, context);
    Span own = work.spans[work.current];
    if (own.end == members->starts[own.cluster + 1]) finish_cluster(&work, take, context);
  }
  run_release(run, mark);
  return run_ok(run);
}
