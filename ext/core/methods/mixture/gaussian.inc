/* The E and M steps of a Gaussian mixture, on blocks of EM_BLOCK rows stored feature by feature.
 *
 * The exponential and the logarithm are our own, and sums over rows always go through PANEL
 * partial sums, so that every instruction set gives the same bits. */

enum { ROW_VECTORS = 4, ROW_STEP = ROW_VECTORS * DOUBLE_LANES, SCATTER_TILE = 4 };

#include "core/base/series.inc"

/* exp(difference), where that is a score minus the greatest score. The clamp keeps the result far
 * above the subnormal numbers, which are slow. */
INLINE Doubles relative_density(Doubles difference) {
  return exponential(max_doubles(difference, all_doubles(-300)));
}

/* The squared lengths of ROW_STEP rows, once centred and whitened. */
INLINE void whitened_squares(const Gaussians *gaussians, size_t features, size_t component,
                             const double *rows, double *restrict centered, Doubles *squares) {
  const double *mean = gaussians->means + component * features;
  const double *whitening =
      gaussians->whitening + component * whitening_size(features, gaussians->diagonal);
  UNROLLED for (size_t v = 0; v < ROW_VECTORS; v++) squares[v] = all_doubles(0);
  for (size_t i = 0; i < features; i++) {
    Doubles sums[ROW_VECTORS];
    const double *factors = whitening + (gaussians->diagonal ? 0 : i * features);
    UNROLLED for (size_t v = 0; v < ROW_VECTORS; v++) {
      sums[v] = load_doubles(rows + i * EM_STRIDE + v * DOUBLE_LANES) - mean[i];
      if (!gaussians->diagonal) store_doubles(centered + i * ROW_STEP + v * DOUBLE_LANES, sums[v]);
      sums[v] *= factors[i];
    }
    for (size_t j = 0; j < i && !gaussians->diagonal; j++) {
      UNROLLED for (size_t v = 0; v < ROW_VECTORS; v++) sums[v] +=
          load_doubles(centered + j * ROW_STEP + v * DOUBLE_LANES) * factors[j];
    }
    UNROLLED for (size_t v = 0; v < ROW_VECTORS; v++) squares[v] += sums[v] * sums[v];
  }
}

INLINE void score_block(const Gaussians *shared, bool diagonal, const double *block, size_t rows,
                        double *scores, double *greatest, double *centered) {
  Gaussians gaussians = *shared;
  gaussians.diagonal = diagonal;
  for (size_t i = 0; i < rows; i++) greatest[i] = -INFINITY;
  for (size_t first = 0; first < rows; first += ROW_STEP) {
    for (size_t j = 0; j < gaussians.k; j++) {
      Doubles squares[ROW_VECTORS];
      whitened_squares(&gaussians, gaussians.features, j, block + first, centered, squares);
      UNROLLED for (size_t v = 0; v < ROW_VECTORS; v++) {
        size_t at = first + v * DOUBLE_LANES;
        Doubles score =
            gaussians.constants[j] - 0.5 * min_doubles(squares[v], all_doubles(GREATEST_SQUARE));
        store_doubles(scores + j * EM_BLOCK + at, score);
        store_doubles(greatest + at, max_doubles(load_doubles(greatest + at), score));
      }
    }
  }
}

/* A component is skipped if its log density is this far below the best in every row of a block. */
#define NEGLIGIBLE_SCORE (-36.0)

INLINE bool exponentiate_scores(double *scores, size_t rows, const double *greatest,
                                double *totals) {
  Doubles nearest = all_doubles(-INFINITY);
  for (size_t at = 0; at < rows; at += DOUBLE_LANES)
    nearest = max_doubles(nearest, load_doubles(scores + at) - load_doubles(greatest + at));
  if (!long_mask_bits((Longs)(nearest > NEGLIGIBLE_SCORE))) return false;
  for (size_t at = 0; at < rows; at += DOUBLE_LANES) {
    Doubles density = relative_density(load_doubles(scores + at) - load_doubles(greatest + at));
    store_doubles(scores + at, density);
    store_doubles(totals + at, load_doubles(totals + at) + density);
  }
  return true;
}

INLINE double log_likelihood(const double *greatest, const double *totals, const double *weights,
                             size_t rows) {
  Doubles sums[PANEL_VECTORS] = {{0}};
  UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
    for (size_t at = v * DOUBLE_LANES; at < rows; at += PANEL)
      sums[v] += load_doubles(weights + at) *
                 (load_doubles(greatest + at) + logarithm(load_doubles(totals + at)));
  }
  return panel_total(sums);
}

static TARGET double expect_block(const Gaussians *gaussians, const double *block, size_t rows,
                                  const double *weights, double *shares, bool *active,
                                  double *scratch) {
  double greatest[EM_BLOCK];
  double totals[EM_BLOCK] = {0};
  if (gaussians->diagonal)
    score_block(gaussians, true, block, rows, shares, greatest, scratch);
  else
    score_block(gaussians, false, block, rows, shares, greatest, scratch);
  for (size_t j = 0; j < gaussians->k; j++)
    active[j] = exponentiate_scores(shares + j * EM_BLOCK, rows, greatest, totals);
  double likelihood = log_likelihood(greatest, totals, weights, rows);
  for (size_t at = 0; at < rows; at += DOUBLE_LANES)
    store_doubles(totals + at, load_doubles(weights + at) / load_doubles(totals + at));
  for (size_t j = 0; j < gaussians->k; j++)
    for (size_t i = 0; i < rows && active[j]; i += DOUBLE_LANES)
      store_doubles(shares + j * EM_BLOCK + i,
                    load_doubles(shares + j * EM_BLOCK + i) * load_doubles(totals + i));
  return likelihood;
}

INLINE void add_products(const double *weighted, const double *centered, size_t rows, size_t count,
                         double *out) {
  Doubles sums[SCATTER_TILE][PANEL_VECTORS] = {{{0}}};
  for (size_t first = 0; first < rows; first += PANEL) {
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
      Doubles factor = load_doubles(weighted + first + v * DOUBLE_LANES);
      UNROLLED for (size_t t = 0; t < count; t++) sums[t][v] +=
          factor * load_doubles(centered + t * EM_STRIDE + first + v * DOUBLE_LANES);
    }
  }
  UNROLLED for (size_t t = 0; t < count; t++) out[t] += panel_total(sums[t]);
}

/* Adds Σ share·(x − center) and Σ share·(x − center)² for one feature. Unless `centered` is NULL,
 * also writes x − center to it, and share·(x − center) to `weighted`. */
INLINE void add_feature(const double *column, size_t rows, const double *shares, double center,
                        double *sum, double *square, double *centered, double *weighted) {
  Doubles sums[2][PANEL_VECTORS] = {{{0}}};
  Doubles squares[2][PANEL_VECTORS] = {{{0}}};
  for (size_t first = 0; first < rows; first += 2 * PANEL) {
    UNROLLED for (size_t v = 0; v < 2 * PANEL_VECTORS; v++) {
      size_t at = first + v * DOUBLE_LANES;
      Doubles difference = load_doubles(column + at) - center;
      Doubles part = load_doubles(shares + at) * difference;
      sums[v / PANEL_VECTORS][v % PANEL_VECTORS] += part;
      squares[v / PANEL_VECTORS][v % PANEL_VECTORS] += part * difference;
      if (!centered) continue;
      store_doubles(centered + at, difference);
      store_doubles(weighted + at, part);
    }
  }
  UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
    sums[0][v] += sums[1][v];
    squares[0][v] += squares[1][v];
  }
  *sum += panel_total(sums[0]);
  *square += panel_total(squares[0]);
}

/* A feature at a time, so that it stays in the cache while the next block's is fetched. */
INLINE void accumulate_diagonals(const Accumulation *target, const double *block, size_t rows,
                                 const double *shares, const bool *active) {
  size_t features = target->features;
  for (size_t f = 0; f < features; f++) {
    for (size_t at = 0; at < rows; at += PANEL)
      __builtin_prefetch(block + (features + f) * EM_STRIDE + at, 0, 2);
    for (size_t j = 0; j < target->k; j++) {
      double *sum = target->statistics + j * target->stride + 1 + f;
      if (active[j])
        add_feature(block + f * EM_STRIDE, rows, shares + j * EM_BLOCK,
                    target->centers[j * features + f], sum, sum + features, NULL, NULL);
    }
  }
}

INLINE void accumulate_scatter(const double *block, size_t rows, size_t features,
                               const double *shares, const double *center, double *sums,
                               double *centered) {
  double weighted[EM_BLOCK];
  for (size_t i = 0; i < features; i++) {
    double *products = sums + features + i * features;
    add_feature(block + i * EM_STRIDE, rows, shares, center[i], sums + i, products + i,
                centered + i * EM_STRIDE, weighted);
    size_t j = 0;
    for (; j + SCATTER_TILE <= i; j += SCATTER_TILE)
      add_products(weighted, centered + j * EM_STRIDE, rows, SCATTER_TILE, products + j);
    if (j + 2 <= i) add_products(weighted, centered + j * EM_STRIDE, rows, 2, products + j);
    if (i % 2) add_products(weighted, centered + (i - 1) * EM_STRIDE, rows, 1, products + i - 1);
  }
}

static TARGET void accumulate_block(const Accumulation *target, const double *block, size_t rows,
                                    const double *shares, const bool *active, double *scratch) {
  size_t features = target->features;
  for (size_t j = 0; j < target->k; j++) {
    if (!active[j]) continue;
    double *statistics = target->statistics + j * target->stride;
    Doubles total[PANEL_VECTORS] = {{0}};
    for (size_t first = 0; first < rows; first += PANEL) {
      UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) total[v] +=
          load_doubles(shares + j * EM_BLOCK + first + v * DOUBLE_LANES);
    }
    statistics[0] += panel_total(total);
    if (!target->diagonal)
      accumulate_scatter(block, rows, features, shares + j * EM_BLOCK,
                         target->centers + j * features, statistics + 1, scratch);
  }
  if (target->diagonal) accumulate_diagonals(target, block, rows, shares, active);
}

/* Each component's weighted log density at one row, with one component per lane. */
static TARGET void score_row(const GaussianPanels *panels, const double *row, double *scores,
                             double *centered) {
  size_t features = panels->means.features;
  size_t size = whitening_size(features, panels->diagonal);
  for (size_t first = 0; first < panels->means.count; first += PANEL) {
    const double *means = panels->means.values + first * features;
    const double *whitening = panels->whitening.values + first * size;
    Doubles squares[PANEL_VECTORS] = {{0}};
    for (size_t i = 0; i < features; i++) {
      const double *factors = whitening + (panels->diagonal ? 0 : i * features * PANEL);
      UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
        size_t lane = v * DOUBLE_LANES;
        Doubles sum = row[i] - load_doubles(means + i * PANEL + lane);
        store_doubles(centered + i * PANEL + lane, sum);
        sum *= load_doubles(factors + i * PANEL + lane);
        for (size_t j = 0; j < i && !panels->diagonal; j++)
          sum +=
              load_doubles(centered + j * PANEL + lane) * load_doubles(factors + j * PANEL + lane);
        squares[v] += sum * sum;
      }
    }
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++)
        store_doubles(scores + first + v * DOUBLE_LANES,
                      load_doubles(panels->constants + first + v * DOUBLE_LANES) -
                          0.5 * min_doubles(squares[v], all_doubles(GREATEST_SQUARE)));
  }
}

/* Turns scores into densities relative to the greatest. */
static TARGET void exponentiate_row(double *scores, size_t count, double greatest) {
  for (size_t at = 0; at < count; at += DOUBLE_LANES) {
    Doubles below = load_doubles(scores + at) - greatest;
    store_doubles(scores + at, (Doubles)((Longs)relative_density(below) & (Longs)(below > -300)));
  }
}
