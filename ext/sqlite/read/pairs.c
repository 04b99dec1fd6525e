/* From rows of id, id and distance to a complete matrix. */
#include "core/base/forest.h"
#include "sqlite/read/source.h"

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

/* The two triangles of a computed matrix may differ by rounding; the smaller is kept. */
static bool place_pair(Source *source, size_t index, const Square *matrix) {
  LongCell cell = source->long_cells[index];
  double distance = points_value(&source->collector.table.rows, index, 0);
  if (distance == MISSING) return true;
  if (distance < 0)
    return refuse_pair(source, cell.row, cell.feature, "is negative; distances must be 0 or more");
  if (cell.row == cell.feature)
    return distance == 0 ||
           refuse_pair(source, cell.row, cell.row, "must be 0, as it is the same id");
  double *known = square_row(matrix, smaller_size(cell.row, cell.feature)) +
                  larger_size(cell.row, cell.feature);
  if (*known != MISSING && fabs(*known - distance) > 1e-12 * distance)
    return refuse_pair(source, cell.row, cell.feature,
                       "is given twice, with conflicting values; keep one");
  *known = smaller(*known, distance);
  return true;
}

static bool fill_matrix(Source *source, const Square *matrix) {
  Run *run = &source->query.call->run;
  for (size_t a = 0; a < matrix->count && run_poll(run, matrix->count); a++)
    for (size_t b = a + 1; b < matrix->count; b++) square_row(matrix, a)[b] = MISSING;
  for (size_t i = 0; i < source->collector.table.rows.count && run_poll(run, 20); i++)
    place_pair(source, i, matrix);
  for (size_t a = 0; a < matrix->count && run_poll(run, matrix->count); a++)
    for (size_t b = a + 1; b < matrix->count; b++)
      if (square_row(matrix, a)[b] == MISSING) return refuse_absent_pair(source, a, b);
  return square_mirror(run, matrix);
}

bool gather_pairs(Source *source, const SpaceRules *rules, Dataset *dataset) {
  Run *run = &source->query.call->run;
  Points *list = &source->collector.table.rows;
  size_t count = source->ids.count;
  if (list->features != 1) return run_fail(run, "a distance must be one number, not a vector");
  uint32_t *ranks = keys_sort(run, &source->ids);
  if (!ranks) return false;
  for (LongCell *cell = source->long_cells; cell < source->long_cells + list->count; cell++)
    *cell = (LongCell){ranks[cell->row], ranks[cell->feature]};
  *dataset = (Dataset){.space.rules = *rules,
                       .points.count = count,
                       .rows = count,
                       .point_of_row = forest_new(run, count)};
  if (!check_pair_count(source) || !square_new(run, &dataset->distances, count) ||
      !fill_matrix(source, &dataset->distances))
    return false;
  points_free(run, list);
  run_free(run, source->long_cells);
  return true;
}
