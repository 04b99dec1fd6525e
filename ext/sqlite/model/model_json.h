/* Models as users store them. docs/models.md describes the text. */
#ifndef CLUSTERING_MODEL_JSON_H
#define CLUSTERING_MODEL_JSON_H

#include "core/result/model.h"
#include "sqlite/read/cells.h"

/* A model, and how its cells were read. */
typedef struct StoredModel {
  Model model;
  Mark decimal;
  VectorType vector;
  bool vector_named; /* the user said that BLOBs are float32 */
  bool has_extremes; /* the centres are huge or tiny, so that new cases may be too */
  MissingValues missing_values;
  const char *weight;     /* NULL, or the name of the weight column */
  Categories *categories; /* NULL unless the metric is gower */
} StoredModel;

/* Returns text from sqlite3_malloc, or NULL on failure. */
char *model_write(Call *call, const StoredModel *stored);
/* Checks all that prediction relies on, and prepares the model for it. */
bool model_read(Call *call, Value text, StoredModel *stored);
/* How the model reads new cells. */
static inline CellRules model_cell_rules(const StoredModel *stored) {
  return (CellRules){.habitual = stored->decimal,
                     .vector = stored->vector,
                     .trusts_vector = stored->vector_named,
                     .expects_extremes = stored->has_extremes,
                     .missing_values = has_missing_values(&stored->missing_values)
                                           ? &stored->missing_values
                                           : NULL,
                     .categories = stored->categories,
                     .listed = stored->model.space.categorical,
                     .listed_count = stored->model.space.features,
                     .from_model = true,
                     .refuse_missing = stored->model.space.rules.missing == MISSING_ERROR};
}

#endif
