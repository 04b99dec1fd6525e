/* The record of saves: what * leaves out, and that no stored model disagrees with its column. */
#include "support/samples.h"

static void make_table(void) {
  run_sql("CREATE TABLE t(code INTEGER PRIMARY KEY, x, \"a y\"); INSERT INTO t VALUES (10, 0, 9), "
          "(20, 1, 0), (30, 10, 8), (40, 12, 1)");
}

static const char *save(const char *features, const char *method, const char *options) {
  return format("SELECT cluster_save('t', %Q, %Q, 2, '{\"column\":\"seg\",\"replace\":true%q}')",
                features, method, options);
}

static void assert_model_agrees(const char *table, const char *feature) {
  assert_rows(
      format("SELECT count(*), sum(cluster_predict(model, %s) = seg) FROM t, %s", feature, table),
      "4|4");
}

static void every_save_is_recorded(void **state) {
  (void)state;
  make_table();
  run_sql(save("X, 2 * [a y] AS y", "kmeans", ",\"also\":\"distance\""));
  assert_rows("SELECT changes(), last_insert_rowid()", "4|40");
  assert_rows("SELECT table_name, column_name, columns, features, method, k, json_extract(options, "
              "'$.also'), model_table FROM cluster_models",
              "t|seg|[\"seg\",\"seg_distance\"]|[\"x\",\"2 * [a y] AS y\"]|kmeans|2|distance|NULL");
  assert_model_agrees("cluster_models", "x, 2 * [a y]");
  run_sql(save("x", "average", ",\"metric\":\"gower\""));
  assert_rows("SELECT method, model FROM cluster_models", "average|NULL");
  assert_error(save("x", "average", ",\"metric\":\"gower\",\"model_table\":\"m\""),
               "a model needs");
  run_sql("ATTACH ':memory:' AS aux; CREATE TABLE aux.u AS SELECT x FROM t; SELECT "
          "cluster_save('u', 'x', 'ward', '[2, 3]')");
  assert_rows("SELECT table_name, column_name, k FROM aux.cluster_models ORDER BY k",
              "u|clu2_1|2; u|clu3_1|3");
}

static void rows_are_stored_only_where_the_user_says(void **state) {
  (void)state;
  make_table();
  run_sql(save("x", "kmedoids", ""));
  assert_rows("SELECT model, model_table FROM cluster_models", "NULL|NULL");
  run_sql(save("x", "kmedoids", ",\"model_table\":\"m\""));
  assert_rows("SELECT model, model_table FROM cluster_models", "NULL|m");
  assert_model_agrees("m", "x");
  run_sql(save("x", "dynamic_clouds", ",\"model_table\":\"cluster_models\""));
  assert_model_agrees("cluster_models", "x");
  assert_rows("SELECT count(*) FROM m", "0");
}

static void a_star_leaves_out_the_key_and_saved_columns(void **state) {
  (void)state;
  make_table();
  run_sql(save("*", "kmeans", ",\"also\":\"distance\""));
  run_sql(save("t.*", "gmm", ",\"exclude\":[\"code\"]"));
  run_sql("SELECT cluster_save('t', '*', 'kmeans', 2, '{\"model_table\":false}');"
          "SELECT cluster_save('t', '*, x * x', 'ward', 2, '{\"exclude\":\"a y\"}')");
  assert_rows("SELECT features FROM cluster_models ORDER BY column_name DESC",
              "[\"x\",\"a y\"]; [\"x\",\"x * x\"]");
  assert_error("SELECT * FROM kmeans('t', 2, '{\"exclude\":[\"qcl_1\",\"clu2_1\"]}')",
               "\"seg\" looks like a saved membership");
  assert_rows("SELECT count(*) FROM kmeans('SELECT code, x, seg FROM t', 2)", "4");
  assert_error("SELECT cluster_save('t', '*', 'kmeans', 2, '{\"column\":\"x\",\"replace\":true}')",
               "read by the features*\"exclude\"");
  assert_error("SELECT cluster_save('t', '*', 'kmeans', 2, '{\"exclude\":[\"x\",\"a y\"]}')",
               "no feature is left");
}

static void replace_renews_the_model_wherever_it_is(void **state) {
  (void)state;
  make_table();
  run_sql(save("x", "kmeans", ",\"model_table\":\"m\""));
  run_sql("CREATE TABLE kept AS SELECT * FROM m");
  run_sql(save("[a y]", "kmedoids", ""));
  assert_model_agrees("m", "[a y]");
  assert_rows("SELECT json_extract(model, '$.features') FROM kept", "[\"x\"]");
  run_sql("ATTACH ':memory:' AS aux");
  run_sql(save("x", "kmeans", ",\"model_table\":\"aux.n\""));
  assert_rows("SELECT count(*) FROM m", "0");
  run_sql(save("[a y]", "kmeans", ""));
  assert_model_agrees("aux.n", "[a y]");
  run_sql(save("x", "kmeans", ",\"model_table\":false"));
  assert_rows("SELECT (SELECT count(*) FROM aux.n), count(*) FROM cluster_models", "0|0");
  run_sql(save("x", "kmeans", ",\"model_table\":\"aux.n\""));
  run_sql("DETACH aux");
  assert_error(save("x", "kmeans", ""), "\"aux\", which is not attached");
}

static void replace_renews_the_extras_too(void **state) {
  (void)state;
  make_table();
  run_sql(save("x", "kmedoids", ",\"also\":[\"distance\",\"is_representative\"]"));
  run_sql(save("[a y]", "kmeans", ""));
  assert_rows("SELECT DISTINCT seg_distance, seg_is_representative FROM t", "0.5|NULL");
}

/* As version 0.5.0 left it, with no record. */
static void tables_from_before_the_record_are_renewed(void **state) {
  (void)state;
  const char *names[] = {"models", "cluster_models"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    make_table();
    run_sql(format(
        "ALTER TABLE t ADD COLUMN seg INTEGER; UPDATE t SET seg = 1 + (x > 5);"
        "CREATE TABLE \"main\".\"%s\"(table_name TEXT COLLATE NOCASE, column_name TEXT COLLATE "
        "NOCASE, "
        "model TEXT, PRIMARY KEY (table_name, column_name));"
        "INSERT INTO %s SELECT column1, 'seg', cluster_model('SELECT code, x FROM t', 'kmeans', 2) "
        "FROM (VALUES ('t'), ('other'))",
        names[i], names[i]));
    run_sql(save("*", "kmedoids", ",\"exclude\":\"x\""));
    assert_model_agrees(format("%s WHERE table_name = 't'", names[i]), "[a y]");
    assert_rows(
        format("SELECT cluster_predict(model, 11) FROM %s WHERE table_name = 'other'", names[i]),
        "2");
    run_sql("DROP TABLE t; DROP TABLE IF EXISTS models; DROP TABLE cluster_models");
  }
}

static void a_users_table_of_that_name_is_left_alone(void **state) {
  (void)state;
  make_table();
  run_sql(
      "CREATE TABLE cluster_models(name, model); INSERT INTO cluster_models VALUES ('mine', 1)");
  assert_error(save("x", "kmeans", ""), "cluster_models*rename it");
  run_sql(save("*", "kmeans", ",\"model_table\":false"));
  assert_rows("SELECT * FROM cluster_models", "mine|1");
}

static void a_model_is_bound_and_not_pasted(void **state) {
  (void)state;
  make_sample(SHAPE_GROUPS, 20, 2000, 1, true);
  sqlite3_limit(db, SQLITE_LIMIT_SQL_LENGTH, 100000);
  run_sql("SELECT cluster_save('t', 'v', 'kmeans', 5, '{\"model_table\":\"m\"}')");
  assert_rows("SELECT length(model) > 160000 FROM m", "1");
  run_sql("DELETE FROM m; DELETE FROM cluster_models");
  sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 100000);
  run_sql("SELECT cluster_save('t', 'v', 'kmeans', 5)");
  assert_rows("SELECT model FROM cluster_models WHERE column_name = 'qcl_2'", "NULL");
}

static void a_star_drops_no_column_of_the_users(void **state) {
  (void)state;
  run_sql("CREATE TABLE u(a, cluster_1_share); INSERT INTO u VALUES (0, 1), (1, 2), (9, 4)");
  assert_error("SELECT cluster_save('u', '*', 'kmeans', 2)", "looks like a saved membership");
  run_sql("SELECT cluster_save('u', '*', 'kmeans', 2, '{\"checks\":false}')");
  assert_rows("SELECT features FROM cluster_models", "[\"a\",\"cluster_1_share\"]");
  make_table();
  run_sql(save("x", "kmeans", ""));
  run_sql("DROP TABLE t; CREATE TABLE t(x, seg); INSERT INTO t VALUES (0, 5), (1, 7), (9, 2)");
  assert_error("SELECT cluster_save('t', '*', 'kmeans', 2)", "did not make this one");
}

static void replace_spares_what_the_user_added(void **state) {
  (void)state;
  make_table();
  run_sql("CREATE TABLE m(table_name, column_name, model, note)");
  run_sql(save("x", "kmeans", ",\"also\":\"distance\",\"model_table\":\"m\""));
  run_sql("ALTER TABLE t RENAME seg_distance TO old; ALTER TABLE t ADD seg_distance DEFAULT 7; "
          "UPDATE m SET note = 'mine'");
  run_sql(save("[a y]", "kmeans", ""));
  assert_rows("SELECT DISTINCT seg_distance, note FROM t, m", "7|mine");
  assert_model_agrees("m", "[a y]");
  assert_error(save("x, t.'seg'", "kmeans", ""), "is read by the features");
}

static void extras_from_before_the_record_are_known(void **state) {
  (void)state;
  make_table();
  run_sql(save("x", "kmeans", ",\"also\":\"distance\",\"model_table\":\"m\""));
  run_sql("DROP TABLE cluster_models; UPDATE t SET seg_distance = 99");
  run_sql(save("*", "kmeans", ""));
  assert_rows("SELECT features, max(seg_distance) < 99 FROM cluster_models, t",
              "[\"x\",\"a y\"]|1");
}

static void a_skipped_fit_keeps_the_models_place(void **state) {
  (void)state;
  make_table();
  run_sql(save("x", "kmeans", ",\"model_table\":\"m\""));
  run_sql(save("x * 0", "kmeans", ",\"too_few\":\"skip\""));
  assert_rows("SELECT count(*) FROM m", "0");
  run_sql(save("x * 0", "kmeans", ",\"too_few\":\"reduce\""));
  assert_rows("SELECT k, json_extract(m.model, '$.k') FROM cluster_models, m", "1|1");
}

static void a_temp_save_does_not_hide_the_record(void **state) {
  (void)state;
  make_table();
  run_sql(save("x", "kmeans", ""));
  run_sql("CREATE TEMP TABLE u AS SELECT x FROM t; SELECT cluster_save('u', 'x', 'kmeans', 2)");
  assert_rows("SELECT a.table_name, b.table_name FROM cluster_models a, temp_cluster_models b",
              "t|u");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SQL_TEST(every_save_is_recorded),
      SQL_TEST(rows_are_stored_only_where_the_user_says),
      SQL_TEST(a_star_leaves_out_the_key_and_saved_columns),
      SQL_TEST(replace_renews_the_model_wherever_it_is),
      SQL_TEST(replace_renews_the_extras_too),
      SQL_TEST(tables_from_before_the_record_are_renewed),
      SQL_TEST(a_users_table_of_that_name_is_left_alone),
      SQL_TEST(a_model_is_bound_and_not_pasted),
      SQL_TEST(a_star_drops_no_column_of_the_users),
      SQL_TEST(replace_spares_what_the_user_added),
      SQL_TEST(extras_from_before_the_record_are_known),
      SQL_TEST(a_skipped_fit_keeps_the_models_place),
      SQL_TEST(a_temp_save_does_not_hide_the_record),
  };
  return cmocka_run_group_tests_name("save_record", tests, NULL, NULL);
}
