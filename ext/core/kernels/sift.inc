/* Sifting a leaf of rows for the neighbours of one row. */

INLINE uint64_t first_bits(uint64_t bits, size_t count) {
  return count < 64 ? bits & (((uint64_t)1 << count) - 1) : bits;
}

INLINE uint64_t other_labels(const uint32_t *labels, size_t count, uint32_t label) {
  uint64_t bits = 0;
  for (size_t i = 0; i < count; i += LANES)
    bits |= (uint64_t)mask_bits(load_ints(labels + i) != (int32_t)label) << i;
  return first_bits(bits, count);
}

INLINE uint64_t sift_columns_of(const Columns *columns, size_t first, size_t count,
                                const double *row, const Sieve *sieve, const double *reaches,
                                double *distances, Norm norm) {
  uint64_t bits = 0;
  Doubles base = all_doubles(sieve->base);
  Doubles slope = all_doubles(sieve->slope);
  size_t stride = columns->stride;
  size_t features = columns->features;
  const double *values = columns->values + first;
  for (size_t i = 0; i < count; i += PANEL) {
    Partial partials[PANEL_VECTORS] = {{{0}, {0}}};
    for (size_t f = 0; f < features; f++) {
      UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) partials[v] = add_feature_to(
          partials[v], load_doubles(values + f * stride + i + v * DOUBLE_LANES) - row[f], norm);
    }
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
      size_t at = i + v * DOUBLE_LANES;
      Doubles distance = finish_distance(partials[v], norm);
      store_doubles(distances + at, distance);
      bits |=
          (uint64_t)long_mask_bits((Longs)(distance <= base + slope * load_doubles(reaches + at)))
          << at;
    }
  }
  return bits;
}

static TARGET uint64_t sift_columns(const Columns *columns, size_t first, size_t count,
                                    const double *row, Norm norm, const Sieve *sieve,
                                    const uint32_t *labels, const double *reaches,
                                    double *distances) {
  uint64_t bits =
      WITH_NORM(norm, sift_columns_of, columns, first, count, row, sieve, reaches, distances);
  return labels ? bits & other_labels(labels, count, sieve->label) : first_bits(bits, count);
}

static TARGET size_t least_of_bits(const double *distances, uint64_t bits) {
  Longs lane_bits = {0};
  UNROLLED for (size_t lane = 0; lane < DOUBLE_LANES; lane++) lane_bits[lane] = 1 << lane;
  Doubles least = all_doubles(INFINITY);
  size_t count = 64 - (size_t)__builtin_clzll(bits);
  for (size_t i = 0; i < count; i += DOUBLE_LANES) {
    Longs absent = (Longs)((lane_bits & (int64_t)(bits >> i)) == 0);
    least = min_doubles(least,
                        select_doubles(absent, all_doubles(INFINITY), load_doubles(distances + i)));
  }
  double value = least[0];
  UNROLLED for (size_t lane = 1; lane < DOUBLE_LANES; lane++) value = smaller(value, least[lane]);
  uint64_t equal = 0;
  for (size_t i = 0; i < count; i += DOUBLE_LANES)
    equal |= (uint64_t)long_mask_bits((Longs)(load_doubles(distances + i) == value)) << i;
  return (size_t)__builtin_ctzll(equal & bits);
}

static TARGET uint64_t sift_distances(const double *distances, size_t count, const Sieve *sieve,
                                      const double *reaches) {
  uint64_t bits = 0;
  for (size_t i = 0; i < count; i += DOUBLE_LANES)
    bits |=
        (uint64_t)long_mask_bits((Longs)(load_doubles(distances + i) <=
                                         sieve->base + sieve->slope * load_doubles(reaches + i)))
        << i;
  return bits;
}

INLINE float sieve_limit(const Sieve *sieve, double reach) {
  return (float)larger(smaller(sieve->base + sieve->slope * reach, 1e38), -1e38);
}

static TARGET uint64_t sift_codes(const int32_t *block, size_t pairs, const Code *code,
                                  const Sieve *sieve, const uint32_t *labels, const double *reaches,
                                  double greatest_reach) {
  enum { VECTORS = BLOCK_ROWS / LANES };
  Ints dots[VECTORS] = {{0}};
  for (size_t pair = 0; pair < pairs; pair++) {
    int32_t values;
    memcpy(&values, code->values + 2 * pair, sizeof values);
    const int32_t *words = block + (CODE_HEADER_WORDS + pair) * BLOCK_ROWS;
    UNROLLED for (size_t v = 0; v < VECTORS; v++) dots[v] +=
        multiply_pairs(load_ints(words + v * LANES), all_ints(values));
  }
  Floats distances[VECTORS];
  Ints least = all_ints(INT32_MAX);
  UNROLLED for (size_t v = 0; v < VECTORS; v++) {
    distances[v] = multiply_add(__builtin_convertvector(dots[v], Floats),
                                (Floats)load_ints(block + v * LANES) * (-2 * code->step),
                                (Floats)load_ints(block + BLOCK_ROWS + v * LANES) + code->square);
    least = min_ints(least, (Ints)distances[v]);
  }
  /* Integers order negative floats backwards, so those always go on to the full test. */
  if (!mask_bits(((Floats)least <= sieve_limit(sieve, greatest_reach)) | (least < 0))) return 0;
  float limits[BLOCK_ROWS];
  for (size_t i = 0; i < BLOCK_ROWS; i++) limits[i] = sieve_limit(sieve, reaches[i]);
  uint64_t bits = 0;
  UNROLLED for (size_t v = 0; v < VECTORS; v++) bits |=
      (uint64_t)mask_bits(distances[v] <= load_floats(limits + v * LANES)) << v * LANES;
  return bits & other_labels(labels, BLOCK_ROWS, sieve->label);
}
