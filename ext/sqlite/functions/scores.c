/* cluster_scores and silhouette. Costly columns wait until a query uses them. */
#include "core/quality/silhouette.h"
#include "sqlite/functions/functions.h"

void return_score(sqlite3_context *context, const double *scores, int column) {
  if (column <= SCORE_SIZE)
    return_size(context, scores[column]);
  else
    sqlite3_result_double(context, scores[column]);
}

typedef struct JudgedRows {
  Rows rows;
  Call *call;
  Labelled labelled;
  Partition partition;
  double scores[SCORE_COUNT];
  bool has_compared;
  Silhouette silhouette;
} JudgedRows;

static JudgedRows *judged_rows(Call *call, const Function *function, const Arguments *arguments) {
  JudgedRows *rows = RUN_ZEROED(&call->run, JudgedRows, 1);
  if (!rows || !load_labelled(call, function, arguments, &(Options){0}, &rows->labelled))
    return NULL;
  rows->call = call;
  rows->partition =
      (Partition){.k = rows->labelled.labels.count, .labels = rows->labelled.dataset.points.groups};
  return rows;
}

static bool add_silhouette(JudgedRows *rows) {
  Run *run = &rows->call->run;
  Measure measure = measure_of(run, &rows->labelled.dataset);
  return rows->silhouette.widths ? run_ok(run)
                                 : silhouette_measure(run, &measure, rows->partition.labels,
                                                      rows->partition.k, &rows->silhouette);
}

static bool measure_scores(JudgedRows *rows) {
  const Dataset *dataset = &rows->labelled.dataset;
  return scores_measure(&rows->call->run, &dataset->points, dataset->space.rules.metric,
                        &rows->partition, rows->has_compared, rows->scores);
}

static void scores_column(Rows *base, size_t row, int column, sqlite3_context *context) {
  (void)row;
  JudgedRows *rows = (JudgedRows *)base;
  if (column == SCORE_SILHOUETTE && add_silhouette(rows))
    rows->scores[column] = rows->silhouette.mean;
  if ((column == SCORE_CS || column == SCORE_DAVIES_BOULDIN) && !rows->has_compared) {
    rows->has_compared = true;
    measure_scores(rows);
  }
  run_rest(&rows->call->run);
  if (call_report(rows->call, context)) return_score(context, rows->scores, column);
}

static Rows *scores_rows(Call *call, const Function *function, const Arguments *arguments) {
  Run *run = &call->run;
  JudgedRows *rows = judged_rows(call, function, arguments);
  if (!rows) return NULL;
  const Dataset *dataset = &rows->labelled.dataset;
  if (metric_has(dataset->space.rules.metric, METRIC_HAS_MEANS) &&
      !(partition_center(run, &rows->partition, &dataset->space, &dataset->points) &&
        partition_finish(run, &rows->partition, &dataset->space, &dataset->points)))
    return NULL;
  rows->rows = (Rows){.count = 1, .column = scores_column};
  return measure_scores(rows) ? &rows->rows : NULL;
}

const Function cluster_scores_function = {
    .name = "cluster_scores",
    .arguments = {"labelled", "options"},
    .required = 1,
    .takes_source = true,
    .options = SOURCE_OPTIONS,
    .metric_traits = METRIC_HAS_COORDINATES,
    .description = "One row of figures that judge the clusters as a whole.",
    .example = "SELECT * FROM cluster_scores(" LABELLED_EXAMPLE ")",
    .columns = SCORE_COLUMNS,
    .rows = scores_rows};

enum { WIDTH_CLUSTER = 1, WIDTH_NEIGHBOR, WIDTH };

static void width_column(Rows *base, size_t row, int column, sqlite3_context *context) {
  const JudgedRows *rows = (JudgedRows *)base;
  uint32_t point = rows->labelled.dataset.point_of_row[row];
  if (point == NO_POINT) return;
  uint32_t label =
      (column == WIDTH_CLUSTER ? rows->partition.labels : rows->silhouette.neighbors)[point];
  if (column == WIDTH)
    sqlite3_result_double(context, rows->silhouette.widths[point]);
  else if (label != NO_POINT)
    value_return(keys_at(&rows->labelled.labels, label), context);
}

static Rows *width_rows(Call *call, const Function *function, const Arguments *arguments) {
  JudgedRows *rows = judged_rows(call, function, arguments);
  if (!rows || !add_silhouette(rows)) return NULL;
  rows->rows = (Rows){
      .count = rows->labelled.dataset.rows, .ids = &rows->labelled.ids, .column = width_column};
  return &rows->rows;
}

const Function silhouette_function = {
    .name = "silhouette",
    .arguments = {"labelled", "options"},
    .required = 1,
    .takes_source = true,
    .options = SOURCE_OPTIONS,
    .metric_traits = METRIC_HAS_COORDINATES,
    .description = "How much nearer each row is to its own cluster than to the next, from -1 to 1.",
    .example = "SELECT * FROM silhouette(" LABELLED_EXAMPLE ")",
    .columns = "id, cluster, neighbor, width REAL",
    .has_ids = true,
    .rows = width_rows};
