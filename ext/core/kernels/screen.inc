/* The screen: Yinyang bounds (Ding et al., 2015) over distances between 16-bit codes.
 *
 * A key is a squared distance as a float, with the slot in its lowest bits. Keys are compared as
 * integers. That orders negative ones backwards, but those are all rounding noise around 0, and
 * two of them make a row unsure either way. */

#define CODE_REACH 1e17
#define LEAST_STEP 1e-15

static TARGET bool encode_row(const CodeFrame *frame, const double *restrict row, Code *code) {
  size_t features = frame->features;
  const double *restrict origin = frame->origin;
  Doubles squares = all_doubles(0);
  size_t f = 0;
  for (; f + DOUBLE_LANES <= features; f += DOUBLE_LANES)
    squares = add_difference(squares, load_doubles(row + f) - load_doubles(origin + f), NORM_SQUARED);
  double square = distance_between(row + f, origin + f, features - f, NORM_SQUARED);
  for (size_t lane = 0; lane < DOUBLE_LANES; lane++) square += squares[lane];
  double length = sqrt(square) * frame->unit;
  if (!(length < CODE_REACH)) return false;

  float step = (float)larger(length * (1.0 / CODE_LENGTH), LEAST_STEP);
  double scale = frame->unit / step;
  int16_t *restrict values = code->values;
  int32_t code_square = 0;
  for (f = 0; f < features; f++) {
    /* The bias makes the value positive, so that truncation rounds it. */
    int16_t value = (int16_t)((int32_t)((row[f] - origin[f]) * scale + 32768.5) - 32768);
    values[f] = value;
    code_square += value * value;
  }
  if (features % 2) values[features] = 0;
  code->step = step;
  code->square = (float)((double)step * step * code_square);
  return true;
}

/* Each array has one item per row of the block, plus padding. */
typedef struct ScreenWork {
  const Screen *screen;
  const ScreenBlock *block;
  float *reach;       /* the upper bound of an unsettled row; minus infinity for the others */
  int32_t *own_group; /* of an unsettled row; -1 for the others */
  int32_t *best, *second;
  uint32_t *unsettled, *batch;
} ScreenWork;

INLINE const Code *code_of(const ScreenWork *work, size_t row) {
  return (const Code *)(work->block->codes + row * work->screen->code_size);
}

INLINE Floats positive_part(Floats value) {
  return (Floats)max_ints((Ints)value, all_ints(0));
}

INLINE Floats least_distance(const Screen *screen, Ints keys, Floats steps) {
  Floats noise = steps * screen->noise_per_step;
  Floats distance = root_floats(positive_part((Floats)keys - noise * noise));
  return distance * (1 - screen->relative_error) - steps * screen->error_per_step;
}

INLINE Floats greatest_distance(const Screen *screen, Ints keys, Floats steps) {
  Floats noise = steps * screen->noise_per_step;
  Floats distance = root_floats(positive_part((Floats)keys) + noise * noise);
  return distance * (1 + screen->relative_error) + steps * screen->error_per_step;
}

INLINE size_t list_bits(uint64_t bits, size_t first, uint32_t *list, size_t count) {
  for (; bits; bits &= bits - 1) list[count++] = (uint32_t)(first + (size_t)__builtin_ctzll(bits));
  return count;
}

/* Vectors of rows may run past the end of a list. */
INLINE void pad_list(uint32_t *list, size_t count) {
  store_ints(list + count, all_ints(count ? (int32_t)list[count - 1] : 0));
}

INLINE Ints group_in_reach(const ScreenWork *work, size_t group, size_t row, Floats reach) {
  const float *lower = work->block->lower + group * work->screen->block_rows;
  return load_floats(lower + row) <= reach + work->screen->group_drift[group];
}

INLINE size_t list_unsettled(const ScreenWork *work) {
  const Screen *screen = work->screen;
  size_t count = 0;
  for (size_t first = 0; first < screen->block_rows; first += 64) {
    uint64_t bits = 0;
    for (size_t row = first; row < first + 64; row += LANES) {
      Ints slots = load_ints(work->block->slots + row);
      Floats reach = load_floats(work->block->upper + row) + gather_floats(screen->center_drift, slots);
      Ints open = all_ints(0);
      for (size_t group = 0; group < screen->groups; group++)
        open |= group_in_reach(work, group, row, reach);
      store_ints(work->reach + row, select_ints(open, (Ints)reach, (Ints)all_floats(-INFINITY)));
      store_ints(work->own_group + row, slots >> screen->group_shift | ~open);
      store_ints(work->best + row, all_ints(INT32_MAX));
      store_floats((float *)work->second + row, all_floats(INFINITY));
      bits |= (uint64_t)mask_bits(open) << (row - first);
    }
    size_t listed = count;
    count = list_bits(bits, first, work->unsettled, count);
    for (; listed < count; listed++) __builtin_prefetch(code_of(work, work->unsettled[listed]));
  }
  pad_list(work->unsettled, count);
  return count;
}

INLINE size_t list_batch(const ScreenWork *work, size_t group) {
  size_t count = 0;
  for (size_t first = 0; first < work->screen->block_rows; first += 64) {
    uint64_t bits = 0;
    UNROLLED for (size_t offset = 0; offset < 64; offset += LANES) {
      size_t row = first + offset;
      Ints open = group_in_reach(work, group, row, load_floats(work->reach + row)) |
                  (load_ints(work->own_group + row) == (int32_t)group);
      bits |= (uint64_t)mask_bits(open) << offset;
    }
    count = list_bits(bits, first, work->batch, count);
  }
  pad_list(work->batch, count);
  return count;
}

enum { TILE_ROWS = LANES < 8 ? LANES : 8 };

/* The keys from TILE_ROWS rows to the LANES centres that start at `slot`. */
INLINE void tile_keys(const Screen *screen, const Code *const *codes, size_t slot, Ints *keys) {
  const int16_t *centers = screen->center_values + slot * screen->pairs * 2;
  Ints dots[TILE_ROWS];
  UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) dots[r] = all_ints(0);
  for (size_t pair = 0; pair < screen->pairs; pair++) {
    Ints center = load_ints(centers + pair * LANES * 2);
    UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) {
      int32_t values;
      memcpy(&values, codes[r]->values + 2 * pair, sizeof values);
      dots[r] += multiply_pairs(center, all_ints(values));
    }
  }
  Floats steps = load_floats(screen->center_steps + slot) * -2;
  Floats squares = load_floats(screen->center_squares + slot);
  Ints slots = {0};
  UNROLLED for (size_t lane = 0; lane < LANES; lane++) slots[lane] = (int32_t)lane;
  slots += (int32_t)slot;
  UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) {
    Floats cross = __builtin_convertvector(dots[r], Floats) * (steps * codes[r]->step);
    keys[r] = ((Ints)(squares + codes[r]->square + cross) & ~screen->slot_mask) | slots;
  }
}

/* The two least keys of each of LANES rows. */
typedef struct Leaders {
  Ints best, second;
} Leaders;

INLINE Leaders merge_leaders(Leaders a, Leaders b) {
  return (Leaders){min_ints(a.best, b.best),
                   min_ints(max_ints(a.best, b.best), min_ints(a.second, b.second))};
}

INLINE Leaders panel_leaders(const Screen *screen, const Code *const *codes, size_t slot) {
  Ints keys[LANES];
  UNROLLED for (size_t r = 0; r < LANES; r += TILE_ROWS) tile_keys(screen, codes + r, slot, keys + r);
  Leaders leaders[LANES / 2];
  Ints best[2];
  Ints second[2];
  UNROLLED for (size_t v = 0; v < LANES / 2; v++) {
    fold_lanes(keys[2 * v], keys[2 * v + 1], LANES, best);
    leaders[v] = (Leaders){min_ints(best[0], best[1]), max_ints(best[0], best[1])};
  }
  UNROLLED for (size_t vectors = LANES / 2; vectors > 1; vectors /= 2) {
    UNROLLED for (size_t v = 0; v < vectors / 2; v++) {
      fold_lanes(leaders[2 * v].best, leaders[2 * v + 1].best, vectors, best);
      fold_lanes(leaders[2 * v].second, leaders[2 * v + 1].second, vectors, second);
      leaders[v] = merge_leaders((Leaders){best[0], second[0]}, (Leaders){best[1], second[1]});
    }
  }
  return leaders[0];
}

INLINE Leaders leaders_of_rows(const ScreenWork *work, const uint32_t *rows) {
  Ints best = {0};
  Ints second = {0};
  UNROLLED for (size_t r = 0; r < LANES; r++) {
    best[r] = work->best[rows[r]];
    second[r] = work->second[rows[r]];
  }
  return (Leaders){best, second};
}

INLINE void screen_group(const ScreenWork *work, size_t group) {
  const Screen *screen = work->screen;
  float *lower = work->block->lower + group * screen->block_rows;
  size_t first_slot = group << screen->group_shift;
  size_t end_slot = (group + 1) << screen->group_shift;
  size_t count = list_batch(work, group);
  for (size_t i = 0; i < count; i += LANES) {
    const uint32_t *rows = work->batch + i;
    const Code *codes[LANES];
    Floats steps = {0};
    UNROLLED for (size_t r = 0; r < LANES; r++) {
      codes[r] = code_of(work, rows[r]);
      steps[r] = codes[r]->step;
    }
    Leaders leaders = {all_ints(INT32_MAX), all_ints(INT32_MAX)};
    for (size_t slot = first_slot; slot < end_slot; slot += LANES)
      leaders = merge_leaders(leaders, panel_leaders(screen, codes, slot));
    Floats bounds = least_distance(screen, leaders.best, steps) + screen->group_drift[group];
    leaders = merge_leaders(leaders, leaders_of_rows(work, rows));
    UNROLLED for (size_t r = 0; r < LANES; r++) {
      lower[rows[r]] = bounds[r];
      work->best[rows[r]] = leaders.best[r];
      work->second[rows[r]] = leaders.second[r];
    }
  }
}

/* The winner's group gets the runner-up as its bound. An unsure row keeps the winner's distance
 * there, which holds whichever centre the exact check then picks. */
INLINE size_t settle_rows(const ScreenWork *work, size_t count, uint32_t *changed) {
  const Screen *screen = work->screen;
  const ScreenBlock *block = work->block;
  size_t changes = 0;
  for (size_t i = 0; i < count; i += LANES) {
    const uint32_t *rows = work->unsettled + i;
    Leaders leaders = leaders_of_rows(work, rows);
    Floats steps = {0};
    UNROLLED for (size_t r = 0; r < LANES; r++) steps[r] = code_of(work, rows[r])->step;
    Floats upper = greatest_distance(screen, leaders.best, steps);
    Floats lower = least_distance(screen, leaders.second, steps);
    Ints slots = leaders.best & screen->slot_mask;
    uint32_t unsure = mask_bits(lower <= upper);
    for (size_t r = 0; r < smaller_size(LANES, count - i); r++) {
      uint32_t row = rows[r];
      size_t group = (size_t)slots[r] >> screen->group_shift;
      uint32_t doubt = unsure >> r & 1;
      block->upper[row] = upper[r] - screen->center_drift[slots[r]];
      if (!doubt) block->lower[group * screen->block_rows + row] = lower[r] + screen->group_drift[group];
      changed[changes] = row | doubt * SCREEN_UNSURE;
      changes += doubt | (block->slots[row] != slots[r]);
      block->slots[row] = slots[r];
    }
  }
  return changes;
}

static TARGET size_t screen_block(const Screen *shared_screen, const ScreenBlock *shared_block,
                                  void *scratch, uint32_t *rows) {
  /* Local copies, which the stores below cannot alias, stay in registers. */
  const Screen screen = *shared_screen;
  const ScreenBlock block = *shared_block;
  size_t length = screen.block_rows + SCREEN_SCRATCH_PADDING;
  int32_t *arrays = scratch;
  const ScreenWork work = {.screen = &screen,
                           .block = &block,
                           .reach = scratch,
                           .own_group = arrays + length,
                           .best = arrays + 2 * length,
                           .second = arrays + 3 * length,
                           .unsettled = (uint32_t *)arrays + 4 * length,
                           .batch = (uint32_t *)arrays + 5 * length};
  size_t count = list_unsettled(&work);
  if (count == 0) return 0;
  for (size_t group = 0; group < screen.groups; group++) screen_group(&work, group);
  return settle_rows(&work, count, rows);
}
