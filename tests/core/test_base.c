/* The run context, threads, sorting and wide arithmetic. */
#include "core/base/double_double.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/base/text.h"
#include "core/platform/machine.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

static Run open_run(size_t threads, size_t memory_limit) {
  Run run;
  run_open(&run, &(Resources){.threads = threads, .memory_limit = memory_limit});
  return run;
}

static void the_first_error_stays(void **state) {
  (void)state;
  Run run = open_run(1, 1000);
  assert_non_null(run_alloc(&run, 100, 8));
  assert_null(run_alloc(&run, 201, 1));
  run_fail(&run, "later");
  assert_int_equal(run.status, STATUS_OVER_BUDGET);
  assert_null(run_alloc(&run, 1, 1));
  run_close(&run);
  run = open_run(1, SIZE_MAX);
  assert_null(run_alloc(&run, SIZE_MAX / 4, 8));
}

static void arrays_grow_and_outlive_later_marks(void **state) {
  (void)state;
  Run run = open_run(1, 4100000);
  uint32_t *array = RUN_NEW(&run, uint32_t, 1);
  size_t mark = run_mark(&run);
  RUN_NEW(&run, char, 100);
  for (uint32_t i = 0; i < 1000000; i++) {
    assert_true(run_reserve(&run, &array, i + 1, sizeof *array));
    array[i] = i;
  }
  run_release(&run, mark);
  assert_int_equal((uintptr_t)array % 64, 0);
  for (uint32_t i = 0; i < 1000000; i += 999) assert_int_equal(array[i], i);
  run_free(&run, array);
  assert_int_equal(run.memory_used, 0);
}

static void count_visits(void *context, Chunk chunk) {
  for (size_t i = chunk.first; i < chunk.end; i++) ((int *)context)[i]++;
}

static void every_item_is_visited_once(void **state) {
  (void)state;
  for (size_t threads = 1; threads < 10; threads += 4) {
    Run run = open_run(threads, SIZE_MAX);
    int *visits = RUN_ZEROED(&run, int, 1001);
    for (size_t round = 0; round < 300; round++)
      assert_true(parallel_chunks(&run, 1001, 1 + round, 5000, count_visits, visits));
    for (size_t i = 0; i < 1001; i++) assert_int_equal(visits[i], 300);
    run_close(&run);
  }
}

static void fail_from_five_on(void *context, Run *run, size_t index) {
  (void)context;
  if (run_alloc(run, 10, 10) && index >= 5) run_fail(run, "run %zu", index);
}

static void the_lowest_failing_run_is_reported(void **state) {
  (void)state;
  Run run = open_run(4, SIZE_MAX);
  assert_false(parallel_runs(&run, 40, 1000000, true, fail_from_five_on, NULL));
  assert_string_equal(run.message, "run 5");
  run_close(&run);
}

static void sorts_are_stable(void **state) {
  (void)state;
  enum { COUNT = 1000 };
  Run run = open_run(1, SIZE_MAX);
  Random random = {1};
  double values[COUNT];
  uint32_t order[COUNT];
  Entry entries[COUNT];
  Entry spare[COUNT];
  for (size_t i = 0; i < COUNT; i++) {
    uint32_t key = (uint32_t)random_below(&random, 300) * 9973;
    values[i] = key;
    entries[i] = entry_of(key, i);
  }
  sort_by_key(UNPOLLED, entries, spare, COUNT, 23);
  assert_true(sort_by_value(&run, order, COUNT, values));
  for (size_t i = 1; i < COUNT; i++) assert_true(entries[i - 1] < entries[i]);
  for (size_t i = 0; i < COUNT; i++) assert_int_equal(order[i], entry_index(entries[i]));
}

static void weighted_selection(void **state) {
  (void)state;
  const double repeated[] = {1, 1, 1, 4, 7, 7, 9, 9};
  Weighted items[] = {{7, 1}, {1, 3}, {9, 2}, {4, 1}, {7, 1}};
  for (size_t i = 0; i < 8; i++)
    assert_true(select_weighted(UNPOLLED, items, 5, (double)i) == repeated[i]);
  assert_true(weighted_median(UNPOLLED, items, 5) == 5.5);
}

static void double_double_sums_forget_what_leaves(void **state) {
  (void)state;
  DoubleDouble sum = dd_add_double(dd_add_double((DoubleDouble){0.1, 0}, 1e30), -1e30);
  assert_true(dd_value(sum) == 0.1);
  assert_true(dd_divide(exact_product(0.1, 3), (DoubleDouble){3, 0}).high == 0.1);
}

static void seventeen_digits_give_the_number_back(void **state) {
  (void)state;
  const double edges[] = {5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 1e23, 0.1,
                          1e17,   99999999999999984.0,     0.99999999999999989,    -1e-5};
  Random random = {1};
  for (size_t i = 0; i < 200000; i++) {
    uint64_t bits = random_bits(&random);
    double number = random_normal(&random);
    if (i % 2) memcpy(&number, &bits, sizeof number);
    if (i < COUNT_OF(edges)) number = edges[i];
    if (!isfinite(number)) continue;
    Decimal decimal = decimal_of(number);
    assert_true(strtod(digits_trimmed(decimal.integer, decimal.exponent).text, NULL) == number);
  }
  assert_string_equal(digits_trimmed(-12500, -4).text, "-1.25");
  assert_string_equal(digits_trimmed(125, -6).text, "0.000125");
  assert_string_equal(digits_trimmed(1250, -10).text, "1.25e-7");
  assert_string_equal(digits_trimmed(125, 2).text, "12500");
}

static void write_system_file(const char *root, const char *name, const char *contents) {
  char path[300];
  (void)snprintf(path, sizeof path, "%s/%s", root, name);
  for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, 0777);
    *slash = '/';
  }
  FILE *file = fopen(path, "w");
  assert_true(file && fputs(contents, file) >= 0 && fclose(file) == 0);
}

static void the_tightest_control_group_counts(void **state) {
  (void)state;
  const char *root = EXTENSION ".cgroup1";
  write_system_file(root, "proc/self/cgroup",
                    "5:cpuset:/x\n4:cpu,cpuacct:/a/b\n3:memory:/a/b\n0::/\n");
  write_system_file(root, "sys/fs/cgroup/cpu/a/b/cpu.cfs_quota_us", "-1\n");
  write_system_file(root, "sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "250000\n");
  write_system_file(root, "sys/fs/cgroup/cpu/a/cpu.cfs_period_us", "100000\n");
  write_system_file(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write_system_file(root, "sys/fs/cgroup/memory/a/b/memory.limit_in_bytes", "1000000000\n");
  assert_int_equal(machine_cgroup_limit(root, CONTROLLER_CPU), 3);
  assert_int_equal(machine_cgroup_limit(root, CONTROLLER_MEMORY), 1000000000);
  root = EXTENSION ".cgroup2";
  write_system_file(root, "proc/self/cgroup", "0::/a/b\n");
  write_system_file(root, "sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
  write_system_file(root, "sys/fs/cgroup/cpu.max", "50000 100000\n");
  write_system_file(root, "sys/fs/cgroup/a/memory.max", "max\n");
  assert_int_equal(machine_cgroup_limit(root, CONTROLLER_CPU), 1);
  assert_true(machine_cgroup_limit(root, CONTROLLER_MEMORY) == SIZE_MAX);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_first_error_stays),
      cmocka_unit_test(arrays_grow_and_outlive_later_marks),
      cmocka_unit_test(every_item_is_visited_once),
      cmocka_unit_test(the_lowest_failing_run_is_reported),
      cmocka_unit_test(sorts_are_stable),
      cmocka_unit_test(weighted_selection),
      cmocka_unit_test(double_double_sums_forget_what_leaves),
      cmocka_unit_test(seventeen_digits_give_the_number_back),
      cmocka_unit_test(the_tightest_control_group_counts),
  };
  return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
