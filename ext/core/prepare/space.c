/* Applies a Space to rows, and inverts it. learn.c estimates its parameters. */
#include "core/prepare/space.h"

#include "core/base/linalg.h"

#include <float.h>
#include <string.h>

const char *row_problem(RowStatus status) {
  switch (status) {
  case ROW_NOT_NORMALIZABLE:
    return "the row can't be normalized, as that would divide by 0; leave it out, or set the "
           "option \"missing\" to \"skip\"";
  case ROW_ZERO:
    return "the row is a zero vector, which has no direction under the cosine metric; leave it out";
  case ROW_UNCOMPARABLE:
    return "the row has no feature in common with some other, so gower has no distance between "
           "them; leave it out";
  case ROW_CONSTANT:
    return "the row is constant, so it has no correlation with any other; leave it out";
  default: return "the row is beyond 1e100 after normalizing and scaling; leave it out";
  }
}

static bool divide_by_mean(double *row, size_t features) {
  double sum = 0;
  double magnitude = 0;
  for (size_t f = 0; f < features; f++) {
    sum += row[f];
    magnitude += fabs(row[f]);
  }
  if (fabs(sum) <= (double)features * DBL_EPSILON * magnitude) return false;
  for (size_t f = 0; f < features; f++) row[f] = row[f] * (double)features / sum;
  return true;
}

static bool divide_by_max(double *row, size_t features) {
  double greatest = -INFINITY;
  for (size_t f = 0; f < features; f++) greatest = larger(greatest, row[f]);
  if (greatest == 0) return false;
  for (size_t f = 0; f < features; f++) row[f] /= greatest;
  return true;
}

static bool normalize_row(Normalize normalize, double *row, size_t features) {
  switch (normalize) {
  case NORMALIZE_MEAN: return divide_by_mean(row, features);
  case NORMALIZE_MAX: return divide_by_max(row, features);
  case NORMALIZE_ZSCORE:
    if (!make_centered_unit(row, features)) return false;
    for (size_t f = 0; f < features; f++) row[f] *= sqrt((double)features - 1);
    return true;
  default: return true;
  }
}

static RowStatus check_magnitude(const Space *space, const double *row) {
  bool keeps_gaps = metric_has(space->rules.metric, METRIC_IS_MIXED);
  for (size_t f = 0; f < space->features; f++)
    if (!(fabs(row[f]) <= LARGEST_VALUE) && !(keeps_gaps && row[f] == MISSING))
      return ROW_TOO_LARGE;
  return ROW_USABLE;
}

static bool has_a_value(const double *row, size_t features) {
  for (size_t f = 0; f < features; f++)
    if (row[f] != MISSING) return true;
  return false;
}

RowStatus space_clean(const Space *space, double *row) {
  size_t features = space->features;
  if (metric_has(space->rules.metric, METRIC_IS_MIXED))
    return has_a_value(row, features) ? ROW_USABLE : ROW_SKIPPED;
  for (size_t f = 0; f < features; f++) {
    if (row[f] != MISSING) continue;
    if (!space->fill) return ROW_SKIPPED;
    row[f] = space->fill[f];
  }
  if (space->rules.normalize == NORMALIZE_NONE) return ROW_USABLE;
  bool normalized = normalize_row(space->rules.normalize, row, features);
  if (!normalized && space->fill) {
    memcpy(row, space->fill, features * sizeof *row);
    normalized = normalize_row(space->rules.normalize, row, features);
  }
  if (normalized) return check_magnitude(space, row);
  return space->rules.missing == MISSING_ERROR ? ROW_NOT_NORMALIZABLE : ROW_SKIPPED;
}

RowStatus space_embed(const Space *space, double *row) {
  size_t features = space->features;
  if (space->offsets) {
    for (size_t f = 0; f < features; f++)
      if (row[f] != MISSING)
        row[f] = space->spreads[f] > 0 ? (row[f] - space->offsets[f]) / space->spreads[f] : 0;
    if (space->cholesky) solve_lower(space->cholesky, features, row);
    if (check_magnitude(space, row) != ROW_USABLE) return ROW_TOO_LARGE;
  }
  const Metric *metric = space->rules.metric;
  return metric->embed ? metric->embed(row, features) : ROW_USABLE;
}

static double *copy_to_width(Run *run, const double *rows, size_t count, size_t from, size_t to) {
  double *copy = run_alloc_zeroed(run, count, to * sizeof *rows);
  for (size_t i = 0; copy && i < count; i++)
    memcpy(copy + i * to, rows + i * from, smaller_size(from, to) * sizeof *rows);
  return copy;
}

const double *space_pad_rows(Run *run, const Space *space, const double *rows, size_t count) {
  size_t dimensions = space_dimensions(space);
  return dimensions == space->features
             ? rows
             : copy_to_width(run, rows, count, space->features, dimensions);
}

double *space_trim_rows(Run *run, const Space *space, double *rows, size_t count) {
  size_t dimensions = space_dimensions(space);
  return !rows || dimensions == space->features
             ? rows
             : copy_to_width(run, rows, count, dimensions, space->features);
}

double *space_embed_centers(Run *run, const Space *space, const double *centers, size_t k) {
  size_t dimensions = space_dimensions(space);
  double *embedded = run_copy(run, centers, k, dimensions * sizeof *centers);
  for (size_t j = 0; j < k && run_ok(run); j++) {
    RowStatus status = space_embed(space, embedded + j * dimensions);
    if (status == ROW_USABLE) status = check_magnitude(space, embedded + j * dimensions);
    if (status != ROW_USABLE) run_fail(run, "centre %zu: %s", j + 1, row_problem(status));
  }
  return run_ok(run) ? embedded : NULL;
}

/* Scaling and unscaling turns 0 into 4e-16 and 1.25 into 1.2499999999999998. A short decimal that
 * is within that noise is the better answer. */
static double without_rounding(double value, double magnitude) {
  double power = 1;
  while (magnitude * power < 1e10 && power < 1e22) power *= 10;
  double rounded = rint(value * power) / power;
  return fabs(rounded - value) <= 2 * DBL_EPSILON * magnitude ? rounded : value;
}

void space_restore(const Space *space, double *row) {
  if (space->rules.metric->restore) space->rules.metric->restore(row, space->features);
  for (size_t f = space->features; f < space_dimensions(space); f++) row[f] = 0;
  if (space->cholesky) multiply_lower(space->cholesky, space->features, row);
  for (size_t f = 0; space->offsets && f < space->features; f++) {
    double deviation = row[f] * space->spreads[f];
    row[f] =
        without_rounding(space->offsets[f] + deviation, fabs(space->offsets[f]) + fabs(deviation));
  }
}

void space_report_mean(const Space *space, double *mean) {
  if (metric_has(space->rules.metric, METRIC_IS_SPHERICAL))
    make_unit_length(mean, space_dimensions(space));
  space_restore(space, mean);
}
