#include "core/analysis/choose.h"

#include "core/analysis/trees.h"
#include "core/quality/silhouette.h"

enum { MOST_UNSAMPLED = 20000, SILHOUETTE_SAMPLE = 10000 };

/* Even steps along the points' order cover the space well. */
static bool take_sample(Run *run, const Dataset *dataset, Draw *draw, Choice *choice) {
  const Points *points = &dataset->points;
  choice->sampled = points->count > MOST_UNSAMPLED ? SILHOUETTE_SAMPLE : 0;
  size_t count = choice->sampled ? choice->sampled : points->count;
  *draw = (Draw){count, RUN_NEW(run, uint32_t, count), RUN_NEW(run, double, count)};
  for (size_t i = 0; i < count && run_ok(run); i++) {
    draw->points[i] = (uint32_t)((2 * (uint64_t)i + 1) * points->count / (2 * count));
    draw->weights[i] = points_weight(points, draw->points[i]);
  }
  Measure whole = measure_of(run, dataset);
  return run_ok(run) && measure_of_draw(run, &whole, draw, &choice->sample);
}

/* The rise from the merge that leaves k clusters to the next. */
static double jump_at(const Tree *tree, size_t k) {
  if (k == 1) return NAN;
  size_t next = tree->points - k;
  return tree->merges[next].height - (next ? tree->merges[next - 1].height : 0);
}

static void fit_candidate(Run *run, const Dataset *dataset, const Request *request,
                          const Hierarchy *hierarchy, const Draw *draw, Candidate *candidate) {
  *candidate = (Candidate){.jump = NAN, .bic = NAN, .labels = RUN_NEW(run, uint32_t, draw->count)};
  size_t mark = run_mark(run);
  Partition partition;
  if (!run_ok(run) || !(hierarchy ? hierarchy_cut(run, dataset, hierarchy, request, &partition)
                                  : fit_partition(run, dataset, request, &partition)))
    return;
  scores_measure(run, &dataset->points, dataset->space.rules.metric, &partition, true,
                 candidate->scores);
  for (size_t i = 0; i < draw->count; i++) candidate->labels[i] = partition.labels[draw->points[i]];
  if (hierarchy) candidate->jump = jump_at(&hierarchy->tree, request->k);
  if (partition.mixture) {
    candidate->bic = partition.mixture->criteria[CRITERION_BIC];
    candidate->flaws = mixture_flaws(partition.mixture);
  }
  run_release(run, mark);
}

bool choice_fit(Run *run, const Dataset *dataset, const Request *request, Choice *choice) {
  *choice = (Choice){0};
  Draw draw;
  Hierarchy hierarchy;
  bool is_tree = method_is_linkage(request->method);
  if (!check_k_range(run, request->k_min, request->k_max) ||
      !take_sample(run, dataset, &draw, choice) ||
      (is_tree && !hierarchy_build(run, dataset, request, &hierarchy)))
    return false;
  size_t distinct = is_tree ? tree_distinct(&hierarchy.tree) : count_told_apart(dataset);
  if (!check_k(run, request->k_min, distinct, dataset->space.rules.metric)) return false;
  choice->count = smaller_size(request->k_max, distinct) - request->k_min + 1;
  choice->candidates = RUN_NEW(run, Candidate, choice->count);
  Request single = *request;
  for (size_t i = 0; i < choice->count && run_ok(run); i++) {
    single.k = request->k_min + i;
    fit_candidate(run, dataset, &single, is_tree ? &hierarchy : NULL, &draw,
                  &choice->candidates[i]);
  }
  return run_ok(run);
}

bool choice_add_silhouettes(Run *run, Choice *choice) {
  for (size_t i = 0; i < choice->count && !choice->has_silhouettes; i++) {
    Candidate *candidate = &choice->candidates[i];
    size_t k = (size_t)candidate->scores[SCORE_K];
    size_t mark = run_mark(run);
    Silhouette silhouette = {.mean = NAN};
    if (k > 1 && !silhouette_measure(run, &choice->sample, candidate->labels, k, &silhouette))
      return false;
    candidate->scores[SCORE_SILHOUETTE] = silhouette.mean;
    run_release(run, mark);
  }
  choice->has_silhouettes = true;
  return run_ok(run);
}

/* How far the mean distance lies below the line from the first candidate's to the last's. */
static double sag_at(const Choice *choice, size_t index) {
  if (index == 0 || index + 1 == choice->count) return NAN;
  double first = choice->candidates[0].scores[SCORE_MEAN_DISTANCE];
  double last = choice->candidates[choice->count - 1].scores[SCORE_MEAN_DISTANCE];
  return first + (last - first) * (double)index / (double)(choice->count - 1) -
         choice->candidates[index].scores[SCORE_MEAN_DISTANCE];
}

/* Lower is better, and NaN is no candidate. */
static double demerit(const Choice *choice, size_t index, Rule rule, double threshold) {
  const Candidate *candidate = &choice->candidates[index];
  switch (rule) {
  case RULE_ELBOW: return -sag_at(choice, index);
  case RULE_JUMP: return -candidate->jump;
  case RULE_EXPLAINED: return candidate->scores[SCORE_EXPLAINED] >= threshold ? 0 : NAN;
  case RULE_CS: return candidate->scores[SCORE_CS];
  case RULE_SILHOUETTE: return -candidate->scores[SCORE_SILHOUETTE];
  default: return candidate->bic;
  }
}

size_t choice_pick(const Choice *choice, Rule rule, double threshold) {
  size_t best = choice->count;
  double least = INFINITY;
  int fewest_flaws = INT32_MAX;
  for (size_t i = 0; i < choice->count; i++) {
    double value = demerit(choice, i, rule, threshold);
    int flaws = rule == RULE_BIC ? choice->candidates[i].flaws : 0;
    if (isnan(value) || flaws > fewest_flaws || (flaws == fewest_flaws && value >= least)) continue;
    best = i;
    least = value;
    fewest_flaws = flaws;
  }
  return best;
}
