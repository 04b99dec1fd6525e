/* One pass over the points gives the summaries, and the analysis of variance needs only those. */
#include "core/quality/profile.h"

#include "core/base/distributions.h"
#include "core/result/partition.h"

static double cell_of(const Dataset *dataset, size_t point, size_t feature) {
  return dataset->originals ? dataset->originals[point * dataset->points.features + feature]
                            : points_value(&dataset->points, point, feature);
}

/* West's (1979) update of a weighted mean and variance, which is stable far from the origin. */
static void add_cell(Summary *summary, double value, double weight) {
  double deviation = value - summary->mean;
  double before = summary->size;
  summary->size += weight;
  summary->mean += deviation * (weight / summary->size);
  summary->squares += deviation * deviation * before * (weight / summary->size);
  summary->least = smaller(summary->least, value);
  summary->greatest = larger(summary->greatest, value);
}

/* `tallies` start and end as zeros. */
static void find_mode(const Dataset *dataset, PointList cluster, size_t feature, double *tallies,
                      Summary *summary) {
  for (int pass = 0; pass < 2; pass++) {
    for (size_t i = 0; i < cluster.count; i++) {
      uint32_t point = cluster.points[i];
      double cell = cell_of(dataset, point, feature);
      if (cell == MISSING) continue;
      uint32_t code = (uint32_t)cell;
      double tally = tallies[code] =
          pass ? 0 : tallies[code] + points_weight(&dataset->points, point);
      if (tally < summary->mode_size || (tally == summary->mode_size && code > summary->mode))
        continue;
      summary->mode = code;
      summary->mode_size = tally;
    }
  }
}

bool profile_measure(Run *run, const Dataset *dataset, size_t k, size_t codes, Profile *profile) {
  const Points *points = &dataset->points;
  size_t features = points->features;
  Summary *summaries = run_alloc(run, k + 1, features * sizeof(Summary));
  *profile =
      (Profile){k, features, summaries, points->count > 1 && points_total_weight(points) < 2};
  if (!summaries) return false;
  for (size_t i = 0; i < (k + 1) * features; i++)
    summaries[i] = (Summary){.least = INFINITY, .greatest = -INFINITY, .mode = NO_POINT};
  for (size_t i = 0; i < points->count && run_poll(run, 30 * features); i++) {
    for (size_t f = 0; f < features; f++) {
      double cell = cell_of(dataset, i, f);
      if (cell == MISSING) continue;
      add_cell(&summaries[points->groups[i] * features + f], cell, points_weight(points, i));
      add_cell(&summaries[k * features + f], cell, points_weight(points, i));
    }
  }
  const bool *categorical = dataset->space.categorical;
  if (!categorical) return run_ok(run);
  Members members = list_members(run, points->groups, points->count, k);
  double *tallies = RUN_ZEROED(run, double, codes + 1);
  for (size_t j = 0; j < k && run_ok(run); j++) {
    PointList cluster = members_of(&members, j);
    for (size_t f = 0; f < features && run_poll(run, 10 * cluster.count); f++)
      if (categorical[f]) find_mode(dataset, cluster, f, tallies, &summaries[j * features + f]);
  }
  return run_ok(run);
}

double profile_deviation(const Profile *profile, size_t cluster, size_t feature) {
  const Summary *summary = profile_at(profile, cluster, feature);
  double freedom = summary->size - (profile->has_shares ? 0 : 1);
  return freedom > 0 ? sqrt(summary->squares / freedom) : NAN;
}

Anova profile_anova(const Profile *profile, size_t feature) {
  const Summary *all = profile_at(profile, profile->k, feature);
  double between = 0;
  double within = 0;
  for (size_t j = 0; j < profile->k; j++) {
    const Summary *cluster = profile_at(profile, j, feature);
    between += cluster->size * (cluster->mean - all->mean) * (cluster->mean - all->mean);
    within += cluster->squares;
  }
  Anova anova = {.between_df = (double)profile->k - 1,
                 .within_df = larger(all->size - (double)profile->k, 0)};
  anova.between_ms = anova.between_df > 0 ? between / anova.between_df : NAN;
  anova.within_ms = anova.within_df > 0 ? within / anova.within_df : NAN;
  anova.f = anova.between_ms / anova.within_ms;
  anova.p = isnan(anova.f) ? NAN : f_upper_tail(anova.f, anova.between_df, anova.within_df);
  return anova;
}
