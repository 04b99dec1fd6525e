/* The screen with a bound per centre (Elkan, 2003), for long rows, where a distance costs far more
 * than a bound. Lanes hold features while multiplying, and centres after that. */

enum { TILE = LANES < 8 ? LANES : 8 };

/* The dot products of a row with TILE centres. Centres are padded with zeros to whole vectors. */
INLINE Ints dots_with_centers(const Screen *screen, const QuantizedRow *quantized,
                              const uint32_t *slots) {
  const int16_t *centers[TILE];
  Ints sums[LANES];
  UNROLLED for (size_t c = 0; c < LANES; c++) sums[c] = all_ints(0);
  UNROLLED for (size_t c = 0; c < TILE; c++) centers[c] =
      screen->center_values + slots[c] * screen->center_stride;
  for (size_t at = 0; at < 2 * screen->pairs; at += 2 * (size_t)LANES) {
    Ints values = load_ints(quantized->values + at);
    UNROLLED for (size_t c = 0; c < TILE; c++) sums[c] +=
        multiply_pairs(values, load_ints(centers[c] + at));
  }
  UNROLLED for (size_t stage = LANES; stage > 1; stage /= 2) {
    UNROLLED for (size_t v = 0; v < stage / 2; v++) {
      Ints halves[2];
      fold_lanes(sums[2 * v], sums[2 * v + 1], stage, halves);
      sums[v] = halves[0] + halves[1];
    }
  }
  return sums[0];
}

INLINE size_t list_candidate_centers(const Screen *screen, const float *lower, float upper_bound,
                                     uint32_t *list) {
  size_t count = 0;
  for (size_t first = 0; first < screen->k; first += 64) {
    uint64_t bits = 0;
    UNROLLED for (size_t offset = 0; offset < 64; offset += LANES) {
      Ints open = load_floats(lower + first + offset) <=
                  upper_bound + load_floats(screen->group_drift + first + offset);
      bits |= (uint64_t)mask_bits(open) << offset;
    }
    if (screen->k - first < 64) bits &= ((uint64_t)1 << (screen->k - first)) - 1;
    count = list_bits(bits, first, list, count);
  }
  pad_list(list, count);
  return count;
}

/* Up to SCREEN_STAGE_ROWS rows go through three stages together: list the candidate centres, take
 * the dot products, and update the bounds. Each stage is then a loop without long dependency chains
 * or unpredictable branches. */
typedef struct CenterWork {
  const Screen *screen;
  const ScreenBlock *block;
  uint32_t *slots; /* in tiles; a row's last tile repeats its last slot */
  int32_t *dots;
  size_t tiles;
  size_t count;
  uint32_t rows[SCREEN_STAGE_ROWS], lengths[SCREEN_STAGE_ROWS];
} CenterWork;

INLINE const QuantizedRow *staged_row(const CenterWork *work, size_t index) {
  return (const QuantizedRow *)(work->block->quantized_rows +
                                work->rows[index] * work->screen->quantized_size);
}

INLINE void stage_row(CenterWork *work, size_t row) {
  const Screen *screen = work->screen;
  float *lower = work->block->lower + row * screen->k;
  int32_t own = work->block->slots[row];
  /* This puts the row's own centre on the list. */
  lower[own] = -INFINITY;
  float upper_bound = work->block->upper[row] + screen->center_drift[own];
  size_t length =
      list_candidate_centers(screen, lower, upper_bound, work->slots + work->tiles * TILE);
  if (length == 1) return;
  work->rows[work->count] = (uint32_t)row;
  work->lengths[work->count] = (uint32_t)length;
  work->tiles += divide_up(length, TILE);
  for (size_t at = 0; at < screen->quantized_size; at += 64)
    __builtin_prefetch((const char *)staged_row(work, work->count) + at);
  work->count++;
}

/* Long candidate lists overlap, so taking them in strips lets the rows share centres in the
 * cache. */
INLINE void multiply_staged(const CenterWork *work) {
  enum { STRIP = 2 * TILE };
  size_t strip = work->tiles > 4 * (size_t)SCREEN_STAGE_ROWS ? STRIP : work->screen->k;
  for (size_t offset = 0; offset < work->screen->k; offset += strip) {
    for (size_t i = 0, first = 0; i < work->count;
         first += divide_up(work->lengths[i++], TILE) * TILE) {
      size_t end = first + smaller_size(offset + strip, work->lengths[i]);
      for (size_t at = first + offset; at < end; at += TILE) {
        Ints dots = dots_with_centers(work->screen, staged_row(work, i), work->slots + at);
        memcpy(work->dots + at, &dots, TILE * sizeof(int32_t));
      }
    }
  }
}

/* Renews the bounds of a row's listed centres. Returns the two least keys of each lane. */
INLINE LeastKeys bound_staged(const CenterWork *work, size_t index, size_t first) {
  const Screen *screen = work->screen;
  const QuantizedRow *quantized = staged_row(work, index);
  float *lower = work->block->lower + work->rows[index] * screen->k;
  Ints lanes = lane_numbers();
  LeastKeys least = no_keys();
  for (size_t at = first, end = first + work->lengths[index]; at < end; at += TILE) {
    const uint32_t *slots = work->slots + at;
    Floats steps = {0};
    Floats squares = {0};
    UNROLLED for (size_t c = 0; c < TILE; c++) {
      steps[c] = screen->center_steps[slots[c]];
      squares[c] = screen->center_squares[slots[c]];
    }
    Ints keys = keys_of(screen, load_ints(work->dots + at), steps * (-2 * quantized->step),
                        squares + quantized->square, load_ints(slots));
    Floats bounds = least_distance(screen, keys, all_floats(quantized->step));
    UNROLLED for (size_t c = 0; c < TILE; c++) lower[slots[c]] =
        bounds[c] + screen->group_drift[slots[c]];
    least = add_key(
        least, select_ints(lanes < (int32_t)smaller_size(end - at, TILE), keys, no_keys().best));
  }
  return least;
}

INLINE size_t settle_staged(const CenterWork *work, uint32_t *listed) {
  const Screen *screen = work->screen;
  const ScreenBlock *block = work->block;
  size_t changes = 0;
  for (size_t i = 0, first = 0; i < work->count;
       first += divide_up(work->lengths[i++], TILE) * TILE) {
    LeastKeys lanes = bound_staged(work, i, first);
    LeastKeys least = no_keys();
    UNROLLED for (size_t c = 0; c < TILE; c++) {
      least = add_key(least, all_ints(lanes.best[c]));
      least.second = min_ints(least.second, all_ints(lanes.second[c]));
    }
    Floats step = all_floats(staged_row(work, i)->step);
    float upper = greatest_distance(screen, least.best, step)[0];
    uint32_t unsure = least_distance(screen, least.second, step)[0] <= upper;
    uint32_t row = work->rows[i];
    int32_t slot = least.best[0] & screen->slot_mask;
    listed[changes] = row | unsure * SCREEN_UNSURE;
    changes += unsure | (slot != block->slots[row]);
    block->slots[row] = slot;
    block->upper[row] = upper - screen->center_drift[slot];
  }
  return changes;
}

static TARGET size_t screen_by_centers(const Screen *shared_screen, const ScreenBlock *block,
                                       void *scratch, uint32_t *listed) {
  const Screen screen = *shared_screen;
  size_t changes = 0;
  for (size_t first = 0; first < block->rows; first += SCREEN_STAGE_ROWS) {
    CenterWork work = {&screen, block, scratch,
                       .dots = (int32_t *)scratch + screen_stage_size(screen.k)};
    for (size_t row = first; row < smaller_size(first + SCREEN_STAGE_ROWS, block->rows); row++)
      stage_row(&work, row);
    multiply_staged(&work);
    changes += settle_staged(&work, listed + changes);
  }
  return changes;
}
