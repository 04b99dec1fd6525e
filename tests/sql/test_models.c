/* Storing models, predicting from them, and refusing damaged ones. */
#include "support/samples.h"

#include <stdlib.h>

#define MODEL "(SELECT model FROM m)"

static void make_model(const char *options) {
  make_textbook_tables();
  run_sql(format("CREATE TABLE m AS SELECT cluster_model('SELECT rowid, x, y FROM eight', "
                 "'kmeans', 3, %Q) AS model",
                 options));
}

static void the_format(void **state) {
  (void)state;
  make_model("{\"scale\":\"range\"}");
  assert_rows("SELECT json_remove(model, '$.total', '$.within', '$.between') FROM m",
              "{\"format\":1,\"method\":\"kmeans\",\"k\":3,\"features\":[\"x\",\"y\"],\"vector\":"
              "\"float32\",\"missing\":\"skip\","
              "\"normalize\":\"none\",\"scale\":\"range\",\"metric\":\"euclidean\",\"offsets\":[1,"
              "1],\"spreads\":[5.5,6],"
              "\"centers\":[[1.25,2.25],[5.5,6.25],[6,1.5]],\"sizes\":[4,2,2],\"rows\":8,"
              "\"skipped\":0,\"iterations\":1,\"converged\":true}");
  assert_rows("SELECT * FROM cluster_centers(" MODEL ") WHERE cluster = 2",
              "2|2|x|5.5; 2|2|y|6.25");
}

static void new_cases(void **state) {
  (void)state;
  make_model(NULL);
  assert_rows("SELECT cluster_predict(model, 9, 5.5), cluster_distance(model, 9, '-2,5'), "
              "cluster_predict(model, '[0, 0]') FROM m",
              "2|5|1");
  assert_rows("SELECT cluster_predict(model, NULL, 1), cluster_distance(model, 'NA', 1), "
              "cluster_predict(model, NULL), cluster_predict(NULL, 1) FROM m",
              "NULL|NULL|NULL|NULL");
  assert_rows("SELECT count(*) FROM cluster_centers(NULL)", "0");
  assert_error("SELECT cluster_predict(model, 1) FROM m",
               "the model has 2 features (x, y) but got 1");
  assert_error("SELECT cluster_predict(model, 1, 2, 3) FROM m", "but got 3");
  assert_error("SELECT cluster_predict(model, 1, 'two') FROM m",
               "cluster_predict: argument 3: 'two' is not a number");
  assert_error("SELECT cluster_predict(model) FROM m", "wrong number of arguments");
}

static void the_model_remembers_how_cells_were_read(void **state) {
  (void)state;
  const char *model = "cluster_model('VALUES (1, ''0,5'', 1), (2, ''2.000'', 3)', 'kmeans', 2, %Q)";
  assert_rows(format("SELECT cluster_predict(%s, '1.900', 1)", format(model, NULL)), "2");
  assert_rows(
      format("SELECT cluster_distance(%s, 0.5, NULL)", format(model, "{\"missing\":\"mean\"}")),
      "1");
  assert_error(
      format("SELECT cluster_predict(%s, 0.5, NULL)", format(model, "{\"missing\":\"error\"}")),
      "missing value");
  assert_error(format("SELECT cluster_predict(%s, 0, 0)", format(model, "{\"metric\":\"cosine\"}")),
               "zero vector");
  assert_rows(format("SELECT cluster_predict(%s, x'7f03')", format(model, "{\"vector\":\"int8\"}")),
              "1");
}

static void in_generated_columns_and_triggers(void **state) {
  (void)state;
  make_model(NULL);
  run_sql(format(
      "PRAGMA trusted_schema = 0; CREATE TABLE u(x, y, later, now AS (cluster_predict(%Q, x, y))); "
      "CREATE INDEX by_now ON u(now);"
      "CREATE TRIGGER label AFTER INSERT ON u BEGIN UPDATE u SET later = cluster_predict(" MODEL
      ", x, y) WHERE rowid = new.rowid; END;"
      "INSERT INTO u(x, y) VALUES (0, 0), (6, 6), (7, 0)",
      rows_of("SELECT model FROM m")));
  assert_rows("SELECT now, later FROM u; PRAGMA integrity_check", "1|1; 2|2; 3|3; ok");
}

/* There are more models than the cache holds, and they are of the same length. */
static void a_different_model_on_each_row(void **state) {
  (void)state;
  run_sql("CREATE TABLE models AS WITH n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < "
          "199) "
          "SELECT i, kmeans_fit(1, i) AS model FROM n GROUP BY i");
  assert_rows("SELECT sum(cluster_distance(model, value) = i - value) FROM json_each('[1, 2]') "
              "CROSS JOIN models",
              "200");
}

static void assignment_matches_features(void **state) {
  (void)state;
  make_model(NULL);
  const char *assign = "SELECT cluster FROM cluster_assign(%Q, " MODEL ")";
  assert_rows(format(assign, "SELECT 1, 1 AS Y, 6 AS x"), "3");
  assert_rows(format(assign, "SELECT 1, 'Ann' AS name, 1 AS y, 7 AS id, 6 AS x"), "3");
  assert_rows(format(assign, "SELECT 7, 1, 6.0"), "1");
  assert_rows(format(assign, "SELECT * FROM (VALUES (1, 1, 6))"), "1");
  const char *misnamed[] = {"1 AS a, 6 AS b", "y, coalesce(x, 40)", "abs(x), y", "x, 5",
                            "x, y, 1 AS x"};
  for (size_t i = 0; i < COUNT_OF(misnamed); i++)
    assert_error(format(assign, format("SELECT rowid, %s FROM eight", misnamed[i])),
                 "the model has 2 features (x, y) but the source has");
  assert_rows(format(assign, "VALUES (1, NULL), (2, '[6, 6]')"), "NULL; 2");
  assert_error(format(assign, "SELECT 1, 6 AS x"),
               "model has 2 features (x, y) but the source has 1");
  assert_error(format(assign, "SELECT x, y, x FROM eight"), "looks like an id");
  assert_error("SELECT * FROM cluster_assign('VALUES (1, 1, 1), (2, NULL, 1)', " MODEL
               ", '{\"missing\":\"error\"}')",
               "id 2");
  assert_error("SELECT * FROM cluster_assign('VALUES (1, 1, 1)', " MODEL
               ", '{\"missing\":\"mean\"}')",
               "no means");
  assert_error("SELECT * FROM cluster_assign('VALUES (1, 1, 1), (1, 2, 2)', " MODEL
               ") WHERE id = 1",
               "repeated");
  const char *weighted = "'SELECT rowid, x, 2 AS w, y FROM eight'";
  assert_labels(format("cluster_assign(%s, cluster_model(%s, 'kmeans', 2, '{\"weight\":\"w\"}'))",
                       weighted, weighted),
                "1 1 2 2 1 1 2 2");
}

#define ENDLESS "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

static void assignment_streams_in_constant_memory(void **state) {
  (void)state;
  make_model(NULL);
  run_sql("SELECT cluster_config('memory_limit', 3000000)");
  assert_rows("SELECT count(*), sum(cluster = 1 + id % 2), max(id) FROM (SELECT * FROM "
              "cluster_assign('" ENDLESS
              "SELECT i, i % 2 * 6 AS x, 6 * (i % 2) AS y FROM n', " MODEL ") LIMIT 500000)",
              "500000|500000|500000");
  const char *late =
      "SELECT distance FROM cluster_assign('" ENDLESS
      "SELECT i, iif(i < 99999, ''1.234'', ''1,5'') AS x, 2.25 AS y FROM n', %s) LIMIT 1";
  run_sql("SELECT cluster_config('memory_limit', NULL)");
  assert_rows(format(late, "json_set(" MODEL ", '$.centers[0][0]', 1000)"), "234");
  run_sql("UPDATE m SET model = json_set(model, '$.decimal', '.')");
  assert_error("SELECT * FROM cluster_assign('" ENDLESS
               "SELECT i, iif(i < 99999, ''1.234'', ''1,5'') AS x, 0 AS y FROM n', " MODEL ")",
               "wrong decimal mark");
}

static void assignment_does_not_read_its_own_output(void **state) {
  (void)state;
  make_model(NULL);
  run_sql("CREATE TABLE u AS " ENDLESS "SELECT i AS x, i AS y FROM n LIMIT 70000;"
          "INSERT INTO u SELECT cluster, distance FROM cluster_assign('SELECT rowid, x, y FROM "
          "u', " MODEL ") LIMIT 200000");
  assert_rows("SELECT count(*) FROM u", "140000");
}

static void damaged_models(void **state) {
  (void)state;
  make_model("{\"metric\":\"mahalanobis\",\"missing\":\"mean\"}");
  const char *cases[][2] = {
      {"substr(model, 1, 90)", "is not a model"},
      {"42", "42 is not a model"},
      {"'{}'", "damaged: it has no \"format\""},
      {"json_set(model, '$.format', 3, '$.k', 'new')", "format 3*upgrade"},
      {"json_set(model, '$.k', 4)", "\"centers\" must have 4 by 2 numbers, not 3 by 2"},
      {"json_set(model, '$.centers[1][0]', 'x')", "damaged: \"centers\" must be"},
      {"json_set(model, '$.centers[1][0]', 1e300)", "too large"},
      {"json_set(model, '$.method', 'magic')", "damaged: \"method\" must be"},
      {"json_set(model, '$.metric', 'gower')", "cannot use its metric"},
      {"json_set(model, '$.metric', 'cosine')", "no use for \"offsets\""},
      {"json_set(model, '$.spreads[0]', -1)", "negative"},
      {"json_set(model, '$.sizes[0]', -1)", "negative"},
      {"json_set(model, '$.cholesky[1][1]', 0)", "must be positive"},
      {"json_remove(model, '$.fill')", "it has no \"fill\""},
      {"replace(model, '\"rows\"', '\"k\"')", "\"k\" twice"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_error(format("SELECT cluster_predict(%s, 1, 1) FROM m", cases[i][0]), cases[i][1]);
    assert_error(format("SELECT * FROM m, cluster_centers(%s)", cases[i][0]), cases[i][1]);
    assert_error(format("SELECT * FROM m, cluster_assign('VALUES (1, 1, 1)', %s)", cases[i][0]),
                 cases[i][1]);
  }
  assert_rows("SELECT cluster_predict(json_set(model, '$.note', 'mine'), 0, 0) FROM m", "1");
}

static void models_of_format_1_always_load(void **state) {
  (void)state;
  run_sql(read_file("tests/reference/models_of_format_1.sql"));
  assert_rows("SELECT count(DISTINCT method) FROM stored", "12");
  assert_similar_rows("SELECT cluster_predict(model, 6, 4, c), cluster_distance(model, 6, 4, c), "
                      "(SELECT count(*) FROM cluster_centers(model)) FROM stored",
                      "SELECT cluster, distance, 9 FROM stored");
  assert_error("SELECT cluster_predict(json_set(model, '$.centers', 'elsewhere', '$.format', 3), "
               "6, 4, c) FROM stored",
               "format*3*upgrade");
}

static void large_numbers_are_not_integers(void **state) {
  (void)state;
  assert_rows("SELECT json_extract(m, '$.between') / json_extract(m, '$.total') FROM (SELECT "
              "cluster_model('VALUES (1, 0), (2, 1e8), (3, 9e8), (4, 1e9)', 'kmeans', 2) AS m)",
              "~0.987805");
  assert_rows(
      "WITH RECURSIVE sizes(x) AS (SELECT 1.0 UNION ALL SELECT x * 3.1 FROM sizes LIMIT 60) "
      "SELECT DISTINCT typeof(back), back = x FROM (SELECT x, json_extract(centroid(x), '$[0]') AS "
      "back FROM sizes GROUP BY x)",
      "real|1");
}

static void position_decides_only_without_names(void **state) {
  (void)state;
  run_sql("CREATE TABLE p(x, x1, x2, v, title); INSERT INTO p VALUES (1, 0, 9, '[0, 9]', 'a'), "
          "(9, 9, 0, '[9, 0]', 'b')");
  const struct {
    const char *fitted, *given, *labels; /* NULL for an error */
  } cases[] = {{"abs(x)", "x", NULL},
               {"abs(x)", "x AS \"abs(x)\"", "1 2"},
               {"x1, x2", "x2, x1", "1 2"},
               {"x1, x2", "x2 AS a, x1 AS b", "2 1"},
               {"x1, x2", "x2, x1 AS b", NULL},
               {"x1 AS a, x2 AS b", "v", "1 2"},
               {"v", "x1 AS a, x2 AS b", "1 2"},
               {"v", "title, v", "1 2"},
               {"v, x", "x, title, v", "1 2"},
               {"v, x", "x, v AS w", NULL},
               {"v", "'[1, 2, 3]' AS v", NULL},
               {"x, x", "x, x", "1 2"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const char *assign = format("cluster_assign('SELECT rowid, %q FROM p', cluster_model('SELECT "
                                "rowid, %q FROM p', 'kmeans', 2))",
                                cases[i].given, cases[i].fitted);
    if (cases[i].labels)
      assert_labels(assign, cases[i].labels);
    else
      assert_error(format("SELECT * FROM %s", assign), "the model has*select the same ones");
  }
  const char *by_hour = "SELECT cluster FROM cluster_assign(%Q, cluster_model('SELECT rowid, x1 AS "
                        "am, x2 AS pm FROM p', "
                        "'kmeans', 2, '{\"missing\":\"mean\"}'), '{\"layout\":\"long\"}')";
  assert_rows(format(by_hour, "VALUES (1, 'pm', 0), (1, 'am', 9), (1, 'night', 5)"), "2");
  assert_rows(format(by_hour, "VALUES (1, 'pm', 0)"), "2");
  assert_error(format(by_hour, "VALUES (1, 'p.m.', 0), (1, 'am', 9)"), "select the same ones");
}

static void a_model_is_read_to_the_last_bit(void **state) {
  (void)state;
  run_sql("CREATE TABLE m AS SELECT cluster_model('SELECT 1, 7.0', 'kmeans', 1, "
          "'{\"metric\":\"manhattan\"}') AS model");
  for (int i = 1; i <= 3000; i++) {
    const char *digits =
        format("%d.%06d%s", i * 7919 % 1000, i * 104729 % 1000000, i % 2 ? "" : "12345678");
    const char *model = format("replace(model, '[[7.0]]', '[[%s]]')", digits);
    double wanted = strtod(digits, NULL);
    assert_true(number_of(format("SELECT cluster_distance(%s, 0) FROM m", model)) == wanted);
    assert_true(number_of(format("SELECT cluster_number('%s')", digits)) == wanted);
    assert_true(number_of(format(
                    "SELECT cluster_distance(replace(model, '[[7.0]]', '[[0]]'), '[%s]') FROM m",
                    digits)) == wanted);
    assert_true(number_of(format("SELECT value FROM m, cluster_centers(%s)", model)) == wanted);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(the_format),
      SQL_TEST(new_cases),
      SQL_TEST(the_model_remembers_how_cells_were_read),
      SQL_TEST(in_generated_columns_and_triggers),
      SQL_TEST(a_different_model_on_each_row),
      SQL_TEST(assignment_matches_features),
      SQL_TEST(assignment_streams_in_constant_memory),
      SQL_TEST(assignment_does_not_read_its_own_output),
      SQL_TEST(damaged_models),
      SQL_TEST(models_of_format_1_always_load),
      SQL_TEST(large_numbers_are_not_integers),
      SQL_TEST(position_decides_only_without_names),
      SQL_TEST(a_model_is_read_to_the_last_bit),
  };
  return cmocka_run_group_tests_name("models", tests, NULL, NULL);
}
