/* From a fit to its model, and from either to what is said about each row. */
#ifndef CLUSTERING_PREDICT_H
#define CLUSTERING_PREDICT_H

#include "core/methods/method.h"

bool method_has_model(const Method *method, const Metric *metric);
/* Fails, with the reason, if it has none. */
bool check_has_model(Run *run, const Method *method, const Metric *metric);
/* The model shares the memory of the dataset and of the partition. */
bool model_of_fit(Run *run, const Dataset *dataset, const Request *request,
                  const Partition *partition, Model *model);
/* Gets a model that was read ready for prediction. */
bool model_prepare(Run *run, Model *model);

typedef struct Prediction {
  uint32_t label; /* NO_POINT for noise, and unless the fate is ROW_USABLE */
  RowStatus status;
  double distance; /* NaN, which SQLite turns into NULL, if there is none */
} Prediction;

typedef struct Predictions {
  Prediction *items;
  double *outputs; /* NULL, or the method's own, row by row */
  const Method *method;
} Predictions;

/* What a fit says about each of the dataset's rows. */
Predictions predictions_of_fit(Run *run, const Dataset *dataset, const Method *method,
                               const Partition *partition);

/* Overwrites the row, which is in the data's own units, may have gaps, and starts a scratch of
 * `model->scratch_size` doubles. `outputs` must be NULL unless the method has probabilities. */
Prediction model_predict(const Model *model, const Kernels *kernels, double *row, double *outputs);
/* Predicts every row of `rows`, in which the model's feature f is column `columns[f]`, or is
 * missing if that is NO_POINT. Fails on the first row that is neither usable nor skipped. */
bool model_predict_rows(Run *run, const Model *model, const Points *rows, const uint32_t *columns,
                        Predictions predictions);

#endif
