/* The kernels of kernels.h, compiled once for each instruction set. */
#include "core/methods/medoids/kernels.h"

#include "core/simd/target.inc"

#ifdef KERNEL_TABLE

static TARGET void rank_rows(const double *rows, size_t k, size_t width, const Ranking *ranking) {
  for (size_t i = 0; i < width; i += DOUBLE_LANES) {
    LaneLeaders leaders = no_lane_leaders();
    for (size_t j = 0; j < k; j++) {
      Doubles distances = load_doubles(rows + j * width + i);
      rank_lanes(&distances, 1, j, &leaders);
    }
    HalfInts indexes = __builtin_convertvector(leaders.start, HalfInts);
    store_doubles(ranking->nearest + i, leaders.best);
    store_doubles(ranking->second + i, leaders.second);
    memcpy(ranking->indexes + i, &indexes, sizeof indexes);
  }
}

static TARGET double total_of_least(const double *row, const double *other, const double *weights,
                                    size_t count) {
  Doubles sums[PANEL_VECTORS] = {{0}};
  size_t i = 0;
  for (; i + PANEL <= count; i += PANEL) {
    UNROLLED for (size_t v = 0; v < PANEL_VECTORS; v++) {
      size_t at = i + v * DOUBLE_LANES;
      Doubles least = min_doubles(load_doubles(row + at), load_doubles(other + at));
      sums[v] += weights ? load_doubles(weights + at) * least : least;
    }
  }
  double total = panel_total(sums);
  for (; i < count; i++) total += (weights ? weights[i] : 1) * smaller(row[i], other[i]);
  return total;
}

const MedoidKernels KERNEL_TABLE(medoid_kernels) = {rank_rows, total_of_least};
#endif
