#include "core/methods/medoids/pam.h"

#include "core/methods/medoids/offers.h"

#include <string.h>

/* A choice must gain more than rounding could. */
#define LEAST_GAIN 1e-12
#define COST_ROUNDING 1e-13

typedef struct Pam {
  Run *run;
  const Measure *measure;
  size_t count, width;
  size_t k;      /* the medoids so far */
  bool building; /* second distances do not matter yet, and are the same as the first */
  uint32_t *medoids;
  double *rows; /* of the medoids' distances */
  Ranking now, before;
  double cost;
  Offers offers;
  double *gains;  /* per point: the most that adding it can gain, which only falls */
  double *losses; /* per medoid */
  /* The best choice so far. */
  size_t best_index, best_point;
  double best_cost;
  double *best_row, *buffer;
} Pam;

static Ranking ranking_new(Run *run, size_t width) {
  return (Ranking){RUN_NEW(run, double, width), RUN_NEW(run, double, width),
                   RUN_NEW(run, uint32_t, width)};
}

static double cost_with(const Pam *pam, const double *row) {
  return pam->measure->kernels->total_of_least(pam->now.nearest, row, pam->measure->points.weights,
                                               pam->count);
}

static void follow_medoids(Pam *pam, bool is_new) {
  Ranking stale = pam->before;
  pam->before = pam->now;
  pam->now = stale;
  pam->measure->kernels->rank_rows(pam->rows, pam->k, pam->width, &pam->now);
  if (pam->building) memcpy(pam->now.second, pam->now.nearest, pam->width * sizeof(double));
  pam->cost = cost_with(pam, pam->now.nearest);
  offers_follow(&pam->offers, is_new ? NULL : &pam->before, &pam->now, pam->cost);
}

static bool is_medoid(const Pam *pam, size_t point) {
  for (size_t j = 0; j < pam->k; j++)
    if (pam->medoids[j] == point) return true;
  return false;
}

static const double *row_of(const Pam *pam, size_t point) {
  run_poll(pam->run, pam->width * (4 + pam->measure->points.features));
  return measure_row(pam->measure, point, pam->buffer);
}

static bool is_better(const Pam *pam, double cost) {
  return cost < pam->best_cost * (1 - LEAST_GAIN);
}

static void consider(Pam *pam, size_t index, size_t point, const double *row, double cost) {
  if (!is_better(pam, cost)) return;
  pam->best_index = index;
  pam->best_point = point;
  pam->best_cost = cost;
  memcpy(pam->best_row, row, pam->width * sizeof *row);
}

/* Where distances tie, the table cannot tell the points apart, but their earlier gains can. */
static void judge_addition(void *context, size_t point) {
  Pam *pam = context;
  if (pam->k > 0 && !is_better(pam, pam->cost - pam->gains[point])) return;
  if (is_medoid(pam, point)) return;
  const double *row = row_of(pam, point);
  double cost = cost_with(pam, row);
  pam->gains[point] = pam->cost * (1 + COST_ROUNDING) - cost;
  consider(pam, pam->k, point, row, cost);
}

static void judge_swaps(void *context, size_t point) {
  Pam *pam = context;
  if (is_medoid(pam, point)) return;
  const double *row = row_of(pam, point);
  memset(pam->losses, 0, pam->k * sizeof(double));
  for (size_t i = 0; i < pam->count; i++)
    pam->losses[pam->now.indexes[i]] +=
        points_weight(&pam->measure->points, i) *
        (smaller(row[i], pam->now.second[i]) - smaller(row[i], pam->now.nearest[i]));
  Nearest least = two_least(pam->losses, pam->k, 1);
  consider(pam, least.index, point, row, cost_with(pam, row) + least.distance);
}

static void set_medoid(Pam *pam, size_t index, size_t point, const double *row) {
  pam->medoids[index] = (uint32_t)point;
  memcpy(pam->rows + index * pam->width, row, pam->width * sizeof *row);
}

static void build_medoids(Pam *pam, size_t k) {
  for (size_t i = 0; i < pam->count; i++) pam->gains[i] = INFINITY;
  while (pam->k < k && run_ok(pam->run)) {
    pam->best_cost = INFINITY;
    offers_list_additions(&pam->offers, judge_addition, pam);
    if (!run_ok(pam->run)) return;
    set_medoid(pam, pam->k++, pam->best_point, pam->best_row);
    pam->building = pam->k < k;
    follow_medoids(pam, false);
  }
}

/* False if no swap gains. */
static bool take_best_swap(Pam *pam) {
  pam->best_cost = pam->cost;
  if (pam->cost > 0) offers_list_swaps(&pam->offers, pam->cost, judge_swaps, pam);
  if (pam->best_cost == pam->cost) return false;
  double before = pam->cost;
  set_medoid(pam, pam->best_index, pam->best_point, pam->best_row);
  follow_medoids(pam, false);
  return pam->cost < before;
}

double pam_medoids(Run *run, const Rough *rough, size_t k, bool builds, uint32_t *medoids) {
  const Measure *measure = rough->measure;
  size_t width = whole_panels(measure->points.count);
  size_t mark = run_mark(run);
  Pam pam = {run,
             measure,
             measure->points.count,
             width,
             builds ? 0 : k,
             builds,
             medoids,
             .rows = run_alloc(run, k, width * sizeof(double)),
             .now = ranking_new(run, width),
             .before = ranking_new(run, width),
             .gains = RUN_NEW(run, double, width),
             .losses = RUN_NEW(run, double, k),
             .best_row = RUN_NEW(run, double, width),
             .buffer = RUN_NEW(run, double, measure_row_room(measure))};
  if (!offers_new(run, rough, k, &pam.offers)) return 0;
  for (size_t j = 0; j < pam.k; j++)
    set_medoid(&pam, j, medoids[j], measure_row(measure, medoids[j], pam.buffer));
  follow_medoids(&pam, true);
  build_medoids(&pam, k);
  while (run_poll(run, k * width) && take_best_swap(&pam)) continue;
  run_release(run, mark);
  return pam.cost;
}
