/* The options that do not belong to one method: their types, their help, and where they are kept.
 */
#ifndef CLUSTERING_OPTION_TABLE_H
#define CLUSTERING_OPTION_TABLE_H

#include "core/analysis/choose.h"
#include "core/plot/figure.h"
#include "sqlite/options/properties.h"
#include "sqlite/read/source.h"

typedef enum Option {
  OPTION_K,
  OPTION_NAMES,
  OPTION_NORMALIZE,
  OPTION_SCALE,
  OPTION_METRIC,
  OPTION_WEIGHT,
  OPTION_MISSING,
  OPTION_MISSING_VALUES,
  OPTION_SEED,
  OPTION_DECIMAL,
  OPTION_VECTOR,
  OPTION_LAYOUT,
  OPTION_EXCLUDE,
  OPTION_CHECKS,
  OPTION_TOO_FEW,
  OPTION_K_MIN,
  OPTION_K_MAX,
  OPTION_REPLICATES,
  OPTION_LEVEL,
  OPTION_CATEGORICAL,
  OPTION_RULE,
  OPTION_THRESHOLD,
  OPTION_COLUMN,
  OPTION_REPLACE,
  OPTION_ALSO,
  OPTION_MODEL_TABLE,
  OPTION_FORMAT,
  OPTION_WIDTH,
  OPTION_TITLE,
  OPTION_CUT,
  OPTION_AXIS,
  OPTION_LEAVES,
  OPTION_COUNT
} Option;

#define OPTION(name) FIELD_BIT(OPTION_##name)
#define CELL_OPTIONS                                                                               \
  (OPTION(MISSING) | OPTION(MISSING_VALUES) | OPTION(DECIMAL) | OPTION(VECTOR) | OPTION(CHECKS))
#define SPACE_OPTIONS                                                                              \
  (CELL_OPTIONS | OPTION(NORMALIZE) | OPTION(SCALE) | OPTION(METRIC) | OPTION(WEIGHT))
#define SOURCE_OPTIONS (SPACE_OPTIONS | OPTION(LAYOUT) | OPTION(EXCLUDE))
/* Of a function that fits one k, to a source or to an aggregate's rows. */
#define FIT_OPTIONS (SOURCE_OPTIONS | OPTION(SEED) | OPTION(TOO_FEW))
#define AGGREGATE_OPTIONS                                                                          \
  (OPTION(K) | OPTION(NAMES) | SPACE_OPTIONS | OPTION(SEED) | OPTION(TOO_FEW))
#define CHOOSE_K_OPTIONS                                                                           \
  (SOURCE_OPTIONS | OPTION(SEED) | OPTION(K_MIN) | OPTION(K_MAX) | OPTION(RULE) | OPTION(THRESHOLD))
#define SAVE_OPTIONS (OPTION(COLUMN) | OPTION(REPLACE) | OPTION(ALSO) | OPTION(MODEL_TABLE))
#define PLOT_OPTIONS (OPTION(FORMAT) | OPTION(WIDTH) | OPTION(TITLE))

/* The option "model_table": a name, or false for no record at all. */
typedef struct ModelTable {
  char *name;
  bool is_off;
} ModelTable;

typedef struct SaveRules {
  char *column;
  ModelTable model_table;
  bool replace;
  Names also;
} SaveRules;

typedef enum TreeAxis { TREE_AXIS_HEIGHT, TREE_AXIS_GAIN, TREE_AXIS_WITHIN } TreeAxis;

typedef struct PlotRules {
  Format format;
  size_t width, leaves; /* 0 where the user did not say */
  char *title;
  TreeAxis axis;
} PlotRules;

/* Must not move once it is read. */
typedef struct Options {
  FieldSet given, given_to_method;
  SourceRules source;
  MissingValues missing_values;
  SpaceRules space;
  Request request;
  Names names;
  Rule rule;
  double threshold;
  size_t replicates;
  double level;
  SaveRules save;
  PlotRules plot;
} Options;

extern const Field option_fields[OPTION_COUNT];
extern const Choices missing_choices, normalize_choices, scale_choices, decimal_choices,
    vector_choices, rule_choices;

/* The member is a MissingValues, and a ModelTable. */
extern const FieldType missing_values_field, model_table_field;

bool is_auto(Value value);

#endif
