/* The agglomeration schedule: a tree's merges in terms of the rows, equal rows included. Its arrays
 * are in the run's memory. */
#ifndef CLUSTERING_SCHEDULE_H
#define CLUSTERING_SCHEDULE_H

#include "core/methods/hierarchy/tree.h"

/* Steps count from 1, and 0 stands for none. */
typedef struct Step {
  uint32_t left, right; /* the first row on each side; the left one is the earlier */
  uint32_t left_step, right_step, next_step;
  double height;
  double size;
} Step;

typedef struct Schedule {
  size_t count;
  Step *steps;
  double *gains, *within; /* per step; NULL until `schedule_add_inertia` */
} Schedule;

/* Rows are "first" and "earlier" by `order`, which lists them all.
 * Equal rows merge first, at height 0. */
bool schedule_build(Run *run, const Dataset *dataset, const Tree *tree, const uint32_t *order,
                    Schedule *schedule);
/* Adds each step's rise in inertia (`gains`) and their running total (`within`). The points must
 * have features. */
bool schedule_add_inertia(Run *run, const Points *points, const Tree *tree, Schedule *schedule);

#endif
