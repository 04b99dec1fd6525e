/* Draws a sample if the input is large, partitions views of it, and takes each partition's
 * statistics. */
#include "core/methods/mixture/starts.h"

#include "core/base/linalg.h"
#include "core/methods/hierarchy/method.h"
#include "core/methods/kmeans/method.h"

#include <string.h>

/* The sample is a twentieth of the points, within SMALLEST_SAMPLE and LARGEST_SAMPLE, but has at
 * least ROWS_PER_DIMENSION rows per component and dimension. Above MOST_ROTATED_FEATURES, the
 * standardised view replaces the sphered ones. */
enum {
  SMALLEST_SAMPLE = 1000,
  LARGEST_SAMPLE = 20000,
  ROWS_PER_DIMENSION = 10,
  MOST_ROTATED_FEATURES = 100
};
/* The number of starts is START_ROWS over the number of rows, within these limits: small inputs
 * have many local maxima and can afford many starts. */
enum { FEWEST_STARTS = 10, MOST_STARTS = 20, START_ROWS = 12000 };

typedef enum View { VIEW_STANDARD, VIEW_HALF_SPHERED, VIEW_SPHERED, VIEW_RAW, VIEW_COUNT } View;

typedef struct Recipe {
  View view;
  const Method *method;
} Recipe;

/* The first starts; later ones are short random runs of k-means. Half-sphering divides each
 * principal axis by the root of its standard deviation, as mclust does before its tree. */
static const Recipe recipes[] = {{VIEW_STANDARD, &kmeans_method},
                                 {VIEW_SPHERED, &kmeans_method},
                                 {VIEW_HALF_SPHERED, &linkage_methods[LINKAGE_WARD]},
                                 {VIEW_STANDARD, &linkage_methods[LINKAGE_WARD]},
                                 {VIEW_SPHERED, &linkage_methods[LINKAGE_WARD]},
                                 {VIEW_HALF_SPHERED, &kmeans_method},
                                 {VIEW_STANDARD, &linkage_methods[LINKAGE_AVERAGE]},
                                 {VIEW_SPHERED, &linkage_methods[LINKAGE_COMPLETE]}};
static const Recipe raw_recipes[] = {{VIEW_RAW, &kmeans_method},
                                     {VIEW_RAW, &linkage_methods[LINKAGE_WARD]}};

bool mixture_data_new(Run *run, const Dataset *dataset, const Request *request, bool diagonal,
                      MixtureData *data) {
  *data = (MixtureData){.dataset = dataset, .options = request->settings, .seed = request->seed};
  if (!blocks_new(run, &dataset->points, &data->blocks) ||
      !statistics_new(run, &data->whole, 1, dataset->points.features, diagonal))
    return false;
  size_t mark = run_mark(run);
  Pass pass;
  if (pass_new(run, &pass, &data->blocks, &data->whole)) pass_labels(&pass, NULL, &data->whole);
  run_release(run, mark);
  return run_ok(run);
}

typedef struct Starter {
  Run *run;
  const MixtureData *data;
  size_t k;
  double *factors; /* 1 over each feature's standard deviation, or 0 */
  Points sample;
  Dataset views[VIEW_COUNT];
  Pass pass;
  uint32_t *labels;
} Starter;

static void standardize_row(const Starter *starter, const Points *points, size_t index,
                            double *row) {
  const double *mean = statistics_of(&starter->data->whole, 0) + 1;
  for (size_t f = 0; f < points->features; f++)
    row[f] = (points_value(points, index, f) - mean[f]) * starter->factors[f];
}

/* Decides by a hash of its z-scores whether a row is sampled, so the sample is the same in any
 * units. Remote rows are likelier, so that small distant groups are seen. Returns the inclusion
 * probability if the row is drawn, and else 0. */
static double draw_row(const Starter *starter, const double *row, double expected) {
  size_t features = starter->data->whole.features;
  uint64_t hash = starter->data->seed;
  for (size_t f = 0; f < smaller_size(features, 32); f++)
    hash =
        scramble(hash + (uint64_t)(int64_t)(smaller(larger(row[f], -1e9), 1e9) * 0x1p20 + 0.3713));
  double chance =
      smaller(1, expected * (1 + dot_product(row, row, features) / (double)features) / 2);
  return random_uniform(&(Random){hash}) < chance ? chance : 0;
}

static bool draw_sample(Starter *starter, size_t size) {
  Run *run = starter->run;
  const Points *points = &starter->data->dataset->points;
  size_t features = points->features;
  Points *sample = &starter->sample;
  *sample = (Points){.features = features};
  double *row = RUN_NEW(run, double, features);
  for (size_t i = 0; i < points->count && run_poll(run, 10 * features); i++) {
    standardize_row(starter, points, i, row);
    double chance = draw_row(
        starter, row, (double)size * points_weight(points, i) / starter->data->blocks.total_weight);
    if (chance == 0) continue;
    if (!run_reserve(run, &sample->doubles, sample->count + 1, features * sizeof(double)) ||
        !run_reserve(run, &sample->weights, sample->count + 1, sizeof(double)))
      return false;
    points_copy_row(points, i, sample->doubles + sample->count * features);
    sample->weights[sample->count++] = points_weight(points, i) / chance;
  }
  return run_ok(run);
}

/* Rows of the result are the principal axes of the z-scores, scaled for the view. */
static double *view_axes(const Starter *starter, View view) {
  const Statistics *whole = &starter->data->whole;
  const Points *sample = &starter->sample;
  size_t features = whole->features;
  double *correlation = RUN_ZEROED(starter->run, double, features *features);
  double *axes = RUN_NEW(starter->run, double, features *features);
  double total = points_total_weight(sample);
  for (size_t point = 0; point < sample->count && run_poll(starter->run, features * features);
       point++) {
    standardize_row(starter, sample, point, axes);
    for (size_t i = 0; i < features; i++)
      for (size_t j = 0; j < features; j++)
        correlation[i * features + j] += points_weight(sample, point) / total * (axes[i] * axes[j]);
  }
  if (!run_ok(starter->run)) return NULL;
  set_identity(axes, features);
  diagonalize(correlation, 1, features, axes);
  for (size_t i = 0; i < features; i++) {
    double variance = correlation[i * (features + 1)];
    double factor =
        variance > 1e-10 ? 1 / sqrt(view == VIEW_SPHERED ? variance : sqrt(variance)) : 0;
    for (size_t f = 0; f < features; f++) axes[i * features + f] *= factor;
  }
  return axes;
}

/* The sample under a view's transform, built on first use. Its rows are the sample's points. */
static const Dataset *view_of(Starter *starter, View view) {
  Run *run = starter->run;
  const Points *sample = &starter->sample;
  size_t features = sample->features;
  if (view != VIEW_RAW && (features == 1 || features > MOST_ROTATED_FEATURES)) view = VIEW_STANDARD;
  Dataset *dataset = &starter->views[view];
  if (dataset->rows) return dataset;
  const double *axes = view == VIEW_STANDARD || view == VIEW_RAW ? NULL : view_axes(starter, view);
  double *row = RUN_NEW(run, double, features);
  Table table = {.rows = {.count = sample->count,
                          .features = features,
                          .doubles = run_alloc(run, sample->count, features * sizeof(double))}};
  if (sample->weights)
    table.rows.weights = run_copy(run, sample->weights, sample->count, sizeof(double));
  for (size_t i = 0; i < sample->count && run_poll(run, 10 * features); i++) {
    double *out = table.rows.doubles + i * features;
    if (view == VIEW_RAW)
      points_copy_row(sample, i, out);
    else
      standardize_row(starter, sample, i, axes ? row : out);
    for (size_t f = 0; axes && f < features; f++)
      out[f] = dot_product(axes + f * features, row, features);
  }
  return run_ok(run) &&
                 dataset_build(run, &table, &(SpaceRules){.metric = &euclidean_metric}, dataset)
             ? dataset
             : NULL;
}

static void add_start(Starter *starter, const uint32_t *labels, Starts *starts) {
  if (pass_labels(&starter->pass, labels, &starts->statistics[starts->count])) starts->count++;
}

/* Adds no start if the view has fewer than k points, as it may after merging near-equal ones. */
static void add_partition(Starter *starter, View view, const Method *method, const void *settings,
                          Starts *starts) {
  Run *run = starter->run;
  const Dataset *dataset = view_of(starter, view);
  if (!dataset || dataset->points.count < starter->k) return;
  size_t mark = run_mark(run);
  Partition partition;
  Request request = {method, settings, starter->k,
                     .seed = scramble(starter->data->seed) + starts->count};
  if (fit_partition(run, dataset, &request, NULL, &partition)) {
    for (size_t i = 0; i < dataset->rows; i++)
      starter->labels[i] = partition.labels[dataset->point_of_row[i]];
    add_start(starter, starter->labels, starts);
  }
  run_release(run, mark);
}

static void add_recipe(Starter *starter, Recipe recipe, Starts *starts) {
  /* With few centres, restarts find the best split sooner than k-means' default search does. */
  KmeansOptions brief = {.max_iter = 30,
                         .restarts = starter->k < 10 && starter->sample.features > 1 ? 2 : 0};
  add_partition(starter, recipe.view, recipe.method,
                recipe.method == &kmeans_method ? &brief : recipe.method->defaults, starts);
}

static void add_random_start(Starter *starter, size_t index, Starts *starts) {
  KmeansOptions options = {
      .max_iter = index / 6 % 2,
      .start = {.chosen = true, .rule = index % 2 ? SEEDING_RANDOM : SEEDING_KMEANS_PLUS_PLUS}};
  add_partition(starter, (View)(index % VIEW_RAW), &kmeans_method, &options, starts);
}

static void add_default_starts(Starter *starter, size_t count, Starts *starts) {
  size_t planned = starter->sample.features == 1 ? 1 : COUNT_OF(recipes);
  for (size_t i = 0; i < count && run_ok(starter->run); i++) {
    if (i < planned)
      add_recipe(starter, recipes[i], starts);
    else
      add_random_start(starter, i, starts);
  }
  starts->unit_free = starts->count;
  for (size_t i = 0;
       i < COUNT_OF(raw_recipes) && (starter->sample.features > 1 || starts->count == 0); i++)
    if (i + 4 <= count || starts->count == 0) add_recipe(starter, raw_recipes[i], starts);
  if (starts->unit_free == 0) starts->unit_free = starts->count;
}

static void add_given_centers(Starter *starter, Starts *starts) {
  Request request = {&kmeans_method, &(KmeansOptions){.start = starter->data->options->start},
                     .k = starter->k};
  Partition partition;
  if (fit_partition(starter->run, starter->data->dataset, &request, NULL, &partition))
    add_start(starter, partition.labels, starts);
}

static void add_given_labels(Starter *starter, Starts *starts) {
  const Points *points = &starter->data->dataset->points;
  size_t labels = 0;
  for (size_t i = 0; i < points->count; i++)
    if (points->groups[i] != NO_POINT) labels = larger_size(labels, (size_t)points->groups[i] + 1);
  if (labels == starter->k)
    add_start(starter, points->groups, starts);
  else
    run_fail(starter->run,
             "the column in \"init\" has %zu different labels but k is %zu; they must agree",
             labels, starter->k);
}

static void add_chosen_starts(Starter *starter, size_t count, Starts *starts) {
  Start start = starter->data->options->start;
  if (starter->data->dataset->points.groups)
    add_given_labels(starter, starts);
  else if (start.centers.values)
    add_given_centers(starter, starts);
  else if (starts_from_tree(&start))
    add_partition(starter, VIEW_RAW, &linkage_methods[linkage_of_start(&start)],
                  linkage_methods->defaults, starts);
  else
    for (size_t i = 0; i < count; i++)
      add_partition(starter, VIEW_RAW, &kmeans_method,
                    &(KmeansOptions){.start = start, .max_iter = 100}, starts);
  starts->unit_free = starts->count;
}

static bool choose_sample(Starter *starter, Starts *starts) {
  const MixtureData *data = starter->data;
  const Points *points = &data->dataset->points;
  size_t size = larger_size(SMALLEST_SAMPLE, smaller_size(points->count / 20, LARGEST_SAMPLE));
  size =
      larger_size(size, ROWS_PER_DIMENSION * starter->k * smaller_size(points->features + 1, 50));
  starts->sampled = !data->options->start.chosen && starter->k > 1 && points->count > 2 * size &&
                    draw_sample(starter, size) && starter->sample.count >= size / 4;
  if (starts->sampled) return blocks_new(starter->run, &starter->sample, &starts->sample);
  starter->sample = *points;
  starts->sample = data->blocks;
  return run_ok(starter->run);
}

bool starts_new(Run *run, const MixtureData *data, size_t k, Starts *starts) {
  const Statistics *whole = &data->whole;
  const MixtureOptions *options = data->options;
  size_t features = whole->features;
  Starter starter = {run, data, k, .factors = RUN_NEW(run, double, features)};
  *starts = (Starts){0};
  for (size_t f = 0; f < features && run_ok(run); f++) {
    double variance = variance_of(whole, 0, f);
    starter.factors[f] = variance > 0 ? 1 / sqrt(variance) : 0;
  }
  if (!run_ok(run) || !choose_sample(&starter, starts)) return false;
  size_t count = larger_size(
      FEWEST_STARTS, smaller_size(START_ROWS / larger_size(starter.sample.count, 1), MOST_STARTS));
  if (options->restarts || options->start.chosen) count = larger_size(options->restarts, 1);
  size_t capacity = count + COUNT_OF(raw_recipes);
  starts->statistics = RUN_NEW(run, Statistics, capacity);
  for (size_t i = 0; i < capacity && run_ok(run); i++)
    statistics_new(run, &starts->statistics[i], k, features, whole->diagonal);
  size_t mark = run_mark(run);
  starter.labels = RUN_NEW(run, uint32_t, starter.sample.count);
  if (!run_ok(run) || !pass_new(run, &starter.pass, &starts->sample, starts->statistics))
    return false;
  if (k == 1 && !data->dataset->points.groups)
    add_start(&starter, NULL, starts);
  else
    (options->start.chosen ? add_chosen_starts : add_default_starts)(&starter, count, starts);
  if (k == 1) starts->unit_free = 1;
  run_release(run, mark);
  return run_ok(run);
}
