/* Inline building blocks of kernels: distances with one pair of rows per lane, and minima. */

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

/* A running distance. Under NORM_GOWER, `shared` counts the features present in both rows. */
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

/* This many independent sums hide the latency of the additions. */
enum { BUSY_VECTORS = 8 };

/* Distances from `row` to vectors · DOUBLE_LANES consecutive rows of `values`. The strides are in
 * doubles, from one feature to the next and from one panel to the next. */
INLINE void measure_vectors(const double *values, size_t features, size_t feature_stride,
                            size_t panel_stride, size_t vectors, const double *row, Norm norm,
                            Doubles *sums) {
  Partial partials[BUSY_VECTORS];
  UNROLLED for (size_t v = 0; v < vectors; v++) partials[v] = (Partial){{0}, {0}};
  for (size_t f = 0; f < features; f++, values += feature_stride) {
    UNROLLED for (size_t v = 0; v < vectors; v++) {
      Doubles column = load_doubles(values + v / PANEL_VECTORS * panel_stride +
                                    v % PANEL_VECTORS * DOUBLE_LANES);
      Doubles difference = column - row[f];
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

INLINE void measure_tile_by(const Panels *panels, size_t panel, size_t vectors,
                            const double *const *rows, Doubles sums[][PANEL_VECTORS], Norm norm) {
  size_t features = panels->features;
  const double *values = panels->values + panel * features * PANEL;
  Partial partials[TILE_ROWS][PANEL_VECTORS] = {{{{0}, {0}}}};
  for (size_t f = 0; f < features; f++, values += PANEL) {
    UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) {
      UNROLLED for (size_t v = 0; v < vectors; v++) {
        Doubles column = load_doubles(values + v * DOUBLE_LANES);
        Doubles difference = column - rows[r][f];
        partials[r][v] = add_feature_to(partials[r][v], difference, norm);
      }
    }
  }
  UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) {
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) sums[r][v] =
        v < vectors ? finish_distance(partials[r][v], norm) : all_doubles(INFINITY);
  }
}

/* Lists TILE_ROWS rows, repeating the first if the tile has fewer. */
INLINE void spread_tile(const Tile *tile, const double **rows) {
  UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) rows[r] = tile->rows[r < tile->count ? r : 0];
}

/* Sums PANEL values pairwise, in an order that is the same for every vector width. */
INLINE double panel_total(const Doubles *sums) {
  Doubles halves[PANEL_VECTORS];
  UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) halves[v] = sums[v];
  UNROLLED for (size_t half = PANEL_VECTORS / 2; half > 0; half /= 2) {
    UNROLLED for (size_t v = 0; v < half; v++) halves[v] += halves[v + half];
  }
  double lanes[DOUBLE_LANES];
  UNROLLED for (size_t lane = 0; lane < DOUBLE_LANES; lane++) lanes[lane] = halves[0][lane];
  UNROLLED for (size_t half = DOUBLE_LANES / 2; half > 0; half /= 2) {
    UNROLLED for (size_t lane = 0; lane < half; lane++) lanes[lane] += lanes[lane + half];
  }
  return lanes[0];
}

INLINE int32_t least_lane(Ints values) {
  int32_t least = values[0];
  UNROLLED for (size_t lane = 1; lane < LANES; lane++) least =
      values[lane] < least ? values[lane] : least;
  return least;
}

INLINE Floats positive_part(Floats value) {
  return (Floats)max_ints((Ints)value, all_ints(0));
}
