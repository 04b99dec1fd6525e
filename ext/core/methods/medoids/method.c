/* Turns a MedoidFit into a Partition, and describes and predicts from the two methods' models. */
#include "core/methods/medoids/method.h"

#include "core/methods/kmeans/optimum.h"
#include "core/methods/medoids/medoids.h"
#include "core/methods/medoids/pam.h"

static const Property kmedoids_options[] = {
    {"restarts", PROPERTY_POSITIVE, offsetof(MedoidSettings, restarts), NULL,
     "k-medoids keeps the best of this many runs"},
    {"sample", PROPERTY_POSITIVE, offsetof(MedoidSettings, sample), NULL,
     "searches samples of this many rows, and labels every row"}};

static const Property clouds_options[] = {
    {"restarts", PROPERTY_POSITIVE, offsetof(MedoidSettings, restarts), NULL,
     "dynamic clouds keeps the best of this many runs"},
    {"representatives", PROPERTY_POSITIVE, offsetof(MedoidSettings, representatives), NULL,
     "the rows in each kernel; 3 by default"}};

static const MedoidSettings clouds_defaults = {.representatives = 3};

/* k-medoids has only the first. */
enum { IS_REPRESENTATIVE, STRONG_FORM };
static const Output medoid_outputs[] = {{"is_representative", OUTPUT_FIRST_ROWS},
                                        {"strong_form", OUTPUT_INTEGER}};

/* False if precomputed distances tell fewer than k rows apart. */
static bool settings_of(Run *run, const Dataset *dataset, const Request *request,
                        MedoidSettings *settings) {
  *settings = *(const MedoidSettings *)request->settings;
  settings->k = request->k;
  settings->seed = request->seed;
  return !dataset->distances.values ||
         check_k(run, request->k, count_told_apart(dataset), dataset->space.rules.metric);
}

/* Each cluster's centre is its first representative. */
static bool partition_of(Run *run, const Dataset *dataset, const Request *request,
                         const MedoidFit *fit, Partition *partition) {
  const Representatives *representatives = fit->representatives;
  size_t features = dataset->points.features;
  size_t outputs = request->method->output_count;
  *partition = (Partition){
      .k = request->k,
      .labels = fit->labels,
      .centers = features ? run_alloc(run, request->k, features * sizeof(double)) : NULL,
      .is_numbered = true,
      .distances = fit->distances,
      .outputs = run_alloc_zeroed(run, dataset->points.count, outputs * sizeof(double)),
      .iterations = fit->iterations,
      .details = representatives};
  if (!run_ok(run)) return false;
  for (size_t j = 0; j < request->k && partition->centers; j++)
    dataset_own_row(dataset, representatives->points[representatives->starts[j]],
                    partition->centers + j * features);
  for (size_t i = 0; i < representatives->count; i++)
    partition->outputs[representatives->points[i] * outputs + IS_REPRESENTATIVE] =
        representatives->weights[i];
  for (size_t i = 0; fit->strong_forms && i < dataset->points.count; i++)
    partition->outputs[i * outputs + STRONG_FORM] = fit->strong_forms[i] + 1;
  run_free(run, fit->strong_forms);
  return true;
}

/* Whether exact k-medians solves the problem: with one feature, where distance is the absolute
 * difference. Small inputs keep PAM, which breaks ties as R does. */
static bool medians_are_medoids(const Dataset *dataset, const MedoidSettings *settings) {
  const Metric *metric = dataset->space.rules.metric;
  return dataset->points.features == 1 && !settings->restarts && !settings->sample &&
         !suits_pam(dataset->points.count, settings->k) && metric_has(metric, METRIC_HAS_MEANS) &&
         (metric->takes_root || metric->norm != NORM_SQUARED);
}

/* Each median is one of the points, and both are in ascending order. */
static uint32_t *optimal_medoids(Run *run, const Points *points, size_t k) {
  uint32_t *medoids = RUN_NEW(run, uint32_t, k);
  double *medians = RUN_NEW(run, double, k);
  if (!run_ok(run) || !optimal_centers(run, points, NORM_MANHATTAN, k, medians)) return NULL;
  for (uint32_t j = 0, point = 0; j < k; medoids[j++] = point++)
    while (points_value(points, point, 0) < medians[j]) point++;
  return medoids;
}

static bool fit_kmedoids(Run *run, const Dataset *dataset, const Request *request,
                         const Series *series, Partition *partition) {
  (void)series;
  MedoidSettings settings;
  MedoidFit fit;
  if (!settings_of(run, dataset, request, &settings)) return false;
  if (medians_are_medoids(dataset, &settings))
    settings.known = optimal_medoids(run, &dataset->points, request->k);
  return run_ok(run) && kmedoids_fit(run, dataset, &settings, &fit) &&
         partition_of(run, dataset, request, &fit, partition);
}

static bool fit_clouds(Run *run, const Dataset *dataset, const Request *request,
                       const Series *series, Partition *partition) {
  (void)series;
  MedoidSettings settings;
  MedoidFit fit;
  return settings_of(run, dataset, request, &settings) &&
         clouds_fit(run, dataset, &settings, &fit) &&
         partition_of(run, dataset, request, &fit, partition);
}

typedef struct MedoidModel {
  size_t sampled;
  Matrix rows, kernel_sizes, kernel_weights;
  Representatives kernels; /* made of those three for prediction */
} MedoidModel;

static const Property kmedoids_members[] = {{"sampled", PROPERTY_POSITIVE,
                                             offsetof(MedoidModel, sampled), NULL,
                                             "where only samples were searched"}};

static const Property clouds_members[] = {
    {"representatives", PROPERTY_ROWS, offsetof(MedoidModel, rows), NULL, NULL},
    {"kernel_sizes", PROPERTY_MATRIX, offsetof(MedoidModel, kernel_sizes), NULL, NULL},
    {"kernel_weights", PROPERTY_MATRIX, offsetof(MedoidModel, kernel_weights), NULL, NULL}};

static bool describe_kmedoids(Run *run, const Dataset *dataset, const Request *request,
                              const Partition *partition, Model *model) {
  (void)partition;
  size_t sample = ((const MedoidSettings *)request->settings)->sample;
  if (sample < dataset->points.count) ((MedoidModel *)model->own)->sampled = sample;
  return run_ok(run);
}

static bool describe_clouds(Run *run, const Dataset *dataset, const Request *request,
                            const Partition *partition, Model *model) {
  const Representatives *kernels = partition->details;
  size_t width = dataset->points.features;
  double *rows = run_alloc(run, kernels->count, width * sizeof(double));
  double *sizes = RUN_NEW(run, double, request->k);
  if (!run_ok(run)) return false;
  for (size_t i = 0; i < kernels->count; i++)
    dataset_own_row(dataset, kernels->points[i], rows + i * width);
  for (size_t j = 0; j < request->k; j++) sizes[j] = kernels->starts[j + 1] - kernels->starts[j];
  *(MedoidModel *)model->own =
      (MedoidModel){.rows = {space_trim_rows(run, &dataset->space, rows, kernels->count),
                             kernels->count, dataset->space.features},
                    .kernel_sizes = {sizes, request->k, 0},
                    .kernel_weights = {kernels->weights, kernels->count, 0}};
  return run_ok(run);
}

static bool prepare_clouds(Run *run, Model *model) {
  MedoidModel *own = model->own;
  size_t count = own->rows.rows;
  const double *sizes =
      model_checked_array(run, "kernel_sizes", &own->kernel_sizes, true, model->k, 1);
  double *weights =
      model_checked_array(run, "kernel_weights", &own->kernel_weights, true, count, 1);
  uint32_t *starts = RUN_ZEROED(run, uint32_t, model->k + 1);
  if (!starts) return false;
  bool valid = true;
  for (size_t j = 0; j < model->k && valid; j++) {
    valid = sizes[j] >= 1 && sizes[j] <= (double)(count - starts[j]);
    if (valid) starts[j + 1] = starts[j] + (uint32_t)sizes[j];
  }
  for (size_t i = 0; i < count; i++) valid &= weights[i] > 0;
  if (!valid || starts[model->k] != count)
    return run_fail(run,
                    DAMAGED "its kernels' sizes and weights do not fit \"representatives\"" REFIT);
  own->kernels = (Representatives){model->k, count, starts, NULL, weights};
  model->scratch_size += count + PANEL;
  return model_embed_rows(run, model, own->rows.values, count);
}

/* With missing values, Gower's distance can be 0 to several medoids. A row equal to a medoid then
 * goes to that medoid's cluster. */
static Closest prefer_own_cluster(const Model *model, const double *row, Closest nearest) {
  size_t features = model->panels.features;
  if (nearest.distance != 0 || model->panels.count != model->k ||
      !metric_has(model->space.rules.metric, METRIC_IS_MIXED))
    return nearest;
  for (size_t j = 0; j < model->k; j++) {
    size_t f = 0;
    while (f < features && row[f] == model->embedded[j * features + f]) f++;
    if (f == features) return (Closest){0, j};
  }
  return nearest;
}

static Closest predict_kmedoids(const Model *model, const Kernels *kernels, double *row,
                                double *outputs) {
  (void)outputs;
  return prefer_own_cluster(model, row, model_nearest_row(model, kernels, row));
}

static Closest predict_clouds(const Model *model, const Kernels *kernels, double *row,
                              double *outputs) {
  (void)outputs;
  const MedoidModel *own = model->own;
  const Metric *metric = model->space.rules.metric;
  double *distances = row + model->panels.features;
  kernels->distances(&model->panels, 0, divide_up(model->panels.count, PANEL), row, metric->norm,
                     distances);
  return prefer_own_cluster(model, row, nearest_representatives(&own->kernels, metric, distances));
}

const Method kmedoids_method = {.name = "kmedoids",
                                .options = PROPERTIES(kmedoids_options, MedoidSettings),
                                .outputs = medoid_outputs,
                                .output_count = 1,
                                .fit = fit_kmedoids,
                                .keeps_rows = true,
                                .members = PROPERTIES(kmedoids_members, MedoidModel),
                                .describe = describe_kmedoids,
                                .predict = predict_kmedoids};

const Method dynamic_clouds_method = {.name = "dynamic_clouds",
                                      .options = PROPERTIES(clouds_options, MedoidSettings),
                                      .defaults = &clouds_defaults,
                                      .outputs = medoid_outputs,
                                      .output_count = COUNT_OF(medoid_outputs),
                                      .fit = fit_clouds,
                                      .keeps_rows = true,
                                      .members = PROPERTIES(clouds_members, MedoidModel),
                                      .describe = describe_clouds,
                                      .prepare = prepare_clouds,
                                      .predict = predict_clouds};
