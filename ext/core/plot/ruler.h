/* An axis fitted to a stretch of the canvas: where values go, and its ticks. */
#ifndef CLUSTERING_RULER_H
#define CLUSTERING_RULER_H

#include "core/plot/figure.h"

typedef struct Interval {
  double low, high;
} Interval;

typedef struct Ruler {
  const Axis *axis;
  size_t ticks;
  /* Of numbers: tick i is (first + i) · multiple · 10^exponent. */
  int64_t first, multiple;
  int exponent;
  double origin, step;   /* the value of the first tick, and that between two */
  double start, spacing; /* the same on the canvas */
} Ruler;

/* Round ticks that enclose the range, in at most `intervals` steps, which is 2 or more. */
Ruler ruler_of(const Axis *axis, Interval range, size_t intervals);
/* Adds a tick: below if the range is above 0, and else above. */
void ruler_extend(Ruler *ruler);
/* Spreads the ticks over up to `length`, which is negative to run upwards. Where there is room they
 * are a whole number of units apart, so that they are even in a terminal too. */
void ruler_stretch(Ruler *ruler, double start, double length);
const char *ruler_label(Run *run, const Ruler *ruler, size_t tick);

static inline double ruler_tick(const Ruler *ruler, size_t tick) {
  return ruler->start + ruler->spacing * (double)tick;
}

static inline double ruler_place(const Ruler *ruler, double value) {
  return ruler->start + ruler->spacing * ((value - ruler->origin) / ruler->step);
}

#endif
