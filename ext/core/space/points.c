#include "core/space/points.h"

#include <string.h>

enum { WIDEN_BLOCK = 1024 };

void points_free(Run *run, Points *points) {
  void *arrays[] = {points->doubles, points->floats, points->places, points->weights, points->groups, points->cuts};
  for (size_t i = 0; i < COUNT_OF(arrays); i++) run_free(run, arrays[i]);
  *points = (Points){.features = points->features};
}

void points_copy_row(const Points *points, size_t index, double *out) {
  for (size_t f = 0; f < points->features; f++) out[f] = points_value(points, index, f);
}

bool points_widen(Run *run, Points *points) {
  if (!points->floats) return run_ok(run);
  size_t end = points->count * points->features;
  double *doubles = run_resize(run, points->floats, end, sizeof(double));
  if (!doubles) return false;
  points->floats = NULL;
  points->doubles = doubles;
  /* From the back, so that no float is overwritten before it is read. */
  while (end > 0 && run_poll(run, WIDEN_BLOCK)) {
    float block[WIDEN_BLOCK];
    size_t length = smaller_size(end, WIDEN_BLOCK);
    end -= length;
    memcpy(block, (char *)doubles + end * sizeof(float), length * sizeof(float));
    run->resources.kernels->widen(block, length, doubles + end);
  }
  return run_ok(run);
}

bool points_add_weights(Run *run, Points *points) {
  if (points->weights) return run_ok(run);
  points->weights = RUN_NEW(run, double, points->count);
  if (!points->weights) return false;
  for (size_t i = 0; i < points->count; i++) points->weights[i] = 1;
  return true;
}

double points_total_weight(const Points *points) {
  if (!points->weights) return (double)points->count;
  double total = 0;
  for (size_t i = 0; i < points->count; i++) total += points->weights[i];
  return total;
}

void box_clear(double *box, size_t features) {
  for (size_t f = 0; f < features; f++) {
    box[f] = INFINITY;
    box[features + f] = -INFINITY;
  }
}

void box_include(double *box, size_t features, const Points *points, size_t index) {
  for (size_t f = 0; f < features; f++) {
    double value = points_value(points, index, f);
    if (value == MISSING) continue;
    box[f] = smaller(box[f], value);
    box[features + f] = larger(box[features + f], value);
  }
}

void box_merge(double *box, const double *other, size_t features) {
  for (size_t f = 0; f < features; f++) {
    box[f] = smaller(box[f], other[f]);
    box[features + f] = larger(box[features + f], other[features + f]);
  }
}

bool panels_new(Run *run, Panels *panels, size_t capacity, size_t features) {
  double *values = run_alloc(run, divide_up(capacity, PANEL) * PANEL, features * sizeof(double));
  *panels = (Panels){values, 0, features};
  return values != NULL;
}

void panels_fill(Panels *panels, const double *rows, const uint32_t *order, size_t count) {
  size_t features = panels->features;
  panels->count = count;
  for (size_t i = 0; i < divide_up(count, PANEL) * PANEL; i++) {
    double *out = panels->values + i / PANEL * PANEL * features + i % PANEL;
    const double *row = i < count ? rows + (order ? order[i] : i) * features : NULL;
    for (size_t f = 0; f < features; f++) out[f * PANEL] = row ? row[f] : INFINITY;
  }
}
