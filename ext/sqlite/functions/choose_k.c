/* choose_k. The silhouette waits until a query uses it. */
#include "core/methods/kmeans/method.h"
#include "sqlite/functions/functions.h"

enum {
  CHOICE_JUMP = SCORE_COUNT,
  CHOICE_BIC,
  CHOICE_SAMPLED,
  CHOICE_PICKED_BY,
  CHOICE_RECOMMENDED
};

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

static bool rule_applies(Rule rule, const Method *method, const Metric *metric) {
  if (rule == RULE_JUMP) return method->figures >> FIGURE_JUMP & 1;
  if (rule == RULE_BIC) return method->figures >> FIGURE_BIC & 1;
  return rule == RULE_SILHOUETTE || metric_has(metric, METRIC_HAS_MEANS) ||
         (rule == RULE_ELBOW && method->keeps_rows);
}

/* Each k is fitted as the method's own function would fit it. */
static bool read_choice_request(Call *call, const Function *function, const Arguments *arguments,
                                Options *options) {
  if (!read_request(call, function, arguments, options)) return false;
  const Method *method = options->request.method;
  if (!(options->given & OPTION(RULE)))
    options->rule =
        rule_applies(RULE_BIC, method, options->space.metric) ? RULE_BIC : RULE_SILHOUETTE;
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
    .method = &kmeans_method,
    .method_argument = ANY_METHOD,
    .tries_each_k = true,
    .description =
        "Fits each k with a method, kmeans by default, scores it, and says which rules pick it.",
    .example = "SELECT * FROM choose_k('VALUES (1, 0), (2, 1), (3, 9), (4, 11)')",
    .columns =
        SCORE_COLUMNS ", jump REAL, bic REAL, sampled INTEGER, picked_by TEXT, recommended INTEGER",
    .rows = choice_rows};
