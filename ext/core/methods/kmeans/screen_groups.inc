/* The screen with a bound per group of centres: Yinyang (Ding et al., 2015), which with one group
 * is Hamerly's algorithm (2010). Lanes hold rows. A row is "unsettled" if its bounds do not prove
 * that it keeps its centre. */

/* The centres multiplied at once, and how many rows ahead to prefetch. */
enum { TILE_CENTERS = 4, FETCH_AHEAD = 48 };

typedef struct GroupWork {
  const Screen *screen;
  const ScreenBlock *block;
  uint32_t *unsettled, *batch;
  /* With several groups only, an item per row of the block. */
  float *upper_bound; /* the upper bound of an unsettled row; minus infinity for the others */
  int32_t *own_group; /* of an unsettled row; -1 for the others */
  int32_t *best, *second;
  int32_t *words; /* LANES quantized rows, transposed */
} GroupWork;

INLINE const char *quantized_of(const GroupWork *work, size_t row) {
  return work->block->quantized_rows + row * work->screen->quantized_size;
}

INLINE Ints group_may_be_nearer(const GroupWork *work, size_t group, size_t row,
                                Floats upper_bound) {
  const float *lower = work->block->lower + group * work->screen->block_rows;
  return load_floats(lower + row) <= upper_bound + work->screen->group_drift[group];
}

INLINE size_t list_unsettled(const GroupWork *work, size_t groups) {
  const Screen *screen = work->screen;
  size_t count = 0;
  for (size_t first = 0; first < screen->block_rows; first += 64) {
    uint64_t bits = 0;
    UNROLLED for (size_t offset = 0; offset < 64; offset += LANES) {
      size_t row = first + offset;
      Ints slots = load_ints(work->block->slots + row);
      Floats upper_bound =
          load_floats(work->block->upper + row) + look_up(screen->center_drift, screen->k, slots);
      Ints open = all_ints(0);
      for (size_t group = 0; group < groups; group++)
        open |= group_may_be_nearer(work, group, row, upper_bound);
      bits |= (uint64_t)mask_bits(open) << offset;
      if (groups == 1) continue;
      store_ints(work->upper_bound + row,
                 select_ints(open, (Ints)upper_bound, (Ints)all_floats(-INFINITY)));
      store_ints(work->own_group + row, slots >> screen->group_shift | ~open);
      store_ints(work->best + row, no_keys().best);
      store_ints(work->second + row, no_keys().second);
    }
    count = list_bits(bits, first, work->unsettled, count);
  }
  pad_list(work->unsettled, count);
  return count;
}

INLINE size_t list_batch(const GroupWork *work, size_t group) {
  size_t count = 0;
  for (size_t first = 0; first < work->screen->block_rows; first += 64) {
    uint64_t bits = 0;
    UNROLLED for (size_t offset = 0; offset < 64; offset += LANES) {
      size_t row = first + offset;
      Ints open = group_may_be_nearer(work, group, row, load_floats(work->upper_bound + row)) |
                  (load_ints(work->own_group + row) == (int32_t)group);
      bits |= (uint64_t)mask_bits(open) << offset;
    }
    count = list_bits(bits, first, work->batch, count);
  }
  pad_list(work->batch, count);
  return count;
}

/* Transposes the next LANES of `rows` into `words`, and prefetches later ones, up to `end`. */
INLINE void transpose_quantized(const GroupWork *work, const uint32_t *rows, const uint32_t *end) {
  if (end - rows > FETCH_AHEAD) {
    UNROLLED for (size_t r = 0; r < LANES; r++) {
      __builtin_prefetch(quantized_of(work, rows[FETCH_AHEAD + r]));
      __builtin_prefetch(quantized_of(work, rows[FETCH_AHEAD + r]) + work->screen->quantized_size -
                         1);
    }
  }
  for (size_t word = 0; word < QUANTIZED_HEADER_WORDS + work->screen->pairs; word += LANES) {
    Ints vectors[LANES];
    UNROLLED for (size_t r = 0; r < LANES; r++) vectors[r] =
        load_ints(quantized_of(work, rows[r]) + 4 * word);
    UNROLLED for (size_t stage = LANES; stage > 1; stage /= 2) {
      Ints halves[LANES / 2][2];
      UNROLLED for (size_t v = 0; v < LANES / 2; v++)
          fold_lanes(vectors[2 * v], vectors[2 * v + 1], stage, halves[v]);
      UNROLLED for (size_t v = 0; v < LANES; v++) vectors[v] =
          halves[v % (LANES / 2)][v / (LANES / 2)];
    }
    UNROLLED for (size_t v = 0; v < LANES; v++)
        store_ints(work->words + (word + v) * LANES, vectors[v]);
  }
}

INLINE Floats transposed_steps(const GroupWork *work) {
  return (Floats)load_ints(work->words);
}

INLINE Ints pair_products(const GroupWork *work, size_t slot, size_t pair) {
  int32_t center;
  memcpy(&center, work->screen->center_values + slot * work->screen->center_stride + 2 * pair,
         sizeof center);
  return multiply_pairs(load_ints(work->words + (QUANTIZED_HEADER_WORDS + pair) * LANES),
                        all_ints(center));
}

INLINE LeastKeys least_keys_in_group(const GroupWork *work, size_t group) {
  const Screen *screen = work->screen;
  Floats steps = transposed_steps(work) * -2;
  Floats squares = (Floats)load_ints(work->words + LANES);
  LeastKeys least = no_keys();
  size_t slot = group << screen->group_shift;
  size_t end = smaller_size((group + 1) << screen->group_shift, screen->k);
  for (Ints slots = all_ints((int32_t)slot); slot < end;
       slot += TILE_CENTERS, slots += TILE_CENTERS) {
    Ints dots[TILE_CENTERS];
    UNROLLED for (size_t c = 0; c < TILE_CENTERS; c++) dots[c] = pair_products(work, slot + c, 0);
    for (size_t pair = 1; pair < screen->pairs; pair++) {
      UNROLLED for (size_t c = 0; c < TILE_CENTERS; c++) dots[c] +=
          pair_products(work, slot + c, pair);
    }
    UNROLLED for (size_t c = 0; c < TILE_CENTERS; c++) {
      Ints keys = keys_of(screen, dots[c], steps * screen->center_steps[slot + c],
                          squares + screen->center_squares[slot + c], slots + (int32_t)c);
      least = add_key(least, keys);
    }
  }
  return least;
}

INLINE LeastKeys least_keys_of_rows(const GroupWork *work, const uint32_t *rows) {
  Ints best = {0};
  Ints second = {0};
  UNROLLED for (size_t r = 0; r < LANES; r++) {
    best[r] = work->best[rows[r]];
    second[r] = work->second[rows[r]];
  }
  return (LeastKeys){best, second};
}

INLINE void screen_group(const GroupWork *work, size_t group) {
  const Screen *screen = work->screen;
  float *lower = work->block->lower + group * screen->block_rows;
  size_t count = list_batch(work, group);
  for (const uint32_t *rows = work->batch; rows < work->batch + count; rows += LANES) {
    transpose_quantized(work, rows, work->batch + count);
    LeastKeys own = least_keys_in_group(work, group);
    Floats bounds =
        least_distance(screen, own.best, transposed_steps(work)) + screen->group_drift[group];
    LeastKeys least = add_key(add_key(least_keys_of_rows(work, rows), own.best), own.second);
    UNROLLED for (size_t r = 0; r < LANES; r++) {
      lower[rows[r]] = bounds[r];
      work->best[rows[r]] = least.best[r];
      work->second[rows[r]] = least.second[r];
    }
  }
}

/* Stores the rows' new bounds, and leaves their slots in `batch`. The lower bound of the nearest
 * centre's group comes from the second nearest centre. For an unsure row it is 0, which holds
 * whichever centre the exact check picks. Returns a bit for each row that changed slot or is
 * unsure. */
INLINE uint32_t settle_rows(const GroupWork *work, size_t groups, const uint32_t *rows,
                            LeastKeys least, Floats steps) {
  const Screen *screen = work->screen;
  const ScreenBlock *block = work->block;
  Floats upper = greatest_distance(screen, least.best, steps);
  Floats lower = least_distance(screen, least.second, steps);
  Ints slots = least.best & screen->slot_mask;
  Ints unsure = lower <= upper;
  Ints group = slots >> screen->group_shift;
  upper -= look_up(screen->center_drift, screen->k, slots);
  lower += groups == 1 ? all_floats(screen->group_drift[0])
                       : look_up(screen->group_drift, groups, group);
  lower = (Floats)((Ints)lower & ~unsure);
  Ints before = {0};
  UNROLLED for (size_t r = 0; r < LANES; r++) before[r] = block->slots[rows[r]];
  UNROLLED for (size_t r = 0; r < LANES; r++) {
    block->upper[rows[r]] = upper[r];
    block->lower[(groups == 1 ? 0 : (size_t)group[r] * screen->block_rows) + rows[r]] = lower[r];
  }
  store_ints(work->batch, slots | (unsure & INT32_MIN));
  return mask_bits(unsure | (slots != before));
}

INLINE size_t screen_groups_of(const GroupWork *work, size_t groups, uint32_t *listed) {
  size_t count = list_unsettled(work, groups);
  for (size_t group = 0; groups > 1 && count > 0 && group < groups; group++)
    screen_group(work, group);
  size_t changes = 0;
  for (size_t i = 0; i < count; i += LANES) {
    const uint32_t *rows = work->unsettled + i;
    if (groups == 1) transpose_quantized(work, rows, work->unsettled + count);
    LeastKeys least = groups == 1 ? least_keys_in_group(work, 0) : least_keys_of_rows(work, rows);
    Floats steps = transposed_steps(work);
    if (groups > 1) {
      UNROLLED for (size_t r = 0; r < LANES; r++) steps[r] =
          ((const QuantizedRow *)quantized_of(work, rows[r]))->step;
    }
    uint32_t bits = settle_rows(work, groups, rows, least, steps);
    for (bits &= (1U << smaller_size(count - i, LANES)) - 1; bits; bits &= bits - 1) {
      size_t r = (size_t)__builtin_ctz(bits);
      work->block->slots[rows[r]] = (int32_t)(work->batch[r] & ~SCREEN_UNSURE);
      listed[changes++] = rows[r] | (work->batch[r] & SCREEN_UNSURE);
    }
  }
  return changes;
}

static TARGET size_t screen_by_groups(const Screen *shared_screen, const ScreenBlock *shared_block,
                                      void *scratch, uint32_t *listed) {
  /* Local copies, which the stores below cannot alias, stay in registers. */
  const Screen screen = *shared_screen;
  const ScreenBlock block = *shared_block;
  size_t length = screen.block_rows + MOST_LANES;
  int32_t *arrays = scratch;
  const GroupWork work = {.screen = &screen,
                          .block = &block,
                          .unsettled = scratch,
                          .batch = (uint32_t *)arrays + length,
                          .upper_bound = (float *)arrays + 2 * length,
                          .own_group = arrays + 3 * length,
                          .best = arrays + 4 * length,
                          .second = arrays + 5 * length,
                          .words = arrays + 6 * length};
  return screen.groups == 1 ? screen_groups_of(&work, 1, listed)
                            : screen_groups_of(&work, screen.groups, listed);
}
