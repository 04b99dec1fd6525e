/* Keeps each point's distance to its nearest centre so far, and the weighted sum for each chunk of
 * points. A draw then picks a chunk first, and a point within it. */
#include "core/methods/kmeans/seeding.h"

#include "core/base/linalg.h"
#include "core/base/parallel.h"
#include "core/data/sums.h"
#include "core/methods/kmeans/kernels.h"
#include "core/result/partition.h"

#include <string.h>

enum { SEEDING_CHUNK = 1024 };

typedef struct SeedingChunk {
  double potential;    /* the weighted sum of the points' distances */
  double gains[PANEL]; /* by how much each candidate would lower it */
} SeedingChunk;

typedef struct Seeder {
  Run *run;
  const Kernels *kernels;
  const Points *points;
  Norm norm;
  double *centers;
  size_t chosen;
  double *distances; /* per point, to its nearest centre */
  uint32_t *owners;
  uint8_t *takers; /* per point, a bit for each candidate that is nearer than that */
  SeedingChunk *chunks;
  size_t chunk_count;
  double *candidates;
  Panels panel;
  double *safe_radii; /* per centre: a point this near it is nearer to no candidate */
  size_t winner;
  Scratch buffers;
} Seeder;

static void add_up_potential(void *context, Chunk chunk) {
  Seeder *seeder = context;
  double potential = 0;
  for (size_t i = chunk.first; i < chunk.end; i++)
    potential += points_weight(seeder->points, i) * seeder->distances[i];
  seeder->chunks[chunk.index].potential = potential;
}

static Chunk chunk_at(const Seeder *seeder, size_t index) {
  size_t first = index * SEEDING_CHUNK;
  return (Chunk){index, first, smaller_size(first + SEEDING_CHUNK, seeder->points->count), 0,
                 seeder->run};
}

/* Draws a point in proportion to weight × distance. If rounding runs past the end, returns the last
 * point whose distance is not 0. */
static size_t draw_point(const Seeder *seeder, Random *random) {
  double target = 0;
  for (size_t c = 0; c < seeder->chunk_count; c++) target += seeder->chunks[c].potential;
  target *= random_uniform(random);
  size_t index = 0;
  for (size_t c = 0; c < seeder->chunk_count && target >= 0; c++) {
    if (seeder->chunks[c].potential > 0) index = c;
    target -= seeder->chunks[c].potential;
  }
  target += seeder->chunks[index].potential;
  Chunk chunk = chunk_at(seeder, index);
  size_t point = chunk.first;
  for (size_t i = chunk.first; i < chunk.end && target >= 0; i++) {
    if (seeder->distances[i] > 0) point = i;
    target -= points_weight(seeder->points, i) * seeder->distances[i];
  }
  return point;
}

static void weigh_candidates(void *context, Chunk chunk) {
  Seeder *seeder = context;
  double *buffer = scratch_of(&seeder->buffers, chunk.worker);
  double gains[PANEL] = {0};
  uint32_t open[SEEDING_CHUNK] = {0};
  size_t count = 0;
  for (size_t i = chunk.first; i < chunk.end; i++) {
    seeder->takers[i] = 0;
    open[count] = (uint32_t)i;
    count += seeder->distances[i] > seeder->safe_radii[seeder->owners[i]];
  }
  for (size_t first = 0; first < count; first += TILE_ROWS) {
    Tile tile = {0};
    double distances[TILE_ROWS];
    uint8_t takers[TILE_ROWS];
    for (size_t r = 0; r < TILE_ROWS && first + r < count; r++) {
      distances[r] = seeder->distances[open[first + r]];
      tile_add_point(&tile, seeder->points, open[first + r], seeder->kernels, buffer,
                     points_weight(seeder->points, open[first + r]));
    }
    kmeans_kernels(seeder->kernels)
        ->add_gains(&seeder->panel, &tile, seeder->norm, distances, gains, takers);
    for (size_t r = 0; r < tile.count; r++) seeder->takers[open[first + r]] = takers[r];
  }
  memcpy(seeder->chunks[chunk.index].gains, gains, sizeof gains);
}

static void adopt_winner(void *context, Chunk chunk) {
  Seeder *seeder = context;
  if (seeder->chunks[chunk.index].gains[seeder->winner] == 0) return;
  size_t features = seeder->points->features;
  double *buffer = scratch_of(&seeder->buffers, chunk.worker);
  uint32_t taken[SEEDING_CHUNK] = {0};
  size_t count = 0;
  for (size_t i = chunk.first; i < chunk.end; i++) {
    taken[count] = (uint32_t)i;
    count += seeder->takers[i] >> seeder->winner & 1;
  }
  for (size_t first = 0; first < count; first += PANEL) {
    const double *rows[PANEL];
    const double *centers[PANEL];
    double distances[PANEL];
    for (size_t r = 0; r < PANEL; r++) {
      rows[r] = points_row(seeder->points, taken[smaller_size(first + r, count - 1)],
                           seeder->kernels, buffer + r * features);
      centers[r] = seeder->centers + seeder->chosen * features;
    }
    seeder->kernels->measure_pairs(rows, centers, features, seeder->norm, distances);
    for (size_t r = 0; r < PANEL && first + r < count; r++) {
      seeder->distances[taken[first + r]] = distances[r];
      seeder->owners[taken[first + r]] = (uint32_t)seeder->chosen;
    }
  }
  add_up_potential(seeder, chunk);
}

static bool over_chunks(Seeder *seeder, size_t cost, ChunkTask *task) {
  return parallel_chunks(seeder->run, seeder->points->count, SEEDING_CHUNK, cost, task, seeder);
}

/* Adds the candidate that lowers the potential most. By the triangle inequality, a point can be
 * skipped if it is within half the distance from its centre to the nearest candidate (Raff,
 * 2021). */
static void add_best_candidate(Seeder *seeder, size_t count) {
  size_t features = seeder->points->features;
  panels_fill(&seeder->panel, seeder->candidates, NULL, count);
  for (size_t j = 0; j < seeder->chosen; j++) {
    Closest nearest =
        seeder->kernels->nearest(&seeder->panel, seeder->centers + j * features, seeder->norm);
    seeder->safe_radii[j] = nearest.distance / (seeder->norm == NORM_SQUARED ? 4 : 2);
  }
  if (!over_chunks(seeder, 10 + 2 * features, weigh_candidates)) return;
  double gains[PANEL] = {0};
  for (size_t c = 0; c < seeder->chunk_count; c++)
    for (size_t i = 0; i < count; i++) gains[i] += seeder->chunks[c].gains[i];
  seeder->winner = index_of_greatest(gains, count);
  memcpy(seeder->centers + seeder->chosen * features,
         seeder->candidates + seeder->winner * features, features * sizeof(double));
  over_chunks(seeder, 4, adopt_winner);
}

static void measure_from(Seeder *seeder, const double *center) {
  measure_to_centers(seeder->run, seeder->points, NULL, center, seeder->norm, seeder->distances);
  over_chunks(seeder, 3, add_up_potential);
}

static void seed_spread_out(Seeder *seeder, Random *random, size_t k) {
  Run *run = seeder->run;
  const Points *points = seeder->points;
  size_t features = points->features;
  seeder->owners = RUN_ZEROED(run, uint32_t, points->count);
  seeder->takers = RUN_NEW(run, uint8_t, points->count);
  seeder->candidates = RUN_NEW(run, double, PANEL *features);
  seeder->safe_radii = RUN_NEW(run, double, k);
  seeder->buffers = scratch_new(run, PANEL * features, sizeof(double));
  if (!panels_new(run, &seeder->panel, PANEL, features)) return;
  if (!random && points_mean(run, points, seeder->candidates))
    measure_from(seeder, seeder->candidates);
  for (; seeder->chosen < k && run_ok(run); seeder->chosen++) {
    progress_note(&run->progress, "choosing starting centres", seeder->chosen, k);
    /* A whole panel of candidates costs no more than one. */
    size_t count = random && seeder->chosen > 0 ? PANEL : 1;
    for (size_t i = 0; i < count; i++) {
      size_t point =
          random ? draw_point(seeder, random) : index_of_greatest(seeder->distances, points->count);
      points_copy_row(points, point, seeder->candidates + i * features);
    }
    if (seeder->chosen > 0)
      add_best_candidate(seeder, count);
    else
      measure_from(seeder, memcpy(seeder->centers, seeder->candidates, features * sizeof(double)));
  }
}

static void seed_at_random(Seeder *seeder, Random *random, size_t k) {
  for (size_t j = 0; j < k && run_poll(seeder->run, seeder->chunk_count + SEEDING_CHUNK); j++) {
    size_t point = draw_point(seeder, random);
    points_copy_row(seeder->points, point, seeder->centers + j * seeder->points->features);
    seeder->distances[point] = 0;
    add_up_potential(seeder, chunk_at(seeder, point / SEEDING_CHUNK));
  }
}

bool seed_centers(Run *run, const Points *points, Norm norm, Seeding seeding, Random *random,
                  size_t k, double *centers) {
  size_t mark = run_mark(run);
  size_t chunk_count = divide_up(points->count, SEEDING_CHUNK);
  Seeder seeder = {.run = run,
                   .kernels = run->resources.kernels,
                   .points = points,
                   .norm = norm,
                   .centers = centers,
                   .distances = RUN_NEW(run, double, points->count),
                   .chunks = RUN_NEW(run, SeedingChunk, chunk_count),
                   .chunk_count = chunk_count};
  if (!run_ok(run)) return false;
  /* With all distances equal, a draw goes by weight alone. */
  for (size_t i = 0; i < points->count; i++) seeder.distances[i] = 1;
  over_chunks(&seeder, 3, add_up_potential);
  if (seeding == SEEDING_RANDOM)
    seed_at_random(&seeder, random, k);
  else
    seed_spread_out(&seeder, seeding == SEEDING_EXTREME ? NULL : random, k);
  run_release(run, mark);
  return run_ok(run);
}
