/* One row of distances gives the cost of swapping a point with each of the k medoids, as in
 * FastPAM1 (Schubert and Rousseeuw, 2019). */
#include "core/methods/medoids/pam.h"

#include "core/methods/medoids/kernels.h"

#include <string.h>

/* A choice must lower the cost by this share, which is more than rounding could. */
#define LEAST_GAIN 1e-12
/* The share of the cost that is added to a stored gain, so that it is an upper bound. */
#define COST_ROUNDING 1e-13

typedef struct Pam {
  Run *run;
  const Measure *measure;
  size_t count, width;
  size_t k; /* the medoids so far */
  uint32_t *medoids;
  double *rows; /* of the medoids' distances */
  Ranking now;
  double cost;
  double *gains;  /* per point: an upper bound on the gain from adding it */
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
  return medoid_kernels(pam->measure->kernels)
      ->total_of_least(pam->now.nearest, row, pam->measure->points.weights, pam->count);
}

static void update_ranking(Pam *pam) {
  medoid_kernels(pam->measure->kernels)->rank_rows(pam->rows, pam->k, pam->width, &pam->now);
  pam->cost = cost_with(pam, pam->now.nearest);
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

/* A point's gain only falls as medoids are added, so it is skipped if its last gain could not
 * win. */
static void try_addition(Pam *pam, size_t point) {
  if (pam->k > 0 && !is_better(pam, pam->cost - pam->gains[point])) return;
  if (is_medoid(pam, point)) return;
  const double *row = row_of(pam, point);
  double cost = cost_with(pam, row);
  pam->gains[point] = pam->cost * (1 + COST_ROUNDING) - cost;
  consider(pam, pam->k, point, row, cost);
}

static void try_swaps(Pam *pam, size_t point) {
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
    for (size_t i = 0; i < pam->count && run_ok(pam->run); i++) try_addition(pam, i);
    if (!run_ok(pam->run)) return;
    set_medoid(pam, pam->k++, pam->best_point, pam->best_row);
    update_ranking(pam);
  }
}

/* False if no swap gains. */
static bool take_best_swap(Pam *pam) {
  pam->best_cost = pam->cost;
  for (size_t i = 0; i < pam->count && pam->cost > 0 && run_ok(pam->run); i++) try_swaps(pam, i);
  if (pam->best_cost == pam->cost) return false;
  double before = pam->cost;
  set_medoid(pam, pam->best_index, pam->best_point, pam->best_row);
  update_ranking(pam);
  return pam->cost < before;
}

double pam_medoids(Run *run, const Measure *measure, size_t k, uint32_t *medoids) {
  size_t width = whole_panels(measure->points.count);
  size_t mark = run_mark(run);
  Pam pam = {run,
             measure,
             measure->points.count,
             width,
             0,
             medoids,
             .rows = run_alloc(run, k, width * sizeof(double)),
             .now = ranking_new(run, width),
             .gains = RUN_NEW(run, double, width),
             .losses = RUN_NEW(run, double, k),
             .best_row = RUN_NEW(run, double, width),
             .buffer = RUN_NEW(run, double, measure_row_room(measure))};
  if (!run_ok(run)) return 0;
  update_ranking(&pam);
  build_medoids(&pam, k);
  while (run_poll(run, k * width) && take_best_swap(&pam)) continue;
  run_release(run, mark);
  return pam.cost;
}
