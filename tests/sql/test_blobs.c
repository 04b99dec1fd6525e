/* Vectors in BLOBs: of other types than was assumed, from sqlite-vec and libSQL, and as JSONB. */
#include "core/base/random.h"
#include "support/samples.h"

#include <string.h>

static const char *blob_of(const void *bytes, size_t size) {
  char *hex = test_memory(2 * size + 1);
  for (size_t i = 0; i < size; i++)
    sqlite3_snprintf(3, hex + 2 * i, "%02x", ((const uint8_t *)bytes)[i]);
  return format("x'%s'", hex);
}

/* Writes one element, and returns its size. */
typedef size_t Element(Random *random, size_t index, void *out);

#define ELEMENT(name, Type, value)                                                                 \
  static size_t name(Random *random, size_t index, void *out) {                                    \
    double u = random_uniform(random);                                                             \
    Type element = (Type)(value);                                                                  \
    (void)index, (void)u;                                                                          \
    memcpy(out, &element, sizeof element);                                                         \
    return sizeof element;                                                                         \
  }

ELEMENT(float64, double, u - 0.5)
ELEMENT(float64_of_tenths, double, floor(80 * u) / 10)
ELEMENT(float64_of_float32, double, (float)(u - 0.5))
ELEMENT(float64_of_integers, double, floor(100 * u))
ELEMENT(float64_with_gaps, double, u < 0.1 ? NAN : floor(100 * u))
ELEMENT(int8, int8_t, 200 * u - 100)
ELEMENT(int8_of_ratings, int8_t, 1 + 5 * u)
ELEMENT(int8_of_counts, int8_t, 60 * u)
ELEMENT(uint8, uint8_t, 256 * u)
ELEMENT(int32, int32_t, 2000 * u - 1000)
ELEMENT(int64, int64_t, 100 * u)
ELEMENT(float16, uint16_t, 0x1800 + 0x1400 * u + 0x8000 * (double)random_below(random, 2))

ELEMENT(embedding, float, (u - 0.5) / 10)
ELEMENT(softmax, float, index % 2 ? 1 / (1 + u) : exp(-100 * u))
ELEMENT(one_hot, float, u < 0.2)
ELEMENT(smoothed_one_hot, float, u < 0.2 ? 1 : 1e-30)
ELEMENT(whole, float, floor(17 * u))
ELEMENT(tiny, float, 1e-27 * (1 + u))
ELEMENT(huge, float, 1e30 * (1 + u))
ELEMENT(cosine, float, cos(M_PI / 2 * floor(4 * u)))
ELEMENT(gappy, float, u < 0.01 ? NAN : u)

static void fill_vectors(Element *element, size_t width) {
  Random random = random_stream(width, 0);
  run_sql("DROP TABLE IF EXISTS t; CREATE TABLE t(id INTEGER PRIMARY KEY, v)");
  for (int row = 0; row < 40; row++) {
    char bytes[8 * 384];
    size_t size = 0;
    for (size_t i = 0; i < width; i++) size += element(&random, i, bytes + size);
    run_sql(format("INSERT INTO t(v) VALUES (%s)", blob_of(bytes, size)));
  }
}

static const char *const readers[] = {"SELECT * FROM kmeans('t', 1)", "SELECT centroid(v) FROM t",
                                      "SELECT kmeans_fit(1, v) FROM t",
                                      "SELECT cluster_save('t', 'v', 'kmeans', 1)"};
static const size_t widths[] = {4, 8, 384};

static void other_types_are_not_read_as_float32(void **state) {
  (void)state;
  Element *elements[] = {float64,
                         float64_with_gaps,
                         float64_of_tenths,
                         float64_of_float32,
                         float64_of_integers,
                         int8,
                         int8_of_ratings,
                         int8_of_counts,
                         uint8,
                         int32,
                         int64,
                         float16};
  for (size_t e = 0; e < COUNT_OF(elements); e++) {
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
      fill_vectors(elements[e], widths[w]);
      for (size_t r = 0; r < COUNT_OF(readers); r++)
        assert_error(format("%s -- type %d of width %d", readers[r], (int)e, (int)widths[w]),
                     "\"vector\"");
    }
  }
  assert_error("SELECT centroid(x'9a9999999999b93f')", "float64*\"vector\"");
  assert_error("SELECT centroid(x'01020304')", "int8*\"vector\"");
}

static void real_float32_pass(void **state) {
  (void)state;
  Element *elements[] = {embedding, softmax, one_hot, smoothed_one_hot, whole, tiny,
                         huge,      cosine,  gappy};
  for (size_t e = 0; e < COUNT_OF(elements); e++) {
    for (size_t w = 0; w < COUNT_OF(widths); w++) {
      fill_vectors(elements[e], widths[w]);
      for (size_t r = 0; r < COUNT_OF(readers); r++)
        run_sql(format("%s -- kind %d", readers[r], (int)e));
      run_sql("DROP TABLE cluster_models; SELECT cluster_predict(cluster_model('SELECT id, v FROM "
              "t', 'kmeans', 1), v) FROM t");
    }
  }
}

static void a_numpy_integer_is_no_float32(void **state) {
  (void)state;
  const char *model = "cluster_model('VALUES (1, 0), (2, 50)', 'kmeans', 2%s)";
  assert_error(format("SELECT cluster_predict(%s, x'2d000000')", format(model, "")),
               "integers*\"vector\"");
  assert_error(format("SELECT cluster_predict(%s, x'fdffffff')", format(model, "")), "integers");
  assert_error("SELECT * FROM kmeans('VALUES (1, 5), (2, x''2d000000'')', 1)", "id 2*integers");
  assert_rows(format("SELECT cluster_predict(%s, x'00003442')", format(model, "")), "2");
  const char *named = format(model, ", '{\"vector\":\"float32\"}'");
  assert_rows(
      format("SELECT cluster_predict(%s, x'2d000000'), json_extract(%s, '$.format')", named, named),
      "1|2");
  assert_rows(format("SELECT cluster FROM cluster_assign('SELECT 1, x''2d000000''', %s, "
                     "'{\"vector\":\"float32\"}')",
                     format(model, "")),
              "1");
}

static void naming_the_type_turns_the_guard_off(void **state) {
  (void)state;
  const char *center =
      "SELECT center FROM inertia('SELECT 1, 1, x''9a9999999999b93f''', '{\"vector\":\"%s\"}')";
  assert_rows(format(center, "float64"), "[0.1]");
  assert_rows(format(center, "float32"), "[-1.5881868392106856e-23,1.4499999284744263]");
}

static void with_subtype(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  sqlite3_result_value(context, values[0]);
  sqlite3_result_subtype(context, (unsigned)sqlite3_value_int(values[1]));
}

/* sqlite-vec marks float32 with the subtype 223, bits with 224 and int8 with 225. */
static void the_types_of_sqlite_vec(void **state) {
  (void)state;
  const int result_subtype = 0x1000000;
  sqlite3_create_function(db, "vec_typed", 2, SQLITE_UTF8 | result_subtype, NULL, with_subtype,
                          NULL, NULL);
  run_sql("CREATE TABLE t(id, v); INSERT INTO t VALUES (1, x'01020304'), (2, x'ff406080');"
          "CREATE TABLE m AS SELECT cluster_model('SELECT id, vec_typed(v, 225) AS v FROM t', "
          "'kmeans', 2) AS model");
  assert_rows("SELECT centroid(vec_typed(v, 225)) FROM t", "[0,33,49.5,-62]");
  assert_rows("SELECT json_extract(model, '$.vector'), cluster_predict(model, v), "
              "cluster_distance(model, vec_typed(v, 225)) FROM t, m",
              "int8|2|0; int8|1|0");
  assert_rows(
      "SELECT cluster_distance(model, vec_typed(x'0000803f000000400000404000008040', 223)) FROM m",
      "0");
  assert_rows("SELECT cluster FROM cluster_assign('SELECT id, vec_typed(v, 225) FROM t', "
              "(SELECT json_set(model, '$.vector', 'float32') FROM m))",
              "2; 1");
  assert_error("SELECT centroid(vec_typed(v, 224)) FROM t", "bit vector");
  assert_error("SELECT * FROM kmeans('SELECT id, vec_typed(v, 224) FROM t', 1)", "bit vector");
}

/* As libSQL makes them of [1, 2, 3]. */
static void the_types_of_libsql(void **state) {
  (void)state;
  assert_rows("SELECT centroid(x'000000000000F03F0000000000000040000000000000084002')", "[1,2,3]");
  const char *vector8 = "x'007FFF778180003C0000803F000104'";
  assert_rows(format("SELECT centroid(%s)", vector8), "[1,~1.99608,~3.00000]");
  assert_rows(
      format("SELECT center FROM inertia('SELECT 1, 1, %q', '{\"vector\":\"int8\"}')", vector8),
      "[1,~1.99608,~3.00000]");
  assert_error("SELECT centroid(x'003C0040004205')", "vector32()");
  assert_error("SELECT centroid(x'070D03')", "vector32()");
}

static void jsonb_is_json_on_every_version(void **state) {
  (void)state;
  assert_rows("SELECT centroid(x'7B23313033323030')", "[10,200]");
  assert_rows(
      "SELECT centroid(column1) FROM (VALUES (x'6B35312E351332'), (x'3B001332'), ('[2.5, 4]'))",
      "[2,3]");
  /* {"k":1} */
  assert_rows("SELECT json_extract(kmeans_fit(x'4C176B1331', 5), '$.k')", "1");
  assert_error("SELECT * FROM kmeans('SELECT 1, 2', 1, x'4C176B1331')", "\"k\" does not apply");
  assert_error("SELECT centroid(x'4C176B1331')", "not a flat JSON array");
  /* Only the header of this one fits. */
  assert_rows("SELECT centroid(x'3B00803F')", "[~1.000007]");
  /* These floats happen to be an array of a string, and of a number. */
  assert_rows("SELECT centroid(x'7B67803F0000803F')", "[~1.00316,1]");
  assert_rows("SELECT json_extract(centroid(column1), '$[0]') < 1e-8 FROM (VALUES (x'00000000'), "
              "(x'3B233132'))",
              "1");
  if (sqlite3_libversion_number() < 3045000) return;
  run_sql("CREATE TABLE m AS SELECT cluster_model('SELECT 1, 0.1 AS \"a\"\"\\\", ''é'' AS b', "
          "'kmedoids', 1, "
          "jsonb_object('metric', 'gower', 'categorical', jsonb_array('b'))) AS model");
  assert_rows("SELECT feature, value FROM m, cluster_centers(jsonb(model))", "a\"\\|0.1; b|é");
  assert_rows(
      "SELECT cluster_distance(jsonb_set(model, '$.note', 'a\"' || char(10)), 0.1, 'x') FROM m",
      "0.5");
  assert_rows("SELECT centroid(jsonb('[0x10, .5, -1e2]'))", "[16,0.5,-100]");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(other_types_are_not_read_as_float32),
      SQL_TEST(real_float32_pass),
      SQL_TEST(a_numpy_integer_is_no_float32),
      SQL_TEST(naming_the_type_turns_the_guard_off),
      SQL_TEST(the_types_of_sqlite_vec),
      SQL_TEST(the_types_of_libsql),
      SQL_TEST(jsonb_is_json_on_every_version),
  };
  return cmocka_run_group_tests_name("blobs", tests, NULL, NULL);
}
