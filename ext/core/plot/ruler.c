#include "core/plot/ruler.h"

#include <math.h>

/* Finer ticks than this share of the values would need more digits than a double has. */
#define FINEST_SHARE 1e-13
#define FINEST_RANGE 1e-290
/* A value this share of a step beyond a tick is on it but for rounding. */
#define TICK_SLACK 1e-9

static Interval widen_if_flat(Interval range) {
  if (range.low > range.high) return (Interval){0, 1};
  double size = larger(fabs(range.low), fabs(range.high));
  if (size < FINEST_RANGE) return (Interval){0, 1};
  if (range.high - range.low > FINEST_SHARE * size) return range;
  return (Interval){range.low - size / 100, range.high + size / 100};
}

Ruler ruler_of(const Axis *axis, Interval range, size_t intervals) {
  static const int64_t multiples[] = {1, 2, 5};
  Ruler ruler = {axis, axis->count, .step = 1};
  if (axis->names) return ruler;
  range = widen_if_flat(range);
  int exponent = decimal_exponent((range.high - range.low) / (double)intervals);
  for (size_t i = 0;; i++) {
    ruler.multiple = multiples[i % COUNT_OF(multiples)];
    ruler.exponent = exponent + (int)(i / COUNT_OF(multiples));
    ruler.step = (double)ruler.multiple * power_of_ten(ruler.exponent);
    double first = floor(range.low / ruler.step + TICK_SLACK);
    double last = ceil(range.high / ruler.step - TICK_SLACK);
    if (last - first > (double)intervals) continue;
    ruler.first = (int64_t)first;
    ruler.ticks = (size_t)larger(last - first, 1) + 1;
    ruler.origin = first * ruler.step;
    return ruler;
  }
}

void ruler_extend(Ruler *ruler) {
  ruler->ticks++;
  if (ruler->first > 0) ruler->origin = (double)--ruler->first * ruler->step;
}

void ruler_stretch(Ruler *ruler, double start, double length) {
  double spacing = length / (double)larger_size(ruler->ticks - 1, 1);
  ruler->start = start;
  ruler->spacing = fabs(trunc(spacing)) >= 0.75 * fabs(spacing) ? trunc(spacing) : spacing;
}

const char *ruler_label(Run *run, const Ruler *ruler, size_t tick) {
  if (ruler->axis->names) return ruler->axis->names[tick];
  return text_format(
      run, "%s", digits_of((ruler->first + (int64_t)tick) * ruler->multiple, ruler->exponent).text);
}
