/* Exact distances from a tile of rows. Its rows share each load from a panel, and their sums hide
 * each other's latency. */

INLINE void measure_tile_by(const Panels *panels, size_t panel, size_t vectors,
                            const double *const *rows, Doubles sums[][PANEL_VECTORS], Norm norm) {
  size_t features = panels->features;
  const double *values = panels->values + panel * features * PANEL;
  Partial partials[TILE_ROWS][PANEL_VECTORS] = {{{{0}, {0}}}};
  Doubles ones = opaque_ones();
  for (size_t f = 0; f < features; f++, values += PANEL) {
    UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) {
      UNROLLED for (size_t v = 0; v < vectors; v++) {
        Doubles column = load_doubles(values + v * DOUBLE_LANES);
        Doubles difference = r % 2 && norm == NORM_SQUARED
                                 ? subtract_by_product(column, ones, all_doubles(rows[r][f]))
                                 : column - rows[r][f];
        partials[r][v] = add_feature_to(partials[r][v], difference, norm);
      }
    }
  }
  UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) {
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) sums[r][v] =
        v < vectors ? finish_distance(partials[r][v], norm) : all_doubles(INFINITY);
  }
}

/* The first row stands in for those that the tile lacks. */
INLINE void spread_tile(const Tile *tile, const double **rows) {
  UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) rows[r] = tile->rows[r < tile->count ? r : 0];
}

INLINE void fold_tile(const Panels *panels, size_t first, size_t count, const Tile *tile, Fold fold,
                      double *totals, size_t stride, Norm norm) {
  const double *rows[TILE_ROWS];
  spread_tile(tile, rows);
  for (size_t p = 0; p < count; p++, totals += PANEL) {
    Doubles sums[TILE_ROWS][PANEL_VECTORS];
    measure_tile_by(panels, first + p, PANEL_VECTORS, rows, sums, norm);
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
      double *out = totals + v * DOUBLE_LANES;
      Doubles total = stride ? all_doubles(0) : load_doubles(out);
      UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) {
        if (r >= tile->count) break;
        total = folded(fold, stride ? all_doubles(0) : total, sums[r][v], tile->weights[r]);
        if (stride) store_doubles(out + r * stride, total);
      }
      if (!stride) store_doubles(out, total);
    }
  }
}

INLINE void fold_rows(const Panels *panels, size_t first, size_t count, const Tile *tile, Fold fold,
                      double *totals, Norm norm) {
  if (tile->count > TILE_ROWS / 2) {
    fold_tile(panels, first, count, tile, fold, totals, 0, norm);
    return;
  }
  for (size_t r = 0; r < tile->count; r++)
    fold_under(panels, first, count, tile->rows[r], fold, tile->weights[r], totals, norm);
}

static TARGET void fold_distances(const Panels *panels, size_t first, size_t count,
                                  const Tile *tile, Norm norm, Fold fold, double *totals) {
  if (fold == FOLD_SUM_OF_ROOTS)
    fold_rows(panels, first, count, tile, FOLD_SUM_OF_ROOTS, totals, NORM_SQUARED);
  else if (fold == FOLD_MAX)
    WITH_NORM(norm, fold_rows, panels, first, count, tile, FOLD_MAX, totals);
  else
    WITH_NORM(norm, fold_rows, panels, first, count, tile, FOLD_SUM, totals);
}

static TARGET void tile_distances(const Panels *panels, size_t first, size_t count,
                                  const Tile *tile, Norm norm, bool roots, double *out,
                                  size_t stride) {
  if (stride == 0) __builtin_unreachable();
  if (roots)
    fold_tile(panels, first, count, tile, FOLD_SUM_OF_ROOTS, out, stride, NORM_SQUARED);
  else
    WITH_NORM(norm, fold_tile, panels, first, count, tile, FOLD_SUM, out, stride);
}

INLINE void nearest_to_tile_by(const Panels *panels, const Tile *tile, Nearest *nearest,
                               Norm norm) {
  const double *rows[TILE_ROWS];
  LaneLeaders leaders[TILE_ROWS];
  spread_tile(tile, rows);
  UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) leaders[r] = no_lane_leaders();
  for (size_t first = 0; first < panels->count; first += PANEL) {
    Doubles sums[TILE_ROWS][PANEL_VECTORS];
    if (PANEL_VECTORS > 1 && panels->count - first <= PANEL / 2)
      measure_tile_by(panels, first / PANEL, PANEL_VECTORS / 2, rows, sums, norm);
    else
      measure_tile_by(panels, first / PANEL, PANEL_VECTORS, rows, sums, norm);
    UNROLLED for (size_t r = 0; r < TILE_ROWS; r++)
        rank_lanes(sums[r], PANEL_VECTORS, first, &leaders[r]);
  }
  UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) nearest[r] = nearest_of_lanes(leaders[r]);
}

static TARGET void nearest_to_tile(const Panels *panels, const Tile *tile, Norm norm,
                                   Nearest *nearest) {
  WITH_NORM(norm, nearest_to_tile_by, panels, tile, nearest);
}

static TARGET void add_gains(const Panels *panel, const Tile *tile, Norm norm,
                             const double *distances, double *gains, uint8_t *takers) {
  const double *rows[TILE_ROWS];
  Doubles sums[TILE_ROWS][PANEL_VECTORS];
  spread_tile(tile, rows);
  if (norm == NORM_MANHATTAN)
    measure_tile_by(panel, 0, PANEL_VECTORS, rows, sums, NORM_MANHATTAN);
  else
    measure_tile_by(panel, 0, PANEL_VECTORS, rows, sums, NORM_SQUARED);
  UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) {
    if (r >= tile->count) break;
    uint32_t bits = 0;
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
      double *lanes = gains + v * DOUBLE_LANES;
      Doubles gain = max_doubles(distances[r] - sums[r][v], all_doubles(0));
      store_doubles(lanes, load_doubles(lanes) + tile->weights[r] * gain);
      bits |= long_mask_bits((Longs)(sums[r][v] < distances[r])) << v * DOUBLE_LANES;
    }
    takers[r] = (uint8_t)bits;
  }
}

/* Each row has a partner of its own, so the lanes first hold features, and are then transposed to
 * be added in order. */
INLINE void measure_pairs_by(const double *const *rows, const double *const *partners,
                             size_t features, double *distances, Norm norm) {
  Doubles sums[PANEL_VECTORS] = {{0}};
  size_t f = 0;
  for (; f + DOUBLE_LANES <= features; f += DOUBLE_LANES) {
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
      Doubles differences[DOUBLE_LANES];
      UNROLLED for (size_t r = 0; r < DOUBLE_LANES; r++) differences[r] =
          load_doubles(rows[v * DOUBLE_LANES + r] + f) -
          load_doubles(partners[v * DOUBLE_LANES + r] + f);
      transpose_doubles(differences);
      UNROLLED for (size_t r = 0; r < DOUBLE_LANES; r++) sums[v] =
          add_difference(sums[v], differences[r], norm);
    }
  }
  for (; f < features; f++) {
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
      Doubles difference = {0};
      UNROLLED for (size_t r = 0; r < DOUBLE_LANES; r++) difference[r] =
          rows[v * DOUBLE_LANES + r][f] - partners[v * DOUBLE_LANES + r][f];
      sums[v] = add_difference(sums[v], difference, norm);
    }
  }
  memcpy(distances, sums, sizeof sums);
}

static TARGET void measure_pairs(const double *const *rows, const double *const *partners,
                                 size_t features, Norm norm, double *distances) {
  WITH_NORM(norm, measure_pairs_by, rows, partners, features, distances);
}

static TARGET void transpose_rows(const double *const *rows, size_t features, double *out,
                                  size_t stride) {
  size_t f = 0;
  for (; f + DOUBLE_LANES <= features; f += DOUBLE_LANES) {
    UNROLLED for (size_t first = 0; first < PANEL; first += DOUBLE_LANES) {
      Doubles block[DOUBLE_LANES];
      UNROLLED for (size_t r = 0; r < DOUBLE_LANES; r++) block[r] =
          load_doubles(rows[first + r] + f);
      transpose_doubles(block);
      UNROLLED for (size_t r = 0; r < DOUBLE_LANES; r++)
          store_doubles(out + (f + r) * stride + first, block[r]);
    }
  }
  for (; f < features; f++) {
    UNROLLED for (size_t r = 0; r < PANEL; r++) out[f * stride + r] = rows[r][f];
  }
}
