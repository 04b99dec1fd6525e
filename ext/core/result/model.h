/* What is kept of a fit, and prediction from it. */
#ifndef CLUSTERING_MODEL_H
#define CLUSTERING_MODEL_H

#include "core/methods/medoids/representatives.h"
#include "core/methods/method.h"

typedef struct Model {
  Method method;
  size_t k;
  Space space;
  char **names;
  double *centers; /* in the data's own units */
  double *sizes;
  double within, between; /* NaN where rows have no means */
  size_t rows, skipped;
  size_t preclusters; /* 0 unless a tree was built on so many k-means centres */
  size_t sampled;
  size_t iterations;
  bool converged;

  Mixture mixture; /* of that method; its means are set by `model_prepare` */

  Representatives kernels; /* of dynamic clouds; a medoid is just the centre */
  double *kernel_rows;     /* in the data's own units */

  /* Set by `model_prepare`. */
  const double *embedded; /* the centres, or the kernels' rows, in the space */
  Panels panels;
  GaussianPanels gaussians;
} Model;

bool method_has_model(Method method, Metric metric);
bool check_has_model(Run *run, Method method, Metric metric);
/* The model shares the memory of the dataset and of the partition. */
bool model_of_fit(Run *run, const Dataset *dataset, const Request *request,
                  const Partition *partition, Model *model);
/* Gets a model ready for prediction. */
bool model_prepare(Run *run, Model *model);

typedef struct Prediction {
  uint32_t label; /* NO_POINT unless the fate is ROW_USABLE */
  RowFate fate;
  double distance; /* NaN, which SQLite turns into NULL, if there are no centres */
} Prediction;

typedef struct Predictions {
  Prediction *items;
  Belief *beliefs; /* NULL unless they are a mixture's */
} Predictions;

/* What a fit says about each of the dataset's rows. */
Predictions predictions_of_fit(Run *run, const Dataset *dataset, const Partition *partition);

/* In doubles: room for a row, and for the work on it. */
static inline size_t model_scratch_size(const Model *model) {
  return model->space.features + model->kernels.count + PANEL +
         (model->method == METHOD_GMM ? classify_scratch_size(model->k, model->space.features) : 0);
}

/* Overwrites the row, which is in the data's own units, may have gaps, and starts a scratch. Unless
 * `belief` is NULL, a mixture sets it, and leaves its posterior probabilities after the row. */
Prediction model_predict(const Model *model, const Kernels *kernels, double *row, Belief *belief);
/* Predicts every row of `rows`, in which the model's feature f is column `columns[f]`, or is
 * missing if that is NO_POINT. Fails on the first row that is neither usable nor skipped. */
bool model_predict_rows(Run *run, const Model *model, const Points *rows, const uint32_t *columns,
                        Predictions predictions);

#endif
