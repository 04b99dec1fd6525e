/* Judging swaps of medoids: exactly, and roughly in floats. */

static TARGET void rank_rows(const double *rows, size_t k, size_t width, const Ranking *ranking) {
  for (size_t i = 0; i < width; i += DOUBLE_LANES) {
    LaneLeaders leaders = no_lane_leaders();
    for (size_t j = 0; j < k; j++) {
      Doubles distances = load_doubles(rows + j * width + i);
      rank_lanes(&distances, 1, j, &leaders);
    }
    HalfInts indexes = __builtin_convertvector(leaders.start, HalfInts);
    store_doubles(ranking->nearest + i, leaders.best);
    store_doubles(ranking->second + i, leaders.second);
    memcpy(ranking->indexes + i, &indexes, sizeof indexes);
  }
}

static TARGET double total_of_least(const double *row, const double *other, const double *weights,
                                    size_t count) {
  Doubles sums[PANEL_VECTORS] = {{0}};
  size_t i = 0;
  for (; i + PANEL <= count; i += PANEL) {
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
      size_t at = i + v * DOUBLE_LANES;
      Doubles least = min_doubles(load_doubles(row + at), load_doubles(other + at));
      sums[v] += weights ? load_doubles(weights + at) * least : least;
    }
  }
  double total = panel_total(sums);
  for (; i < count; i++) total += (weights ? weights[i] : 1) * smaller(row[i], other[i]);
  return total;
}

/* Floats that are not negative compare as integers do, and more units can compare those. */
static TARGET void add_capped(const CappedRows *capped, size_t width, float *costs) {
  const float *rows[TILE_ROWS];
  Floats weights[TILE_ROWS];
  Ints first_caps[TILE_ROWS];
  Ints second_caps[TILE_ROWS];
  UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) {
    size_t from = r < capped->count ? r : 0;
    rows[r] = capped->rows[from];
    weights[r] = all_floats(r < capped->count ? capped->weights[r] : 0);
    first_caps[r] = (Ints)all_floats(capped->first_caps[from]);
    second_caps[r] = (Ints)all_floats(capped->second_caps[from]);
  }
  for (size_t i = 0; i < width; i += LANES) {
    Floats first = load_floats(costs + i);
    Floats second = load_floats(costs + width + i);
    UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) {
      Ints distances = min_ints(load_ints(rows[r] + i), second_caps[r]);
      second = multiply_add((Floats)distances, weights[r], second);
      first = multiply_add((Floats)min_ints(distances, first_caps[r]), weights[r], first);
    }
    store_ints(costs + i, (Ints)first);
    store_ints(costs + width + i, (Ints)second);
  }
}

static TARGET void add_up_rows(const float *restrict rows, size_t count, size_t stride,
                               size_t width, float *restrict totals) {
  for (size_t i = 0; i < width; i += LANES) {
    Floats total = load_floats(rows + i);
    for (size_t r = 1; r < count; r++) total += load_floats(rows + r * stride + i);
    store_ints(totals + i, (Ints)total);
  }
}

/* An offer that rounding has left below 0 counts as 0. */
static TARGET float least_offer(const float *totals, const float *costs, size_t width) {
  Ints least = (Ints)all_floats(INFINITY);
  for (size_t i = 0; i < width; i += LANES)
    least = min_ints(least, (Ints)(load_floats(totals + i) - load_floats(costs + i) +
                                   load_floats(costs + width + i)));
  return positive_part((Floats)all_ints(least_lane(least)))[0];
}
