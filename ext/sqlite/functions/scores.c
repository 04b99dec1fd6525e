/* cluster_scores, silhouette and choose_k. Costly columns wait until a query uses them. */
#include "core/analysis/choose.h"
#include "core/quality/silhouette.h"
#include "sqlite/functions/functions.h"

#define SCORE_COLUMNS                                                                              \
  "k INTEGER, size NUMERIC, total REAL, within REAL, \"between\" REAL, explained REAL, "           \
  "mean_distance REAL, cs REAL, silhouette REAL, calinski_harabasz REAL, davies_bouldin REAL"
#define COORDINATE_METRICS (ALL_METRICS & ~(1U << METRIC_PRECOMPUTED))

static void return_score(sqlite3_context *context, const double *scores, int column) {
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
  if (!rows || !load_labelled(call, function, arguments, &rows->labelled)) return NULL;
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
  if (metric_has_means(dataset->space.rules.metric) &&
      !(partition_center(run, &rows->partition, &dataset->space, &dataset->points) &&
        partition_measure(run, &rows->partition, &dataset->space, &dataset->points)))
    return NULL;
  rows->rows = (Rows){.count = 1, .column = scores_column};
  return measure_scores(rows) ? &rows->rows : NULL;
}

const Function cluster_scores_function = {
    .name = "cluster_scores",
    .arguments = {"labelled", "options"},
    .required = 1,
    .takes_source = true,
    .options = SOURCE_OPTIONS | OPTION(CATEGORICAL),
    .metrics = COORDINATE_METRICS,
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
    .options = SOURCE_OPTIONS | OPTION(CATEGORICAL),
    .metrics = COORDINATE_METRICS,
    .description = "How much nearer each row is to its own cluster than to the next, from -1 to 1.",
    .example = "SELECT * FROM silhouette(" LABELLED_EXAMPLE ")",
    .columns = "id, cluster, neighbor, width REAL",
    .has_ids = true,
    .rows = width_rows};

enum {
  CHOICE_JUMP = SCORE_COUNT,
  CHOICE_BIC,
  CHOICE_SAMPLED,
  CHOICE_PICKED_BY,
  CHOICE_RECOMMENDED
};
enum { DEFAULT_CHOICE_K_MAX = 10 };

typedef struct ChoiceRows {
  Rows rows;
  Call *call;
  Choice choice;
  Rule rule;
  double threshold;
} ChoiceRows;

static void return_picks(const ChoiceRows *rows, size_t row, sqlite3_context *context) {
  JsonWriter writer = json_writer(rows->call);
  sqlite3_str_appendchar(writer.text, 1, '[');
  for (Rule rule = 0; rule < RULE_COUNT; rule++)
    if (choice_pick(&rows->choice, rule, rows->threshold) == row)
      sqlite3_str_appendf(writer.text, sqlite3_str_length(writer.text) > 1 ? ",\"%s\"" : "\"%s\"",
                          rule_choices.names[rule]);
  sqlite3_str_appendchar(writer.text, 1, ']');
  char *text = json_finish(&writer);
  if (call_report(rows->call, context)) json_return(context, text, sqlite3_free);
}

static void choice_column(Rows *base, size_t row, int column, sqlite3_context *context) {
  ChoiceRows *rows = (ChoiceRows *)base;
  const Candidate *candidate = &rows->choice.candidates[row];
  if (column == SCORE_SILHOUETTE || column == CHOICE_PICKED_BY ||
      (column == CHOICE_RECOMMENDED && rows->rule == RULE_SILHOUETTE)) {
    choice_add_silhouettes(&rows->call->run, &rows->choice);
    run_rest(&rows->call->run);
  }
  if (!call_report(rows->call, context)) return;
  switch (column) {
  case CHOICE_JUMP: sqlite3_result_double(context, candidate->jump); break;
  case CHOICE_BIC: sqlite3_result_double(context, candidate->bic); break;
  case CHOICE_SAMPLED:
    if (candidate->sample.count) return_size(context, (double)candidate->sample.count);
    break;
  case CHOICE_PICKED_BY: return_picks(rows, row, context); break;
  case CHOICE_RECOMMENDED:
    sqlite3_result_int(context, choice_pick(&rows->choice, rows->rule, rows->threshold) == row);
    break;
  default: return_score(context, candidate->scores, column);
  }
}

static bool rule_applies(Rule rule, Method method, Metric metric) {
  if (rule == RULE_JUMP) return method_is_linkage(method);
  if (rule == RULE_BIC) return method == METHOD_GMM;
  return rule == RULE_SILHOUETTE || metric_has_means(metric) ||
         (rule == RULE_ELBOW && method_has_representatives(method));
}

/* Each k is fitted as the method's own function would fit it. */
static bool read_choice_request(Call *call, const Function *function, const Arguments *arguments,
                                Options *options) {
  Method method = METHOD_KMEANS;
  if ((value_of(call, arguments->values[1]).type != SQLITE_NULL &&
       !options_read_method(call, arguments->values[1], &method)) ||
      !read_request(call, method, NULL, arguments->values[2],
                    (SOURCE_OPTIONS | CHOICE_OPTIONS | method_options(method) |
                     (function->options & PLOT_OPTIONS)) &
                        ~OPTION(HEIGHT),
                    options))
    return false;
  Request *request = &options->request;
  if (!(options->given & OPTION(K_MAX)) && !request->k)
    request->k_max = larger_size(DEFAULT_CHOICE_K_MAX, request->k_min);
  if (!(options->given & OPTION(COVARIANCE))) request->covariances = 1U << COVARIANCE_VVV;
  if (!(options->given & OPTION(RULE)))
    options->rule = method == METHOD_GMM ? RULE_BIC : RULE_SILHOUETTE;
  if (options->threshold > 1)
    return run_fail(&call->run, "the option \"threshold\" must be from 0 to 1, such as 0.8");
  return rule_applies(options->rule, method, options->space.metric) ||
         run_fail(
             &call->run,
             "the rule \"%s\" does not apply to this method and metric; \"silhouette\" always does",
             rule_choices.names[options->rule]);
}

bool load_choice(Call *call, const Function *function, const Arguments *arguments, Options *options,
                 Choice *choice) {
  Source source;
  Dataset dataset;
  if (!read_choice_request(call, function, arguments, options) ||
      !source_load(&source, call, &arguments->source, &options->source, &options->space,
                   &dataset) ||
      dataset.rows == 0)
    return false;
  keys_free(&call->run, &source.ids);
  return choice_fit(&call->run, &dataset, &options->request, choice);
}

static Rows *choice_rows(Call *call, const Function *function, const Arguments *arguments) {
  Options options;
  Choice choice;
  ChoiceRows *rows = RUN_NEW(&call->run, ChoiceRows, 1);
  if (!rows || !load_choice(call, function, arguments, &options, &choice)) return NULL;
  *rows = (ChoiceRows){{.count = choice.count, .column = choice_column},
                       call,
                       choice,
                       options.rule,
                       options.threshold};
  return &rows->rows;
}

const Function choose_k_function = {
    .name = "choose_k",
    .arguments = {"source", "method", "options"},
    .required = 1,
    .takes_source = true,
    .options = CHOOSE_K_OPTIONS,
    .metrics = ALL_METRICS,
    .description =
        "Fits each k with a method, kmeans by default, scores it, and says which rules pick it.",
    .example = "SELECT * FROM choose_k('VALUES (1, 0), (2, 1), (3, 9), (4, 11)')",
    .columns =
        SCORE_COLUMNS ", jump REAL, bic REAL, sampled INTEGER, picked_by TEXT, recommended INTEGER",
    .rows = choice_rows};
