/* Learns a Space's fill values, scales and whitening from points. Weights count as repeated
 * rows. */
#include "core/base/double_double.h"
#include "core/base/linalg.h"
#include "core/base/parallel.h"
#include "core/base/sort.h"
#include "core/prepare/space.h"

enum { MOST_COPIES = 4 };

typedef struct Learning {
  Space *space;
  const Points *points;
  double weight;
  double freedom; /* the divisor of a sample variance */
  double *means;
  Weighted *items; /* a copy of each feature that is being worked on */
  size_t first_feature;
  Scratch scratch;
} Learning;

static Learning learning_of(Space *space, const Points *points) {
  double weight = points_total_weight(points);
  /* Weights that add up to less than 2 are proportions, and get no Bessel's correction. */
  return (Learning){.space = space,
                    .points = points,
                    .weight = weight,
                    .freedom = weight >= 2 ? weight - 1 : weight};
}

/* MISSING if the feature has no value. */
static double feature_mean(const Points *points, size_t feature) {
  DoubleDouble sum = {0};
  DoubleDouble weight = {0};
  for (size_t i = 0; i < points->count; i++) {
    double value = points_value(points, i, feature);
    if (value == MISSING) continue;
    sum = points->weights ? dd_add(sum, exact_product(points->weights[i], value))
                          : dd_add_double(sum, value);
    weight = dd_add_double(weight, points_weight(points, i));
  }
  return weight.high > 0 ? dd_divide(sum, weight).high : MISSING;
}

static void learn_means(void *context, Chunk chunk) {
  const Learning *learning = context;
  for (size_t f = chunk.first; f < chunk.end; f++)
    learning->means[f] = feature_mean(learning->points, f);
}

static double *feature_means(Run *run, Learning *learning) {
  const Points *points = learning->points;
  learning->means = RUN_NEW(run, double, points->features);
  parallel_for(run, points->features, 8 * points->count, learn_means, learning);
  return learning->means;
}

bool space_learn_fill(Run *run, Space *space, const Points *points) {
  Learning learning = learning_of(space, points);
  space->fill = feature_means(run, &learning);
  return run_ok(run);
}

/* Deviations are squared in units of the range, so that tiny ones do not vanish. */
static double standard_deviation(const Learning *learning, const Weighted *items, double mean,
                                 double range) {
  if (range < 1e-300) return range;
  double unit = ldexp(1, -ilogb(range));
  DoubleDouble sum = {0};
  for (size_t i = 0; i < learning->points->count; i++) {
    double deviation = (items[i].value - mean) * unit;
    sum = dd_add_double(sum, items[i].weight * deviation * deviation);
  }
  return sqrt(dd_value(sum) / learning->freedom) / unit;
}

/* The weighted form of R's default quantile, type 7 of Hyndman and Fan (1996). */
static double quantile(const Learning *learning, Chunk chunk, Weighted *items, double share) {
  size_t count = learning->points->count;
  double position = learning->freedom * share;
  if (learning->weight < 2) return select_weighted(chunk, items, count, position);
  double below = select_weighted(chunk, items, count, floor(position));
  if (position == floor(position)) return below;
  double above = select_weighted(chunk, items, count, ceil(position));
  return below + (position - floor(position)) * (above - below);
}

static void learn_feature_scale(const Learning *learning, Chunk chunk, size_t f, Weighted *items) {
  const Points *points = learning->points;
  double least = INFINITY;
  double greatest = -INFINITY;
  for (size_t i = 0; i < points->count; i++) {
    items[i] = (Weighted){points_value(points, i, f), points_weight(points, i)};
    least = smaller(least, items[i].value);
    greatest = larger(greatest, items[i].value);
  }
  Scale scale = learning->space->rules.scale;
  double offset = learning->means[f];
  double spread = scale == SCALE_NONE ? 1 : 0;
  if (scale == SCALE_RANGE) {
    offset = least;
    spread = greatest - least;
  } else if (scale == SCALE_ROBUST) {
    offset = weighted_median(chunk, items, points->count);
    double upper = quantile(learning, chunk, items, 0.75);
    double lower = quantile(learning, chunk, items, 0.25);
    spread = differ_by_rounding(lower, upper) ? 0 : upper - lower;
  }
  if (spread == 0)
    spread = standard_deviation(learning, items, learning->means[f], greatest - least);
  learning->space->offsets[f] = offset;
  learning->space->spreads[f] = spread;
}

/* Gower's (1971) ranges ignore missing cells. Category codes stay unscaled, at least 1 apart. */
static void learn_ranges(Space *space, const Points *points) {
  for (size_t f = 0; f < space->features; f++) {
    double least = INFINITY;
    double greatest = -INFINITY;
    for (size_t i = 0; i < points->count; i++) {
      double value = points_value(points, i, f);
      least = smaller(least, value);
      greatest = value == MISSING ? greatest : larger(greatest, value);
    }
    bool scaled = least != MISSING && !(space->categorical && space->categorical[f]);
    space->offsets[f] = scaled ? least : 0;
    space->spreads[f] = scaled ? greatest - least : 1;
  }
}

static void learn_scales(void *context, Chunk chunk) {
  const Learning *learning = context;
  learn_feature_scale(learning, chunk, learning->first_feature + chunk.index,
                      learning->items + chunk.index * learning->points->count);
}

/* Each chunk is a row of the lower triangle. */
static void learn_covariances(void *context, Chunk chunk) {
  const Learning *learning = context;
  const Points *points = learning->points;
  const double *restrict means = learning->means;
  const double *spreads = learning->space->spreads;
  size_t f = chunk.first;
  double *restrict sums = scratch_of(&learning->scratch, chunk.worker);
  for (size_t g = 0; g <= f; g++) sums[g] = 0;
  for (size_t i = 0; i < points->count; i++) {
    const double *restrict row = points->doubles + points_offset(points, i);
    double factor = points_weight(points, i) * (row[f] - means[f]);
    for (size_t g = 0; g <= f; g++) sums[g] += factor * (row[g] - means[g]);
  }
  double *out = learning->space->cholesky + f * points->features;
  for (size_t g = 0; g <= f; g++)
    out[g] = sums[g] == 0 ? 0 : sums[g] / learning->freedom / spreads[f] / spreads[g];
}

static bool learn_whitening(Run *run, Learning *learning, char *const *names) {
  const Points *points = learning->points;
  size_t features = points->features;
  if (points->count <= features)
    return run_fail(run,
                    "the covariance is singular: mahalanobis needs more distinct rows (%zu) than "
                    "features (%zu), so \"%.100s\" is redundant; use fewer features",
                    points->count, features, names[points->count - 1]);
  learning->scratch = scratch_new(run, features, sizeof(double));
  if (!parallel_chunks(run, features, 1, points->count * features, learn_covariances, learning))
    return false;
  size_t redundant = cholesky(run, learning->space->cholesky, features);
  return redundant == features ||
         run_fail(run,
                  "the covariance is singular: feature \"%.100s\" is constant or a linear "
                  "combination of those before it; leave it out",
                  names[redundant]);
}

bool space_learn_scale(Run *run, Space *space, const Points *points, char *const *names) {
  size_t features = space->features;
  bool whitens = metric_has(space->rules.metric, METRIC_WHITENS);
  space->offsets = RUN_NEW(run, double, features);
  space->spreads = RUN_NEW(run, double, features);
  if (metric_has(space->rules.metric, METRIC_IS_MIXED)) {
    if (run_ok(run)) learn_ranges(space, points);
    return run_ok(run);
  }
  if (whitens && points->count > features)
    space->cholesky = run_alloc(run, features, features * sizeof(double));
  size_t mark = run_mark(run);
  Learning learning = learning_of(space, points);
  feature_means(run, &learning);
  /* Each worker copies a whole feature, so only a few may work at once. */
  size_t lanes = smaller_size(smaller_size(run->resources.threads, features), MOST_COPIES);
  learning.items = run_alloc(run, points->count, lanes * sizeof(Weighted));
  for (size_t first = 0; first < features && run_ok(run); first += lanes) {
    learning.first_feature = first;
    parallel_chunks(run, smaller_size(lanes, features - first), 1, 12 * points->count, learn_scales,
                    &learning);
  }
  if (whitens && run_ok(run)) learn_whitening(run, &learning, names);
  run_release(run, mark);
  return run_ok(run);
}
