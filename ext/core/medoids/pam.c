#include "core/medoids/pam.h"

#include <string.h>

/* The table is added up afresh once this many times the cost has been taken out of it, so its
 * rounding stays below the least gain. */
#define MOST_CHURN 100
#define LEAST_GAIN 1e-12

typedef struct Pam {
  Run *run;
  const Measure *measure;
  size_t count, width;
  size_t k;      /* the medoids so far */
  bool building; /* second distances do not matter yet, and are the same as the first */
  uint32_t *medoids;
  double *rows;       /* of the medoids' distances */
  Nearest *standings; /* per point */
  double *totals;     /* per point: the cost with it as one more medoid */
  double *losses;     /* per medoid and point: what that cost rises by without the medoid */
  double cost, churn;
  uint32_t *affected;
  double *offers, *buffer;
} Pam;

static Nearest standing_of(const Pam *pam, size_t point) {
  Nearest standing = two_least(pam->rows + point, pam->k, pam->width);
  if (pam->building) standing.second = standing.distance;
  return standing;
}

static void renew_point(Pam *pam, size_t point, Nearest before) {
  Nearest now = pam->standings[point] = standing_of(pam, point);
  const double *row = measure_row(pam->measure, point, pam->buffer);
  double weight = points_weight(&pam->measure->points, point);
  bool stays = now.index == before.index && now.distance == before.distance;
  const struct {
    double from, to;
    double *totals;
  } rises[] = {
      {before.distance, now.distance, pam->totals},
      {before.second, stays ? now.second : before.distance,
       pam->losses + before.index * pam->width},
      {now.distance, stays ? now.distance : now.second, pam->losses + now.index * pam->width}};
  for (size_t i = 0; i < COUNT_OF(rises); i++)
    if (rises[i].from != rises[i].to)
      pam->measure->kernels->add_rise(row, pam->width, rises[i].from, rises[i].to, weight,
                                      rises[i].totals);
  pam->churn += weight * before.second;
}

static void add_up_cost(Pam *pam) {
  pam->cost = 0;
  for (size_t i = 0; i < pam->count; i++)
    pam->cost += points_weight(&pam->measure->points, i) * pam->standings[i].distance;
}

static void tabulate_afresh(Pam *pam) {
  memset(pam->totals, 0, pam->width * sizeof(double));
  memset(pam->losses, 0, pam->k * pam->width * sizeof(double));
  for (size_t i = 0; i < pam->count && run_poll(pam->run, pam->width); i++)
    renew_point(pam, i, (Nearest){0});
  pam->churn = 0;
  add_up_cost(pam);
}

static void load_medoid(Pam *pam, size_t index) {
  memcpy(pam->rows + index * pam->width,
         measure_row(pam->measure, pam->medoids[index], pam->buffer), pam->width * sizeof(double));
}

/* The index of a new medoid is k. */
static void set_medoid(Pam *pam, size_t index, size_t point) {
  const double *row = measure_row(pam->measure, point, pam->buffer);
  const double *before = pam->rows + index * pam->width;
  size_t count = 0;
  for (uint32_t i = 0; i < pam->count; i++) {
    double second = pam->standings[i].second;
    pam->affected[count] = i;
    count += (row[i] < second) | (index < pam->k && before[i] <= second);
  }
  pam->medoids[index] = (uint32_t)point;
  pam->k += index == pam->k;
  load_medoid(pam, index);
  bool afresh = 4 * count > 3 * pam->count;
  for (size_t a = 0; a < count && !afresh && run_poll(pam->run, pam->width); a++)
    renew_point(pam, pam->affected[a], pam->standings[pam->affected[a]]);
  add_up_cost(pam);
  if (afresh || pam->churn > MOST_CHURN * pam->cost) tabulate_afresh(pam);
}

/* The point that would cost least in place of a medoid, or as one more. */
static Nearest best_offer(const Pam *pam, const double *losses) {
  for (size_t i = 0; i < pam->count; i++)
    pam->offers[i] = pam->totals[i] + (losses ? losses[i] : 0);
  for (size_t j = 0; j < pam->k; j++) pam->offers[pam->medoids[j]] = INFINITY;
  size_t point = pam->measure->kernels->index_of_least(pam->offers, pam->width);
  return (Nearest){.distance = pam->offers[point], .index = point};
}

/* False if no swap gains. */
static bool take_best_swap(Pam *pam) {
  double cost = pam->cost;
  Nearest best = {.distance = cost * (1 - LEAST_GAIN)};
  size_t replaced = pam->k;
  for (size_t j = 0; j < pam->k; j++) {
    Nearest offer = best_offer(pam, pam->losses + j * pam->width);
    if (offer.distance >= best.distance) continue;
    best = offer;
    replaced = j;
  }
  if (replaced < pam->k) set_medoid(pam, replaced, best.index);
  return pam->cost < cost;
}

double pam_medoids(Run *run, const Measure *measure, size_t k, bool builds, uint32_t *medoids) {
  size_t count = measure->points.count;
  size_t width = whole_panels(count);
  size_t mark = run_mark(run);
  Pam pam = {run,
             measure,
             count,
             width,
             builds ? 0 : k,
             builds,
             medoids,
             .rows = run_alloc(run, k, width * sizeof(double)),
             .standings = RUN_NEW(run, Nearest, count),
             .totals = RUN_NEW(run, double, width),
             .losses = run_alloc(run, k, width * sizeof(double)),
             .affected = RUN_NEW(run, uint32_t, count),
             .offers = RUN_NEW(run, double, width),
             .buffer = RUN_NEW(run, double, measure_row_room(measure))};
  if (!run_ok(run)) return 0;
  for (size_t i = count; i < width; i++) pam.offers[i] = INFINITY;
  for (size_t j = 0; j < pam.k; j++) load_medoid(&pam, j);
  if (builds) tabulate_afresh(&pam);
  while (pam.k < k && run_ok(run)) set_medoid(&pam, pam.k, best_offer(&pam, NULL).index);
  pam.building = false;
  tabulate_afresh(&pam);
  while (run_poll(run, k * width) && take_best_swap(&pam)) continue;
  run_release(run, mark);
  return pam.cost;
}
