#include "core/methods/medoids/offers.h"

#include <float.h>
#include <string.h>

/* A medoid's costs are added up afresh once their error could be this share of an average one's. */
#define MOST_ERROR 1e-4
/* Those of a distance, a weight and their product, with some to spare. */
enum { ROUNDINGS_OF_A_TERM = 8 };

/* One medoid's part of the table. */
typedef struct Account {
  size_t members, changes;
  size_t summed;   /* the members that it had when its costs were fresh */
  double turnover; /* the most that those changes add to, or take from, any cost */
  double greatest; /* the most that any cost has been since they were fresh */
  double error;    /* beyond that of fresh sums, which is in proportion to each */
  bool afresh;
  uint32_t waiting[TILE_ROWS];
  CappedRows rows;
} Account;

static float *costs_of(const Offers *offers, size_t index) {
  return offers->costs + 2 * index * offers->rough->width;
}

static double rough_weight(const Offers *offers, size_t point) {
  return points_weight(&offers->rough->measure->points, point) * offers->weight_unit;
}

bool offers_new(Run *run, const Rough *rough, size_t k, Offers *offers) {
  *offers = (Offers){run,
                     rough,
                     k,
                     1 / larger(points_total_weight(&rough->measure->points), 1e-300),
                     .costs = run_alloc(run, 2 * k, rough->width * sizeof(float)),
                     .totals = RUN_NEW(run, float, rough->width),
                     .least = RUN_NEW(run, float, k),
                     .listed = RUN_NEW(run, uint8_t, rough->width),
                     .accounts = RUN_ZEROED(run, Account, k),
                     .points = RUN_NEW(run, uint32_t, rough->width + 1),
                     .buffer = rough_buffer(run, rough)};
  for (size_t i = 0; i < rough->measure->points.count; i++)
    offers->has_light_points |= rough_weight(offers, i) < FLT_MIN;
  return run_ok(run);
}

static double rough_cap(const Offers *offers, double distance) {
  return smaller(distance * offers->rough->unit, ROUGH_CEILING);
}

static double rough_cost(const Offers *offers, double cost) {
  return cost * offers->weight_unit * offers->rough->unit;
}

/* Of a sum of so many terms, in proportion to it. */
static double sum_rounding(size_t terms) {
  return FLT_EPSILON / 2 * (double)(terms + ROUNDINGS_OF_A_TERM);
}

static void post_waiting(Offers *offers, size_t index) {
  const Rough *rough = offers->rough;
  Account *account = &offers->accounts[index];
  if (account->rows.count == 0) return;
  rough_rows(rough, (PointList){account->waiting, account->rows.count}, offers->buffer,
             account->rows.rows);
  rough->measure->kernels->add_capped(&account->rows, rough->width, costs_of(offers, index));
  account->rows.count = 0;
  run_poll(offers->run, rough->width * (rough->values ? 1 : rough->measure->points.features));
}

static inline void post_point(Offers *offers, const Ranking *ranking, size_t point, double sign) {
  Account *account = &offers->accounts[ranking->indexes[point]];
  size_t r = account->rows.count++;
  account->waiting[r] = (uint32_t)point;
  account->rows.weights[r] = (float)(sign * rough_weight(offers, point));
  account->rows.first_caps[r] = (float)rough_cap(offers, ranking->nearest[point]);
  account->rows.second_caps[r] = (float)rough_cap(offers, ranking->second[point]);
  if (r + 1 == TILE_ROWS) post_waiting(offers, ranking->indexes[point]);
}

static inline bool has_changed(const Ranking *before, const Ranking *now, size_t point) {
  return (before->indexes[point] != now->indexes[point]) |
         (before->nearest[point] != now->nearest[point]) |
         (before->second[point] != now->second[point]);
}

static inline void count_change(Offers *offers, const Ranking *ranking, size_t point, int sign) {
  Account *account = &offers->accounts[ranking->indexes[point]];
  double cap = rough_cap(offers, ranking->second[point]);
  account->members += (size_t)sign;
  account->changes++;
  account->turnover += rough_weight(offers, point) * cap;
  if (cap == ROUGH_CEILING) offers->capped += (size_t)sign;
}

/* Taking points out leaves rounding behind, so that is done only where it is less work and the
 * costs are small enough. */
static void plan_account(Offers *offers, size_t index, bool is_new, double cost) {
  Account *account = &offers->accounts[index];
  account->afresh = is_new;
  if (!is_new && account->changes == 0) return;
  account->greatest += account->turnover;
  account->error += sum_rounding(account->changes) * account->greatest +
                    sum_rounding(account->summed) * account->turnover;
  account->afresh |= account->changes >= account->members ||
                     !(account->error <= MOST_ERROR * rough_cost(offers, cost) / (double)offers->k);
  if (!account->afresh) return;
  account->error = account->greatest = 0;
  account->summed = account->members;
  memset(costs_of(offers, index), 0, 2 * offers->rough->width * sizeof(float));
}

/* Without branches, as they come in no order. Returns their number. */
static size_t list_changed(const Offers *offers, const Ranking *before, const Ranking *now) {
  size_t changed = 0;
  for (uint32_t i = 0; i < offers->rough->measure->points.count; i++) {
    offers->points[changed] = i;
    changed += !before || has_changed(before, now, i);
  }
  return changed;
}

static size_t list_afresh(const Offers *offers, const Ranking *now) {
  size_t count = 0;
  for (uint32_t i = 0; i < offers->rough->measure->points.count; i++) {
    offers->points[count] = i;
    count += offers->accounts[now->indexes[i]].afresh;
  }
  return count;
}

/* Only extreme distances and weights need this. */
static void judge_limits(Offers *offers, const Ranking *now) {
  size_t count = offers->rough->measure->points.count;
  offers->trusted = INFINITY;
  offers->noise = ROUGH_NOISE;
  for (size_t i = 0; i < count && (offers->capped > 0 || offers->has_light_points); i++) {
    double cap = rough_cap(offers, now->second[i]);
    double weight = rough_weight(offers, i);
    if (cap == ROUGH_CEILING) offers->trusted = smaller(offers->trusted, weight * cap / 2);
    if (weight < FLT_MIN) offers->noise += FLT_MIN * cap;
  }
}

/* Returns whether any account is to be added up afresh. */
static bool plan_accounts(Offers *offers, const Ranking *before, const Ranking *now, size_t changed,
                          double cost) {
  for (size_t j = 0; j < offers->k; j++) {
    offers->accounts[j].changes = 0;
    offers->accounts[j].turnover = 0;
  }
  for (size_t c = 0; c < changed; c++) {
    if (before) count_change(offers, before, offers->points[c], -1);
    count_change(offers, now, offers->points[c], 1);
  }
  bool any_afresh = false;
  for (size_t j = 0; j < offers->k; j++) {
    plan_account(offers, j, !before, cost);
    any_afresh |= offers->accounts[j].afresh;
  }
  return any_afresh;
}

void offers_follow(Offers *offers, const Ranking *before, const Ranking *now, double cost) {
  Account *accounts = offers->accounts;
  size_t changed = list_changed(offers, before, now);
  bool any_afresh = plan_accounts(offers, before, now, changed, cost);
  judge_limits(offers, now);
  for (size_t c = 0; c < changed && before && run_ok(offers->run); c++) {
    uint32_t i = offers->points[c];
    if (!accounts[before->indexes[i]].afresh) post_point(offers, before, i, -1);
    if (!accounts[now->indexes[i]].afresh) post_point(offers, now, i, 1);
  }
  size_t fresh = any_afresh ? list_afresh(offers, now) : 0;
  for (size_t c = 0; c < fresh && run_ok(offers->run); c++) {
    uint32_t i = offers->points[c];
    post_point(offers, now, i, 1);
    accounts[now->indexes[i]].greatest +=
        rough_weight(offers, i) * rough_cap(offers, now->second[i]);
  }
  for (size_t j = 0; j < offers->k; j++) post_waiting(offers, j);
  offers->rough->measure->kernels->add_up_rows(offers->costs, offers->k, 2 * offers->rough->width,
                                               offers->rough->width, offers->totals);
}

/* By how much an offer may be wrong if it, and each total, is at most `size`. */
static double offer_error(const Offers *offers, double size) {
  double error = offers->noise;
  size_t longest = 0;
  for (size_t j = 0; j < offers->k; j++) {
    error += offers->accounts[j].error;
    longest = larger_size(longest, offers->accounts[j].summed);
  }
  return error + 1.01 * sum_rounding(longest + offers->k) * size;
}

/* Whether offers above the limit are sure to lose. */
static bool rules_out(const Offers *offers, double limit) {
  return limit < offers->trusted;
}

void offers_list_additions(Offers *offers, Judge *judge, void *context) {
  size_t count = offers->rough->measure->points.count;
  double least = INFINITY;
  for (size_t i = 0; i < count; i++) least = smaller(least, offers->totals[i]);
  double limit = least + 2 * offer_error(offers, fabs(least));
  for (size_t i = 0; i < count && run_ok(offers->run); i++)
    if (offers->totals[i] <= limit || !rules_out(offers, limit)) judge(context, i);
}

static void mark_offers(const float *totals, const float *costs, size_t width, float limit,
                        uint8_t *restrict listed) {
  for (size_t i = 0; i < width; i++) listed[i] |= totals[i] - costs[i] + costs[width + i] <= limit;
}

void offers_list_swaps(Offers *offers, double cost, Judge *judge, void *context) {
  const Rough *rough = offers->rough;
  double error = offer_error(offers, rough_cost(offers, cost));
  double limit = rough_cost(offers, cost) + error;
  for (size_t j = 0; j < offers->k; j++) {
    offers->least[j] =
        rough->measure->kernels->least_offer(offers->totals, costs_of(offers, j), rough->width);
    limit = smaller(limit, offers->least[j] + 2 * error);
  }
  memset(offers->listed, !rules_out(offers, limit), rough->width);
  for (size_t j = 0; j < offers->k; j++)
    if (offers->least[j] <= limit)
      mark_offers(offers->totals, costs_of(offers, j), rough->width, (float)smaller(limit, FLT_MAX),
                  offers->listed);
  for (size_t i = 0; i < rough->measure->points.count; i++)
    if (offers->listed[i] && run_ok(offers->run)) judge(context, i);
}
