/* Weighted samples of collapsed points. */
#ifndef CLUSTERING_SAMPLE_H
#define CLUSTERING_SAMPLE_H

#include "core/base/random.h"
#include "core/space/points.h"

/* Some of the points, in order, with weights that make them stand for all. */
typedef struct Draw {
  size_t count;
  uint32_t *points;
  double *weights;
} Draw;

/* Draws about `size` points in proportion to their importance, which adds up to 2. They are taken
 * at even steps along the points' order, which covers the space better than independent draws. */
bool draw_points(Run *run, const Points *points, const double *importance, size_t size,
                 Random *random, Draw *draw);
/* Copies the drawn rows. The copy takes over the draw's weights. */
bool points_of_draw(Run *run, const Points *points, const Draw *draw, Points *copy);

#endif
