/* What the core offers to a new method or metric, and the ways to build a tree, each forced. */
#include "core/base/random.h"
#include "core/index/queries.h"
#include "core/methods/hierarchy/builders.h"
#include "core/methods/predict.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static Run run;

static int open_run(void **state) {
  (void)state;
  run_open(&run, &(Resources){
                     .threads = 2, .memory_limit = SIZE_MAX / 2, .kernels = kernels_available(0)});
  return 0;
}

static int close_run(void **state) {
  (void)state;
  run_close(&run);
  return 0;
}

static const Metric *metric_named(const char *name) {
  size_t i = 0;
  while (strcmp(metric_at(i)->name, name) != 0) i++;
  return metric_at(i);
}

static Dataset dataset_of(const double *values, size_t rows, size_t features, SpaceRules rules) {
  static char *names[64] = {"a", "b", "c"};
  Table table = {{.count = rows,
                  .features = features,
                  .doubles = run_copy(&run, values, rows * features, sizeof(double))},
                 .names = names};
  Dataset dataset;
  assert_true(dataset_build(&run, &table, &rules, &dataset));
  return dataset;
}

/* Whole numbers below `levels` make ties. With 0 levels the values are uniform. */
static Dataset random_dataset(size_t rows, size_t features, size_t levels, const char *metric) {
  Random random = random_stream(1, features);
  double *values = RUN_NEW(&run, double, rows *features);
  for (size_t i = 0; i < rows * features; i++)
    values[i] = levels ? (double)random_below(&random, levels) : random_uniform(&random);
  return dataset_of(values, rows, features, (SpaceRules){.metric = metric_named(metric)});
}

static int compare_neighbors(const void *left, const void *right) {
  const Neighbor *a = left;
  const Neighbor *b = right;
  if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
  return a->point < b->point ? -1 : a->point > b->point;
}

static void add_digest(void *digests, uint32_t point, Neighbor neighbor) {
  ((uint64_t *)digests)[point] += scramble(neighbor.point + 1);
}

static void sort_others(const Points *points, size_t point, Norm norm, Neighbor *others) {
  double row[64];
  double other[64];
  points_copy_row(points, point, row);
  for (uint32_t j = 0; j < points->count; j++) {
    points_copy_row(points, j, other);
    others[j] = (Neighbor){distance_between(row, other, points->features, norm), j};
  }
  others[point] = (Neighbor){INFINITY, NO_POINT};
  qsort(others, points->count, sizeof *others, compare_neighbors);
}

static void queries_find_what_a_full_sort_does(void **state) {
  (void)state;
  enum { K = 6 };
  const struct {
    const char *name, *metric;
    size_t rows, features, levels;
  } cases[] = {{"a kd-tree with ties", "euclidean", 900, 2, 40},
               {"quantized rows", "euclidean", 700, 40, 0},
               {"quantized rows with ties", "euclidean", 700, 40, 2},
               {"a scan", "manhattan", 300, 40, 3},
               {"mixed data", "gower", 200, 3, 0},
               {"too few others", "chebyshev", K, 3, 0}};
  for (size_t c = 0; c < COUNT_OF(cases); c++) {
    Dataset dataset =
        random_dataset(cases[c].rows, cases[c].features, cases[c].levels, cases[c].metric);
    const Points *points = &dataset.points;
    Norm norm = dataset.space.rules.metric->norm;
    PointIndex index;
    assert_true(point_index_new(&run, points, norm, &index));
    const Neighbor *nearest = query_nearest(&index, K);
    double radius = nearest[K - 2].distance;
    uint64_t *digests = RUN_ZEROED(&run, uint64_t, points->count);
    Neighbor *others = RUN_NEW(&run, Neighbor, points->count);
    assert_true(query_within(&index, radius, add_digest, digests));
    for (size_t i = 0; i < points->count; i++) {
      sort_others(points, i, norm, others);
      for (size_t j = 0; j < K; j++)
        if (compare_neighbors(&others[j], &nearest[i * K + j]) != 0)
          fail_msg("%s: neighbour %zu of %zu", cases[c].name, j, i);
      for (size_t j = 0; others[j].distance <= radius; j++)
        digests[i] -= scramble(others[j].point + 1);
      if (digests[i] != 0) fail_msg("%s: the radius around %zu", cases[c].name, i);
    }
  }
}

static double total_height(const Dataset *dataset, Linkage linkage, size_t matrix_size) {
  size_t count = dataset->points.count;
  Tree tree = {.points = count, .merges = RUN_NEW(&run, Merge, count)};
  assert_true(build_from_centers(&run, &dataset->points, dataset->space.rules.metric, linkage,
                                 matrix_size, &tree));
  assert_int_equal(tree.count, count - 1);
  double total = 0;
  for (size_t i = 0; i < tree.count; i++) total += tree.merges[i].height;
  return total;
}

static void a_tree_is_the_same_wherever_the_matrix_takes_over(void **state) {
  (void)state;
  enum { ROWS = 200 };
  const char *metrics[] = {"euclidean", "manhattan", "gower"};
  const Linkage linkages[] = {LINKAGE_COMPLETE, LINKAGE_AVERAGE, LINKAGE_WEIGHTED};
  for (size_t m = 0; m < COUNT_OF(metrics); m++) {
    Dataset dataset = random_dataset(ROWS, 3, 0, metrics[m]);
    for (size_t l = 0; l < COUNT_OF(linkages); l++) {
      double by_matrix = total_height(&dataset, linkages[l], ROWS);
      assert_true(fabs(total_height(&dataset, linkages[l], ROWS / 2) / by_matrix - 1) < 1e-12);
      assert_true(fabs(total_height(&dataset, linkages[l], 5) / by_matrix - 1) < 1e-12);
    }
  }
}

/* Values from 10 are noise, and the others are clustered by whether they reach 5. */
static bool fit_by_threshold(Run *own, const Dataset *dataset, const Request *request,
                             const Series *series, Partition *partition) {
  (void)series;
  const Points *points = &dataset->points;
  partition->labels = RUN_NEW(own, uint32_t, points->count);
  for (size_t i = 0; i < points->count; i++) {
    double value = points_value(points, i, 0);
    partition->labels[i] = value >= 10 ? NO_POINT : value < 5;
    if (value < 10) partition->k = 2;
  }
  return request->method->has_no_centers ||
         partition_center(own, partition, &dataset->space, points);
}

static void partitions_may_have_noise_no_centers_and_no_clusters(void **state) {
  (void)state;
  Method method = {.name = "threshold", .takes_no_k = true, .fit = fit_by_threshold};
  Request request = {&method};
  SpaceRules rules = {.metric = &euclidean_metric};
  Dataset dataset = dataset_of((double[]){1, 3, 6, 50}, 4, 1, rules);
  Partition partition;
  Model model;
  assert_true(fit_partition(&run, &dataset, &request, NULL, &partition));
  const Prediction *rows = predictions_of_fit(&run, &dataset, &method, &partition).items;
  assert_true(rows[0].label == 0 && rows[0].distance == 1 && rows[2].label == 1);
  assert_true(rows[3].label == NO_POINT && rows[3].status == ROW_USABLE && isnan(rows[3].distance));
  assert_true(model_of_fit(&run, &dataset, &request, &partition, &model));
  assert_true(model.sizes[0] == 2 && model.sizes[1] == 1 && model.within == 2);

  request.k = 3;
  assert_false(fit_partition(&run, &dataset, &request, NULL, &partition));
  assert_non_null(strstr(run.message, "found only 2 of the 3"));
  assert_true(run_retract_error(&run));
  request.k = 0;

  method.has_no_centers = true;
  assert_false(method_has_model(&method, &euclidean_metric));
  assert_true(fit_partition(&run, &dataset, &request, NULL, &partition));
  rows = predictions_of_fit(&run, &dataset, &method, &partition).items;
  assert_true(!partition.centers && rows[0].label != rows[2].label && isnan(rows[0].distance));

  dataset = dataset_of((double[]){20, 30}, 2, 1, rules);
  assert_true(fit_partition(&run, &dataset, &request, NULL, &partition));
  assert_true(partition.k == 0 && partition.labels[0] == NO_POINT &&
              partition.labels[1] == NO_POINT);
  method.has_no_centers = false;
  assert_true(fit_partition(&run, &dataset, &request, NULL, &partition));
  assert_true(model_of_fit(&run, &dataset, &request, &partition, &model) &&
              model_prepare(&run, &model));
  assert_true(model_predict(&model, run.resources.kernels, (double[]){20}, NULL).label == NO_POINT);
}

static RowStatus embed_angle(double *row, size_t features) {
  (void)features;
  row[1] = sin(row[0]);
  row[0] = cos(row[0]);
  return ROW_USABLE;
}

static void restore_angle(double *row, size_t features) {
  (void)features;
  row[0] = atan2(row[1], row[0]);
}

/* Angles near π and near −π are neighbours on the circle. */
static void a_metric_may_add_a_dimension(void **state) {
  (void)state;
  const Metric chord = {"chord",
                        METRIC_HAS_COORDINATES | METRIC_HAS_MEANS | METRIC_HAS_CENTERS |
                            METRIC_CENTERS_ON_MEAN | METRIC_IS_SPHERICAL,
                        NORM_SQUARED,
                        true,
                        1,
                        .embed = embed_angle,
                        .extra_dimensions = 1,
                        .restore = restore_angle};
  size_t tried = 0;
  for (size_t m = 0; method_at(m); m++) {
    const Method *method = method_at(m);
    if (!method_takes(method, &chord) || method->takes_no_k) continue;
    Dataset dataset = dataset_of((double[]){3.1, -3.1, 3, 0.1, -0.1, 0}, 6, 1,
                                 (SpaceRules){.metric = &chord, .keeps_rows = method->keeps_rows});
    Request request = {method,
                       method->defaults ? method->defaults
                                        : run_alloc_zeroed(&run, 1, method->options.size),
                       .k = 2};
    Partition partition;
    Model model;
    assert_true(fit_partition(&run, &dataset, &request, NULL, &partition));
    const Prediction *rows = predictions_of_fit(&run, &dataset, method, &partition).items;
    assert_true(rows[0].label == rows[1].label && rows[0].label != rows[3].label);
    assert_true(model_of_fit(&run, &dataset, &request, &partition, &model));
    assert_true(fabs(model.centers[rows[3].label]) < 1e-9 &&
                fabs(model.centers[rows[0].label]) > 3);
    tried++;
  }
  assert_true(tried >= 8);
}

#define RUN_TEST(test) cmocka_unit_test_setup_teardown(test, open_run, close_run)

int main(void) {
  const struct CMUnitTest tests[] = {
      RUN_TEST(queries_find_what_a_full_sort_does),
      RUN_TEST(a_tree_is_the_same_wherever_the_matrix_takes_over),
      RUN_TEST(partitions_may_have_noise_no_centers_and_no_clusters),
      RUN_TEST(a_metric_may_add_a_dimension),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
