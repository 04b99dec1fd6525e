#include "core/result/model.h"

bool model_embed_rows(Run *run, Model *model, const double *rows, size_t count) {
  const Space *space = &model->space;
  model->embedded = space_embed_centers(run, space, space_pad_rows(run, space, rows, count), count);
  if (!panels_new(run, &model->panels, count, space_dimensions(space))) return false;
  panels_fill(&model->panels, model->embedded, NULL, count);
  return true;
}

double *model_checked_up_to(Run *run, const char *name, const Matrix *matrix, bool needed,
                            size_t rows, size_t columns, double largest) {
  if (!needed && matrix->values)
    run_fail(run, DAMAGED "its options have no use for \"%s\"" REFIT, name);
  if (!needed) return NULL;
  if (!matrix->values) run_fail(run, DAMAGED "it has no \"%s\"" REFIT, name);
  if (matrix->rows != rows || (rows > 0 && matrix->columns != columns))
    run_fail(run, DAMAGED "\"%s\" must have %zu by %zu numbers, not %zu by %zu" REFIT, name, rows,
             columns, matrix->rows, matrix->columns);
  for (size_t i = 0; matrix->values && i < matrix->rows * matrix->columns; i++)
    if (fabs(matrix->values[i]) > largest && matrix->values[i] != MISSING)
      run_fail(run, DAMAGED "\"%s\" has a number that is too large" REFIT, name);
  return matrix->values;
}

double *model_checked_array(Run *run, const char *name, const Matrix *matrix, bool needed,
                            size_t rows, size_t columns) {
  return model_checked_up_to(run, name, matrix, needed, rows, columns, 4 * LARGEST_VALUE);
}
