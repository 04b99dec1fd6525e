/* Samples of deduplicated points, drawn with unequal probabilities. A drawn point's weight is
 * divided by its inclusion probability (Horvitz and Thompson, 1952), so weighted sums over the
 * sample estimate those over all the points. The run owns the results. */
#ifndef CLUSTERING_SAMPLE_H
#define CLUSTERING_SAMPLE_H

#include "core/base/random.h"
#include "core/data/points.h"

/* The indexes of the drawn points, ascending, and their adjusted weights. */
typedef struct Draw {
  size_t count;
  uint32_t *points;
  double *weights;
} Draw;

/* Point i is drawn with probability min(1, rate · importance[i]), for about `size` in all. */
typedef struct InclusionProbabilities {
  size_t size;
  const double *importance; /* borrowed; must add up to 2 */
  double rate;
  double *totals; /* cumulative probabilities every few points, so a draw can skip ahead */
} InclusionProbabilities;

bool inclusion_probabilities_new(Run *run, size_t count, const double *importance, size_t size,
                                 InclusionProbabilities *probabilities);
/* Points are taken at even steps along their order, which covers the space better than independent
 * draws. */
bool draw_points(Run *run, const Points *points, const InclusionProbabilities *probabilities,
                 Random *random, Draw *draw);
/* Copies the drawn rows. The copy takes over the draw's weights. */
bool points_of_draw(Run *run, const Points *points, const Draw *draw, Points *copy);

#endif
