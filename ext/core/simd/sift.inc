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

INLINE uint64_t sift_vector(Doubles distances, const Sieve *sieve, const double *reaches) {
  return long_mask_bits((Longs)(distances <= sieve->base + sieve->slope * load_doubles(reaches)));
}

INLINE uint64_t sift_vectors(const Columns *columns, size_t first, size_t vectors,
                             const double *row, const Sieve *sieve, const double *reaches,
                             double *distances, Norm norm) {
  Doubles sums[BUSY_VECTORS];
  measure_vectors(columns->values + first, columns->features, columns->stride, PANEL, vectors, row,
                  norm, sums);
  uint64_t bits = 0;
  UNROLLED for (size_t v = 0; v < vectors; v++) {
    store_doubles(distances + v * DOUBLE_LANES, sums[v]);
    bits |= sift_vector(sums[v], sieve, reaches + v * DOUBLE_LANES) << v * DOUBLE_LANES;
  }
  return bits;
}

INLINE uint64_t sift_columns_of(Columns columns, size_t first, size_t count, const double *row,
                                Sieve sieve, const double *reaches, double *distances, Norm norm) {
  enum { STEP = BUSY_VECTORS * DOUBLE_LANES };
  uint64_t bits = 0;
  size_t i = 0;
  for (; norm != NORM_GOWER && i + STEP <= whole_panels(count); i += STEP)
    bits |= sift_vectors(&columns, first + i, BUSY_VECTORS, row, &sieve, reaches + i, distances + i,
                         norm)
            << i;
  for (; i < count; i += PANEL)
    bits |= sift_vectors(&columns, first + i, PANEL_VECTORS, row, &sieve, reaches + i,
                         distances + i, norm)
            << i;
  return bits;
}

static TARGET uint64_t sift_columns(const Columns *columns, size_t first, size_t count,
                                    const double *row, Norm norm, const Sieve *sieve,
                                    const uint32_t *labels, const double *reaches,
                                    double *distances) {
  uint64_t bits =
      WITH_NORM(norm, sift_columns_of, *columns, first, count, row, *sieve, reaches, distances);
  return labels ? bits & other_labels(labels, count, sieve->label) : first_bits(bits, count);
}

static TARGET Sifted sift_codes(const CodeBlock *block, const Code *code, const Sieve *sieve) {
  enum { VECTORS = BLOCK_ROWS / LANES };
  Ints dots[VECTORS] = {{0}};
  for (size_t pair = 0; pair < block->pairs; pair++) {
    int32_t values;
    memcpy(&values, code->values + 2 * pair, sizeof values);
    const int32_t *words = block->words + (CODE_HEADER_WORDS + pair) * BLOCK_ROWS;
    UNROLLED for (size_t v = 0; v < VECTORS; v++) dots[v] +=
        multiply_pairs(load_ints(words + v * LANES), all_ints(values));
  }
  Floats distances[VECTORS];
  Ints least = all_ints(INT32_MAX);
  UNROLLED for (size_t v = 0; v < VECTORS; v++) {
    distances[v] =
        multiply_add(__builtin_convertvector(dots[v], Floats),
                     (Floats)load_ints(block->words + v * LANES) * (-2 * code->step),
                     (Floats)load_ints(block->words + BLOCK_ROWS + v * LANES) + code->square);
    least = min_ints(least, (Ints)distances[v]);
  }
  /* Integers order negative floats backwards, so those always go on to the full test. */
  float widest = (float)(sieve->base + sieve->slope * block->greatest_reach);
  if (!mask_bits(~((Floats)least > widest) | (least < 0))) return (Sifted){0, 0};
  float limits[BLOCK_ROWS];
  for (size_t i = 0; i < BLOCK_ROWS && sieve->slope != 0; i++)
    limits[i] = (float)(sieve->base + sieve->slope * block->reaches[i]);
  uint64_t bits = 0;
  least = all_ints(INT32_MAX);
  UNROLLED for (size_t v = 0; v < VECTORS; v++) {
    Floats limit = sieve->slope != 0 ? load_floats(limits + v * LANES) : all_floats(widest);
    Ints passes = ~(distances[v] > limit) & (distances[v] < REMOVED_SQUARE / 2) &
                  (load_ints(block->labels + v * LANES) != (int32_t)sieve->label);
    Ints keys = ((Ints)distances[v] & -BLOCK_ROWS) | (lane_numbers() + (int32_t)(v * LANES));
    least = min_ints(least, select_ints(passes, keys, all_ints(INT32_MAX)));
    bits |= (uint64_t)mask_bits(passes) << v * LANES;
  }
  return (Sifted){bits, (size_t)(least_lane(least) & (BLOCK_ROWS - 1))};
}
