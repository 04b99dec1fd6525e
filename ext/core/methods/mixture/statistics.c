/* Each chunk of blocks adds to its own partial sums, which are then added in order, so the result
 * does not depend on the number of threads. */
#include "core/methods/mixture/statistics.h"

#include "core/base/elementary.h"
#include "core/methods/mixture/kernels.h"

#include <string.h>

/* Limits on the number of partial sums. Between them, all fit in PARTS_CELLS doubles. */
enum { MOST_PARTS = 128, FEWEST_PARTS = 2, PARTS_CELLS = 1 << 17 };

typedef struct Blocking {
  const Points *points;
  const Blocks *blocks;
} Blocking;

static void fill_blocks(void *context, Chunk chunk) {
  const Blocking *work = context;
  const Points *points = work->points;
  for (size_t i = chunk.first * EM_BLOCK; i < chunk.end * EM_BLOCK; i++) {
    size_t point = smaller_size(i, points->count - 1);
    double *column =
        work->blocks->values + i / EM_BLOCK * EM_STRIDE * points->features + i % EM_BLOCK;
    for (size_t f = 0; f < points->features; f++)
      column[f * EM_STRIDE] = points_value(points, point, f);
    work->blocks->weights[i] = i == point ? points_weight(points, i) : 0;
  }
}

bool blocks_new(Run *run, const Points *points, Blocks *blocks) {
  size_t count = divide_up(points->count, EM_BLOCK);
  *blocks = (Blocks){count,
                     points->features,
                     points->count,
                     run_alloc(run, count * EM_STRIDE, points->features * sizeof(double)),
                     RUN_NEW(run, double, count *EM_BLOCK),
                     points_total_weight(points)};
  return parallel_for(run, count, 3 * EM_BLOCK * points->features, fill_blocks,
                      &(Blocking){points, blocks});
}

bool statistics_new(Run *run, Statistics *statistics, size_t k, size_t features, bool diagonal) {
  *statistics = (Statistics){k, features, diagonal, NULL};
  statistics->values = run_alloc(run, k, statistics_stride(statistics) * sizeof(double));
  return statistics->values != NULL;
}

/* The doubles in one chunk's partial sums, rounded up to whole cache lines. */
static size_t part_size(const Statistics *statistics) {
  return divide_up(statistics->k * statistics_stride(statistics) + 1, PANEL) * PANEL;
}

bool pass_new(Run *run, Pass *pass, const Blocks *blocks, const Statistics *shape) {
  size_t cost = EM_BLOCK * shape->k * (8 + statistics_stride(shape) / 4);
  size_t parts =
      larger_size(FEWEST_PARTS, smaller_size(PARTS_CELLS / part_size(shape), MOST_PARTS));
  size_t grain = larger_size(parallel_grain(cost), divide_up(blocks->count, parts));
  *pass =
      (Pass){run,
             blocks,
             grain,
             cost,
             run_alloc(run, divide_up(blocks->count, grain), part_size(shape) * sizeof(double)),
             scratch_new(run, (shape->k + shape->features) * EM_STRIDE + shape->k, sizeof(double))};
  return run_ok(run);
}

typedef struct Passing {
  const Pass *pass;
  const Statistics *statistics;
  const double *centers;      /* sums are taken about these, to avoid cancellation */
  const Gaussians *gaussians; /* NULL to go by the labels */
  const uint32_t *labels;
  bool measures_certainty;
} Passing;

static void share_by_labels(const Passing *work, size_t block, double *shares, bool *active) {
  const Blocks *blocks = work->pass->blocks;
  size_t first = block * EM_BLOCK;
  memset(active, false, work->statistics->k * sizeof *active);
  for (size_t i = 0; i < EM_BLOCK && first + i < blocks->points; i++) {
    uint32_t label = work->labels ? work->labels[first + i] : 0;
    if (label == NO_POINT) continue;
    if (!active[label]) memset(shares + label * EM_BLOCK, 0, EM_BLOCK * sizeof *shares);
    active[label] = true;
    shares[label * EM_BLOCK + i] = blocks->weights[first + i];
  }
}

static double block_certainty(const double *shares, const bool *active, size_t k, size_t rows,
                              const double *weights) {
  double greatest[EM_BLOCK] = {0};
  for (size_t j = 0; j < k; j++)
    for (size_t i = 0; i < rows && active[j]; i++)
      greatest[i] = larger(greatest[i], shares[j * EM_BLOCK + i]);
  double total = 0;
  for (size_t i = 0; i < EM_BLOCK; i++)
    if (greatest[i] > 0 && greatest[i] < weights[i])
      total += weights[i] * portable_log(greatest[i] / weights[i]);
  return total;
}

static void pass_chunk(void *context, Chunk chunk) {
  const Passing *work = context;
  const Pass *pass = work->pass;
  const Statistics *shape = work->statistics;
  const Kernels *kernels = pass->run->resources.kernels;
  size_t features = shape->features;
  double *part =
      memset(pass->parts + chunk.index * part_size(shape), 0, part_size(shape) * sizeof(double));
  double *total = part + shape->k * statistics_stride(shape);
  double *shares = scratch_of(&pass->scratch, chunk.worker);
  double *scratch = shares + shape->k * EM_BLOCK;
  bool *active = (bool *)(scratch + features * EM_STRIDE);
  for (size_t b = chunk.first; b < chunk.end && chunk_poll(chunk, pass->cost); b++) {
    const double *block = pass->blocks->values + b * EM_STRIDE * features;
    const double *weights = pass->blocks->weights + b * EM_BLOCK;
    size_t rows =
        smaller_size(divide_up(pass->blocks->points - b * EM_BLOCK, EM_STEP) * EM_STEP, EM_BLOCK);
    double loglik = 0;
    if (work->gaussians)
      loglik = mixture_kernels(kernels)->expect(work->gaussians, block, rows, weights, shares,
                                                active, scratch);
    else
      share_by_labels(work, b, shares, active);
    *total += work->measures_certainty ? block_certainty(shares, active, shape->k, rows, weights)
                                       : loglik;
    if (work->measures_certainty) continue;
    Accumulation target = {features,      shape->k, shape->diagonal,
                           work->centers, part,     statistics_stride(shape)};
    mixture_kernels(kernels)->accumulate(&target, block, rows, shares, active, scratch);
  }
}

/* Turns sums about `center` into a mean and a covariance. With no weight, the mean is `center`. */
static void center_statistics(double *values, const double *center, size_t features,
                              bool diagonal) {
  double *mean = values + 1;
  double *covariance = mean + features;
  double factor = values[0] > 1e-200 ? 1 / values[0] : 0;
  for (size_t i = 0; i < features; i++) {
    mean[i] *= factor;
    double *variance = covariance + (diagonal ? i : i * features + i);
    *variance = larger(*variance * factor - mean[i] * mean[i], 0);
    for (size_t j = 0; j < i && !diagonal; j++)
      covariance[i * features + j] = covariance[j * features + i] =
          covariance[i * features + j] * factor - mean[i] * mean[j];
  }
  for (size_t f = 0; f < features; f++) mean[f] += center[f];
}

static double run_pass(Passing *work) {
  const Pass *pass = work->pass;
  const Statistics *statistics = work->statistics;
  size_t length = statistics->k * statistics_stride(statistics);
  if (!parallel_chunks(pass->run, pass->blocks->count, pass->grain, pass->cost, pass_chunk, work))
    return NAN;
  for (size_t part = 1; part < divide_up(pass->blocks->count, pass->grain); part++)
    for (size_t i = 0; i <= length; i++)
      pass->parts[i] += pass->parts[part * part_size(statistics) + i];
  memcpy(statistics->values, pass->parts, length * sizeof(double));
  for (size_t j = 0; j < statistics->k; j++)
    center_statistics(statistics_of(statistics, j), work->centers + j * statistics->features,
                      statistics->features, statistics->diagonal);
  return pass->parts[length];
}

double pass_expect(Pass *pass, const Gaussians *gaussians, Statistics *statistics) {
  return run_pass(&(Passing){pass, statistics, gaussians->means, .gaussians = gaussians});
}

double pass_certainty(Pass *pass, const Gaussians *gaussians, Statistics *spare) {
  return run_pass(&(Passing){pass, spare, gaussians->means, .gaussians = gaussians,
                             .measures_certainty = true});
}

bool pass_labels(Pass *pass, const uint32_t *labels, Statistics *statistics) {
  const Blocks *blocks = pass->blocks;
  size_t features = blocks->features;
  double *centers = run_alloc_zeroed(pass->run, statistics->k, features * sizeof(double));
  bool *placed = RUN_ZEROED(pass->run, bool, statistics->k);
  for (size_t i = 0; i < (labels ? blocks->points : 1) && run_ok(pass->run); i++) {
    uint32_t label = labels ? labels[i] : 0;
    if (label == NO_POINT || placed[label]) continue;
    placed[label] = true;
    for (size_t f = 0; f < features; f++)
      centers[label * features + f] =
          blocks->values[(i / EM_BLOCK * features + f) * EM_STRIDE + i % EM_BLOCK];
  }
  run_pass(&(Passing){pass, statistics, centers, .labels = labels});
  run_free(pass->run, centers);
  run_free(pass->run, placed);
  return run_ok(pass->run);
}
