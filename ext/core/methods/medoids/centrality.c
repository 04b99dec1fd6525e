/* For members that stayed, adds the distances to those that joined and subtracts those to the ones
 * that left. If many moved, it sums the cluster afresh. */
#include "core/methods/medoids/centrality.h"

#include "core/base/sort.h"

#include <float.h>
#include <string.h>

/* Below this size, three passes over parts of a cluster cost more than one over all of it. */
enum { SMALLEST_UPDATED = 64 };

bool centrality_new(Run *run, const Measure *measure, size_t k, Centrality *centrality) {
  size_t count = measure->points.count;
  *centrality = (Centrality){run,
                             measure,
                             k,
                             RUN_NEW(run, uint32_t, count),
                             .totals = RUN_NEW(run, double, count),
                             .errors = RUN_NEW(run, double, k),
                             .stayed = RUN_NEW(run, uint32_t, count),
                             .joined = RUN_NEW(run, uint32_t, count),
                             .left = RUN_NEW(run, uint32_t, count),
                             .sums = RUN_NEW(run, double, count)};
  if (run_ok(run)) memset(centrality->labels, 0xff, count * sizeof(uint32_t));
  return run_ok(run);
}

/* For each point of `from`: total += sign · (its weighted distances to `to`). A sign of 0 replaces
 * the total. Returns the greatest new total. */
static double add_to_totals(Centrality *centrality, PointList from, PointList to, double sign) {
  double greatest = 0;
  if (!total_distances(centrality->run, centrality->measure, from, to, 1, centrality->sums))
    return 0;
  for (size_t i = 0; i < from.count; i++) {
    double *total = &centrality->totals[from.points[i]];
    *total = sign != 0 ? *total + sign * centrality->sums[i] : centrality->sums[i];
    greatest = larger(greatest, *total);
  }
  return greatest;
}

static void follow_cluster(Centrality *centrality, uint32_t cluster, const uint32_t *labels,
                           PointList before) {
  PointList all = members_of(&centrality->members, cluster);
  PointList stayed = {centrality->stayed, 0};
  PointList joined = {centrality->joined, 0};
  PointList left = {centrality->left, 0};
  for (const uint32_t *point = all.points; point < all.points + all.count; point++) {
    if (centrality->labels[*point] == cluster)
      centrality->stayed[stayed.count++] = *point;
    else
      centrality->joined[joined.count++] = *point;
  }
  for (size_t i = 0; i < before.count; i++)
    if (labels[before.points[i]] != cluster) centrality->left[left.count++] = before.points[i];
  if (joined.count + left.count == 0) return;
  if (all.count < SMALLEST_UPDATED || 2 * joined.count + left.count >= all.count) {
    add_to_totals(centrality, all, all, 0);
    centrality->errors[cluster] = 0;
    return;
  }
  double greatest = add_to_totals(centrality, stayed, joined, 1);
  add_to_totals(centrality, stayed, left, -1);
  greatest = larger(greatest, add_to_totals(centrality, joined, all, 0));
  centrality->errors[cluster] += 4 * DBL_EPSILON * (double)(all.count + left.count) * greatest;
}

bool centrality_follow(Centrality *centrality, const uint32_t *labels) {
  Run *run = centrality->run;
  size_t count = centrality->measure->points.count;
  Members before = centrality->members;
  centrality->members = list_members(run, labels, count, centrality->k);
  bool whole = true;
  for (uint32_t j = 0; j < centrality->k && run_ok(run); j++) {
    follow_cluster(centrality, j, labels, before.points ? members_of(&before, j) : (PointList){0});
    whole &= members_of(&centrality->members, j).count > 0;
  }
  run_free(run, before.starts);
  run_free(run, before.points);
  memcpy(centrality->labels, labels, count * sizeof *labels);
  return whole && run_ok(run);
}

static bool sort_by_total(Centrality *centrality, PointList list, uint32_t *ranked) {
  for (size_t i = 0; i < list.count; i++) centrality->sums[i] = centrality->totals[list.points[i]];
  if (!sort_by_value(centrality->run, ranked, list.count, centrality->sums)) return false;
  for (size_t i = 0; i < list.count; i++) ranked[i] = list.points[ranked[i]];
  return true;
}

size_t centrality_rank(Centrality *centrality, size_t cluster, size_t wanted, uint32_t *ranked) {
  PointList all = members_of(&centrality->members, cluster);
  if (!sort_by_total(centrality, all, ranked)) return 0;
  if (centrality->errors[cluster] == 0) return all.count;
  double limit = centrality->totals[ranked[smaller_size(wanted, all.count) - 1]] +
                 2 * centrality->errors[cluster];
  PointList close = {centrality->stayed, 0};
  for (size_t i = 0; i < all.count; i++)
    if (centrality->totals[all.points[i]] <= limit)
      centrality->stayed[close.count++] = all.points[i];
  add_to_totals(centrality, close, all, 0);
  return sort_by_total(centrality, close, ranked) ? close.count : 0;
}
