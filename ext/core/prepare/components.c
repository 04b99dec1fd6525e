/* Grows an orthonormal Krylov basis of the scatter matrix, and takes the leading eigenvectors
 * within that basis (the Rayleigh-Ritz method). */
#include "core/prepare/components.h"

#include "core/base/linalg.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/data/sums.h"
#include "core/prepare/space.h"

#include <string.h>

/* The largest basis, and the most chunks in a pass, each of which keeps its own sums. */
enum { MOST_DIRECTIONS = 64, MOST_PARTIAL_SUMS = 16 };

/* The iteration stops when a step adds less than this share to the components' inertia. */
#define SETTLED_SHARE 1e-13
/* A unit vector whose part outside the basis is shorter than this adds only rounding error. */
#define NEW_DIRECTION 1e-8

void components_score(const Components *components, const double *row, double *scores) {
  size_t features = components->features;
  double sums[COMPONENTS] = {0};
  for (size_t f = 0; f < features; f++)
    for (size_t c = 0; c < COMPONENTS; c++)
      sums[c] += (row[f] - components->mean[f]) * components->directions[c * features + f];
  memcpy(scores, sums, sizeof sums);
}

typedef struct Scoring {
  const Components *components;
  const Points *points;
  const Kernels *kernels;
  Scratch rows;
  double *scores;   /* NULL, or per point */
  double *products; /* NULL, or per chunk: the scatter matrix times each direction */
} Scoring;

static void score_chunk(void *context, Chunk chunk) {
  const Scoring *work = context;
  size_t features = work->points->features;
  const double *restrict mean = work->components->mean;
  for (size_t i = chunk.first; i < chunk.end; i++) {
    if (i % 256 == 0 && !chunk_poll(chunk, 1024 * features)) return;
    double scores[COMPONENTS];
    const double *restrict row =
        points_row(work->points, i, work->kernels, scratch_of(&work->rows, chunk.worker));
    components_score(work->components, row, work->scores ? work->scores + i * COMPONENTS : scores);
    for (size_t c = 0; c < COMPONENTS && !work->scores; c++) {
      double *restrict product = work->products + (chunk.index * COMPONENTS + c) * features;
      double factor = scores[c] * points_weight(work->points, i);
      for (size_t f = 0; f < features; f++) product[f] += factor * (row[f] - mean[f]);
    }
  }
}

static bool score_points(Run *run, Scoring work) {
  size_t features = work.points->features;
  work.kernels = run->resources.kernels;
  work.rows = scratch_new(run, features, sizeof(double));
  parallel_chunks(run, work.points->count, divide_up(work.points->count, MOST_PARTIAL_SUMS),
                  10 + 5 * features, score_chunk, &work);
  run_free(run, work.rows.memory);
  return run_ok(run);
}

bool components_score_all(Run *run, const Components *components, const Points *points,
                          double *scores) {
  return score_points(run, (Scoring){components, points, .scores = scores});
}

/* An orthonormal basis, and the scatter matrix in terms of it. */
typedef struct Krylov {
  size_t features, size, most;
  double *basis;                     /* has room for COMPONENTS more */
  double *scatter, *work, *rotation; /* `scatter` has `most` columns, the others `size` */
  Random random;
} Krylov;

/* Gram-Schmidt, done twice to remove rounding error. False if the direction is in the basis. */
static bool make_orthonormal(const Krylov *krylov, double *direction) {
  size_t features = krylov->features;
  for (int round = 0; round < 2; round++) {
    if (!make_unit_length(direction, features)) return false;
    for (const double *other = krylov->basis; other < direction; other += features) {
      double overlap = dot_product(direction, other, features);
      for (size_t f = 0; f < features; f++) direction[f] -= overlap * other[f];
    }
    if (sqrt(dot_product(direction, direction, features)) < NEW_DIRECTION) return false;
  }
  return make_unit_length(direction, features);
}

/* The candidates are in place after the basis. A random direction replaces one that adds nothing.
 */
static void extend_basis(Krylov *krylov) {
  for (size_t c = 0; c < COMPONENTS && krylov->size < krylov->most; c++) {
    double *direction = krylov->basis + krylov->size++ * krylov->features;
    while (!make_orthonormal(krylov, direction))
      for (size_t f = 0; f < krylov->features; f++)
        direction[f] = random_uniform(&krylov->random) - 0.5;
  }
}

/* Multiplies the newest directions by the scatter matrix, which gives the next candidates. */
static bool multiply_newest(Run *run, const Points *points, double *mean, Krylov *krylov) {
  size_t features = krylov->features;
  size_t first = krylov->size - COMPONENTS;
  size_t block = COMPONENTS * features;
  double *products = RUN_ZEROED(run, double, MOST_PARTIAL_SUMS *block);
  double *candidates = krylov->basis + krylov->size * features;
  Components newest = {features, mean, krylov->basis + first * features, {0}};
  if (!score_points(run, (Scoring){&newest, points, .products = products})) return false;
  for (size_t i = 0; i < MOST_PARTIAL_SUMS * block; i++) candidates[i % block] += products[i];
  for (size_t c = 0; c < COMPONENTS; c++)
    for (size_t j = 0; j < krylov->size; j++)
      krylov->scatter[(first + c) * krylov->most + j] =
          krylov->scatter[j * krylov->most + first + c] =
              dot_product(candidates + c * features, krylov->basis + j * features, features);
  run_free(run, products);
  return true;
}

/* Sets `rotation` to the eigenvectors within the basis. Returns the leading inertias' sum. */
static double diagonalize_scatter(const Krylov *krylov, double *inertias) {
  size_t size = krylov->size;
  double sum = 0;
  for (size_t i = 0; i < size; i++)
    memcpy(krylov->work + i * size, krylov->scatter + i * krylov->most, size * sizeof(double));
  set_identity(krylov->rotation, size);
  diagonalize(krylov->work, 1, size, krylov->rotation);
  for (size_t c = 0; c < COMPONENTS; c++)
    sum += inertias[c] = larger(krylov->work[c * size + c], 0);
  return sum;
}

static void combine_basis(const Krylov *krylov, const double *shares, double *direction) {
  size_t largest = 0;
  for (size_t f = 0; f < krylov->features; f++) {
    for (size_t j = 0; j < krylov->size; j++)
      direction[f] += shares[j] * krylov->basis[j * krylov->features + f];
    if (fabs(direction[f]) > fabs(direction[largest]) + NEW_DIRECTION) largest = f;
  }
  double sign = direction[largest] < 0 ? -1 : 1;
  for (size_t f = 0; f < krylov->features; f++) direction[f] *= sign;
}

bool components_find(Run *run, const Points *points, Components *components) {
  size_t features = points->features;
  size_t most = smaller_size(features, MOST_DIRECTIONS);
  *components = (Components){
      features, RUN_NEW(run, double, features), RUN_ZEROED(run, double, COMPONENTS *features), {0}};
  size_t mark = run_mark(run);
  Krylov krylov = {features,
                   0,
                   most,
                   RUN_ZEROED(run, double, (most + COMPONENTS) * features),
                   RUN_NEW(run, double, most *most),
                   RUN_NEW(run, double, most *most),
                   RUN_NEW(run, double, most *most),
                   random_stream(0, 0)};
  if (!points_mean(run, points, components->mean)) return false;
  double sum = 0;
  for (double before = -1; krylov.size < most && sum - before > SETTLED_SHARE * sum;) {
    extend_basis(&krylov);
    memset(krylov.basis + krylov.size * features, 0, COMPONENTS * features * sizeof(double));
    if (!multiply_newest(run, points, components->mean, &krylov)) return false;
    before = sum;
    sum = diagonalize_scatter(&krylov, components->inertias);
  }
  for (size_t c = 0; c < COMPONENTS; c++)
    combine_basis(&krylov, krylov.rotation + c * krylov.size,
                  components->directions + c * features);
  run_release(run, mark);
  return true;
}
