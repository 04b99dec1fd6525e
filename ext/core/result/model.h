/* What is kept of a fit, and the steps of prediction that methods share. */
#ifndef CLUSTERING_MODEL_H
#define CLUSTERING_MODEL_H

#include "core/base/property.h"
#include "core/prepare/space.h"

typedef struct Model {
  const struct Method *method;
  size_t k;
  Space space;
  char **names;
  double *centers; /* in the data's own units; NULL if the method has none */
  double *sizes;
  double within, between; /* NaN where rows have no means */
  size_t rows, skipped;
  size_t iterations;
  bool converged;
  void *own; /* the method's members */

  /* For prediction. */
  size_t scratch_size;    /* in doubles: room for an embedded row, and for the work on it */
  const double *embedded; /* the rows that a new case is compared with, as a rule the centres */
  Panels panels;          /* the same, laid out for the kernels */
} Model;

/* Sets `embedded` and `panels` from rows in the data's own units. */
bool model_embed_rows(Run *run, Model *model, const double *rows, size_t count);

/* Which of those is nearest to an embedded row, and how far as the user sees it; the first on a
 * tie.
 */
static inline Closest model_nearest_row(const Model *model, const Kernels *kernels,
                                        const double *row) {
  const Metric *metric = model->space.rules.metric;
  Closest nearest = kernels->nearest(&model->panels, row, metric->norm);
  nearest.distance = metric_distance(metric, nearest.distance);
  return nearest;
}

/* A stored model is the user's input, and may have been changed. These frame what is wrong. */
#define DAMAGED "the model is damaged: "
#define REFIT "; use the whole text that the fit returned"

/* The values of a member that was read. Fails unless it has this shape and no huge number, or, if
 * it is not `needed`, unless it is absent. A flat array has one column. */
double *model_checked_array(Run *run, const char *name, const Matrix *matrix, bool needed,
                            size_t rows, size_t columns);
/* The same with another limit, as for squares. */
double *model_checked_up_to(Run *run, const char *name, const Matrix *matrix, bool needed,
                            size_t rows, size_t columns, double largest);

#endif
