/* Every kernel, for the instruction set whose shim precedes this file. */
#include "core/simd/distance.inc"
#include "core/simd/rows.inc"

#include "core/simd/codes.inc"
#include "core/simd/gaussian.inc"
#include "core/simd/grid.inc"
#include "core/simd/handful.inc"
#include "core/simd/screen_centers.inc"
#include "core/simd/screen_groups.inc"
#include "core/simd/sift.inc"
#include "core/simd/square.inc"
#include "core/simd/swaps.inc"
#include "core/simd/tiles.inc"

#define KERNEL_TABLE(set_name)                                                                     \
  {                                                                                                \
    .name = (set_name), .widen = widen_row, .rescale = rescale_row, .add_row = add_row,            \
    .distances = panel_distances, .nearest = nearest_in_panels, .label_columns = label_columns,    \
    .add_exactly = add_exactly, .moment_terms = moment_terms, .fold_distances = fold_distances,    \
    .sift_columns = sift_columns, .sift_codes = sift_codes, .expect = expect_block,                \
    .accumulate = accumulate_block, .score_row = score_row, .exponentiate_row = exponentiate_row,  \
    .add_gains = add_gains, .encode = encode_row, .screen_by_groups = screen_by_groups,            \
    .screen_by_centers = screen_by_centers, .index_of_least = index_of_least,                      \
    .blend_rows = blend_rows, .divide_by_reaches = divide_by_reaches,                              \
    .decode_floats = decode_floats, .least_of_bits = least_of_bits,                                \
    .sift_distances = sift_distances, .add_scaled = add_scaled,                                    \
    .appraise_cluster = appraise_cluster, .least_of_rows = least_of_rows, .narrow = narrow_row,    \
    .rank_rows = rank_rows, .total_of_least = total_of_least, .add_capped = add_capped,            \
    .add_up_rows = add_up_rows, .least_offer = least_offer, .search_handful = search_handful,      \
    .tile_distances = tile_distances, .nearest_to_tile = nearest_to_tile,                          \
    .measure_pairs = measure_pairs, .transpose_rows = transpose_rows, .bound_rows = bound_rows,    \
    .key_rows = key_rows, .sum_rows = sum_rows, .add_sums = add_sums, .divide_sums = divide_sums   \
  }
