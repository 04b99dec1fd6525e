#include "core/methods/method.h"

size_t count_told_apart(const Dataset *dataset) {
  const DistanceMatrix *given = &dataset->distances;
  if (!given->values) return points_distinct(&dataset->points);
  size_t distinct = 0;
  for (size_t b = 0; b < given->count; b++) {
    size_t a = 0;
    while (a < b && matrix_row(given, b)[a] != 0) a++;
    distinct += a == b;
  }
  return distinct;
}

bool check_k(Run *run, size_t k, size_t distinct, const Metric *metric) {
  if (k > distinct && run_ok(run)) run->largest_k = distinct;
  return k <= distinct ||
         run_fail(run, "k is %zu but there %s only %zu distinct row%s%s; choose k from 1 to %zu", k,
                  distinct == 1 ? "is" : "are", distinct, distinct == 1 ? "" : "s",
                  metric_has(metric, METRIC_IS_SPHERICAL) ? " under this metric" : "", distinct);
}

bool check_k_range(Run *run, size_t least, size_t most) {
  return least <= most ||
         run_fail(run, "\"k_min\" is %zu but \"k_max\" is %zu; raise the second", least, most);
}

const Series *series_open(Run *run, const Dataset *dataset, const Request *request) {
  const Method *method = request->method;
  return method->open_series && !dataset->empty && run_ok(run)
             ? method->open_series(run, dataset, request)
             : NULL;
}

bool fit_partition(Run *run, const Dataset *dataset, const Request *request, const Series *series,
                   Partition *partition) {
  size_t largest_k = series ? series->largest_k : dataset->points.count;
  *partition = (Partition){0};
  return run_ok(run) && check_k(run, request->k, largest_k, dataset->space.rules.metric) &&
         request->method->fit(run, dataset, request, series, partition) &&
         (partition->k >= request->k ||
          run_fail(run, "%s found only %zu of the %zu clusters; choose a smaller k",
                   request->method->name, partition->k, request->k)) &&
         partition_finish(run, partition, &dataset->space, &dataset->points);
}

/* A start that the user gave was for the greater k. */
static const void *without_start(Run *run, const Request *request) {
  const Properties *options = &request->method->options;
  char *settings = run_copy(run, request->settings, 1, options->size);
  for (size_t i = 0; settings && i < options->count; i++)
    if (options->items[i].type >= PROPERTY_START)
      *(Start *)(settings + options->items[i].offset) = (Start){0};
  return settings;
}

/* How many rows can be told apart is known only to the method, so it is tried first. */
bool fit_as_requested(Run *run, const Dataset *dataset, const Request *request,
                      const Series *series, Partition *partition) {
  /* A second try must not find the distances overwritten. */
  if (!series && request->too_few == TOO_FEW_REDUCE && dataset->distances.values)
    series = series_open(run, dataset, request);
  *partition = (Partition){0};
  if (dataset->empty || fit_partition(run, dataset, request, series, partition)) return run_ok(run);
  size_t distinct = run->largest_k;
  if (distinct > 0 && request->too_few == TOO_FEW_ERROR)
    run_add_advice(run, ", or set the option \"too_few\" to \"skip\" or \"reduce\"");
  if (distinct == 0 || request->too_few == TOO_FEW_ERROR || !run_retract_error(run)) return false;
  *partition = (Partition){0};
  if (request->too_few == TOO_FEW_SKIP) return true;
  Request reduced = *request;
  reduced.k = reduced.k_min = reduced.k_max = distinct;
  reduced.settings = without_start(run, request);
  return run_ok(run) && fit_as_requested(run, dataset, &reduced, series, partition);
}
