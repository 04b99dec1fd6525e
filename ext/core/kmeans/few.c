#include "core/kmeans/few.h"

#include "core/base/linalg.h"

#include <string.h>

enum { FEW_MOST_POINTS = 64, FEW_MOST_FEATURES = 8, FEW_MOST_K = 4, FEW_MOST_SWEEPS = 20 };

typedef struct Few {
  size_t count, features, k;
  double rows[FEW_MOST_POINTS][FEW_MOST_FEATURES];
  double weights[FEW_MOST_POINTS];
  uint8_t labels[FEW_MOST_POINTS];
  double centers[FEW_MOST_K][FEW_MOST_FEATURES];
  double sizes[FEW_MOST_K];
} Few;

bool suits_few(const Space *space, const Points *points, size_t k) {
  Metric metric = space->rules.metric;
  return points->count <= FEW_MOST_POINTS && points->features <= FEW_MOST_FEATURES &&
         k <= FEW_MOST_K && metric_norm(metric) == NORM_SQUARED && !metric_is_spherical(metric);
}

static double square_between(const Few *few, const double *a, const double *b) {
  return distance_between(a, b, few->features, NORM_SQUARED);
}

/* A negative weight takes the point out. */
static void add_to_center(Few *few, size_t cluster, size_t point, double weight) {
  double share = weight / (few->sizes[cluster] += weight);
  for (size_t f = 0; f < few->features; f++)
    few->centers[cluster][f] += share * (few->rows[point][f] - few->centers[cluster][f]);
}

static void start_few(Few *few, Random *random) {
  double squares[FEW_MOST_POINTS];
  for (size_t i = 0; i < few->count; i++) squares[i] = 1;
  for (size_t j = 0; j < few->k; j++) {
    double target = random_uniform(random) * dot_product(squares, few->weights, few->count);
    size_t seed = 0;
    while (seed + 1 < few->count && (target -= squares[seed] * few->weights[seed]) >= 0) seed++;
    for (size_t i = 0; i < few->count; i++) {
      double square = square_between(few, few->rows[i], few->rows[seed]);
      bool is_nearer = j == 0 || square < squares[i];
      squares[i] = is_nearer ? square : squares[i];
      few->labels[i] = (uint8_t)(is_nearer ? j : few->labels[i]);
    }
  }
  memset(few->sizes, 0, sizeof few->sizes);
  memset(few->centers, 0, sizeof few->centers);
  for (size_t i = 0; i < few->count; i++) add_to_center(few, few->labels[i], i, few->weights[i]);
}

/* Returns the inertia if no point moved, and else infinity. */
static double sweep_few(Few *few) {
  double inertia = 0;
  for (size_t i = 0; i < few->count; i++) {
    size_t from = few->labels[i];
    size_t to = from;
    double weight = few->weights[i];
    double own = square_between(few, few->rows[i], few->centers[from]);
    inertia += weight * own;
    if (few->sizes[from] <= weight * (1 + 1e-9)) continue;
    double least = own * few->sizes[from] / (few->sizes[from] - weight) * (1 - 1e-10);
    for (size_t other = 1; other < few->k; other++) {
      size_t j = from + other - (from + other < few->k ? 0 : few->k);
      double cost = square_between(few, few->rows[i], few->centers[j]) * few->sizes[j];
      if (cost >= least * (few->sizes[j] + weight)) continue;
      least = cost / (few->sizes[j] + weight);
      to = j;
    }
    if (to == from) continue;
    add_to_center(few, from, i, -weight);
    add_to_center(few, to, i, weight);
    few->labels[i] = (uint8_t)to;
    inertia = INFINITY;
  }
  return inertia;
}

void search_few(const Points *points, Random *random, size_t k, double *centers) {
  size_t features = points->features;
  Few few = {points->count, features, k, .rows = {{0}}};
  for (size_t i = 0; i < few.count; i++) {
    few.weights[i] = points_weight(points, i);
    points_copy_row(points, i, few.rows[i]);
  }
  double least = INFINITY;
  for (size_t start = 0; start < 3 * k * k; start++) {
    double inertia = INFINITY;
    start_few(&few, random);
    for (size_t sweep = 0; sweep < FEW_MOST_SWEEPS && isinf(inertia); sweep++)
      inertia = sweep_few(&few);
    if (start > 0 && inertia >= least * (1 - 1e-12)) continue;
    least = inertia;
    for (size_t j = 0; j < k; j++)
      memcpy(centers + j * features, few.centers[j], features * sizeof *centers);
  }
}
