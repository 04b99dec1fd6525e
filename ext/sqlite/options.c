#include "sqlite/options.h"

enum { DEFAULT_MAX_ITER = 1000 };

#define LINKAGE_NAMES                                                                              \
  "single", "complete", "average", "weighted", "centroid", "median", "ward", "divisive"

static char *const method_names[] = {LINKAGE_NAMES, "kmeans"};
static char *const metric_names[] = {"euclidean", "sqeuclidean", "manhattan",
                                     "chebyshev", "mahalanobis", "correlation",
                                     "cosine",    "gower",       "precomputed"};
static char *const missing_names[] = {"skip", "error", "mean"};
static char *const normalize_names[] = {"none", "mean", "max", "zscore"};
static char *const scale_names[] = {"none", "zscore", "range", "robust"};
static char *const decimal_names[] = {NULL, ".", ","};
static char *const vector_names[] = {"float32", "float64", "int8"};
static char *const layout_names[] = {"wide", "long"};
static char *const seeding_names[] = {"kmeans++", "random", "extreme", LINKAGE_NAMES};

const Choices method_choices = CHOICES(method_names);
const Choices metric_choices = CHOICES(metric_names);
const Choices missing_choices = CHOICES(missing_names);
const Choices normalize_choices = CHOICES(normalize_names);
const Choices scale_choices = CHOICES(scale_names);
const Choices decimal_choices = CHOICES(decimal_names);
const Choices vector_choices = CHOICES(vector_names);
static const Choices layout_choices = CHOICES(layout_names);
static const Choices seeding_choices = CHOICES(seeding_names);

static bool read_start(Call *call, const Field *field, Value value, void *target) {
  Start *start = target;
  start->chosen = true;
  unsigned choice = 0;
  if (!choice_field.read(call, field, value, &choice))
    return matrix_field.read(call, field, value, &start->centers);
  start->from_tree = choice > SEEDING_EXTREME;
  if (start->from_tree)
    start->linkage = (Linkage)(choice - SEEDING_EXTREME - 1);
  else
    start->seeding = (Seeding)choice;
  return true;
}

static const FieldType start_field = {read_start, NULL,
                                      ", or an array of centres such as [[1,2],[3,4]]"};

#define AT(member) offsetof(Options, member)

const Field option_fields[OPTION_COUNT] = {
    [OPTION_K] = {"k", &positive_field, AT(request.k), NULL, "the number of clusters"},
    [OPTION_NAMES] = {"names", &names_field, AT(names), NULL,
                      "what the arguments are called; x1, x2, ... by default"},
    [OPTION_NORMALIZE] = {"normalize", &choice_field, AT(space.normalize), &normalize_choices,
                          "applied to each row, before scaling"},
    [OPTION_SCALE] = {"scale", &choice_field, AT(space.scale), &scale_choices,
                      "applied to each feature"},
    [OPTION_METRIC] = {"metric", &choice_field, AT(space.metric), &metric_choices,
                       "how distance is measured"},
    [OPTION_WEIGHT] = {"weight", &text_field, AT(source.weight), NULL,
                       "the column that says how often each row counts"},
    [OPTION_MISSING] = {"missing", &choice_field, AT(space.missing), &missing_choices,
                        "what becomes of a row with a missing cell"},
    [OPTION_SEED] = {"seed", &integer_field, AT(request.seed), NULL,
                     "for random choices; 0 by default"},
    [OPTION_DECIMAL] = {"decimal", &choice_field, AT(source.cells.decimal), &decimal_choices,
                        "the decimal mark in text; by default the cells show it"},
    [OPTION_VECTOR] = {"vector", &choice_field, AT(source.cells.vector), &vector_choices,
                       "the elements of BLOBs"},
    [OPTION_LAYOUT] = {"layout", &choice_field, AT(source.layout), &layout_choices,
                       "long is one row per id, feature name and value"},
    [OPTION_INIT] = {"init", &start_field, AT(request.start), &seeding_choices,
                     "where to start; selects the textbook algorithm"},
    [OPTION_RESTARTS] = {"restarts", &positive_field, AT(request.restarts), NULL,
                         "keeps the best of this many runs; selects the textbook algorithm"},
    [OPTION_MAX_ITER] = {"max_iter", &count_field, AT(request.max_iter), NULL,
                         "the most centre updates; 1000 by default"},
    [OPTION_TOL] = {"tol", &amount_field, AT(request.tol), NULL,
                    "stops at a smaller relative gain; 0, the default, runs until no row moves"},
    [OPTION_HEIGHT] = {"height", &amount_field, AT(request.height), NULL,
                       "cuts the tree there; k is then NULL"},
    [OPTION_PRECLUSTERS] = {"preclusters", &positive_field, AT(request.preclusters), NULL,
                            "builds the tree on this many k-means centres"},
};

FieldSet method_options(Method method) {
  return method_is_linkage(method) ? TREE_OPTIONS : KMEANS_OPTIONS;
}

typedef struct OptionReader {
  Options *options;
  FieldSet accepted;
} OptionReader;

static bool refuse_option(Call *call, const char *key, bool known, FieldSet accepted) {
  char *names[OPTION_COUNT];
  for (size_t i = 0; i < OPTION_COUNT; i++)
    names[i] = accepted & FIELD_BIT(i) ? (char *)option_fields[i].name : NULL;
  return run_fail(&call->run,
                  known ? "the option \"%.100s\" does not apply here; the options are %s"
                        : "unknown option \"%.100s\"; the options are %s",
                  key, list_names(names, OPTION_COUNT).text);
}

/* A null leaves the default, so that json_object('weight', NULL) does. */
static bool take_option(Call *call, const JsonItem *item, void *context) {
  const OptionReader *reader = context;
  const char *key = json_key(call, item);
  size_t index = find_field(option_fields, OPTION_COUNT, key);
  if (index == NO_NAME || !(reader->accepted & FIELD_BIT(index)))
    return refuse_option(call, key, index != NO_NAME, reader->accepted);
  if (item->value.type == SQLITE_NULL) return true;
  if (reader->options->given & FIELD_BIT(index))
    return run_fail(&call->run, "the option \"%s\" is given twice; keep one", key);
  reader->options->given |= FIELD_BIT(index);
  const Field *field = &option_fields[index];
  Value value = item->value;
  if (json_is_boolean(item) && field->type != &flag_field)
    value = value.integer ? value_of_text("true", 4) : value_of_text("false", 5);
  return field_read(call, field, "the option ", value, reader->options);
}

/* Distances that are given can't be scaled, weighted or reduced to centres. */
static bool check_precomputed(Call *call, const Options *options) {
  FieldSet unusable = OPTION(WEIGHT) | OPTION(PRECLUSTERS) | OPTION(LAYOUT) | OPTION(VECTOR) |
                      (options->space.normalize ? OPTION(NORMALIZE) : 0) |
                      (options->space.scale ? OPTION(SCALE) : 0) |
                      (options->space.missing == MISSING_MEAN ? OPTION(MISSING) : 0);
  unusable &= options->given;
  return !unusable ||
         run_fail(&call->run,
                  "the option \"%s\" does not apply to precomputed distances; leave it out",
                  option_fields[__builtin_ctzll(unusable)].name);
}

bool options_read(Call *call, sqlite3_value *text, FieldSet accepted, Options *options) {
  *options = (Options){.request.max_iter = DEFAULT_MAX_ITER};
  Value value = value_of(call, text);
  OptionReader reader = {options, accepted};
  if (!is_blank(value) && !json_visit(call, value, '{', take_option, &reader))
    return run_fail(
        &call->run,
        "the options must be one JSON object, such as '{\"missing\":\"skip\"}', or NULL; not %s",
        value_quote(value).text);
  options->source.cells.refuse_missing = options->space.missing == MISSING_ERROR;
  if (options->space.metric != METRIC_PRECOMPUTED) return run_ok(&call->run);
  options->source.layout = LAYOUT_PAIRS;
  return check_precomputed(call, options);
}

bool options_read_k(Call *call, sqlite3_value *k, Options *options) {
  Value value = value_of(call, k);
  options->given |= OPTION(K);
  if (options->given & OPTION(HEIGHT))
    return value.type == SQLITE_NULL ||
           run_fail(&call->run,
                    "give either k or the option \"height\"; to cut at a height, make k NULL");
  if (value.type == SQLITE_NULL && method_is_linkage(options->request.method))
    return run_fail(&call->run, "k is NULL; give the number of clusters, or the option \"height\"");
  return positive_field.read(call, NULL, value, &options->request.k) ||
         run_fail(&call->run,
                  "k must be a whole number from 1 to the number of distinct rows, not %s",
                  value_quote(value).text);
}

bool options_read_method(Call *call, sqlite3_value *name, Method *method) {
  static const Field field = {"method", &choice_field, 0, &method_choices, NULL};
  return field_read(call, &field, "the argument ", value_of(call, name), method);
}

bool options_read_linkage(Call *call, sqlite3_value *name, Method *method) {
  static const Choices linkages = {method_names, METHOD_KMEANS};
  static const Field field = {"linkage", &choice_field, 0, &linkages, NULL};
  Value value = value_of(call, name);
  *method = METHOD_WARD;
  return value.type == SQLITE_NULL || field_read(call, &field, "the argument ", value, method);
}

bool options_check_metric(Call *call, const Options *options, unsigned metrics) {
  if (metrics >> options->space.metric & 1) return true;
  char *names[COUNT_OF(metric_names)];
  for (size_t i = 0; i < COUNT_OF(names); i++) names[i] = metrics >> i & 1 ? metric_names[i] : NULL;
  return run_fail(&call->run, "the metric \"%s\" does not apply here; the metrics are %s",
                  metric_names[options->space.metric], list_names(names, COUNT_OF(names)).text);
}
