/* The kernels of kernels.h, compiled once for each instruction set. */
#include "core/methods/kmeans/kernels.h"

#include "core/simd/target.inc"

#ifdef KERNEL_TABLE
#include "core/methods/kmeans/screen_bounds.inc"

#include "core/methods/kmeans/screen_centers.inc"
#include "core/methods/kmeans/screen_groups.inc"
#include "core/methods/kmeans/tiny.inc"

static TARGET void add_gains(const Panels *panel, const Tile *tile, Norm norm,
                             const double *distances, double *gains, uint8_t *takers) {
  const double *rows[TILE_ROWS];
  Doubles sums[TILE_ROWS][PANEL_VECTORS];
  spread_tile(tile, rows);
  if (norm == NORM_MANHATTAN)
    measure_tile_by(panel, 0, PANEL_VECTORS, rows, sums, NORM_MANHATTAN);
  else
    measure_tile_by(panel, 0, PANEL_VECTORS, rows, sums, NORM_SQUARED);
  UNROLLED for (size_t r = 0; r < TILE_ROWS; r++) {
    if (r >= tile->count) break;
    uint32_t bits = 0;
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
      double *lanes = gains + v * DOUBLE_LANES;
      Doubles gain = max_doubles(distances[r] - sums[r][v], all_doubles(0));
      store_doubles(lanes, load_doubles(lanes) + tile->weights[r] * gain);
      bits |= long_mask_bits((Longs)(sums[r][v] < distances[r])) << v * DOUBLE_LANES;
    }
    takers[r] = (uint8_t)bits;
  }
}

static TARGET void label_columns(const Columns *columns, size_t first, size_t count,
                                 const double *centers, const uint32_t *candidates,
                                 size_t candidate_count, uint32_t *labels) {
  size_t features = columns->features;
  for (size_t i = 0; i < count; i += PANEL) {
    const double *values = columns->values + first + i;
    Doubles best[PANEL_VECTORS];
    Longs label[PANEL_VECTORS] = {{0}};
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) best[v] = all_doubles(INFINITY);
    for (size_t c = 0; c < candidate_count; c++) {
      const double *center = centers + candidates[c] * features;
      UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
        Doubles difference = load_doubles(values + v * DOUBLE_LANES) - center[0];
        Doubles sum = difference * difference;
        for (size_t f = 1; f < features; f++) {
          difference = load_doubles(values + f * columns->stride + v * DOUBLE_LANES) - center[f];
          sum = add_difference(sum, difference, NORM_SQUARED);
        }
        label[v] = select_longs((Longs)(sum < best[v]), (Longs){0} + candidates[c], label[v]);
        best[v] = min_doubles(best[v], sum);
      }
    }
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
      HalfInts narrow = __builtin_convertvector(label[v], HalfInts);
      memcpy(labels + i + v * DOUBLE_LANES, &narrow, sizeof narrow);
    }
  }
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

const KmeansKernels KERNEL_TABLE(kmeans_kernels) = {
    add_gains,  label_columns,    solve_tiny,       least_of_rows,
    add_scaled, appraise_cluster, screen_by_groups, screen_by_centers};
#endif
