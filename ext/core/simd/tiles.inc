/* Exact distances from a tile of rows. Its rows share each load from a panel, and their sums hide
 * each other's latency. */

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
