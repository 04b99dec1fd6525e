#include "support/naive_tree.h"

#include <math.h>
#include <string.h>

static bool is(const char *name, const char *other) {
  return strcmp(name, other) == 0;
}

static bool may_invert(const char *linkage) {
  return is(linkage, "centroid") || is(linkage, "median");
}

static double naive_distance(const double *a, const double *b, size_t features,
                             const char *metric) {
  double squares = 0;
  double sum = 0;
  double greatest = 0;
  double products[3] = {0};
  for (size_t f = 0; f < features; f++) {
    squares += (a[f] - b[f]) * (a[f] - b[f]);
    sum += fabs(a[f] - b[f]);
    greatest = fmax(greatest, fabs(a[f] - b[f]));
    products[0] += a[f] * b[f];
    products[1] += a[f] * a[f];
    products[2] += b[f] * b[f];
  }
  if (is(metric, "cosine")) return 1 - products[0] / sqrt(products[1] * products[2]);
  if (is(metric, "euclidean")) return sqrt(squares);
  return is(metric, "sqeuclidean") ? squares : is(metric, "manhattan") ? sum : greatest;
}

double *naive_distances(const Sample *sample, const char *metric) {
  size_t n = sample->rows;
  double *matrix = test_memory(n * n * sizeof(double));
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < i; j++)
      matrix[i * n + j] = matrix[j * n + i] =
          naive_distance(sample->values + i * sample->features,
                         sample->values + j * sample->features, sample->features, metric);
  return matrix;
}

/* Lance and Williams: from a and b, which are `between` apart, to a third cluster of size c. */
static double updated(const char *linkage, double from_a, double from_b, double between, double a,
                      double b, double c) {
  if (is(linkage, "single")) return fmin(from_a, from_b);
  if (is(linkage, "complete")) return fmax(from_a, from_b);
  if (is(linkage, "weighted")) return (from_a + from_b) / 2;
  if (is(linkage, "median")) return (from_a + from_b) / 2 - between / 4;
  if (is(linkage, "ward")) return ((a + c) * from_a + (b + c) * from_b - c * between) / (a + b + c);
  double mean = (a * from_a + b * from_b) / (a + b);
  return is(linkage, "average") ? mean : mean - a * b * between / ((a + b) * (a + b));
}

static double least_from(const double *matrix, const double *sizes, size_t n, size_t from) {
  double least = INFINITY;
  for (size_t j = 0; j < n && sizes[from] > 0; j++)
    if (matrix[from * n + j] < least && sizes[j] > 0 && j != from) least = matrix[from * n + j];
  return least;
}

/* Under the other linkages no merge brings a cluster nearer to a third. So if heights never fall,
 * two that are each other's nearest are a closest pair. */
static double least_rival(const char *linkage, const double *matrix, const double *sizes, size_t n,
                          size_t a, size_t b) {
  double least = fmin(least_from(matrix, sizes, n, a), least_from(matrix, sizes, n, b));
  for (size_t i = 0, others = may_invert(linkage) ? n : 0; i < others; i++)
    least = fmin(least, least_from(matrix, sizes, n, i));
  return least;
}

void assert_true_minima(const Sample *sample, const char *linkage, const char *metric,
                        const char *call) {
  size_t n = sample->rows;
  bool on_squares = is(metric, "euclidean") && (is(linkage, "ward") || may_invert(linkage));
  double *matrix = naive_distances(sample, on_squares ? "sqeuclidean" : metric);
  double *sizes = test_memory(n * sizeof(double));
  double *steps = test_memory(3 * n * sizeof(double));
  fetch_numbers(format("SELECT left_id - 1, right_id - 1, height FROM %s", call), steps,
                3 * (n - 1));
  for (size_t i = 0; i < n; i++) sizes[i] = 1;
  for (size_t step = 0; step < n - 1; step++) {
    size_t a = (size_t)steps[3 * step];
    size_t b = (size_t)steps[3 * step + 1];
    double height = on_squares ? steps[3 * step + 2] * steps[3 * step + 2] : steps[3 * step + 2];
    double between = matrix[a * n + b];
    double margin = 1e-7 * between + 1e-14;
    assert_true(a < b && sizes[a] > 0 && sizes[b] > 0);
    assert_true(step == 0 || may_invert(linkage) || steps[3 * step + 2] >= steps[3 * step - 1]);
    double least = least_rival(linkage, matrix, sizes, n, a, b);
    if (fabs(height - between) > margin || between > least + margin)
      fail_msg("%s\n  step %zu has height %.15g; the pair is at %.15g and the closest at %.15g",
               call, step + 1, height, between, least);
    for (size_t c = 0; c < n; c++)
      matrix[a * n + c] = matrix[c * n + a] = updated(linkage, matrix[a * n + c], matrix[b * n + c],
                                                      between, sizes[a], sizes[b], sizes[c]);
    sizes[a] += sizes[b];
    sizes[b] = 0;
  }
}

typedef struct Diana {
  const double *matrix;
  size_t n;
  size_t *labels;
} Diana;

/* To the other rows with this label; 0 if there is none. */
static double mean_distance(const Diana *diana, size_t row, size_t label) {
  double sum = 0;
  double count = 0;
  for (size_t other = 0; other < diana->n; other++) {
    if (other == row || diana->labels[other] != label) continue;
    sum += diana->matrix[row * diana->n + other];
    count++;
  }
  return count > 0 ? sum / count : 0;
}

static bool move_one_row(const Diana *diana, size_t label, size_t splinter) {
  size_t mover = diana->n;
  double greatest = 0;
  for (size_t row = 0; row < diana->n; row++) {
    double gain = diana->labels[row] == label
                      ? mean_distance(diana, row, label) - mean_distance(diana, row, splinter)
                      : 0;
    if (gain > greatest) mover = row;
    greatest = fmax(greatest, gain);
  }
  if (mover < diana->n) diana->labels[mover] = splinter;
  return mover < diana->n;
}

double *naive_diana(const Sample *sample, const char *metric) {
  size_t n = sample->rows;
  Diana diana = {naive_distances(sample, metric), n, test_memory(n * sizeof(size_t))};
  double *heights = test_memory(n * sizeof(double));
  for (size_t splinter = 1; splinter < n; splinter++) {
    size_t widest = 0;
    for (size_t pair = 0; pair < n * n; pair++)
      if (diana.labels[pair / n] == diana.labels[pair % n] &&
          diana.matrix[pair] > diana.matrix[widest])
        widest = pair;
    heights[n - 1 - splinter] = diana.matrix[widest];
    size_t label = diana.labels[widest / n];
    while (move_one_row(&diana, label, splinter)) continue;
  }
  return heights;
}
