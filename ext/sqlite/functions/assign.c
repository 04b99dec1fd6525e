/* cluster_assign: bulk prediction, a batch at a time. A plain scan keeps one batch in memory; a
 * join keeps the ids and the predictions. */
#include "sqlite/functions/functions.h"
#include "sqlite/model/model_cache.h"
#include "sqlite/read/matching.h"

#include <string.h>

enum { BATCH_CELLS = 1 << 16 };

typedef struct Assigning {
  Memberships memberships;
  Call *call;
  CachedModel *cached;
  Model model; /* the cached one, with the options applied */
  MissingValues missing_values;
  Source source;
  uint32_t *places;   /* of the model's features in the source's rows */
  size_t known_width; /* of the cells with values, when `places` was set */
  bool streams;
  bool any_rows, any_usable;
} Assigning;

/* Again whenever a column that was missing so far has turned out to be a vector. */
static bool place_features(Assigning *assigning) {
  const Model *model = &assigning->model;
  const Collector *collector = &assigning->source.collector;
  size_t known = 0;
  for (size_t c = 0; c < collector->cells.column_count; c++)
    known += collector->cells.columns[c].width;
  if (known == assigning->known_width && !collector->table.names) return true;
  assigning->known_width = known;
  return match_features(&assigning->source, (Names){model->names, model->space.features},
                        model->space.rules.missing != MISSING_ERROR, assigning->places);
}

/* Which columns hold words must be known before any is read. Gower takes no vectors, so the
 * columns are the features. */
static bool list_categories(void *context) {
  Assigning *assigning = context;
  CellRules *rules = &assigning->source.collector.cells.rules;
  const Space *space = &assigning->model.space;
  if (rules->categories && assigning->source.rules.layout != LAYOUT_WIDE) {
    rules->categories = NULL;
    return !memchr(space->categorical, true, space->features) ||
           run_fail(&assigning->call->run, "the model has categories, which need the wide layout");
  }
  if (!rules->categories || !place_features(assigning)) return run_ok(&assigning->call->run);
  bool *listed = RUN_ZEROED(&assigning->call->run, bool, space->features);
  for (size_t f = 0; listed && f < space->features; f++)
    if (assigning->places[f] != NO_POINT) listed[assigning->places[f]] = space->categorical[f];
  rules->listed = listed;
  return listed != NULL;
}

static bool predict_batch(Assigning *assigning) {
  Run *run = &assigning->call->run;
  Source *source = &assigning->source;
  const Points *rows = &source->collector.table.rows;
  size_t first = source->ids.count - rows->count;
  Predictions *all = &assigning->memberships.predictions;
  const Method *method = assigning->model.method;
  size_t outputs = method->has_probabilities ? method->output_count : 0;
  if (!place_features(assigning) ||
      !run_reserve(run, &all->items, source->ids.count, sizeof(Prediction)) ||
      (outputs && !run_reserve(run, &all->outputs, source->ids.count, outputs * sizeof(double))))
    return false;
  all->method = method;
  Predictions predictions = {all->items + first, outputs ? all->outputs + first * outputs : NULL,
                             method};
  if (!model_predict_rows(run, &assigning->model, rows, assigning->places, predictions)) {
    source_blame(source, first);
    return false;
  }
  assigning->any_rows = true;
  for (size_t i = 0; i < rows->count && !assigning->any_usable; i++)
    assigning->any_usable = predictions.items[i].status == ROW_USABLE;
  return true;
}

static void assign_batch(Rows *rows) {
  Assigning *assigning = (Assigning *)rows;
  Source *source = &assigning->source;
  if (assigning->streams) keys_clear(&source->ids);
  collector_clear(&source->collector);
  if (!source_advance(source) ||
      (source->collector.table.rows.count > 0 && !predict_batch(assigning)))
    return;
  rows->count = source->ids.count;
  if (!source->query.done) return;
  rows->advance = NULL;
  source_close(source);
  if (assigning->any_rows && !assigning->any_usable)
    run_fail(&assigning->call->run,
             "no row is left: each one has a missing value or can't be normalized");
}

static void close_assigning(Rows *rows) {
  Assigning *assigning = (Assigning *)rows;
  source_close(&assigning->source);
  model_cache_release(assigning->cached);
}

/* The options override how the model reads cells. */
static bool apply_options(Assigning *assigning, Options *options) {
  const StoredModel *stored = &assigning->cached->stored;
  Space *space = &assigning->model.space;
  CellRules cells = model_cell_rules(stored);
  cells.decimal = options->source.cells.decimal;
  if (options->given & OPTION(VECTOR)) {
    cells.vector = options->source.cells.vector;
    cells.trusts_vector = true;
  }
  assigning->missing_values = options->missing_values;
  if (options->given & OPTION(MISSING_VALUES)) cells.missing_values = &assigning->missing_values;
  if (options->given & OPTION(MISSING)) {
    if (options->space.missing == MISSING_MEAN && !space->fill)
      return run_fail(&assigning->call->run,
                      "the model has no means to fill gaps with; fit it with \"missing\":\"mean\"");
    space->rules.missing = options->space.missing;
    if (space->rules.missing != MISSING_MEAN) space->fill = NULL;
    cells.refuse_missing = options->source.cells.refuse_missing;
  }
  ColumnRules choice = {.excluded = options->source.choice.excluded, .ignored = stored->weight};
  if (options->source.layout == LAYOUT_WIDE)
    choice.wanted = (Names){assigning->model.names, space->features};
  options->source =
      (SourceRules){.cells = cells,
                    .layout = options->source.layout,
                    .choice = choice,
                    .checks = options->source.checks,
                    .batch_cells = BATCH_CELLS,
                    .hooks = {.columns_chosen = list_categories, .context = assigning}};
  return true;
}

static Rows *assign_rows(Call *call, const Function *function, const Arguments *arguments) {
  Run *run = &call->run;
  Options options;
  Assigning *assigning = RUN_ZEROED(run, Assigning, 1);
  if (!read_request(call, function, arguments, &options)) return NULL;
  assigning->cached = model_cache_get(call, value_of(call, arguments->values[1]));
  if (!assigning->cached) return NULL;
  Rows *rows = &assigning->memberships.rows;
  *rows = (Rows){.ids = &assigning->source.ids,
                 .column = membership_column,
                 .advance = assign_batch,
                 .close = close_assigning};
  assigning->call = call;
  assigning->model = assigning->cached->stored.model;
  assigning->known_width = SIZE_MAX;
  assigning->streams = arguments->may_stream;
  assigning->places = RUN_NEW(run, uint32_t, assigning->model.space.features);
  if (!run_ok(run) || !apply_options(assigning, &options) ||
      !source_open(&assigning->source, call, &arguments->source, &options.source))
    return rows;
  do assign_batch(rows);
  while (!assigning->streams && rows->advance && run_ok(run));
  if (!assigning->streams && run_ok(run)) source_check_repeats(&assigning->source);
  return rows;
}

const Function cluster_assign_function = {
    .name = "cluster_assign",
    .arguments = {"source", "model", "options"},
    .required = 2,
    .takes_source = true,
    .options = CELL_OPTIONS | OPTION(LAYOUT) | OPTION(EXCLUDE),
    .description = "Assigns every row of a source to a model's cluster. Under a mixture, "
                   "probability and log_density can be selected too.",
    .example = "SELECT * FROM cluster_assign('VALUES (7, 2), (8, 6)', cluster_model('VALUES (1, "
               "0), (2, 9)', 'kmeans', 2))",
    .columns = MEMBERSHIP_COLUMNS,
    .optional_columns = "probability REAL HIDDEN, log_density REAL HIDDEN",
    .has_ids = true,
    .can_stream = true,
    .rows = assign_rows};
