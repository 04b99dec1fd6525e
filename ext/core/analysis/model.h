/* What is kept of a fit, and prediction from it. */
#ifndef CLUSTERING_MODEL_H
#define CLUSTERING_MODEL_H

#include "core/analysis/fit.h"

typedef struct Model {
  Method method;
  size_t k;
  Space space;
  char **names;
  double *centers; /* in the data's own units */
  double *sizes;
  double within, between;
  size_t rows, skipped;
  size_t preclusters; /* 0 unless a tree was built on so many k-means centres */
  size_t iterations;
  bool converged;

  /* Set by `model_prepare`. */
  Panels panels;
} Model;

/* The model shares the dataset's memory. */
bool model_fit(Run *run, const Dataset *dataset, const Request *request, Model *model);
/* Gets a model ready for prediction. */
bool model_prepare(Run *run, Model *model);

typedef struct Prediction {
  uint32_t label; /* NO_POINT unless the fate is ROW_USABLE */
  RowFate fate;
  double distance; /* NaN, which SQLite turns into NULL, if there are no centres */
} Prediction;

/* What a fit says about each of the dataset's rows; NULL on failure. */
Prediction *predictions_of_fit(Run *run, const Dataset *dataset, const Partition *partition);
/* Overwrites the row, which is in the data's own units and may have gaps. */
Prediction model_predict(const Model *model, const Kernels *kernels, double *row);
/* Predicts every row of `rows`, in which the model's feature f is column `columns[f]`, or is
 * missing if that is NO_POINT. Fails on the first row that is neither usable nor skipped. */
bool model_predict_rows(Run *run, const Model *model, const Points *rows, const uint32_t *columns,
                        Prediction *predictions);

#endif
