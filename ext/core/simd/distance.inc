/* Exact distances, many pairs at a time. */

enum { PANEL_VECTORS = PANEL / DOUBLE_LANES };

/* Calls an inline function with its last argument, the norm, as a constant. */
#define WITH_NORM(norm, function, ...)                                                             \
  ((norm) == NORM_SQUARED     ? function(__VA_ARGS__, NORM_SQUARED)                                \
   : (norm) == NORM_MANHATTAN ? function(__VA_ARGS__, NORM_MANHATTAN)                              \
   : (norm) == NORM_GOWER     ? function(__VA_ARGS__, NORM_GOWER)                                  \
                              : function(__VA_ARGS__, NORM_CHEBYSHEV))

INLINE Doubles add_difference(Doubles sum, Doubles difference, Norm norm) {
  if (norm == NORM_CHEBYSHEV) return max_doubles(sum, absolute(difference));
  return sum + (norm == NORM_MANHATTAN ? absolute(difference) : difference * difference);
}

/* A distance so far, and under Gower's how many features it is over. */
typedef struct Partial {
  Doubles sum, shared;
} Partial;

INLINE Partial add_feature_to(Partial partial, Doubles difference, Norm norm) {
  if (norm != NORM_GOWER)
    return (Partial){add_difference(partial.sum, difference, norm), partial.shared};
  Longs present = (Longs)(absolute(difference) < (double)INFINITY);
  return (Partial){
      partial.sum + min_doubles((Doubles)((Longs)absolute(difference) & present), all_doubles(1)),
      partial.shared + (Doubles)((Longs)all_doubles(1) & present)};
}

INLINE Doubles finish_distance(Partial partial, Norm norm) {
  if (norm != NORM_GOWER) return partial.sum;
  return select_doubles((Longs)(partial.shared > 0), partial.sum / partial.shared,
                        all_doubles(INFINITY));
}

/* So many sums at once hide the latency of the additions. */
enum { BUSY_VECTORS = 8, BUSY_PANELS = BUSY_VECTORS / PANEL_VECTORS };

/* From a row to consecutive rows of `values`, where features and panels lie so far apart. */
INLINE void measure_vectors(const double *values, size_t features, size_t feature_stride,
                            size_t panel_stride, size_t vectors, const double *row, Norm norm,
                            Doubles *sums) {
  Doubles ones = opaque_ones();
  Partial partials[BUSY_VECTORS];
  UNROLLED for (size_t v = 0; v < vectors; v++) partials[v] = (Partial){{0}, {0}};
  for (size_t f = 0; f < features; f++, values += feature_stride) {
    UNROLLED for (size_t v = 0; v < vectors; v++) {
      Doubles column = load_doubles(values + v / PANEL_VECTORS * panel_stride +
                                    v % PANEL_VECTORS * DOUBLE_LANES);
      Doubles difference = v % 2 && vectors == BUSY_VECTORS
                               ? subtract_by_product(column, ones, all_doubles(row[f]))
                               : column - row[f];
      partials[v] = add_feature_to(partials[v], difference, norm);
    }
  }
  UNROLLED for (size_t v = 0; v < vectors; v++) sums[v] = finish_distance(partials[v], norm);
}

INLINE void measure_panels(const Panels *panels, size_t first, size_t count, const double *row,
                           Norm norm, Doubles *sums) {
  size_t size = panels->features * PANEL;
  measure_vectors(panels->values + first * size, panels->features, PANEL, size,
                  count * PANEL_VECTORS, row, norm, sums);
}

INLINE Doubles folded(Fold fold, Doubles total, Doubles distance, double weight) {
  if (fold == FOLD_MAX) return max_doubles(total, distance);
  return total + weight * (fold == FOLD_SUM_OF_ROOTS ? root_doubles(distance) : distance);
}

INLINE void fold_panels(const Panels *panels, size_t first, size_t count, const double *row,
                        Fold fold, double weight, double *totals, Norm norm) {
  Doubles sums[BUSY_VECTORS];
  measure_panels(panels, first, count, row, norm, sums);
  UNROLLED for (size_t v = 0; v < count * PANEL_VECTORS; v++, totals += DOUBLE_LANES) store_doubles(
      totals, fold == FOLD_NONE ? sums[v] : folded(fold, load_doubles(totals), sums[v], weight));
}

INLINE void fold_under(const Panels *panels, size_t first, size_t count, const double *row,
                       Fold fold, double weight, double *totals, Norm norm) {
  size_t p = 0;
  for (; fold == FOLD_NONE && norm != NORM_GOWER && p + BUSY_PANELS <= count; p += BUSY_PANELS)
    fold_panels(panels, first + p, BUSY_PANELS, row, fold, weight, totals + p * PANEL, norm);
  for (; p + 2 <= count; p += 2)
    fold_panels(panels, first + p, 2, row, fold, weight, totals + p * PANEL, norm);
  if (p < count) fold_panels(panels, first + p, 1, row, fold, weight, totals + p * PANEL, norm);
}

static TARGET void panel_distances(const Panels *panels, size_t first, size_t count,
                                   const double *row, Norm norm, double *out) {
  WITH_NORM(norm, fold_under, panels, first, count, row, FOLD_NONE, 1, out);
}

/* The two least distances that each lane has seen, and where the least was. */
typedef struct LaneLeaders {
  Doubles best, second;
  Longs start;
} LaneLeaders;

INLINE LaneLeaders no_lane_leaders(void) {
  return (LaneLeaders){all_doubles(INFINITY), all_doubles(INFINITY), {0}};
}

INLINE void rank_lanes(const Doubles *sums, size_t vectors, size_t first, LaneLeaders *leaders) {
  UNROLLED for (size_t v = 0; v < vectors; v++) {
    Longs start = (Longs){0} + (int64_t)(first + v * DOUBLE_LANES);
    leaders->start = select_longs((Longs)(sums[v] < leaders->best), start, leaders->start);
    leaders->second = min_doubles(leaders->second, max_doubles(leaders->best, sums[v]));
    leaders->best = min_doubles(leaders->best, sums[v]);
  }
}

INLINE Nearest nearest_of_lanes(LaneLeaders leaders) {
  Nearest nearest = {INFINITY, INFINITY, SIZE_MAX};
  UNROLLED for (size_t lane = 0; lane < DOUBLE_LANES; lane++) {
    double loser = larger(nearest.distance, leaders.best[lane]);
    nearest.second = smaller(smaller(nearest.second, leaders.second[lane]), loser);
    nearest.distance = smaller(nearest.distance, leaders.best[lane]);
  }
  Longs starts = leaders.start | (Longs)(leaders.best != nearest.distance);
  UNROLLED for (size_t lane = 0; lane < DOUBLE_LANES; lane++) nearest.index =
      smaller_size(nearest.index, (size_t)starts[lane] | lane);
  return nearest;
}

INLINE void rank_panels(const Panels *panels, size_t first, size_t count, const double *row,
                        Norm norm, LaneLeaders *leaders) {
  Doubles sums[2 * PANEL_VECTORS];
  measure_panels(panels, first, count, row, norm, sums);
  rank_lanes(sums, count * PANEL_VECTORS, first * PANEL, leaders);
}

INLINE Closest nearest_under(const Panels *panels, const double *row, Norm norm) {
  LaneLeaders leaders = no_lane_leaders();
  size_t count = divide_up(panels->count, PANEL);
  size_t p = 0;
  for (; p + 2 <= count; p += 2) rank_panels(panels, p, 2, row, norm, &leaders);
  if (p < count) rank_panels(panels, p, 1, row, norm, &leaders);
  Nearest nearest = nearest_of_lanes(leaders);
  return (Closest){nearest.distance, nearest.index};
}

static TARGET Closest nearest_in_panels(const Panels *panels, const double *row, Norm norm) {
  return WITH_NORM(norm, nearest_under, panels, row);
}

static TARGET void label_columns(const Columns *columns, size_t first, size_t count,
                                 const double *centers, const uint32_t *candidates,
                                 size_t candidate_count, uint32_t *labels) {
  size_t features = columns->features;
  for (size_t i = 0; i < count; i += PANEL) {
    const double *values = columns->values + first + i;
    Doubles best[PANEL_VECTORS];
    Longs label[PANEL_VECTORS] = {{0}};
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) best[v] = all_doubles(INFINITY);
    for (size_t c = 0; c < candidate_count; c++) {
      const double *center = centers + candidates[c] * features;
      UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
        Doubles difference = load_doubles(values + v * DOUBLE_LANES) - center[0];
        Doubles sum = difference * difference;
        for (size_t f = 1; f < features; f++) {
          difference = load_doubles(values + f * columns->stride + v * DOUBLE_LANES) - center[f];
          sum = add_difference(sum, difference, NORM_SQUARED);
        }
        label[v] = select_longs((Longs)(sum < best[v]), (Longs){0} + candidates[c], label[v]);
        best[v] = min_doubles(best[v], sum);
      }
    }
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
      HalfInts narrow = __builtin_convertvector(label[v], HalfInts);
      memcpy(labels + i + v * DOUBLE_LANES, &narrow, sizeof narrow);
    }
  }
}
