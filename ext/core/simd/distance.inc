/* Exact distances from one row to the rows of panels, with one pair of rows in each lane. */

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
  for (; p + 2 <= count; p += 2)
    fold_panels(panels, first + p, 2, row, fold, weight, totals + p * PANEL, norm);
  if (p < count) fold_panels(panels, first + p, 1, row, fold, weight, totals + p * PANEL, norm);
}

static TARGET void panel_distances(const Panels *panels, size_t first, size_t count,
                                   const double *row, Norm norm, double *out) {
  WITH_NORM(norm, fold_under, panels, first, count, row, FOLD_NONE, 1, out);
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
