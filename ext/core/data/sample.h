/* Weighted samples of deduplicated points. */
#ifndef CLUSTERING_SAMPLE_H
#define CLUSTERING_SAMPLE_H

#include "core/base/random.h"
#include "core/data/points.h"

/* Some of the points, in order, with weights that make them stand for all. */
typedef struct Draw {
  size_t count;
  uint32_t *points;
  double *weights;
} Draw;

/* The chances with which about `size` points are drawn. */
typedef struct InclusionProbabilities {
  size_t size;
  const double *importance; /* adds up to 2 */
  double rate;
  double *totals; /* running ones, every few points, so that a draw need not visit all */
} InclusionProbabilities;

bool inclusion_probabilities_new(Run *run, size_t count, const double *importance, size_t size,
                                 InclusionProbabilities *odds);
/* Points are taken at even steps along their order, which covers the space better than independent
 * draws. */
bool draw_points(Run *run, const Points *points, const InclusionProbabilities *probabilities,
                 Random *random, Draw *draw);
/* Copies the drawn rows. The copy takes over the draw's weights. */
bool points_of_draw(Run *run, const Points *points, const Draw *draw, Points *copy);

#endif
