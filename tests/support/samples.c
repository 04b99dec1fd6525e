#include "support/samples.h"

#include "core/base/random.h"

#include <math.h>

enum { GROUPS = 7 };

static double bell(Random *random) {
  return 2 * (random_uniform(random) + random_uniform(random) + random_uniform(random)) - 3;
}

static double draw_value(Shape shape, Random *random, uint64_t seed, size_t group, size_t feature,
                         size_t row) {
  Random of_group = random_stream(seed + 1, group * 100000 + feature);
  double center = 6 * random_uniform(&of_group);
  switch (shape) {
  case SHAPE_UNIFORM: return random_uniform(random);
  case SHAPE_LATTICE: return (double)random_below(random, feature < 3 ? 7 : 2);
  case SHAPE_OUTLIERS:
    return row % 211 == 5 ? 1e6 * bell(random) : 100 * center + 0.01 * bell(random);
  case SHAPE_OFFSET: return 1e5 + center + bell(random);
  default: return center + bell(random);
  }
}

static void insert_rows(const Sample *sample, bool as_vector) {
  sqlite3_stmt *insert = NULL;
  const char *parameters = "?";
  for (size_t f = 1; f < sample->features && !as_vector; f++)
    parameters = format("%s,?", parameters);
  sqlite3_prepare_v2(db, format("INSERT INTO t VALUES (NULL, %s)", parameters), -1, &insert, NULL);
  float *vector = sqlite3_malloc64(sample->features * sizeof *vector);
  for (size_t i = 0; i < sample->rows; i++) {
    for (size_t f = 0; f < sample->features; f++) {
      double *value = &sample->values[i * sample->features + f];
      if (as_vector)
        *value = vector[f] = (float)*value;
      else
        sqlite3_bind_double(insert, (int)f + 1, *value);
    }
    if (as_vector)
      sqlite3_bind_blob64(insert, 1, vector, sample->features * sizeof *vector, SQLITE_STATIC);
    assert_int_equal(sqlite3_step(insert), SQLITE_DONE);
    sqlite3_reset(insert);
  }
  sqlite3_finalize(insert);
  sqlite3_free(vector);
}

Sample make_sample(Shape shape, size_t rows, size_t features, uint64_t seed, bool as_vector) {
  Sample sample = {rows, features, test_memory(rows * features * sizeof(double)),
                   as_vector ? "v" : "x0", NULL};
  for (size_t f = 1; f < features && !as_vector; f++)
    sample.columns = format("%s, x%d", sample.columns, (int)f);
  sample.source = format("'SELECT id, %s FROM t'", sample.columns);
  Random random = random_stream(seed, 0);
  for (size_t i = 0; i < rows; i++) {
    size_t group = random_below(&random, GROUPS);
    for (size_t f = 0; f < features; f++)
      sample.values[i * features + f] = draw_value(shape, &random, seed, group, f, i);
  }
  run_sql(format("DROP TABLE IF EXISTS t; CREATE TABLE t(id INTEGER PRIMARY KEY, %s); BEGIN",
                 sample.columns));
  insert_rows(&sample, as_vector);
  run_sql("COMMIT");
  return sample;
}

const char *json_rows(const double *values, size_t rows, size_t features) {
  sqlite3_str *text = sqlite3_str_new(NULL);
  for (size_t i = 0; i < rows * features; i++)
    sqlite3_str_appendf(text, "%s%!.17g", i == 0 ? "[[" : i % features ? "," : "],[", values[i]);
  return format("%z]]", sqlite3_str_finish(text));
}

void fetch_numbers(const char *sql, double *numbers, size_t count) {
  sqlite3_stmt *statement = NULL;
  sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
  size_t found = 0;
  while (sqlite3_step(statement) == SQLITE_ROW)
    for (int c = 0; c < sqlite3_column_count(statement); c++, found++)
      if (found < count) numbers[found] = sqlite3_column_double(statement, c);
  if (sqlite3_finalize(statement) != SQLITE_OK || found != count)
    fail_msg("%.300s\n  gave %zu of %zu numbers: %s", sql, found, count, sqlite3_errmsg(db));
}

/* The eight points, four objects and six retailers are from the cluster analysis courses of
 * J. F. M. Pessanha and M. Lauretto; the retailers come from Reis (2001). */
void make_textbook_tables(void) {
  run_sql("CREATE TABLE eight(x, y);"
          "INSERT INTO eight VALUES (1, 1), (1.5, 1.5), (5, 5.5), (6, 7), (1, 3), (1.5, 3.5), "
          "(5.5, 1), (6.5, 2);"
          "CREATE TABLE four(name, x, y);"
          "INSERT INTO four VALUES ('A', 5, 3), ('B', -1, 1), ('C', 1, -2), ('D', -3, -2);"
          "CREATE TABLE retailers(name, stores, area, food, sales);"
          "INSERT INTO retailers VALUES ('Modelo', 42, 830, 95, 12000), ('Pingo Doce', 33, 1215, "
          "92, 11500),"
          " ('Feira Nova', 1, 6000, 70, 18500), ('Supa/Jumbo', 6, 5675, 63, 21400),"
          " ('Minipreço', 31, 288, 98, 870), ('Continente', 4, 885, 65, 23100)");
  import_csv("examples/iris.csv", "iris");
  run_sql("CREATE TABLE expected(name PRIMARY KEY, value)");
  run_sql(read_file("tests/reference/from_r.sql"));
  run_sql(read_file("tests/reference/from_python.sql"));
}

const char *expected(const char *name) {
  const char *value = rows_of(format("SELECT value FROM expected WHERE name = %Q", name));
  assert_true(*value);
  return value;
}

const char *line_of(const char *values) {
  return format("%Q", format("SELECT key + 1, value FROM json_each('[%q]')", values));
}

const char *labels_of(const char *call) {
  return rows_of(format(
      "SELECT group_concat(ifnull(cluster, '-'), ' ') FROM (SELECT cluster FROM %s ORDER BY id)",
      call));
}
