/* Loops along one row of a matrix of distances. */

static TARGET size_t index_of_least(const double *values, size_t count) {
  enum { CHAINS = 2 * PANEL_VECTORS };
  Doubles least[CHAINS];
  UNROLLED for (size_t v = 0; v < CHAINS; v++) least[v] =
      load_doubles(values + v % PANEL_VECTORS * DOUBLE_LANES);
  for (size_t i = count % (2 * PANEL); i < count; i += 2 * PANEL) {
    UNROLLED for (size_t v = 0; v < CHAINS; v++) least[v] =
        min_doubles(least[v], load_doubles(values + i + v * DOUBLE_LANES));
  }
  UNROLLED for (size_t v = 1; v < CHAINS; v++) least[0] = min_doubles(least[0], least[v]);
  double value = least[0][0];
  UNROLLED for (size_t lane = 1; lane < DOUBLE_LANES; lane++) value =
      smaller(value, least[0][lane]);
  for (size_t i = 0; i < count; i += PANEL) {
    uint32_t bits = 0;
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) bits |=
        long_mask_bits((Longs)(load_doubles(values + i + v * DOUBLE_LANES) == value))
        << v * DOUBLE_LANES;
    if (bits) return i + (size_t)__builtin_ctz(bits);
  }
  return 0;
}

static TARGET void ward_costs(const double *restrict row, const double *restrict inverse_weights,
                              double inverse_weight, size_t count, double *restrict out) {
  for (size_t i = 0; i < count; i++) out[i] = row[i] / (inverse_weight + inverse_weights[i]);
}
