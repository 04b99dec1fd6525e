#include "sqlite/options.h"

#include <string.h>

enum {
  DEFAULT_MAX_ITER = 1000,
  DEFAULT_K_MAX = 9,
  DEFAULT_REPLICATES = 199,
  DEFAULT_REPRESENTATIVES = 3
};

#define LINKAGE_NAMES                                                                              \
  "single", "complete", "average", "weighted", "centroid", "median", "ward", "divisive"

static char *const method_names[] = {LINKAGE_NAMES, "kmeans", "gmm", "kmedoids", "dynamic_clouds"};
static char *const rule_names[] = {"elbow", "jump", "explained", "cs", "silhouette", "bic"};
static char *const metric_names[] = {"euclidean", "sqeuclidean", "manhattan",
                                     "chebyshev", "mahalanobis", "correlation",
                                     "cosine",    "gower",       "precomputed"};
static char *const missing_names[] = {"skip", "error", "mean"};
static char *const normalize_names[] = {"none", "mean", "max", "zscore"};
static char *const scale_names[] = {"none", "zscore", "range", "robust"};
static char *const decimal_names[] = {NULL, ".", ","};
static char *const vector_names[] = {"float32", "float64", "int8"};
static char *const layout_names[] = {"wide", "long"};
static char *const format_names[] = {"text", "svg"};
static char *const axis_names[] = {"height", "inertia_gain", "within"};
static char *const seeding_names[] = {"kmeans++", "random", "extreme", LINKAGE_NAMES};

static char *const covariance_names[] = {COVARIANCE_NAMES, "full",      "tied",
                                         "diag",           "spherical", "auto"};
static char *const criterion_names[] = {"bic", "aic", "icl"};

const Choices covariance_choices = {covariance_names, COVARIANCE_COUNT};
static const Choices covariance_aliases = CHOICES(covariance_names);
static const Choices criterion_choices = CHOICES(criterion_names);
const Choices method_choices = CHOICES(method_names);
const Choices rule_choices = CHOICES(rule_names);
const Choices metric_choices = CHOICES(metric_names);
const Choices missing_choices = CHOICES(missing_names);
const Choices normalize_choices = CHOICES(normalize_names);
const Choices scale_choices = CHOICES(scale_names);
const Choices decimal_choices = CHOICES(decimal_names);
const Choices vector_choices = CHOICES(vector_names);
static const Choices layout_choices = CHOICES(layout_names);
static const Choices format_choices = CHOICES(format_names);
static const Choices axis_choices = CHOICES(axis_names);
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

/* Any other name is that of a column of starting labels. */
static bool read_mixture_start(Call *call, const Field *field, Value value, void *target) {
  Options *options = target;
  if (read_start(call, field, value, &options->request.start)) return true;
  return !json_opens_with(value, '[') &&
         text_field.read(call, field, value, &options->source.columns.label);
}

static const FieldType mixture_start_field = {
    read_mixture_start, NULL, ", an array of centres, or a column of starting labels"};

static bool add_covariance(Call *call, Value value, unsigned *models) {
  enum { ALL = (1U << COVARIANCE_E) - 1 };
  static const unsigned aliases[] = {1U << COVARIANCE_VVV, 1U << COVARIANCE_EEE,
                                     1U << COVARIANCE_VVI, 1U << COVARIANCE_VII, ALL};
  unsigned choice = 0;
  if (!choice_field.read(call, &option_fields[OPTION_COVARIANCE], value, &choice)) return false;
  *models |= choice < COVARIANCE_COUNT ? 1U << choice : aliases[choice - COVARIANCE_COUNT];
  return true;
}

static bool take_covariance(Call *call, const JsonItem *item, void *models) {
  return add_covariance(call, item->value, models);
}

static bool read_covariances(Call *call, const Field *field, Value value, void *target) {
  (void)field;
  return add_covariance(call, value, target) ||
         (json_visit(call, value, '[', take_covariance, target) && *(unsigned *)target);
}

static const FieldType covariances_field = {read_covariances, NULL, ", or an array of them"};

static bool is_auto(Value value) {
  return value.type == SQLITE_TEXT && sqlite3_stricmp(value.bytes, "auto") == 0;
}

static bool read_k(Call *call, const Field *field, Value value, void *target) {
  return is_auto(value) || positive_field.read(call, field, value, target);
}

static const FieldType k_field = {read_k, NULL, "a whole number from 1, or for a mixture \"auto\""};

#define AT(member) offsetof(Options, member)

const Field option_fields[OPTION_COUNT] = {
    [OPTION_K] = {"k", &k_field, AT(request.k), NULL, "the number of clusters"},
    [OPTION_NAMES] = {"names", &names_field, AT(names), NULL,
                      "what the arguments are called; x1, x2, ... by default"},
    [OPTION_NORMALIZE] = {"normalize", &choice_field, AT(space.normalize), &normalize_choices,
                          "applied to each row, before scaling"},
    [OPTION_SCALE] = {"scale", &choice_field, AT(space.scale), &scale_choices,
                      "applied to each feature"},
    [OPTION_METRIC] = {"metric", &choice_field, AT(space.metric), &metric_choices,
                       "how distance is measured"},
    [OPTION_WEIGHT] = {"weight", &text_field, AT(source.columns.weight), NULL,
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
                         "the most updates of the centres; 1000 by default"},
    [OPTION_TOL] = {"tol", &amount_field, AT(request.tol), NULL,
                    "stops at a smaller relative gain; 0, the default, runs until no row moves"},
    [OPTION_HEIGHT] = {"height", &amount_field, AT(request.height), NULL,
                       "cuts the tree there, in place of k"},
    [OPTION_PRECLUSTERS] = {"preclusters", &positive_field, AT(request.preclusters), NULL,
                            "builds the tree on this many k-means centres"},
    [OPTION_COVARIANCE] = {"covariance", &covariances_field, AT(request.covariances),
                           &covariance_aliases, "full by default, or auto where k is chosen"},
    [OPTION_PRIOR] = {"prior", &flag_field, AT(request.prior), NULL,
                      "fits with mclust's conjugate prior"},
    [OPTION_CRITERION] = {"criterion", &choice_field, AT(request.criterion), &criterion_choices,
                          "chooses among fits; lower is better"},
    [OPTION_MIXTURE_INIT] = {"init", &mixture_start_field, 0, &seeding_choices,
                             "where to start; selects plain EM"},
    [OPTION_MIXTURE_RESTARTS] = {"restarts", &positive_field, AT(request.restarts), NULL,
                                 "the number of starts"},
    [OPTION_MIXTURE_TOL] = {"tol", &amount_field, AT(request.tol), NULL,
                            "stops at a smaller gain in log-likelihood per row; 1e-9 by default, "
                            "or 1e-6 above 1000 rows"},
    [OPTION_K_MIN] = {"k_min", &positive_field, AT(request.k_min), NULL,
                      "the least k to try; 1 by default"},
    [OPTION_K_MAX] = {"k_max", &positive_field, AT(request.k_max), NULL,
                      "the greatest k to try; 9 by default, or 10 in choose_k"},
    [OPTION_REPLICATES] = {"replicates", &positive_field, AT(request.replicates), NULL,
                           "of the bootstrap; 199 by default"},
    [OPTION_LEVEL] = {"level", &amount_field, AT(request.level), NULL,
                      "a greater p ends the tests; below 1, and 0.05 by default"},
    [OPTION_CATEGORICAL] = {"categorical", &names_field, AT(source.categorical), NULL,
                            "under gower, columns that are categories even if they hold numbers"},
    [OPTION_MEDOID_RESTARTS] = {"restarts", &positive_field, AT(request.restarts), NULL,
                                "keeps the best of this many runs"},
    [OPTION_SAMPLE] = {"sample", &positive_field, AT(request.sample), NULL,
                       "searches samples of this many rows, and labels every row"},
    [OPTION_REPRESENTATIVES] = {"representatives", &positive_field, AT(request.representatives),
                                NULL, "the rows in each kernel; 3 by default"},
    [OPTION_RULE] = {"rule", &choice_field, AT(rule), &rule_choices,
                     "sets recommended; silhouette by default, or bic for mixtures"},
    [OPTION_THRESHOLD] = {"threshold", &amount_field, AT(threshold), NULL,
                          "the share of inertia that the rule explained asks for; 0.7 by default"},
    [OPTION_COLUMN] = {"column", &text_field, AT(save.column), NULL,
                       "the name of the saved column"},
    [OPTION_REPLACE] = {"replace", &flag_field, AT(save.replace), NULL,
                        "overwrites that column if it exists"},
    [OPTION_ALSO] = {"also", &names_field, AT(save.also), NULL,
                     "more columns to save, such as distance"},
    [OPTION_MODEL_TABLE] = {"model_table", &text_field, AT(save.model_table), NULL,
                            "a table in which to store the model"},
    [OPTION_FORMAT] = {"format", &choice_field, AT(plot.format), &format_choices,
                       "text is for a terminal, and svg for writefile()"},
    [OPTION_WIDTH] = {"width", &positive_field, AT(plot.width), NULL,
                      "40 to 500 columns, 80 by default; or 320 to 4000 pixels, 720 by default"},
    [OPTION_TITLE] = {"title", &text_field, AT(plot.title), NULL, "stands above the picture"},
    [OPTION_CUT] = {"k", &positive_field, AT(request.k), NULL,
                    "marks the cut into so many clusters"},
    [OPTION_AXIS] = {"axis", &choice_field, AT(plot.axis), &axis_choices,
                     "the column of hclust_merges that places the merges"},
    [OPTION_LEAVES] = {"leaves", &positive_field, AT(plot.leaves), NULL,
                       "a larger tree shows its top branches; 50 by default, and at most 2000"},
};

FieldSet method_options(Method method) {
  switch (method) {
  case METHOD_KMEANS: return KMEANS_OPTIONS;
  case METHOD_GMM: return MIXTURE_OPTIONS;
  case METHOD_KMEDOIDS: return KMEDOIDS_OPTIONS | OPTION(CATEGORICAL);
  case METHOD_DYNAMIC_CLOUDS: return CLOUDS_OPTIONS | OPTION(CATEGORICAL);
  default: return TREE_OPTIONS | OPTION(CATEGORICAL);
  }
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
  size_t index = find_field(option_fields, OPTION_COUNT, reader->accepted, key);
  if (index == NO_NAME)
    return refuse_option(call, key,
                         find_field(option_fields, OPTION_COUNT, ALL_FIELDS, key) != NO_NAME,
                         reader->accepted);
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

/* Gower's distance does its own scaling, and given distances have no rows to work on. */
static bool check_against_metric(Call *call, const Options *options) {
  Metric metric = options->space.metric;
  FieldSet unusable = metric == METRIC_GOWER ? 0 : OPTION(CATEGORICAL);
  if (!metric_has_means(metric))
    unusable |= OPTION(PRECLUSTERS) | OPTION(VECTOR) |
                (options->space.normalize ? OPTION(NORMALIZE) : 0) |
                (options->space.scale ? OPTION(SCALE) : 0) |
                (options->space.missing == MISSING_MEAN ? OPTION(MISSING) : 0);
  if (metric == METRIC_PRECOMPUTED) unusable |= OPTION(WEIGHT) | OPTION(LAYOUT);
  unusable &= options->given;
  return !unusable ||
         run_fail(&call->run,
                  "the option \"%s\" does not apply under the metric \"%s\"; leave it out",
                  option_fields[__builtin_ctzll(unusable)].name, metric_names[metric]);
}

bool options_read(Call *call, sqlite3_value *text, FieldSet accepted, Options *options) {
  *options = (Options){.request = {.max_iter = DEFAULT_MAX_ITER,
                                   .k_min = 1,
                                   .k_max = DEFAULT_K_MAX,
                                   .replicates = DEFAULT_REPLICATES,
                                   .level = 0.05,
                                   .representatives = DEFAULT_REPRESENTATIVES},
                       .threshold = 0.7};
  Value value = value_of(call, text);
  OptionReader reader = {options, accepted};
  if (value.type == SQLITE_TEXT && strstr(value.bytes, "\\u0000"))
    return run_fail(&call->run, "the options must not hold the character \\u0000");
  if (!is_blank(value) && !json_visit(call, value, '{', take_option, &reader))
    return run_fail(
        &call->run,
        "the options must be one JSON object, such as '{\"missing\":\"skip\"}', or NULL; not %s",
        value_quote(value).text);
  options->source.cells.refuse_missing = options->space.missing == MISSING_ERROR;
  options->source.mixed = options->space.metric == METRIC_GOWER;
  if (options->space.metric == METRIC_PRECOMPUTED) options->source.layout = LAYOUT_PAIRS;
  return check_against_metric(call, options) &&
         check_figure_width(&call->run, options->plot.format, options->plot.width) &&
         run_ok(&call->run);
}

bool options_read_k(Call *call, sqlite3_value *k, Options *options) {
  if (!k && !(options->given & OPTION(K)))
    return run_fail(&call->run, "the options must have k among them, as in '{\"k\":3}'");
  if (!k && options->request.k > 0) return true;
  Value value = k ? value_of(call, k) : value_of_text("auto", 4);
  if (is_auto(value) && options->request.method == METHOD_GMM) return true;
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

bool options_settle_mixture(Call *call, Options *options) {
  Request *request = &options->request;
  request->has_tol = options->given & OPTION(MIXTURE_TOL);
  if (!request->covariances)
    add_covariance(call, value_of_text(request->k ? "full" : "auto", 4), &request->covariances);
  if (!(options->given & OPTION(K_MAX)))
    request->k_max = larger_size(request->k_max, request->k_min);
  if (request->k && options->given & (OPTION(K_MIN) | OPTION(K_MAX)))
    return run_fail(&call->run, "the options \"k_min\" and \"k_max\" apply only where k is 'auto'");
  if (request->k || !(request->start.centers.values || options->source.columns.label)) return true;
  request->k = request->k_min;
  return request->k_min == request->k_max ||
         run_fail(&call->run, "starting centres or labels fix k, so it can't be chosen; give k, or "
                              "\"k_min\" equal to \"k_max\"");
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
