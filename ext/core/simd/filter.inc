/* Applies a RadiusFilter to a block of rows, to find candidate neighbours of one query row. */

INLINE uint64_t first_bits(uint64_t bits, size_t count) {
  return count < 64 ? bits & (((uint64_t)1 << count) - 1) : bits;
}

INLINE uint64_t other_labels(const uint32_t *labels, size_t count, uint32_t label) {
  uint64_t bits = 0;
  for (size_t i = 0; i < count; i += LANES)
    bits |= (uint64_t)mask_bits(load_ints(labels + i) != (int32_t)label) << i;
  return first_bits(bits, count);
}

INLINE uint64_t filter_vector(Doubles distances, const RadiusFilter *filter,
                              const double *radius_terms) {
  return long_mask_bits(
      (Longs)(distances <= filter->base + filter->slope * load_doubles(radius_terms)));
}

INLINE uint64_t filter_vectors(const Columns *columns, size_t first, size_t vectors,
                               const double *row, const RadiusFilter *filter,
                               const double *radius_terms, double *distances, Norm norm) {
  Doubles sums[BUSY_VECTORS];
  measure_vectors(columns->values + first, columns->features, columns->stride, PANEL, vectors, row,
                  norm, sums);
  uint64_t bits = 0;
  UNROLLED for (size_t v = 0; v < vectors; v++) {
    store_doubles(distances + v * DOUBLE_LANES, sums[v]);
    bits |= filter_vector(sums[v], filter, radius_terms + v * DOUBLE_LANES) << v * DOUBLE_LANES;
  }
  return bits;
}

INLINE uint64_t filter_columns_of(Columns columns, size_t first, size_t count, const double *row,
                                  RadiusFilter filter, const double *radius_terms,
                                  double *distances, Norm norm) {
  enum { STEP = BUSY_VECTORS * DOUBLE_LANES };
  uint64_t bits = 0;
  size_t i = 0;
  for (; norm != NORM_GOWER && i + STEP <= whole_panels(count); i += STEP)
    bits |= filter_vectors(&columns, first + i, BUSY_VECTORS, row, &filter, radius_terms + i,
                           distances + i, norm)
            << i;
  for (; i < count; i += PANEL)
    bits |= filter_vectors(&columns, first + i, PANEL_VECTORS, row, &filter, radius_terms + i,
                           distances + i, norm)
            << i;
  return bits;
}

static TARGET uint64_t filter_columns(const Columns *columns, size_t first, size_t count,
                                      const double *row, Norm norm, const RadiusFilter *filter,
                                      const uint32_t *labels, const double *radius_terms,
                                      double *distances) {
  uint64_t bits = WITH_NORM(norm, filter_columns_of, *columns, first, count, row, *filter,
                            radius_terms, distances);
  return labels ? bits & other_labels(labels, count, filter->label) : first_bits(bits, count);
}

static TARGET Filtered filter_quantized(const QuantizedBlock *block, const QuantizedRow *quantized,
                                        const RadiusFilter *filter) {
  enum { VECTORS = BLOCK_ROWS / LANES };
  Ints dots[VECTORS] = {{0}};
  for (size_t pair = 0; pair < block->pairs; pair++) {
    int32_t values;
    memcpy(&values, quantized->values + 2 * pair, sizeof values);
    const int32_t *words = block->words + (QUANTIZED_HEADER_WORDS + pair) * BLOCK_ROWS;
    UNROLLED for (size_t v = 0; v < VECTORS; v++) dots[v] +=
        multiply_pairs(load_ints(words + v * LANES), all_ints(values));
  }
  Floats distances[VECTORS];
  Ints least = all_ints(INT32_MAX);
  UNROLLED for (size_t v = 0; v < VECTORS; v++) {
    distances[v] =
        multiply_add(__builtin_convertvector(dots[v], Floats),
                     (Floats)load_ints(block->words + v * LANES) * (-2 * quantized->step),
                     (Floats)load_ints(block->words + BLOCK_ROWS + v * LANES) + quantized->square);
    least = min_ints(least, (Ints)distances[v]);
  }
  /* Rejects the whole block if its least distance exceeds the largest radius. The minimum was taken
   * on the floats' bits, which order negative values backwards, so those get the full test. */
  float widest = (float)(filter->base + filter->slope * block->greatest_radius_term);
  if (!mask_bits(~((Floats)least > widest) | (least < 0))) return (Filtered){0, 0};
  float limits[BLOCK_ROWS];
  for (size_t i = 0; i < BLOCK_ROWS && filter->slope != 0; i++)
    limits[i] = (float)(filter->base + filter->slope * block->radius_terms[i]);
  uint64_t bits = 0;
  least = all_ints(INT32_MAX);
  UNROLLED for (size_t v = 0; v < VECTORS; v++) {
    Floats limit = filter->slope != 0 ? load_floats(limits + v * LANES) : all_floats(widest);
    Ints passes = ~(distances[v] > limit) & (distances[v] < REMOVED_SQUARE / 2) &
                  (load_ints(block->labels + v * LANES) != (int32_t)filter->label);
    Ints keys = ((Ints)distances[v] & -BLOCK_ROWS) | (lane_numbers() + (int32_t)(v * LANES));
    least = min_ints(least, select_ints(passes, keys, all_ints(INT32_MAX)));
    bits |= (uint64_t)mask_bits(passes) << v * LANES;
  }
  return (Filtered){bits, (size_t)(least_lane(least) & (BLOCK_ROWS - 1))};
}
