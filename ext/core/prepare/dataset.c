/* The steps, in order: handle missing cells and normalize rows, make nearly constant features
 * constant, scale and embed, and deduplicate. */
#include "core/prepare/dataset.h"

#include "core/base/parallel.h"

#include <string.h>

typedef RowStatus RowStep(const Space *space, double *row);

typedef struct Transforming {
  const Dataset *dataset;
  RowStep *step; /* NULL to set the points' directions */
  uint8_t *statuses;
  const Kernels *kernels;
  Scratch buffers;
} Transforming;

static size_t point_of(const Dataset *dataset, size_t row) {
  return dataset->point_of_row ? dataset->point_of_row[row] : row;
}

static RowStatus set_direction(const Transforming *work, size_t index, double *buffer) {
  const Points *points = &work->dataset->points;
  size_t offset = points_offset(points, index);
  work->kernels->widen(points->floats + offset, points->features, buffer);
  Direction direction = points->directions[offset / points->features] =
      direction_of(buffer, points->features);
  return direction.largest > 0 ? ROW_USABLE : ROW_ZERO;
}

static void transform_chunk(void *context, Chunk chunk) {
  const Transforming *work = context;
  const Points *points = &work->dataset->points;
  for (size_t i = chunk.first; i < chunk.end; i++) {
    if (points_weight(points, i) == 0) continue;
    work->statuses[i] =
        (uint8_t)(work->step ? work->step(&work->dataset->space,
                                          points->doubles + points_offset(points, i))
                             : set_direction(work, i, scratch_of(&work->buffers, chunk.worker)));
  }
}

static bool transform_points(Run *run, Dataset *dataset, RowStep *step) {
  Points *points = &dataset->points;
  size_t features = points->features;
  Transforming work = {dataset, step, RUN_ZEROED(run, uint8_t, points->count),
                       run->resources.kernels, scratch_new(run, features, sizeof(double))};
  size_t cost = 20 + features * (dataset->space.cholesky ? 8 + features : 8);
  if (!parallel_for(run, points->count, cost, transform_chunk, &work)) return false;
  bool troubled = false;
  for (size_t i = 0; i < points->count; i++) troubled |= work.statuses[i] != ROW_USABLE;
  for (size_t row = 0; troubled && row < dataset->rows; row++) {
    size_t point = point_of(dataset, row);
    if (point == NO_POINT || work.statuses[point] == ROW_USABLE) continue;
    if (work.statuses[point] != ROW_SKIPPED)
      return run_fail_row(run, row, row_problem(work.statuses[point]));
    if (!points_add_weights(run, points)) return false;
    points->weights[point] = 0;
  }
  run_free(run, work.statuses);
  run_free(run, work.buffers.memory);
  return true;
}

/* Reorders `originals` after deduplication. Of points that were merged, the first one's is kept. */
static void follow_originals(Run *run, Dataset *dataset, const uint32_t *map, size_t before) {
  size_t size = dataset->points.features * sizeof(double);
  char *moved = run_alloc(run, dataset->points.count, size);
  for (size_t i = before; moved && i-- > 0;)
    memcpy(moved + map[i] * size, (char *)dataset->originals + i * size, size);
  run_free(run, dataset->originals);
  dataset->originals = (double *)moved;
}

static void keep_originals(Run *run, Dataset *dataset) {
  const Points *points = &dataset->points;
  dataset->originals = run_alloc(run, points->count, points->features * sizeof(double));
  for (size_t i = 0; i < points->count && run_poll(run, 4 * points->features); i++)
    points_copy_row(points, i, dataset->originals + i * points->features);
}

static bool deduplicate_dataset(Run *run, Dataset *dataset, bool holds_shapes) {
  size_t before = dataset->points.count;
  uint32_t *map = points_deduplicate(run, &dataset->points, holds_shapes ? SHAPE_NOISE : 0);
  if (!map) return false;
  if (dataset->originals) follow_originals(run, dataset, map, before);
  if (dataset->point_of_row) {
    for (size_t row = 0; row < dataset->rows; row++)
      if (dataset->point_of_row[row] != NO_POINT)
        dataset->point_of_row[row] = map[dataset->point_of_row[row]];
    run_free(run, map);
  } else {
    dataset->point_of_row = map;
  }
  dataset->empty = dataset->points.count == 0;
  return !dataset->empty ||
         run_fail(
             run,
             "no row is left: each one has a missing value or weight 0, or can't be normalized");
}

static bool refuse_empty_feature(Run *run, Dataset *dataset, size_t feature) {
  dataset->empty = true;
  return run_fail(run, "no row is left: feature \"%.100s\" is missing in every row; leave it out",
                  dataset->names[feature]);
}

static bool learn_fill(Run *run, Dataset *dataset) {
  Space *space = &dataset->space;
  if (!deduplicate_dataset(run, dataset, false) || !space_learn_fill(run, space, &dataset->points))
    return false;
  for (size_t f = 0; f < space->features; f++)
    if (space->fill[f] == MISSING) return refuse_empty_feature(run, dataset, f);
  return true;
}

static bool drop_rows_with_gaps(Run *run, Dataset *dataset) {
  Points *points = &dataset->points;
  size_t *gaps = RUN_ZEROED(run, size_t, points->features);
  if (!points_add_weights(run, points)) return false;
  for (size_t i = 0; i < points->count && run_poll(run, points->features); i++) {
    for (size_t f = 0; f < points->features; f++) {
      if (points_value(points, i, f) != MISSING) continue;
      points->weights[i] = 0;
      gaps[f]++;
    }
  }
  for (size_t f = 0; f < points->features; f++)
    if (gaps[f] == points->count) return refuse_empty_feature(run, dataset, f);
  run_free(run, gaps);
  return run_ok(run);
}

/* Whether long rows of floats under cosine stay floats, which halves their memory. They are then
 * scaled to length 1 as they are read. */
static bool directs_floats(const Dataset *dataset) {
  const SpaceRules *rules = &dataset->space.rules;
  return dataset->points.floats && dataset->points.features > LONGEST_MOVED_ROW &&
         rules->metric->embeds_by_length && rules->scale == SCALE_NONE;
}

/* Statistics are taken from deduplicated points, so that they do not depend on the rows' order. */
static bool clean_dataset(Run *run, Dataset *dataset, bool has_gaps) {
  Space *space = &dataset->space;
  bool fills = space->rules.missing == MISSING_MEAN;
  bool pairwise = metric_has(space->rules.metric, METRIC_IS_MIXED);
  bool changes = ((fills || pairwise) && has_gaps) || space->rules.normalize != NORMALIZE_NONE;
  if (has_gaps && !fills && !pairwise && !drop_rows_with_gaps(run, dataset)) return false;
  bool embeds = space_rescales(&space->rules) || space->rules.metric->embed;
  if ((changes || (embeds && !directs_floats(dataset))) && !points_widen(run, &dataset->points))
    return false;
  if (fills && !learn_fill(run, dataset)) return false;
  return !changes || transform_points(run, dataset, space_clean);
}

/* A feature whose values have not yet differed by more than rounding. */
typedef struct FlatFeature {
  size_t feature;
  double least, greatest;
} FlatFeature;

/* Returns how many features stay flat to the last row. Most drop out within a few rows. */
static size_t find_flat_features(Run *run, const Points *points, FlatFeature *flat) {
  size_t count = points->features;
  for (size_t f = 0; f < count; f++) flat[f] = (FlatFeature){f, INFINITY, -INFINITY};
  for (size_t i = 0; i < points->count && count > 0 && run_poll(run, 4 * count); i++) {
    for (size_t j = points_weight(points, i) > 0 ? count : 0; j-- > 0;) {
      double value = points_value(points, i, flat[j].feature);
      if (value == MISSING) continue;
      flat[j].least = smaller(flat[j].least, value);
      flat[j].greatest = larger(flat[j].greatest, value);
      if (value == 0 || !differ_by_rounding(flat[j].least, flat[j].greatest))
        flat[j] = flat[--count];
    }
  }
  return count;
}

/* Makes constant a feature that varies by rounding alone, which scaling, a mixture or an analysis
 * of variance would magnify to the size of the others. If nothing else varies and nothing is
 * scaled, the values are left as they are. */
static bool flatten_features(Run *run, Dataset *dataset) {
  Points *points = &dataset->points;
  if (!points->doubles) return true;
  FlatFeature *flat = RUN_NEW(run, FlatFeature, points->features);
  size_t count = flat ? find_flat_features(run, points, flat) : 0;
  if (count == points->features && !space_rescales(&dataset->space.rules)) count = 0;
  for (size_t j = 0; j < count && run_poll(run, points->count); j++) {
    for (size_t i = 0; i < points->count && flat[j].least < flat[j].greatest; i++) {
      double *value = points->doubles + points_offset(points, i) + flat[j].feature;
      if (*value != MISSING) *value = flat[j].least;
    }
  }
  run_free(run, flat);
  return run_ok(run);
}

static bool pad_points(Run *run, const Space *space, Points *points) {
  if (space_dimensions(space) == points->features) return true;
  double *padded = run_alloc_zeroed(run, points->count, space_dimensions(space) * sizeof(double));
  if (!padded) return false;
  for (size_t i = 0; i < points->count; i++)
    points_copy_row(points, i, padded + i * space_dimensions(space));
  run_free(run, points->doubles);
  run_free(run, points->places);
  points->doubles = padded;
  points->places = NULL;
  points->features = space_dimensions(space);
  return true;
}

static bool embed_dataset(Run *run, Dataset *dataset) {
  Space *space = &dataset->space;
  bool rescales = space_rescales(&space->rules);
  if (!rescales && !space->rules.metric->embed) return true;
  if (rescales && (!deduplicate_dataset(run, dataset, space->rules.normalize != NORMALIZE_NONE) ||
                   !space_learn_scale(run, space, &dataset->points, dataset->names)))
    return false;
  if (!pad_points(run, space, &dataset->points)) return false;
  if (rescales && space->rules.keeps_rows && !metric_has(space->rules.metric, METRIC_IS_SPHERICAL))
    keep_originals(run, dataset);
  if (!dataset->points.floats) return transform_points(run, dataset, space_embed);
  dataset->points.directions = RUN_NEW(run, Direction, dataset->rows);
  return transform_points(run, dataset, NULL);
}

static bool share_a_feature(const Points *points, size_t a, size_t b) {
  for (size_t f = 0; f < points->features; f++)
    if (points_value(points, a, f) != MISSING && points_value(points, b, f) != MISSING) return true;
  return false;
}

static size_t count_gaps(const Points *points, size_t point) {
  size_t gaps = 0;
  for (size_t f = 0; f < points->features; f++) gaps += points_value(points, point, f) == MISSING;
  return gaps;
}

/* Fails if two rows share no feature, as Gower's distance is then undefined. It compares only the
 * distinct patterns of missing cells, which are usually few. */
static bool check_overlaps(Run *run, const Dataset *dataset) {
  const Points *points = &dataset->points;
  size_t mark = run_mark(run);
  Points patterns = {.count = points->count,
                     .features = points->features,
                     .floats = run_alloc(run, points->count, points->features * sizeof(float))};
  for (size_t i = 0; i < points->count * points->features && patterns.floats; i++)
    patterns.floats[i] =
        points_value(points, i / points->features, i % points->features) == MISSING ? INFINITY : 0;
  const uint32_t *pattern_of = run_ok(run) ? points_deduplicate(run, &patterns, 0) : NULL;
  for (size_t b = patterns.count; pattern_of && b-- > 0 && run_poll(run, 4 * b);) {
    for (size_t a = 0; a < b; a++) {
      if (share_a_feature(&patterns, a, b)) continue;
      size_t sparser = count_gaps(&patterns, a) > count_gaps(&patterns, b) ? a : b;
      size_t row = 0;
      while (dataset->point_of_row[row] == NO_POINT ||
             pattern_of[dataset->point_of_row[row]] != sparser)
        row++;
      return run_fail_row(run, row, row_problem(ROW_UNCOMPARABLE));
    }
  }
  run_release(run, mark);
  return run_ok(run);
}

bool dataset_build(Run *run, Table *table, const SpaceRules *rules, Dataset *dataset) {
  *dataset = (Dataset){.space = {.rules = *rules,
                                 .features = table->rows.features,
                                 .categorical = table->categorical},
                       .points = table->rows,
                       .rows = table->rows.count,
                       .names = table->names};
  if (table->rows.weights)
    dataset->row_weights = run_copy(run, table->rows.weights, dataset->rows, sizeof(double));
  table->rows = (Points){0};
  if (!clean_dataset(run, dataset, table->has_gaps) || !flatten_features(run, dataset) ||
      !embed_dataset(run, dataset) ||
      !deduplicate_dataset(run, dataset,
                           rules->normalize != NORMALIZE_NONE ||
                               metric_has(rules->metric, METRIC_IS_SPHERICAL)))
    return false;
  for (size_t row = 0; row < dataset->rows; row++)
    dataset->skipped += dataset->point_of_row[row] == NO_POINT;
  return !metric_has(rules->metric, METRIC_IS_MIXED) || !table->has_gaps ||
         rules->measures_nothing || check_overlaps(run, dataset);
}

void dataset_own_row(const Dataset *dataset, size_t point, double *row) {
  size_t features = dataset->points.features;
  if (dataset->originals) {
    memcpy(row, dataset->originals + point * features, features * sizeof *row);
    return;
  }
  points_copy_row(&dataset->points, point, row);
  space_restore(&dataset->space, row);
}

double dataset_distance(const Dataset *dataset, const Kernels *kernels, size_t a, size_t b,
                        double *buffer) {
  const Points *points = &dataset->points;
  const Metric *metric = dataset->space.rules.metric;
  if (a == b) return 0;
  if (dataset->distances.values) return matrix_row(&dataset->distances, a)[b];
  return metric_distance(metric,
                         distance_between(points_row(points, a, kernels, buffer),
                                          points_row(points, b, kernels, buffer + points->features),
                                          points->features, metric->norm));
}

void dataset_free(Run *run, Dataset *dataset) {
  points_free(run, &dataset->points);
  run_free(run, dataset->point_of_row);
  run_free(run, dataset->row_weights);
  run_free(run, dataset->distances.values);
  run_free(run, dataset->originals);
  dataset->originals = dataset->row_weights = dataset->distances.values = NULL;
  dataset->point_of_row = NULL;
}
