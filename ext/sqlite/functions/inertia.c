/* The table-valued inertia: each cluster's share of the within and between inertia. */
#include "core/result/inertia.h"
#include "sqlite/functions/functions.h"

enum { INERTIA_CLUSTER, INERTIA_SIZE, INERTIA_CENTER, INERTIA_WITHIN, INERTIA_BETWEEN };

typedef struct InertiaRows {
  Rows rows;
  Call *call;
  Keys labels;
  Inertia inertia; /* with its means in the data's own units */
  size_t features, dimensions;
} InertiaRows;

static void inertia_column(Rows *base, size_t row, int column, sqlite3_context *context) {
  const InertiaRows *rows = (InertiaRows *)base;
  const Inertia *inertia = &rows->inertia;
  switch (column) {
  case INERTIA_CLUSTER: value_return(keys_at(&rows->labels, row), context); break;
  case INERTIA_SIZE: return_size(context, inertia->sizes[row]); break;
  case INERTIA_CENTER:
    json_return_numbers(rows->call, context, inertia->means + row * rows->dimensions,
                        rows->features);
    break;
  case INERTIA_WITHIN: sqlite3_result_double(context, inertia->within[row]); break;
  default: sqlite3_result_double(context, inertia->between[row]);
  }
}

static Rows *inertia_rows(Call *call, const Function *function, const Arguments *arguments) {
  Run *run = &call->run;
  Labelled source;
  if (!load_labelled(call, function, arguments, &(Options){0}, &source)) return NULL;
  Dataset dataset = source.dataset;
  InertiaRows *rows = RUN_NEW(run, InertiaRows, 1);
  size_t k = source.labels.count;
  if (!rows) return NULL;
  *rows = (InertiaRows){{.count = k, .column = inertia_column},
                        call,
                        source.labels,
                        .features = dataset.space.features,
                        .dimensions = dataset.points.features};
  if (!inertia_decompose(run, &dataset.points, dataset.points.groups, k, &rows->inertia))
    return NULL;
  for (size_t j = 0; j < k; j++)
    space_report_mean(&dataset.space, rows->inertia.means + j * rows->dimensions);
  dataset_free(run, &dataset);
  keys_free(run, &source.ids);
  return &rows->rows;
}

const Function inertia_table_function = {
    .name = "inertia",
    .arguments = {"labelled", "options"},
    .required = 1,
    .takes_source = true,
    .options = SOURCE_OPTIONS,
    .metric_traits = METRIC_CENTERS_ON_MEAN,
    .description = "Each cluster's size, centre, and share of the within and between inertia.",
    .example = "SELECT * FROM inertia(" LABELLED_EXAMPLE ")",
    .columns = "cluster, size NUMERIC, center TEXT, within REAL, \"between\" REAL",
    .rows = inertia_rows};
