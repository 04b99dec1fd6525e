#include "core/result/sums.h"

#include <string.h>

enum { TALLY_DOUBLES = 4, LINE_DOUBLES = 8, STRETCH_CELLS = 512 };
_Static_assert(sizeof(Tally) <= TALLY_DOUBLES * sizeof(double), "the tally fits its place");

static double *high_parts(const Sums *sums, size_t cluster) {
  return sums->values + cluster * sums->stride + TALLY_DOUBLES;
}

bool sums_new(Run *run, Sums *sums, size_t clusters, size_t features) {
  size_t stride = divide_up(TALLY_DOUBLES + 2 * features, LINE_DOUBLES) * LINE_DOUBLES;
  double *values = run_alloc_zeroed(run, clusters, stride * sizeof(double));
  *sums = (Sums){run->resources.kernels, features, stride, values};
  return values != NULL;
}

/* False if that empties the cluster, which is then cleared of its rounding errors. */
static bool count_members(const Sums *sums, size_t cluster, size_t count, Wide weight) {
  Tally *tally = sums_tally(sums, cluster);
  tally->members = weight.high > 0 ? tally->members + count : tally->members - count;
  tally->weight = wide_add(tally->weight, weight);
  if (tally->members == 0) memset(tally, 0, sums->stride * sizeof(double));
  return tally->members > 0;
}

static void move_point(const Sums *sums, const Points *points, size_t point, const uint32_t *sides,
                       double *buffer) {
  const double *row = points_row(points, point, sums->kernels, buffer);
  for (size_t side = 0; side < 2; side++) {
    double weight = side ? points_weight(points, point) : -points_weight(points, point);
    if (sides[side] == NO_POINT || !count_members(sums, sides[side], 1, (Wide){weight, 0}))
      continue;
    double *high = high_parts(sums, sides[side]);
    sums->kernels->add_row(high, high + sums->features, row, sums->features, weight);
  }
}

/* The rows are stored in order. They are added up once, for both sides. */
static void move_stretch(const Sums *sums, const Points *points, size_t first, size_t count,
                         const uint32_t *sides) {
  enum { STRIDE = LONGEST_MOVED_ROW + PANEL };
  size_t features = sums->features;
  size_t cells = count * features;
  double copy[STRETCH_CELLS + PANEL];
  const double *rows = copy;
  if (points->floats)
    sums->kernels->widen(points->floats + first * features, cells, copy);
  else if ((first + count) * features + PANEL > points->count * features)
    memcpy(copy, points->doubles + first * features, cells * sizeof *copy);
  else
    rows = points->doubles + first * features;
  memset(copy + cells, 0, PANEL * sizeof *copy);
  const double *weights = points->weights ? points->weights + first : NULL;
  double totals[2 * STRIDE];
  sums->kernels->sum_rows(rows, weights, count, features, totals, totals + STRIDE);
  Wide weight = {weights ? 0 : (double)count, 0};
  for (size_t i = 0; weights && i < count; i++) weight = wide_add_double(weight, weights[i]);
  for (size_t side = 0; side < 2; side++) {
    double sign = side ? 1 : -1;
    if (sides[side] != NO_POINT &&
        count_members(sums, sides[side], count, (Wide){sign * weight.high, sign * weight.low}))
      sums->kernels->add_sums(high_parts(sums, sides[side]), totals, STRIDE, features, sign);
  }
}

void sums_move(const Sums *sums, const Points *points, size_t first, size_t end, uint32_t from,
               uint32_t to, double *buffer) {
  const uint32_t sides[] = {from, to};
  bool in_order = !points->places && sums->features <= LONGEST_MOVED_ROW;
  while (in_order && end - first > 1) {
    size_t count = end - first;
    if (count * sums->features > STRETCH_CELLS) count = STRETCH_CELLS / sums->features;
    move_stretch(sums, points, first, count, sides);
    first += count;
  }
  for (; first < end; first++) {
    if (first + 2 < end) points_prefetch(points, first + 2);
    move_point(sums, points, first, sides, buffer);
  }
}

bool sums_add_points(Run *run, const Sums *sums, const Points *points, const uint32_t *labels) {
  double *buffer = RUN_NEW(run, double, points->features);
  for (size_t first = 0, end = 0; first < points->count && run_ok(run); first = end) {
    size_t last = smaller_size(first + LONGEST_STRETCH, points->count);
    for (end = first + 1; end < last && (!labels || labels[end] == labels[first]);) end++;
    sums_move(sums, points, first, end, NO_POINT, labels ? labels[first] : 0, buffer);
    run_poll(run, (end - first) * (4 + points->features));
  }
  run_free(run, buffer);
  return run_ok(run);
}

void sums_mean(const Sums *sums, size_t cluster, double *mean, double *remainder) {
  const double *high = high_parts(sums, cluster);
  const double *low = high + sums->features;
  Wide weight = sums_tally(sums, cluster)->weight;
  sums->kernels->divide_sums(high, sums->features, weight, mean);
  for (size_t f = 0; remainder && f < sums->features; f++)
    remainder[f] = wide_divide((Wide){high[f], low[f]}, weight).low;
}

bool points_mean(Run *run, const Points *points, double *mean) {
  Sums sums;
  if (!sums_new(run, &sums, 1, points->features) || !sums_add_points(run, &sums, points, NULL))
    return false;
  sums_mean(&sums, 0, mean, NULL);
  run_free(run, sums.values);
  return true;
}
