/* Every option's name, type, place and help. */
#include "sqlite/options/options.h"

#include <string.h>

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
static char *const too_few_names[] = {"error", "skip", "reduce"};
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
static const Choices too_few_choices = CHOICES(too_few_names);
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

bool add_covariance(Call *call, Value value, unsigned *models) {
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

bool is_auto(Value value) {
  return value.type == SQLITE_TEXT && sqlite3_stricmp(value.bytes, "auto") == 0;
}

static bool read_k(Call *call, const Field *field, Value value, void *target) {
  return is_auto(value) || positive_field.read(call, field, value, target);
}

static const FieldType k_field = {read_k, NULL, "a whole number from 1, or for a mixture \"auto\""};

/* A text that spells a number beyond doubt also stands for that number. */
static bool take_missing_value(Call *call, const JsonItem *item, void *context) {
  enum { MOST_MISSING_VALUES = 1000 };
  MissingValues *missing = context;
  Value value = item->value;
  Numeral numeral = {.kind = NUMERAL_PLAIN, .number = value_double(value)};
  if (value.type == SQLITE_NULL) return true;
  if (json_is_boolean(item) || value.type == SQLITE_BLOB ||
      missing->words.count + missing->number_count == MOST_MISSING_VALUES)
    return false;
  if (value.type == SQLITE_TEXT) numeral = read_numeral(value, MARK_UNKNOWN);
  if ((numeral.kind != NUMERAL_PLAIN && numeral.kind != NUMERAL_CERTAIN) || isinf(numeral.number))
    return value.type == SQLITE_TEXT &&
           names_add(&call->run, &missing->words, trimmed(value).bytes, trimmed(value).length);
  if (!run_reserve(&call->run, &missing->numbers, missing->number_count + 1, sizeof(double)))
    return false;
  missing->numbers[missing->number_count++] = numeral.number;
  return true;
}

static bool read_missing_values(Call *call, const Field *field, Value value, void *target) {
  (void)field;
  return json_opens_with(value, '[')
             ? json_visit(call, value, '[', take_missing_value, target)
             : take_missing_value(call, &(JsonItem){.value = value}, target);
}

static void write_missing_values(JsonWriter *writer, const Field *field, const void *source) {
  const MissingValues *missing = source;
  if (!has_missing_values(missing)) return;
  json_member(writer, field->name);
  for (size_t i = 0; i < missing->words.count + missing->number_count; i++) {
    sqlite3_str_appendchar(writer->text, 1, i ? ',' : '[');
    if (i < missing->words.count)
      json_string(writer, missing->words.items[i]);
    else
      json_number(writer, missing->numbers[i - missing->words.count]);
  }
  sqlite3_str_appendchar(writer->text, 1, ']');
}

const FieldType missing_values_field = {read_missing_values, write_missing_values,
                                        "an array of up to 1000 texts and numbers"};

/* JSON's true and false come as 1 and 0, so that a table may be called "false". */
static bool read_model_table(Call *call, const Field *field, Value value, void *target) {
  ModelTable *table = target;
  if (value.type != SQLITE_INTEGER) return text_field.read(call, field, value, &table->name);
  table->is_off = value.integer == 0;
  return value.integer == 0 || value.integer == 1;
}

const FieldType model_table_field = {read_model_table, NULL, "a table's name, or false"};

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
    [OPTION_MISSING_VALUES] = {"missing_values", &missing_values_field, AT(missing_values), NULL,
                               "more cells that mean missing, such as \"?\" and -999"},
    [OPTION_SEED] = {"seed", &integer_field, AT(request.seed), NULL,
                     "for random choices; 0 by default"},
    [OPTION_DECIMAL] = {"decimal", &choice_field, AT(source.cells.decimal), &decimal_choices,
                        "the decimal mark in text; by default the cells show it"},
    [OPTION_VECTOR] = {"vector", &choice_field, AT(source.cells.vector), &vector_choices,
                       "the elements of BLOBs"},
    [OPTION_LAYOUT] = {"layout", &choice_field, AT(source.layout), &layout_choices,
                       "long is one row per id, feature name and value"},
    [OPTION_EXCLUDE] = {"exclude", &names_field, AT(source.choice.excluded), NULL,
                        "columns that are not features"},
    [OPTION_CHECKS] = {"checks", &flag_field, AT(source.checks), NULL,
                       "false lets a key, a row of totals or a matrix of distances pass as data"},
    [OPTION_TOO_FEW] = {"too_few", &choice_field, AT(request.too_few), &too_few_choices,
                        "with fewer distinct rows than k, skip gives NULL and reduce lowers k"},
    [OPTION_INIT] = {"init", &start_field, AT(request.start), &seeding_choices,
                     "where k-means starts; selects the textbook algorithm"},
    [OPTION_RESTARTS] =
        {"restarts", &positive_field, AT(request.restarts), NULL,
         "k-means keeps the best of this many runs; selects the textbook algorithm"},
    [OPTION_MAX_ITER] = {"max_iter", &count_field, AT(request.max_iter), NULL,
                         "the most iterations of k-means or of a mixture's EM; 1000 by default"},
    [OPTION_TOL] =
        {"tol", &amount_field, AT(request.tol), NULL,
         "k-means stops at a smaller relative gain; 0, the default, runs until no row moves"},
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
                             "where a mixture starts; selects plain EM"},
    [OPTION_MIXTURE_RESTARTS] = {"restarts", &positive_field, AT(request.restarts), NULL,
                                 "the number of a mixture's starts"},
    [OPTION_MIXTURE_TOL] =
        {"tol", &amount_field, AT(request.tol), NULL,
         "a mixture stops at a smaller gain in log-likelihood per row; 1e-9 by default, "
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
                                "k-medoids and dynamic clouds keep the best of this many runs"},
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
    [OPTION_MODEL_TABLE] = {"model_table", &model_table_field, AT(save.model_table), NULL,
                            "a table that gets the model too; false leaves no record of the save"},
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
