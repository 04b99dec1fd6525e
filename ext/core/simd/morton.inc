/* Bounding boxes and Morton keys of rows, for the canonical order in data/order.c. */

static TARGET void bound_rows(const double *const *rows, size_t features, double *box) {
  for (size_t f = 0; features < DOUBLE_LANES && f < features; f++) {
    double least = box[f];
    double greatest = box[features + f];
    UNROLLED for (size_t i = 0; i < KEY_BATCH; i++) {
      least = smaller(least, rows[i][f]);
      greatest = larger(greatest, rows[i][f] < INFINITY ? rows[i][f] : -INFINITY);
    }
    box[f] = least;
    box[features + f] = greatest;
  }
  for (size_t next = 0; features >= DOUBLE_LANES && next < features; next += DOUBLE_LANES) {
    size_t f = smaller_size(next, features - DOUBLE_LANES);
    Doubles least = load_doubles(box + f);
    Doubles greatest = load_doubles(box + features + f);
    UNROLLED for (size_t i = 0; i < KEY_BATCH; i++) {
      Doubles values = load_doubles(rows[i] + f);
      Longs flipped_sign = (Longs)(values == (double)INFINITY) & INT64_MIN;
      least = min_doubles(least, values);
      greatest = max_doubles(greatest, (Doubles)((Longs)values ^ flipped_sign));
    }
    store_doubles(box + f, least);
    store_doubles(box + features + f, greatest);
  }
}

static TARGET void key_rows(const MortonKey *morton, const double *const *rows, uint32_t *keys) {
  int32_t cells[KEY_FEATURES][KEY_BATCH];
  for (uint32_t left = morton->used; left; left &= left - 1) {
    size_t f = (size_t)__builtin_ctz(left);
    UNROLLED for (size_t first = 0; first < KEY_BATCH; first += DOUBLE_LANES) {
      Doubles values = {0};
      UNROLLED for (size_t i = 0; i < DOUBLE_LANES; i++) values[i] = rows[first + i][f];
      values =
          (min_doubles(values, all_doubles(LARGEST_VALUE)) - morton->origin[f]) * morton->scale[f];
      HalfInts whole =
          __builtin_convertvector(min_doubles(values, all_doubles(INT32_MAX)), HalfInts);
      memcpy(cells[f] + first, &whole, sizeof whole);
    }
  }
  Ints bits[KEY_BATCH / LANES] = {{0}};
  for (unsigned bit = 0; bit < morton->bits; bit++) {
    UNROLLED for (size_t v = 0; v < KEY_BATCH / LANES; v++) bits[v] +=
        bits[v] +
        (load_ints(cells[morton->bit_feature[bit]] + v * LANES) >> morton->bit_shift[bit] & 1);
  }
  memcpy(keys, bits, sizeof bits);
}
