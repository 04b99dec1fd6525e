/* gmm_select and gmm_lrt. */
#include "core/methods/mixture/method.h"
#include "core/methods/mixture/selection.h"
#include "sqlite/functions/functions.h"

#define EXAMPLE_SOURCE "'SELECT key, value FROM json_each(''[0, 1, 2, 3, 20, 21, 22, 24]'')'"

/* False if there are no rows. */
static bool load_for_mixtures(Call *call, const Function *function, const Arguments *arguments,
                              Options *options, Dataset *dataset) {
  Source source;
  if (!read_request(call, function, arguments, options) ||
      !source_load(&source, call, &arguments->source, &options->source, &options->space, dataset))
    return false;
  keys_free(&call->run, &source.ids);
  return dataset->rows > 0;
}

enum {
  SELECT_K,
  SELECT_COVARIANCE,
  SELECT_LOGLIK,
  SELECT_PARAMETERS,
  SELECT_AIC,
  SELECT_BIC,
  SELECT_ICL,
  SELECT_DEGENERATE
};

typedef struct SelectionRows {
  Rows rows;
  Selection selection;
} SelectionRows;

static void selection_column(Rows *rows, size_t row, int column, sqlite3_context *context) {
  const Selection *selection = &((SelectionRows *)rows)->selection;
  const Mixture *fit = &selection->fits[row];
  switch (column) {
  case SELECT_K: sqlite3_result_int64(context, (sqlite3_int64)fit->k); break;
  case SELECT_COVARIANCE:
    sqlite3_result_text(context, covariance_choices.names[fit->covariance], -1, SQLITE_STATIC);
    break;
  case SELECT_LOGLIK: sqlite3_result_double(context, fit->loglik); break;
  case SELECT_PARAMETERS:
    sqlite3_result_int64(context,
                         (sqlite3_int64)count_parameters(fit->covariance, fit->k, fit->features));
    break;
  case SELECT_AIC: sqlite3_result_double(context, fit->criteria[CRITERION_AIC]); break;
  case SELECT_BIC: sqlite3_result_double(context, fit->criteria[CRITERION_BIC]); break;
  case SELECT_ICL: sqlite3_result_double(context, fit->criteria[CRITERION_ICL]); break;
  case SELECT_DEGENERATE: sqlite3_result_int(context, fit->degenerate); break;
  default: sqlite3_result_int(context, row == selection->best);
  }
}

static Rows *selection_rows(Call *call, const Function *function, const Arguments *arguments) {
  Options options;
  Dataset dataset;
  SelectionRows *rows = RUN_NEW(&call->run, SelectionRows, 1);
  if (!rows || !load_for_mixtures(call, function, arguments, &options, &dataset) ||
      !select_mixtures(&call->run, &dataset, &options.request, &rows->selection))
    return NULL;
  dataset_free(&call->run, &dataset);
  rows->rows = (Rows){.count = rows->selection.count, .column = selection_column};
  return &rows->rows;
}

const Function gmm_select_function = {
    .name = "gmm_select",
    .arguments = {"source", "options"},
    .required = 1,
    .takes_source = true,
    .options = SOURCE_OPTIONS | OPTION(SEED),
    .method = &gmm_method,
    .description =
        "Fits every k and covariance model, and marks the best. Lower criteria are better.",
    .example = "SELECT * FROM gmm_select(" EXAMPLE_SOURCE ", '{\"k_max\":3}')",
    .columns = "k INTEGER, covariance TEXT, loglik REAL, parameters INTEGER, aic REAL, bic REAL, "
               "icl REAL, degenerate INTEGER, best INTEGER",
    .rows = selection_rows};

enum { TEST_K, TEST_STATISTIC };

typedef struct TestRows {
  Rows rows;
  RatioTest *tests;
} TestRows;

/* SQLite turns NaN into NULL. */
static void test_column(Rows *rows, size_t row, int column, sqlite3_context *context) {
  const RatioTest *test = &((TestRows *)rows)->tests[row];
  if (column == TEST_K)
    sqlite3_result_int64(context, (sqlite3_int64)test->k);
  else
    sqlite3_result_double(context, column == TEST_STATISTIC ? test->statistic : test->p);
}

static Rows *test_rows(Call *call, const Function *function, const Arguments *arguments) {
  Options options;
  Dataset dataset;
  TestRows *rows = RUN_NEW(&call->run, TestRows, 1);
  if (!rows || !load_for_mixtures(call, function, arguments, &options, &dataset)) return NULL;
  if (options.level > 1)
    run_fail(&call->run, "the option \"level\" must be from 0 to 1, such as 0.05");
  if (options.level > 0 && options.level * ((double)options.replicates + 1) < 1 - 1e-9)
    run_fail(&call->run,
             "with so few \"replicates\" p can never be as low as \"level\"; raise either");
  rows->rows = (Rows){.count = test_components(&call->run, &dataset, &options.request,
                                               options.replicates, options.level, &rows->tests),
                      .column = test_column};
  dataset_free(&call->run, &dataset);
  return &rows->rows;
}

const Function gmm_lrt_function = {
    .name = "gmm_lrt",
    .arguments = {"source", "options"},
    .required = 1,
    .takes_source = true,
    .options = SOURCE_OPTIONS | OPTION(SEED) | OPTION(REPLICATES) | OPTION(LEVEL),
    .without = {"criterion", "init"},
    .method = &gmm_method,
    .description = "Tests k against k + 1 components by parametric bootstrap, until one k is not "
                   "rejected. The covariance is full by default.",
    .example = "SELECT * FROM gmm_lrt(" EXAMPLE_SOURCE ", '{\"covariance\":\"E\"}')",
    .columns = "k INTEGER, statistic REAL, p REAL",
    .rows = test_rows};
