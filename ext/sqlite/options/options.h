/* The options of every function: one JSON object, checked against one table. */
#ifndef CLUSTERING_OPTIONS_H
#define CLUSTERING_OPTIONS_H

#include "core/analysis/choose.h"
#include "core/plot/figure.h"
#include "sqlite/base/fields.h"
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
  OPTION_INIT,
  OPTION_RESTARTS,
  OPTION_MAX_ITER,
  OPTION_TOL,
  OPTION_HEIGHT,
  OPTION_PRECLUSTERS,
  OPTION_COVARIANCE,
  OPTION_PRIOR,
  OPTION_CRITERION,
  OPTION_MIXTURE_INIT,
  OPTION_MIXTURE_RESTARTS,
  OPTION_MIXTURE_TOL,
  OPTION_K_MIN,
  OPTION_K_MAX,
  OPTION_REPLICATES,
  OPTION_LEVEL,
  OPTION_CATEGORICAL,
  OPTION_MEDOID_RESTARTS,
  OPTION_SAMPLE,
  OPTION_REPRESENTATIVES,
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
#define FIT_OPTIONS (SOURCE_OPTIONS | OPTION(TOO_FEW))
#define AGGREGATE_OPTIONS (OPTION(K) | OPTION(NAMES) | SPACE_OPTIONS | OPTION(TOO_FEW))
#define KMEANS_OPTIONS                                                                             \
  (OPTION(SEED) | OPTION(INIT) | OPTION(RESTARTS) | OPTION(MAX_ITER) | OPTION(TOL))
#define EM_OPTIONS                                                                                 \
  (OPTION(SEED) | OPTION(COVARIANCE) | OPTION(PRIOR) | OPTION(MIXTURE_RESTARTS) |                  \
   OPTION(MAX_ITER) | OPTION(MIXTURE_TOL) | OPTION(K_MIN) | OPTION(K_MAX))
#define MIXTURE_OPTIONS (EM_OPTIONS | OPTION(CRITERION) | OPTION(MIXTURE_INIT))
#define KMEDOIDS_OPTIONS (OPTION(SEED) | OPTION(MEDOID_RESTARTS) | OPTION(SAMPLE))
#define CLOUDS_OPTIONS (OPTION(SEED) | OPTION(MEDOID_RESTARTS) | OPTION(REPRESENTATIVES))
#define CHOICE_OPTIONS (OPTION(K_MIN) | OPTION(K_MAX) | OPTION(RULE) | OPTION(THRESHOLD))
#define SAVE_OPTIONS (OPTION(COLUMN) | OPTION(REPLACE) | OPTION(ALSO) | OPTION(MODEL_TABLE))
#define PLOT_OPTIONS (OPTION(FORMAT) | OPTION(WIDTH) | OPTION(TITLE))
#define TREE_OPTIONS (OPTION(SEED) | OPTION(HEIGHT) | OPTION(PRECLUSTERS))
/* For the help of a function whose method is an argument. */
#define EVERY_METHODS_OPTIONS                                                                      \
  (KMEANS_OPTIONS | TREE_OPTIONS | MIXTURE_OPTIONS | KMEDOIDS_OPTIONS | CLOUDS_OPTIONS |           \
   OPTION(CATEGORICAL))
#define CHOOSE_K_OPTIONS                                                                           \
  ((SOURCE_OPTIONS | EVERY_METHODS_OPTIONS | CHOICE_OPTIONS) & ~OPTION(HEIGHT))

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
  FieldSet given;
  SourceRules source;
  MissingValues missing_values;
  SpaceRules space;
  Request request;
  Names names;
  Rule rule;
  double threshold;
  SaveRules save;
  PlotRules plot;
} Options;

extern const Field option_fields[OPTION_COUNT];
extern const Choices method_choices, metric_choices, missing_choices, normalize_choices,
    scale_choices, decimal_choices, vector_choices, covariance_choices, rule_choices;

/* The member is a MissingValues, and a ModelTable. */
extern const FieldType missing_values_field, model_table_field;

bool is_auto(Value value);
/* Adds a bit for each covariance model that the name stands for. False if it is no such name. */
bool add_covariance(Call *call, Value value, unsigned *models);

/* Starts from the defaults. `text` may be NULL, or a missing argument. */
bool options_read(Call *call, sqlite3_value *text, FieldSet accepted, Options *options);
/* From the argument, or from the option if that is NULL. */
bool options_read_k(Call *call, sqlite3_value *k, Options *options);
bool options_read_method(Call *call, sqlite3_value *name, Method *method);
/* Fills in the defaults that depend on k, once it is known. */
bool options_settle_mixture(Call *call, Options *options);
/* NULL, or a missing argument, is Ward. */
bool options_read_linkage(Call *call, sqlite3_value *name, Method *method);
/* The options that a method has of its own. */
FieldSet method_options(Method method);
/* `metrics` has a bit for each that will do. */
bool options_check_metric(Call *call, const Options *options, unsigned metrics);

#endif
