/* Precomputed distances: from rows of id, id and distance, or from a square table, to a complete
 * matrix. */
#include "core/base/union_find.h"
#include "sqlite/read/source.h"

#include <string.h>

static bool refuse_pair(Source *source, size_t a, size_t b, const char *problem) {
  return run_fail(&source->query.call->run, "the distance between ids %s and %s %s",
                  value_quote(keys_at(&source->ids, smaller_size(a, b))).text,
                  value_quote(keys_at(&source->ids, larger_size(a, b))).text, problem);
}

static bool refuse_absent_pair(Source *source, size_t a, size_t b) {
  return refuse_pair(source, a, b, "is missing; precomputed distances must cover every pair");
}

/* With too few rows, the id that has the fewest lacks a partner. That is found without the matrix,
 * which for so many ids might not even fit. */
static bool check_pair_count(Source *source) {
  Run *run = &source->query.call->run;
  size_t ids = source->ids.count;
  size_t rows = source->collector.table.rows.count;
  if ((double)rows >= (double)ids * (double)(ids - 1) / 2) return true;
  uint32_t *counts = RUN_ZEROED(run, uint32_t, ids);
  bool *partners = RUN_ZEROED(run, bool, ids);
  if (!run_ok(run)) return false;
  const LongCell *cells = source->long_cells;
  for (size_t i = 0; i < rows; i++) {
    counts[cells[i].row]++;
    counts[cells[i].feature]++;
  }
  uint32_t lonely = 0;
  for (uint32_t id = 0; id < ids; id++) lonely = counts[id] < counts[lonely] ? id : lonely;
  for (size_t i = 0; i < rows; i++)
    if (cells[i].row == lonely || cells[i].feature == lonely)
      partners[cells[i].row + cells[i].feature - lonely] = true;
  size_t other = 0;
  while (other == lonely || partners[other]) other++;
  return refuse_absent_pair(source, lonely, other);
}

typedef struct MatrixFilling {
  Source *source;
  DistanceMatrix *matrix;
  double noise; /* a distance that must be 0, or can't be less, may be this far off */
  double zero;  /* any distance up to this is 0 */
} MatrixFilling;

/* Such as 1 - cosine, distances carry the rounding error of numbers near 1, or near their largest.
 * But where all are tiny, that is their unit and no error. */
static MatrixFilling start_filling(Source *source, DistanceMatrix *matrix) {
  const Points *list = &source->collector.table.rows;
  double largest = 0;
  for (size_t i = 0; i < list->count; i++) {
    for (size_t f = 0; f < list->features; f++) {
      double distance = points_value(list, i, f);
      if (distance != MISSING) largest = larger(largest, distance);
    }
  }
  return (MatrixFilling){source, matrix, DISTANCE_NOISE * larger(largest, 1),
                         smaller(DISTANCE_NOISE / 4, 1e-9 * largest)};
}

/* The two triangles of a computed matrix may differ by rounding; the smaller is kept. */
static bool place_pair(const MatrixFilling *filling, size_t a, size_t b, double distance) {
  Source *source = filling->source;
  if (distance == MISSING) return true;
  if (distance < -filling->noise)
    return refuse_pair(source, a, b, "is negative; distances must be 0 or more");
  if (a == b)
    return distance <= filling->noise ||
           refuse_pair(source, a, a, "must be 0, as it is the same id");
  if (distance <= filling->zero) distance = 0;
  double *known = matrix_row(filling->matrix, smaller_size(a, b)) + larger_size(a, b);
  if (*known != MISSING && fabs(*known - distance) > 1e-12 * distance + filling->zero)
    return refuse_pair(source, a, b, "is given twice, with conflicting values; keep one");
  *known = smaller(*known, distance);
  return true;
}

static bool has_empty_diagonal(const Points *rows) {
  for (size_t i = 0; i < rows->count; i++) {
    double own = points_value(rows, i, i);
    if (own != MISSING && fabs(own) > DISTANCE_NOISE) return false;
  }
  return true;
}

uint32_t *columns_of_square(Run *run, const Table *table, const Keys *ids) {
  uint32_t *by_place = union_find_new(run, ids->count);
  if (has_empty_diagonal(&table->rows)) return by_place;
  uint32_t *by_name = RUN_NEW(run, uint32_t, ids->count);
  Keys names = {0};
  for (size_t f = 0; f < ids->count; f++)
    keys_find_folded(run, &names, trimmed(value_of_string(table->names[f])), true);
  for (size_t row = 0; row < ids->count && names.count == ids->count && run_ok(run); row++) {
    Quoted digits;
    by_name[row] = keys_find_folded(run, &names, spelling_of(keys_at(ids, row), &digits), false);
    if (by_name[row] == NO_KEY) return by_place;
  }
  return !run_ok(run) ? NULL : names.count == ids->count ? by_name : by_place;
}

/* `ranks` gives each id's place in the matrix. `columns` is NULL for pairs. */
static bool fill_matrix(const MatrixFilling *filling, const uint32_t *ranks,
                        const uint32_t *columns) {
  Source *source = filling->source;
  Run *run = &source->query.call->run;
  const DistanceMatrix *matrix = filling->matrix;
  const Points *list = &source->collector.table.rows;
  for (size_t a = 0; a < matrix->count && run_poll(run, matrix->count); a++)
    for (size_t b = a + 1; b < matrix->count; b++) matrix_row(matrix, a)[b] = MISSING;
  for (size_t i = 0; i < list->count && run_poll(run, 20 * list->features); i++) {
    if (!columns)
      place_pair(filling, source->long_cells[i].row, source->long_cells[i].feature,
                 points_value(list, i, 0));
    for (size_t j = 0; columns && j < list->count; j++)
      place_pair(filling, ranks[i], ranks[j], points_value(list, i, columns[j]));
  }
  for (size_t a = 0; a < matrix->count && run_poll(run, matrix->count); a++)
    for (size_t b = a + 1; b < matrix->count; b++)
      if (matrix_row(matrix, a)[b] == MISSING) return refuse_absent_pair(source, a, b);
  return matrix_mirror(run, matrix);
}

bool gather_distances(Source *source, const SpaceRules *rules, Dataset *dataset) {
  Run *run = &source->query.call->run;
  Points *list = &source->collector.table.rows;
  size_t count = source->ids.count;
  bool is_square = source->rules.layout == LAYOUT_SQUARE;
  if (!is_square && list->features != 1)
    return run_fail(run, "a distance must be one number, not a vector");
  if (is_square && list->features != count)
    return run_fail(
        run,
        "precomputed distances are rows of id, id and distance, or a square matrix of "
        "the id and a column for each row; this has %zu rows, and %zu columns after the id",
        count, list->features);
  uint32_t *columns =
      is_square ? columns_of_square(run, &source->collector.table, &source->ids) : NULL;
  uint32_t *ranks = keys_sort(run, &source->ids);
  if (!ranks) return false;
  for (size_t i = 0; i < list->count && !is_square; i++) {
    LongCell *cell = &source->long_cells[i];
    *cell = (LongCell){ranks[cell->row], ranks[cell->feature]};
  }
  *dataset = (Dataset){.space.rules = *rules,
                       .points.count = count,
                       .rows = count,
                       .point_of_row = union_find_new(run, count)};
  MatrixFilling filling = start_filling(source, &dataset->distances);
  if ((!is_square && !check_pair_count(source)) || !matrix_new(run, &dataset->distances, count) ||
      !fill_matrix(&filling, ranks, columns))
    return false;
  points_free(run, list);
  run_free(run, source->long_cells);
  return true;
}
