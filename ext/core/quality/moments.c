#include "core/quality/moments.h"

#include "core/base/wide.h"

#include <string.h>

static size_t moments_length(const Moments *moments) {
  return MOMENT_ARRAYS * moments->features;
}

static Wide moment_of(const Moments *moments, size_t array, size_t feature) {
  size_t stride = moments->features;
  const double *high = moments->values + array * stride + feature;
  return (Wide){high[0], high[stride]};
}

bool moments_new(Run *run, Moments *moments, size_t features) {
  *moments = (Moments){.kernels = run->resources.kernels, .features = features};
  moments->values = RUN_NEW(run, double, moments_length(moments));
  return moments->values != NULL;
}

bool moments_copy(Run *run, Moments *copy, const Moments *moments) {
  *copy = *moments;
  copy->values = run_copy(run, moments->values, moments_length(moments), sizeof(double));
  return copy->values != NULL;
}

void moments_add(Moments *moments, const double *row) {
  if (moments->count++ > 0) {
    moments->kernels->add_moments(moments->values, row, moments->features, 1);
    return;
  }
  memset(moments->values, 0, moments_length(moments) * sizeof(double));
  memcpy(moments->values, row, moments->features * sizeof(double));
}

void moments_remove(Moments *moments, const double *row) {
  moments->count--;
  moments->kernels->add_moments(moments->values, row, moments->features, -1);
}

double moments_mean(const Moments *moments, size_t feature) {
  Wide shift =
      wide_divide(moment_of(moments, MOMENT_SUMS, feature), (Wide){(double)moments->count, 0});
  return wide_value(wide_add_double(shift, moments->values[feature]));
}

double moments_inertia(const Moments *moments) {
  Wide count = {(double)moments->count, 0};
  double inertia = 0;
  for (size_t f = 0; f < moments->features && moments->count > 1; f++)
    inertia += wide_scatter(count, moment_of(moments, MOMENT_SUMS, f),
                            moment_of(moments, MOMENT_SQUARES, f));
  return inertia;
}
