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

static TARGET void blend_rows(Blend blend, double *restrict row, const double *restrict other,
                              size_t count, bool row_is_near) {
  for (size_t i = 0; i < count; i++)
    row[i] = row_is_near ? blended(blend, row[i], other[i]) : blended(blend, other[i], row[i]);
}

static TARGET void divide_by_reaches(const double *restrict row, const double *restrict reaches,
                                     double reach, size_t count, double *restrict out) {
  for (size_t i = 0; i < count; i++) out[i] = row[i] / (reach + reaches[i]);
}

static TARGET void add_scaled(double *restrict totals, const double *restrict row, size_t count,
                              double factor) {
  for (size_t i = 0; i < count; i++) totals[i] += factor * row[i];
}

INLINE void appraise_cluster_as(PairedCluster cluster, bool spherical, const double *restrict sums,
                                const double *restrict weights, size_t count,
                                double *restrict losses) {
  for (size_t i = 0; i < count; i++)
    losses[i] = paired_with(cluster, weights[i], sums[i], spherical).cost - cluster.cost;
}

static TARGET void appraise_cluster(PairedCluster cluster, bool spherical, const double *sums,
                                    const double *weights, size_t count, double *losses) {
  if (spherical)
    appraise_cluster_as(cluster, true, sums, weights, count, losses);
  else
    appraise_cluster_as(cluster, false, sums, weights, count, losses);
}

static TARGET void least_of_rows(const double *restrict rows, size_t k, size_t width,
                                 double *restrict least) {
  for (size_t i = 0; i < width; i += PANEL) {
    UNROLLED for (size_t at = i; at < i + PANEL; at += DOUBLE_LANES) {
      Doubles values = load_doubles(rows + at);
      for (size_t j = 1; j < k; j++)
        values = min_doubles(values, load_doubles(rows + j * width + at));
      store_doubles(least + at, values);
    }
  }
}
