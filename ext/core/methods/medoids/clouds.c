/* Dynamic clouds (Diday, 1971). A cluster is represented by a "kernel" of a few of its rows. Points
 * go to the kernel with the least mean distance, each kernel becomes the members with the least
 * total distance to their cluster, and this repeats. The "strong forms" are the groups of points
 * that share a cluster in every restart. */
#include "core/base/sort.h"
#include "core/methods/medoids/centrality.h"
#include "core/methods/medoids/medoids.h"

#include <string.h>

/* MOST_ATTEMPTS is how many random starts one restart may try in order to converge. */
enum { DEFAULT_CLOUD_RESTARTS = 10, MOST_CLOUD_ITERATIONS = 100, MOST_ATTEMPTS = 20 };

typedef struct Clouds {
  Representatives kernels;
  uint32_t *labels;
  double *distances;
  double cost;
  size_t iterations;
  bool converged;
} Clouds;

typedef struct CloudSearch {
  Run *run;
  Measure measure;
  const MedoidSettings *settings;
  size_t capacity;
  Representatives next;
  Centrality centrality;
  uint32_t *order;
} CloudSearch;

static bool clouds_new(CloudSearch *search, Clouds *clouds) {
  size_t count = search->measure.points.count;
  *clouds = (Clouds){.labels = RUN_NEW(search->run, uint32_t, count),
                     .distances = RUN_NEW(search->run, double, count),
                     .cost = INFINITY};
  return representatives_new(search->run, &clouds->kernels, search->settings->k, search->capacity);
}

/* Fills a cluster's kernel with its most central rows. A point of weight w counts as max(w, 1)
 * rows. */
static void add_kernel(CloudSearch *search, size_t cluster) {
  Representatives *next = &search->next;
  size_t count = centrality_rank(&search->centrality, cluster, search->settings->representatives,
                                 search->order);
  double room = (double)search->settings->representatives;
  for (size_t i = 0; i < count && room > 0; i++) {
    uint32_t point = next->points[next->count] = search->order[i];
    room -= next->weights[next->count++] =
        smaller(room, larger(points_weight(&search->measure.points, point), 1));
  }
}

/* False if a cluster is empty, or on failure. */
static bool choose_kernels(CloudSearch *search, const Clouds *clouds) {
  Run *run = search->run;
  Representatives *next = &search->next;
  bool whole = centrality_follow(&search->centrality, clouds->labels);
  next->count = next->starts[0] = 0;
  for (size_t j = 0; j < next->k && whole && run_ok(run); j++) {
    add_kernel(search, j);
    next->starts[j + 1] = (uint32_t)next->count;
  }
  return whole && run_ok(run) && representatives_sort(run, &search->measure, next);
}

static bool same_kernels(const Representatives *a, const Representatives *b) {
  return a->count == b->count &&
         memcmp(a->starts, b->starts, (a->k + 1) * sizeof *a->starts) == 0 &&
         memcmp(a->points, b->points, a->count * sizeof *a->points) == 0 &&
         memcmp(a->weights, b->weights, a->count * sizeof *a->weights) == 0;
}

/* One run from a random start. A kernel must consist of its cluster's own members, so the cost need
 * not fall: a run can empty a cluster or cycle, and then does not converge. */
static void run_clouds(CloudSearch *search, Random *random, Clouds *clouds) {
  Run *run = search->run;
  clouds->converged = false;
  if (!spread_points(run, &search->measure, search->settings->k, random, clouds->kernels.points))
    return;
  representatives_make_single(&clouds->kernels);
  for (clouds->iterations = 0; clouds->iterations < MOST_CLOUD_ITERATIONS; clouds->iterations++) {
    clouds->cost = label_by_representatives(run, &search->measure, &clouds->kernels, clouds->labels,
                                            clouds->distances);
    if (!run_ok(run) || !choose_kernels(search, clouds)) return;
    clouds->converged = same_kernels(&search->next, &clouds->kernels);
    if (clouds->converged) return;
    Representatives previous = clouds->kernels;
    clouds->kernels = search->next;
    search->next = previous;
  }
}

typedef struct Forms {
  const uint32_t *forms, *labels;
} Forms;

static bool form_precedes(const void *context, size_t a, size_t b) {
  const Forms *by = context;
  return by->labels[a] != by->labels[b] ? by->labels[a] < by->labels[b]
                                        : by->forms[a] < by->forms[b];
}

/* Splits the forms by the labels, and numbers them cluster by cluster. */
static void refine_forms(CloudSearch *search, const uint32_t *labels, uint32_t *forms) {
  size_t count = search->measure.points.count;
  uint32_t *old = run_copy(search->run, forms, count, sizeof *forms);
  Forms by = {old, labels};
  if (!sort_indexes(search->run, search->order, count, form_precedes, &by)) return;
  for (uint32_t i = 0, form = 0; i < count; i++) {
    form += i > 0 && form_precedes(&by, search->order[i - 1], search->order[i]);
    forms[search->order[i]] = form;
  }
  run_free(search->run, old);
}

/* A restart that does not converge is drawn again. */
static void restart_clouds(CloudSearch *search, size_t restarts, Clouds *best, Clouds *trial,
                           uint32_t *forms) {
  Run *run = search->run;
  for (size_t restart = 0; restart < restarts && run_ok(run); restart++) {
    Random random = random_stream(search->settings->seed, restart);
    progress_note(&run->progress, "restarts", restart, restarts);
    trial->converged = false;
    for (int attempt = 0; attempt < MOST_ATTEMPTS && !trial->converged && run_ok(run); attempt++)
      run_clouds(search, &random, trial);
    if (!trial->converged) continue;
    refine_forms(search, trial->labels, forms);
    if (trial->cost >= best->cost) continue;
    Clouds beaten = *best;
    *best = *trial;
    *trial = beaten;
  }
}

bool clouds_fit(Run *run, const Dataset *dataset, const MedoidSettings *settings, MedoidFit *fit) {
  size_t count = dataset->points.count;
  CloudSearch search = {run, measure_of(run, dataset), settings,
                        .capacity = settings->representatives < divide_up(count, settings->k)
                                        ? settings->k * settings->representatives
                                        : count,
                        .order = RUN_NEW(run, uint32_t, count)};
  uint32_t *forms = RUN_ZEROED(run, uint32_t, count);
  Clouds best;
  Clouds trial;
  if (!clouds_new(&search, &best) || !clouds_new(&search, &trial) ||
      !representatives_new(run, &search.next, settings->k, search.capacity) ||
      !measure_lay_out(run, &search.measure) ||
      !centrality_new(run, &search.measure, settings->k, &search.centrality))
    return false;
  restart_clouds(&search, settings->restarts ? settings->restarts : DEFAULT_CLOUD_RESTARTS, &best,
                 &trial, forms);
  if (!best.converged)
    return run_fail(run,
                    "no start reached %zu stable clusters with kernels of %zu rows; ask for fewer "
                    "\"representatives\"",
                    settings->k, settings->representatives);
  refine_forms(&search, best.labels, forms);
  *fit = (MedoidFit){.labels = best.labels,
                     .distances = best.distances,
                     .iterations = best.iterations,
                     .representatives = run_copy(run, &best.kernels, 1, sizeof best.kernels),
                     .strong_forms = forms};
  return run_ok(run);
}
