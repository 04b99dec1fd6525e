/* Lloyd's iterations (Lloyd, 1982): label each point with its nearest centre, move each centre to
 * the middle of its points, and repeat. The middle is the mean, its direction under a spherical
 * metric, and the median of each feature under Manhattan.
 *
 * A Lloyd lives in the run's memory, and borrows its index. It copies the centres that it is
 * given. */
#ifndef CLUSTERING_LLOYD_H
#define CLUSTERING_LLOYD_H

#include "core/data/sums.h"
#include "core/methods/kmeans/medians.h"
#include "core/prepare/space.h"

typedef struct Limits {
  size_t max_iter;
  double tol;
} Limits;

/* After `lloyd_start`, `lloyd_report` or a step of `lloyd_iterate` succeeds, no cluster is empty
 * and each label is the nearest centre. */
typedef struct Lloyd {
  Run *run;
  const LloydIndex *lloyd_index;
  const Space *space;
  Assignment state;
  Assigner *assigner;
  Sums sums;
  Medians *medians; /* NULL unless the norm is Manhattan */
  size_t capacity;
  bool *changed; /* per cluster: its centre is not the middle of its points */
  Scratch buffers;

  /* Set by `lloyd_report`. */
  double *reported;
  bool keeps_order;

  bool stale; /* the assigner must discard what it kept from earlier calls */
  size_t iterations;
  bool converged;
} Lloyd;

/* For up to `capacity` centres; NULL on failure. */
Lloyd *lloyd_new(Run *run, const LloydIndex *lloyd_index, size_t capacity);
/* Starts from centres in the space, that is, scaled and embedded as the points are. */
bool lloyd_start(Lloyd *lloyd, const double *centers, size_t k);
/* Starts from centres in the data's own units, and keeps `reported` in those units. From here on
 * the centres in the space are derived from the reported ones and ties follow the numbering that
 * the user will see, so a stored model labels these points exactly as the fit did. */
bool lloyd_report(Lloyd *lloyd, const double *centers, size_t k, bool keep_order);
/* Iterates until no point moves, the cost falls by a share below `tol`, or `max_iter` is
 * reached. */
bool lloyd_iterate(Lloyd *lloyd, Limits limits);
/* The weighted sum of the distances to the centres, under the metric's norm. */
double lloyd_cost(Lloyd *lloyd);

/* Moves the centres to the middles of their points, and leaves the labels as they are. */
void lloyd_center(Lloyd *lloyd);
/* Moves one point, and the two centres with it. The labels need not stay the nearest. */
void lloyd_transfer(Lloyd *lloyd, size_t point, uint32_t label);

#endif
