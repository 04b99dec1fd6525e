#include "core/medoids/pam.h"

#include "core/medoids/offers.h"

#include <string.h>

/* A swap must gain more than rounding could. */
#define LEAST_GAIN 1e-12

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
  /* The best swap so far. */
  Swap best;
  double best_cost;
  double *best_row, *buffer;
} Pam;

static Ranking ranking_new(Run *run, size_t width) {
  return (Ranking){RUN_NEW(run, double, width), RUN_NEW(run, double, width),
                   RUN_NEW(run, uint32_t, width)};
}

static double cost_of_swap(const Pam *pam, size_t index, const double *row) {
  return pam->measure->kernels->cost_of_swap(&pam->now, index, row, pam->measure->points.weights,
                                             pam->count);
}

static void follow_medoids(Pam *pam, bool is_new) {
  Ranking stale = pam->before;
  pam->before = pam->now;
  pam->now = stale;
  pam->measure->kernels->rank_rows(pam->rows, pam->k, pam->width, &pam->now);
  if (pam->building) memcpy(pam->now.second, pam->now.nearest, pam->width * sizeof(double));
  pam->cost = cost_of_swap(pam, pam->k, pam->now.nearest);
  offers_follow(&pam->offers, is_new ? NULL : &pam->before, &pam->now, pam->cost);
}

static bool is_medoid(const Pam *pam, size_t point) {
  for (size_t j = 0; j < pam->k; j++)
    if (pam->medoids[j] == point) return true;
  return false;
}

static void judge_swap(void *context, Swap swap) {
  Pam *pam = context;
  if (is_medoid(pam, swap.point)) return;
  const double *row = measure_row(pam->measure, swap.point, pam->buffer);
  double cost = cost_of_swap(pam, swap.index, row);
  run_poll(pam->run, pam->width * (1 + pam->measure->points.features));
  if (!(cost < pam->best_cost)) return;
  pam->best = swap;
  pam->best_cost = cost;
  memcpy(pam->best_row, row, pam->width * sizeof *row);
}

static void set_medoid(Pam *pam, size_t index, size_t point, const double *row) {
  pam->medoids[index] = (uint32_t)point;
  memcpy(pam->rows + index * pam->width, row, pam->width * sizeof *row);
}

static void build_medoids(Pam *pam, size_t k) {
  while (pam->k < k && run_ok(pam->run)) {
    pam->best_cost = INFINITY;
    offers_list_additions(&pam->offers, judge_swap, pam);
    if (!run_ok(pam->run)) return;
    set_medoid(pam, pam->k++, pam->best.point, pam->best_row);
    pam->building = pam->k < k;
    follow_medoids(pam, false);
  }
}

/* False if no swap gains. */
static bool take_best_swap(Pam *pam) {
  double enough = pam->best_cost = pam->cost * (1 - LEAST_GAIN);
  if (enough > 0) offers_list_swaps(&pam->offers, pam->cost, judge_swap, pam);
  if (!(pam->best_cost < enough)) return false;
  set_medoid(pam, pam->best.index, pam->best.point, pam->best_row);
  follow_medoids(pam, false);
  return true;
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
