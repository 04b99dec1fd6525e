/* The descriptor of `gmm`: its options, its outputs, its model members, and the fit that turns the
 * selected mixture into a partition. */
#include "core/methods/mixture/method.h"

#include "core/base/parallel.h"
#include "core/methods/kmeans/method.h"
#include "core/methods/mixture/selection.h"
#include "core/methods/mixture/stored.h"

#include <string.h>

static char *const covariance_or_alias_names[] = {COVARIANCE_NAMES, COVARIANCE_ALIAS_NAMES};
static char *const criterion_names[] = {"bic", "aic", "icl"};
static const Choices covariance_or_alias_choices = CHOICES(covariance_or_alias_names);
static const Choices criterion_choices = CHOICES(criterion_names);

static const Property mixture_options[] = {
    {"covariance", PROPERTY_CHOICE_SET, offsetof(MixtureOptions, covariances),
     &covariance_or_alias_choices, "full by default, or auto where k is chosen"},
    {"prior", PROPERTY_FLAG, offsetof(MixtureOptions, prior), NULL,
     "fits with mclust's conjugate prior"},
    {"criterion", PROPERTY_CHOICE, offsetof(MixtureOptions, criterion), &criterion_choices,
     "chooses among fits; lower is better"},
    {"init", PROPERTY_START_OR_LABELS, offsetof(MixtureOptions, start), &start_choices,
     "where a mixture starts; selects plain EM"},
    {"restarts", PROPERTY_POSITIVE, offsetof(MixtureOptions, restarts), NULL,
     "the number of a mixture's starts"},
    {"max_iter", PROPERTY_COUNT, offsetof(MixtureOptions, max_iter), NULL,
     "the most iterations of a mixture's EM; 1000 by default"},
    {"tol", PROPERTY_AMOUNT, offsetof(MixtureOptions, tol), NULL,
     "a mixture stops at a smaller gain in log-likelihood per row; 1e-9 by default, or 1e-6 above "
     "1000 rows"}};

static const MixtureOptions mixture_defaults = {.max_iter = 1000, .tol = -1};

static bool check_mixture_options(Run *run, const Request *request, const Metric *metric) {
  (void)metric;
  const Start *start = &((const MixtureOptions *)request->settings)->start;
  return request->k || request->k_min == request->k_max ||
         !(start->centers.values || start->labels) ||
         run_fail(run, "starting centres or labels fix k, so it can't be chosen; give k, or "
                       "\"k_min\" equal to \"k_max\"");
}

static bool sort_components(Run *run, Mixture *mixture, double *centers) {
  size_t features = mixture->features;
  size_t size = covariance_size(mixture);
  uint32_t *order = RUN_NEW(run, uint32_t, mixture->k);
  Mixture unsorted;
  if (!order_centers(run, centers, mixture->k, features, order) ||
      !mixture_new(run, &unsorted, mixture->covariance, mixture->k, features))
    return false;
  mixture_copy(&unsorted, mixture);
  memcpy(unsorted.means, centers, mixture->k * features * sizeof(double));
  for (size_t j = 0; j < mixture->k; j++) {
    mixture->weights[j] = unsorted.weights[order[j]];
    memcpy(centers + j * features, unsorted.means + order[j] * features, features * sizeof(double));
    memcpy(mixture->covariances + j * size, unsorted.covariances + order[j] * size,
           size * sizeof(double));
  }
  return true;
}

typedef struct Classifying {
  const Kernels *kernels;
  const Points *points;
  GaussianPanels panels;
  Partition *partition;
  Scratch scratch;
} Classifying;

static void classify_points(void *context, Chunk chunk) {
  const Classifying *work = context;
  double *buffer = scratch_of(&work->scratch, chunk.worker);
  for (size_t i = chunk.first; i < chunk.end; i++)
    work->partition->labels[i] = (uint32_t)mixture_classify(
        &work->panels, work->kernels, points_row(work->points, i, work->kernels, buffer),
        buffer + work->points->features, (Posterior *)work->partition->outputs + i);
}

/* Labels the rows with the parameters as a model stores them, so that prediction agrees. */
static bool fit_mixture(Run *run, const Dataset *dataset, const Request *request,
                        const Series *series, Partition *partition) {
  (void)series;
  const Points *points = &dataset->points;
  const Start *start = &((const MixtureOptions *)request->settings)->start;
  size_t features = points->features;
  Selection selection;
  if (!select_mixtures(run, dataset, request, &selection)) return false;
  Mixture *mixture = &selection.fits[selection.best];
  *partition =
      (Partition){.k = mixture->k,
                  .labels = RUN_NEW(run, uint32_t, points->count),
                  .centers = run_copy(run, mixture->means, mixture->k, features * sizeof(double)),
                  .iterations = mixture->iterations,
                  .is_numbered = true,
                  .was_cut_short = !mixture->converged,
                  .figures[FIGURE_BIC] = mixture->criteria[CRITERION_BIC],
                  .flaws = mixture_flaws(mixture),
                  .details = mixture,
                  .outputs = run_alloc(run, points->count, sizeof(Posterior))};
  if (!run_ok(run)) return false;
  for (size_t j = 0; j < mixture->k; j++)
    space_restore(&dataset->space, partition->centers + j * features);
  if (!points->groups && !start->centers.values && !starts_from_tree(start))
    sort_components(run, mixture, partition->centers);
  mixture->means = space_embed_centers(run, &dataset->space, partition->centers, mixture->k);
  Classifying work = {
      run->resources.kernels, points, .partition = partition,
      .scratch =
          scratch_new(run, features + classify_scratch_size(mixture->k, features), sizeof(double))};
  return run_ok(run) && mixture_panels(run, mixture, &work.panels) &&
         parallel_for(run, points->count, 100 + mixture->k * covariance_size(mixture) / 2,
                      classify_points, &work);
}

/* In the order of a Posterior. */
static const Output mixture_outputs[] = {{"probability", OUTPUT_REAL},
                                         {"log_density", OUTPUT_REAL}};

#define AT(member) offsetof(MixtureModel, member)

static const Property mixture_members[] = {
    {"covariance", PROPERTY_CHOICE, AT(mixture.covariance), &covariance_choices, NULL},
    {"weights", PROPERTY_MATRIX, AT(weights), NULL, NULL},
    {"covariances", PROPERTY_SQUARES, AT(covariances), NULL, "unless there are variances"},
    {"variances", PROPERTY_MATRIX, AT(variances), NULL, "for diagonal models with many features"},
    {"loglik", PROPERTY_REAL, AT(mixture.loglik), NULL, NULL},
    {"parameters", PROPERTY_COUNT, AT(parameters), NULL, NULL},
    {"aic", PROPERTY_REAL, AT(mixture.criteria[CRITERION_AIC]), NULL, NULL},
    {"bic", PROPERTY_REAL, AT(mixture.criteria[CRITERION_BIC]), NULL, NULL},
    {"icl", PROPERTY_REAL, AT(mixture.criteria[CRITERION_ICL]), NULL, NULL},
    {"degenerate", PROPERTY_FLAG, AT(mixture.degenerate), NULL, NULL}};

const Method gmm_method = {.name = "gmm",
                           .metric_traits = METRIC_IS_EUCLIDEAN | METRIC_IS_BASIC,
                           .chooses_k = true,
                           .options = PROPERTIES(mixture_options, MixtureOptions),
                           .defaults = &mixture_defaults,
                           .check = check_mixture_options,
                           .outputs = mixture_outputs,
                           .output_count = COUNT_OF(mixture_outputs),
                           .figures = 1U << FIGURE_BIC,
                           .fit = fit_mixture,
                           .members = PROPERTIES(mixture_members, MixtureModel),
                           .describe = describe_mixture,
                           .prepare = prepare_mixture,
                           .predict = predict_by_mixture,
                           .has_probabilities = true};
