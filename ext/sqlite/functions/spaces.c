/* standardize and distance_matrix: the space in which the methods work, as rows. */
#include "sqlite/functions/functions.h"

enum { STANDARDIZED_FEATURE = 1 };

typedef struct SpaceRows {
  Rows rows;
  const Kernels *kernels;
  Keys ids;
  Dataset dataset;
  /* For pairs. */
  uint32_t *order; /* the rows that take part, by id */
  size_t usable;
  size_t first_pair, left; /* the first of the pairs that have this left side */
  double *buffer;
} SpaceRows;

/* NULL if there are no rows. */
static SpaceRows *load_space(Call *call, const Arguments *arguments, const Options *options) {
  SpaceRows *rows = RUN_ZEROED(&call->run, SpaceRows, 1);
  Source source;
  if (!rows ||
      !source_load(&source, call, &arguments->source, &options->source, &options->space,
                   &rows->dataset) ||
      rows->dataset.rows == 0)
    return NULL;
  rows->kernels = call->run.resources.kernels;
  rows->ids = source.ids;
  return rows;
}

static void standardized_column(Rows *base, size_t row, int column, sqlite3_context *context) {
  const Dataset *dataset = &((SpaceRows *)base)->dataset;
  size_t feature = row % dataset->points.features;
  uint32_t point = dataset->point_of_row[row / dataset->points.features];
  if (column == STANDARDIZED_FEATURE)
    sqlite3_result_text(context, dataset->names[feature], -1, SQLITE_TRANSIENT);
  else if (point != NO_POINT)
    sqlite3_result_double(context, points_value(&dataset->points, point, feature));
}

static Rows *standardized_rows(Call *call, const Function *function, const Arguments *arguments) {
  Options options;
  if (!read_request(call, function, arguments, &options)) return NULL;
  if (!(options.given & OPTION(SCALE))) options.space.scale = SCALE_ZSCORE;
  SpaceRows *rows = load_space(call, arguments, &options);
  if (!rows) return NULL;
  size_t features = rows->dataset.points.features;
  rows->rows = (Rows){.count = rows->dataset.rows * features,
                      .ids = &rows->ids,
                      .more_per_id = features - 1,
                      .column = standardized_column};
  return &rows->rows;
}

const Function standardize_function = {
    .name = "standardize",
    .arguments = {"source", "options"},
    .required = 1,
    .takes_source = true,
    .options = SOURCE_OPTIONS & ~OPTION(METRIC),
    .description = "Every cell after normalizing and scaling. Here the scale is zscore by default.",
    .example = "SELECT * FROM standardize('VALUES (1, 10), (2, 20), (3, 30)')",
    .columns = "id, feature TEXT, value REAL",
    .has_ids = true,
    .rows = standardized_rows};

enum { PAIR_LEFT, PAIR_RIGHT };

/* Pairs are only ever scanned forwards, or started again. */
static void pair_column(Rows *base, size_t pair, int column, sqlite3_context *context) {
  SpaceRows *rows = (SpaceRows *)base;
  if (pair < rows->first_pair) rows->first_pair = rows->left = 0;
  while (pair - rows->first_pair >= rows->usable - 1 - rows->left)
    rows->first_pair += rows->usable - 1 - rows->left++;
  uint32_t left = rows->order[rows->left];
  uint32_t right = rows->order[rows->left + 1 + pair - rows->first_pair];
  const uint32_t *points = rows->dataset.point_of_row;
  if (column <= PAIR_RIGHT)
    value_return(keys_at(&rows->ids, column == PAIR_LEFT ? left : right), context);
  else
    sqlite3_result_double(context, dataset_distance(&rows->dataset, rows->kernels, points[left],
                                                    points[right], rows->buffer));
}

static Rows *pair_rows(Call *call, const Function *function, const Arguments *arguments) {
  Options options;
  if (!read_request(call, function, arguments, &options)) return NULL;
  SpaceRows *rows = load_space(call, arguments, &options);
  if (!rows) return NULL;
  rows->buffer = RUN_NEW(&call->run, double, 2 * rows->dataset.points.features);
  rows->order = keys_order(&call->run, &rows->ids);
  if (!rows->order) return NULL;
  for (size_t i = 0; i < rows->dataset.rows; i++)
    if (rows->dataset.point_of_row[rows->order[i]] != NO_POINT)
      rows->order[rows->usable++] = rows->order[i];
  size_t twice = 0;
  if (__builtin_mul_overflow(rows->usable, rows->usable - 1, &twice))
    run_fail(&call->run, "there are too many pairs to count");
  rows->rows = (Rows){.count = twice / 2, .column = pair_column};
  return &rows->rows;
}

const Function distance_matrix_function = {
    .name = "distance_matrix",
    .arguments = {"source", "options"},
    .required = 1,
    .takes_source = true,
    .options = SOURCE_OPTIONS,
    .description = "The distance between each two rows, once, with the smaller id on the left.",
    .example = "SELECT * FROM distance_matrix('VALUES (1, 0, 0), (2, 3, 4), (3, 6, 8)')",
    .columns = "left_id, right_id, distance REAL",
    .rows = pair_rows};
