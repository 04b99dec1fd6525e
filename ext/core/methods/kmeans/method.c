/* Turns the user's options into KmeansSettings, and checks any starting centres. */
#include "core/methods/kmeans/method.h"

#include "core/methods/hierarchy/start.h"
#include "core/methods/kmeans/kmeans.h"

static char *const start_names[] = {"kmeans++", "random", "extreme", LINKAGE_NAMES};
const Choices start_choices = CHOICES(start_names);

static const Property kmeans_options[] = {
    {"init", PROPERTY_START, offsetof(KmeansOptions, start), &start_choices,
     "where k-means starts; selects the textbook algorithm"},
    {"restarts", PROPERTY_POSITIVE, offsetof(KmeansOptions, restarts), NULL,
     "k-means keeps the best of this many runs; selects the textbook algorithm"},
    {"max_iter", PROPERTY_COUNT, offsetof(KmeansOptions, max_iter), NULL,
     "the most updates of k-means' centres; 1000 by default"},
    {"tol", PROPERTY_AMOUNT, offsetof(KmeansOptions, tol), NULL,
     "k-means stops at a smaller relative gain; 0, the default, runs until no row moves"}};

static const KmeansOptions kmeans_defaults = {.max_iter = 1000};

/* NULL if the start has none, and on failure. */
static const double *starting_centers(Run *run, const Dataset *dataset, const Start *start,
                                      size_t k) {
  Matrix centers = start->centers;
  if (starts_from_tree(start)) return centers_from_tree(run, dataset, linkage_of_start(start), k);
  if (!centers.values) return NULL;
  /* With one feature, a flat list is a list of centres. With k = 1 it is the one centre. */
  if (k == 1 && centers.columns == 1) centers = (Matrix){centers.values, 1, centers.rows};
  if (centers.rows != k)
    run_fail(run, "\"init\" has %zu centres but k is %zu; give one centre for each cluster",
             centers.rows, k);
  if (centers.columns != dataset->space.features)
    run_fail(run, "the centres in \"init\" have %zu values each but the rows have %zu features",
             centers.columns, dataset->space.features);
  return space_pad_rows(run, &dataset->space, centers.values, k);
}

static bool fit_kmeans(Run *run, const Dataset *dataset, const Request *request,
                       const Series *series, Partition *partition) {
  (void)series;
  const KmeansOptions *options = request->settings;
  const Start *start = &options->start;
  KmeansSettings settings = {.k = request->k,
                             .seed = request->seed,
                             .textbook = start->chosen || options->restarts > 0,
                             .seeding = starts_from_tree(start) ? 0 : (Seeding)start->rule,
                             .centers = starting_centers(run, dataset, start, request->k),
                             .restarts = larger_size(options->restarts, 1),
                             .max_iter = options->max_iter,
                             .tol = options->tol};
  return kmeans_fit(run, &dataset->space, &dataset->points, &settings, partition);
}

const Method kmeans_method = {.name = "kmeans",
                              .metric_traits = METRIC_HAS_CENTERS,
                              .options = PROPERTIES(kmeans_options, KmeansOptions),
                              .defaults = &kmeans_defaults,
                              .column_stem = "qcl",
                              .fit = fit_kmeans};
