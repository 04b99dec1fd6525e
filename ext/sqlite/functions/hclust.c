/* hclust_merges. */
#include "sqlite/functions/functions.h"

enum {
  STEP,
  LEFT_ID,
  RIGHT_ID,
  LEFT_STEP,
  RIGHT_STEP,
  NEXT_STEP,
  HEIGHT,
  SIZE,
  CLUSTERS,
  INERTIA_GAIN
};

typedef struct MergeRows {
  Rows rows;
  Call *call;
  Merges merges;
} MergeRows;

/* These take another pass over the tree, so they wait until a query uses them. */
static void return_inertia(MergeRows *rows, size_t row, bool gain, sqlite3_context *context) {
  Schedule *schedule = &rows->merges.schedule;
  if (!metric_has(rows->merges.dataset.space.rules.metric, METRIC_HAS_MEANS)) return;
  if (!schedule->gains)
    schedule_add_inertia(&rows->call->run, &rows->merges.dataset.points,
                         &rows->merges.hierarchy->tree, schedule);
  if (call_report(rows->call, context) && schedule->gains)
    sqlite3_result_double(context, gain ? schedule->gains[row] : schedule->within[row]);
}

static void merge_column(Rows *base, size_t row, int column, sqlite3_context *context) {
  MergeRows *rows = (MergeRows *)base;
  const Step *step = &rows->merges.schedule.steps[row];
  switch (column) {
  case STEP: sqlite3_result_int64(context, (sqlite3_int64)row + 1); break;
  case LEFT_ID: value_return(keys_at(&rows->merges.ids, step->left), context); break;
  case RIGHT_ID: value_return(keys_at(&rows->merges.ids, step->right), context); break;
  case LEFT_STEP: sqlite3_result_int64(context, step->left_step); break;
  case RIGHT_STEP: sqlite3_result_int64(context, step->right_step); break;
  case NEXT_STEP: sqlite3_result_int64(context, step->next_step); break;
  case HEIGHT: sqlite3_result_double(context, step->height); break;
  case SIZE: return_size(context, step->size); break;
  case CLUSTERS: sqlite3_result_int64(context, (sqlite3_int64)(base->count - row)); break;
  default: return_inertia(rows, row, column == INERTIA_GAIN, context);
  }
}

bool load_merges(Call *call, const SourceText *text, const Options *options, Merges *merges) {
  Run *run = &call->run;
  Source source;
  Dataset *dataset = &merges->dataset;
  if (!source_load(&source, call, text, &options->source, &options->space, dataset) ||
      dataset->rows == 0)
    return false;
  merges->hierarchy = (const Hierarchy *)series_open(run, dataset, &options->request);
  if (!merges->hierarchy) return false;
  uint32_t *order = keys_order(run, &source.ids);
  if (order) schedule_build(run, dataset, &merges->hierarchy->tree, order, &merges->schedule);
  run_free(run, order);
  merges->ids = source.ids;
  return run_ok(run);
}

static Rows *merge_rows(Call *call, const Function *function, const Arguments *arguments) {
  Options options;
  MergeRows *rows = RUN_ZEROED(&call->run, MergeRows, 1);
  if (!rows || !read_request(call, function, arguments, &options) ||
      !load_merges(call, &arguments->source, &options, &rows->merges))
    return NULL;
  rows->rows = (Rows){.count = rows->merges.schedule.count, .column = merge_column};
  rows->call = call;
  return &rows->rows;
}

const Function hclust_merges_function = {
    .name = "hclust_merges",
    .arguments = {"source", "linkage", "options"},
    .required = 1,
    .takes_source = true,
    .options = SOURCE_OPTIONS,
    .method = &linkage_methods[LINKAGE_WARD],
    .method_argument = ANY_LINKAGE,
    .without = {"height", "preclusters"},
    .description = "The agglomeration schedule: a row for each merge of the tree. The linkage is "
                   "ward by default.",
    .example = "SELECT * FROM hclust_merges('VALUES (1, 0), (2, 1), (3, 3), (4, 7)')",
    .columns = "step INTEGER, left_id, right_id, left_step INTEGER, right_step INTEGER, next_step "
               "INTEGER, "
               "height REAL, size NUMERIC, clusters INTEGER, inertia_gain REAL, within REAL",
    .rows = merge_rows};
