/* Each fit is reduced to its scores and labels, from which silhouettes are computed on demand. */
#include "core/analysis/choose.h"

#include "core/quality/silhouette.h"

/* Above MOST_UNSAMPLED points, the silhouette is estimated from about SILHOUETTE_SAMPLE. */
enum { MOST_UNSAMPLED = 20000, SILHOUETTE_SAMPLE = 10000 };

/* Half of the sample is drawn by weight and half equally from each cluster, so that neither a heavy
 * row nor a small cluster is missed. */
static void draw_silhouette_sample(Run *run, const Points *points, const Partition *partition,
                                   Draw *draw) {
  double *counts = RUN_ZEROED(run, double, partition->k);
  double *importance = RUN_NEW(run, double, points->count);
  double total = points_total_weight(points);
  Random random = random_stream(0, 0);
  if (!run_ok(run)) return;
  for (size_t i = 0; i < points->count; i++) counts[partition->labels[i]]++;
  for (size_t i = 0; i < points->count; i++)
    importance[i] = points_weight(points, i) / total +
                    1 / (counts[partition->labels[i]] * (double)partition->k);
  InclusionProbabilities probabilities;
  inclusion_probabilities_new(run, points->count, importance, SILHOUETTE_SAMPLE, &probabilities);
  draw_points(run, points, &probabilities, &random, draw);
}

static void fit_candidate(Run *run, const Dataset *dataset, const Request *request,
                          const Series *series, Candidate *candidate) {
  *candidate = (Candidate){.jump = NAN, .bic = NAN};
  Draw *sample = &candidate->sample;
  size_t mark = run_mark(run);
  Partition partition;
  if (!fit_partition(run, dataset, request, series, &partition)) return;
  if (without_noise(run, &dataset->points, partition.labels).points.count < dataset->points.count) {
    run_fail(run,
             "the method leaves rows in no cluster, so its fits for different k can't be compared");
    return;
  }
  scores_measure(run, &dataset->points, dataset->space.rules.metric, &partition, true,
                 candidate->scores);
  candidate->labels = partition.labels;
  if (dataset->points.count > MOST_UNSAMPLED) {
    draw_silhouette_sample(run, &dataset->points, &partition, sample);
    candidate->labels = RUN_NEW(run, uint32_t, sample->count);
    for (size_t i = 0; i < sample->count && run_ok(run); i++)
      candidate->labels[i] = partition.labels[sample->points[i]];
  }
  if (request->method->figures >> FIGURE_JUMP & 1) candidate->jump = partition.figures[FIGURE_JUMP];
  if (request->method->figures >> FIGURE_BIC & 1) candidate->bic = partition.figures[FIGURE_BIC];
  candidate->flaws = partition.flaws;
  void *kept[] = {candidate->labels, sample->points, sample->weights};
  run_release_except(run, mark, kept, COUNT_OF(kept));
}

bool choice_fit(Run *run, const Dataset *dataset, const Request *request, Choice *choice) {
  *choice = (Choice){.measure = measure_of(run, dataset)};
  DistanceMatrix *given = &choice->measure.given;
  Request single = *request;
  single.k = request->k_min;
  if (request->method->open_series && given->values)
    given->values = run_copy(run, given->values, given->count, given->stride * sizeof(double));
  if (!run_ok(run) || !check_k_range(run, request->k_min, request->k_max)) return false;
  const Series *series = series_open(run, dataset, &single);
  if (!run_ok(run)) return false;
  size_t distinct = series ? series->largest_k : count_told_apart(dataset);
  if (!check_k(run, request->k_min, distinct, dataset->space.rules.metric)) return false;
  choice->count = smaller_size(request->k_max, distinct) - request->k_min + 1;
  choice->candidates = RUN_NEW(run, Candidate, choice->count);
  for (size_t i = 0; i < choice->count && run_ok(run); i++) {
    single.k = request->k_min + i;
    fit_candidate(run, dataset, &single, series, &choice->candidates[i]);
  }
  return run_ok(run);
}

bool choice_add_silhouettes(Run *run, Choice *choice) {
  for (size_t i = 0; i < choice->count && !choice->has_silhouettes; i++) {
    Candidate *candidate = &choice->candidates[i];
    size_t k = (size_t)candidate->scores[SCORE_K];
    size_t mark = run_mark(run);
    Silhouette silhouette = {.mean = NAN};
    Measure measure = choice->measure;
    if (candidate->sample.count &&
        !measure_of_draw(run, &choice->measure, &candidate->sample, &measure))
      return false;
    if (k > 1 && !silhouette_measure(run, &measure, candidate->labels, k, &silhouette))
      return false;
    candidate->scores[SCORE_SILHOUETTE] = silhouette.mean;
    run_release(run, mark);
  }
  choice->has_silhouettes = true;
  return run_ok(run);
}

/* How far the mean distance lies below the line from the first candidate's to the last's. */
static double depth_below_chord(const Choice *choice, size_t index) {
  if (index == 0 || index + 1 == choice->count) return NAN;
  double first = choice->candidates[0].scores[SCORE_MEAN_DISTANCE];
  double last = choice->candidates[choice->count - 1].scores[SCORE_MEAN_DISTANCE];
  return first + (last - first) * (double)index / (double)(choice->count - 1) -
         choice->candidates[index].scores[SCORE_MEAN_DISTANCE];
}

double choice_figure(const Candidate *candidate, Rule rule) {
  const double figures[RULE_COUNT] = {
      candidate->scores[SCORE_MEAN_DISTANCE], candidate->jump,
      candidate->scores[SCORE_EXPLAINED],     candidate->scores[SCORE_CS],
      candidate->scores[SCORE_SILHOUETTE],    candidate->bic};
  return figures[rule];
}

/* The value that a rule minimises, or NaN if the candidate is not eligible. */
static double rule_loss(const Choice *choice, size_t index, Rule rule, double threshold) {
  const Candidate *candidate = &choice->candidates[index];
  double figure = choice_figure(candidate, rule);
  switch (rule) {
  case RULE_ELBOW:
    return depth_below_chord(choice, index) > 0 ? -depth_below_chord(choice, index) : NAN;
  case RULE_EXPLAINED: return figure >= threshold ? 0 : NAN;
  case RULE_CS: return candidate->scores[SCORE_K] == candidate->scores[SCORE_SIZE] ? NAN : figure;
  case RULE_BIC: return figure;
  default: return -figure;
  }
}

size_t choice_pick(const Choice *choice, Rule rule, double threshold) {
  size_t best = choice->count;
  double least = INFINITY;
  int fewest_flaws = INT32_MAX;
  for (size_t i = 0; i < choice->count; i++) {
    double value = rule_loss(choice, i, rule, threshold);
    int flaws = rule == RULE_BIC ? choice->candidates[i].flaws : 0;
    if (isnan(value) || flaws > fewest_flaws || (flaws == fewest_flaws && value >= least)) continue;
    best = i;
    least = value;
    fewest_flaws = flaws;
  }
  return best;
}
