/* The table of shared kernels. This file is compiled once for each instruction set. */
#include "core/simd/kernels.h"

#include "core/simd/target.inc"

#ifdef KERNEL_TABLE
#include "core/simd/distance.inc"
#include "core/simd/filter.inc"
#include "core/simd/matrix_rows.inc"
#include "core/simd/morton.inc"
#include "core/simd/quantize.inc"
#include "core/simd/rows.inc"
#include "core/simd/tiles.inc"

const Kernels KERNEL_TABLE(kernels) = {.name = SET_NAME,
                                       .set = KERNEL_TABLE(SET),
                                       .widen = widen_row,
                                       .narrow = narrow_row,
                                       .rescale = rescale_row,
                                       .add_row = add_row,
                                       .distances = panel_distances,
                                       .nearest = nearest_in_panels,
                                       .add_exactly = add_exactly,
                                       .moment_terms = moment_terms,
                                       .fold_distances = fold_distances,
                                       .filter_columns = filter_columns,
                                       .filter_quantized = filter_quantized,
                                       .quantize = quantize_row,
                                       .index_of_least = index_of_least,
                                       .ward_costs = ward_costs,
                                       .decode_floats = decode_floats,
                                       .tile_distances = tile_distances,
                                       .nearest_to_tile = nearest_to_tile,
                                       .measure_pairs = measure_pairs,
                                       .transpose_rows = transpose_rows,
                                       .bound_rows = bound_rows,
                                       .key_rows = key_rows,
                                       .divide_sums = divide_sums};
#endif
