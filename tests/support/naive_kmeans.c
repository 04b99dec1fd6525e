#include "support/naive_kmeans.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Naive {
  const Sample *sample;
  bool manhattan;
  size_t k;
  double *centers, *labels, *distances, *column;
} Naive;

static double distance_to(const Naive *naive, size_t row, size_t center) {
  size_t features = naive->sample->features;
  double sum = 0;
  for (size_t f = 0; f < features; f++) {
    double difference =
        naive->sample->values[row * features + f] - naive->centers[center * features + f];
    sum += naive->manhattan ? fabs(difference) : difference * difference;
  }
  return sum;
}

static bool label_rows(const Naive *naive) {
  bool moved = false;
  for (size_t i = 0; i < naive->sample->rows; i++) {
    double before = naive->labels[i];
    naive->distances[i] = INFINITY;
    for (size_t j = 0; j < naive->k; j++) {
      double distance = distance_to(naive, i, j);
      if (distance < naive->distances[i]) naive->labels[i] = (double)j + 1;
      naive->distances[i] = fmin(naive->distances[i], distance);
    }
    moved |= naive->labels[i] != before;
  }
  return moved;
}

static size_t gather_column(const Naive *naive, size_t cluster, size_t feature) {
  size_t count = 0;
  for (size_t i = 0; i < naive->sample->rows; i++)
    if (naive->labels[i] == (double)cluster + 1)
      naive->column[count++] = naive->sample->values[i * naive->sample->features + feature];
  return count;
}

static bool refill_empty_clusters(const Naive *naive) {
  size_t features = naive->sample->features;
  bool refilled = false;
  for (size_t j = 0; j < naive->k; j++) {
    if (gather_column(naive, j, 0) > 0) continue;
    size_t farthest = 0;
    for (size_t i = 0; i < naive->sample->rows; i++)
      if (naive->distances[i] > naive->distances[farthest]) farthest = i;
    memcpy(naive->centers + j * features, naive->sample->values + farthest * features,
           features * sizeof(double));
    for (size_t i = 0; i < naive->sample->rows; i++)
      naive->distances[i] = fmin(naive->distances[i], distance_to(naive, i, j));
    refilled = true;
  }
  return refilled;
}

static bool assign_rows(const Naive *naive) {
  bool moved = label_rows(naive);
  while (refill_empty_clusters(naive)) moved |= label_rows(naive);
  return moved;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double middle_of(double *values, size_t count, bool manhattan) {
  if (manhattan) {
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
  }
  long double sum = 0;
  for (size_t i = 0; i < count; i++) sum += values[i];
  return (double)(sum / (long double)count);
}

size_t naive_lloyd(const Sample *sample, bool manhattan, size_t k, size_t max_iter, double *centers,
                   double *labels) {
  size_t size = sample->rows * sizeof(double);
  Naive naive = {
      sample, manhattan, k, centers, memset(labels, 0, size), test_memory(size), test_memory(size)};
  size_t iterations = 0;
  for (bool moved = assign_rows(&naive); moved && iterations < max_iter; iterations++) {
    for (size_t i = 0; i < k * sample->features; i++)
      centers[i] =
          middle_of(naive.column, gather_column(&naive, i / sample->features, i % sample->features),
                    manhattan);
    moved = assign_rows(&naive);
  }
  return iterations;
}

static double interval_cost(double *values, size_t count, bool manhattan) {
  double middle = middle_of(values, count, manhattan);
  double cost = 0;
  for (size_t i = 0; i < count; i++)
    cost += manhattan ? fabs(values[i] - middle) : (values[i] - middle) * (values[i] - middle);
  return cost;
}

double naive_optimum(const Sample *sample, bool manhattan, size_t k) {
  size_t rows = sample->rows;
  double *values =
      memcpy(test_memory(rows * sizeof(double)), sample->values, rows * sizeof(double));
  double *best = test_memory((rows + 1) * (k + 1) * sizeof(double));
  qsort(values, rows, sizeof *values, compare_doubles);
  for (size_t i = 1; i < (rows + 1) * (k + 1); i++) best[i] = INFINITY;
  for (size_t end = 1; end <= rows; end++) {
    for (size_t first = 0; first < end; first++) {
      double cost = interval_cost(values + first, end - first, manhattan);
      for (size_t j = 1; j <= k; j++)
        best[end * (k + 1) + j] =
            fmin(best[end * (k + 1) + j], best[first * (k + 1) + j - 1] + cost);
    }
  }
  return best[rows * (k + 1) + k];
}
