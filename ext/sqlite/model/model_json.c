#include "sqlite/model/model_json.h"

#include "core/base/linalg.h"
#include "sqlite/model/model_rows.h"
#include "sqlite/options/options.h"

#include <string.h>

enum { NEWEST_FORMAT = 2, MOST_SQUARE_FEATURES = 100 };
#define DAMAGED "the model is damaged: "
#define REFIT "; use the whole text that the fit returned"

/* The members of the JSON object. */
typedef struct ModelRecord {
  StoredModel stored;
  size_t format;
  Names features;
  Matrix fill, offsets, spreads, cholesky, sizes;
  Matrix categorical, kernel_sizes, kernel_weights;
  ModelRows centers, representatives;
  Matrix weights, covariances, variances;
  size_t parameters;
  double total;
  FieldSet given;
} ModelRecord;

#define AT(member) offsetof(ModelRecord, member)
#define IN_MODEL(member) AT(stored.model.member)

/* A model is written in the oldest format that can hold it. In format 1, a member of one of the
 * later names is the user's own. */
static const char SINCE_FORMAT_2[] = "since format 2";

/* In the order of the text. Those without a note are required. */
static const Field model_fields[] = {
    {"format", &positive_field, AT(format), NULL, NULL},
    {"method", &choice_field, IN_MODEL(method), &method_choices, NULL},
    {"k", &positive_field, IN_MODEL(k), NULL, NULL},
    {"features", &names_field, AT(features), NULL, NULL},
    {"weight", &text_field, AT(stored.weight), NULL, "where rows had weights"},
    {"decimal", &choice_field, AT(stored.decimal), &decimal_choices, "where text showed one"},
    {"vector", &choice_field, AT(stored.vector), &vector_choices, NULL},
    {"vector_named", &true_field, AT(stored.vector_named), NULL, SINCE_FORMAT_2},
    {"missing_values", &missing_values_field, AT(stored.missing_values), NULL, SINCE_FORMAT_2},
    {"missing", &choice_field, IN_MODEL(space.rules.missing), &missing_choices, NULL},
    {"normalize", &choice_field, IN_MODEL(space.rules.normalize), &normalize_choices, NULL},
    {"scale", &choice_field, IN_MODEL(space.rules.scale), &scale_choices, NULL},
    {"metric", &choice_field, IN_MODEL(space.rules.metric), &metric_choices, NULL},
    {"fill", &matrix_field, AT(fill), NULL, "where gaps are filled"},
    {"offsets", &matrix_field, AT(offsets), NULL, "where features are rescaled"},
    {"spreads", &matrix_field, AT(spreads), NULL, "where features are rescaled"},
    {"cholesky", &matrix_field, AT(cholesky), NULL, "under mahalanobis"},
    {"categorical", &matrix_field, AT(categorical), NULL, "under gower"},
    {"centers", &model_rows_field, AT(centers), NULL, NULL},
    {"sizes", &matrix_field, AT(sizes), NULL, NULL},
    {"representatives", &model_rows_field, AT(representatives), NULL, "of dynamic clouds"},
    {"kernel_sizes", &matrix_field, AT(kernel_sizes), NULL, "of dynamic clouds"},
    {"kernel_weights", &matrix_field, AT(kernel_weights), NULL, "of dynamic clouds"},
    {"total", &amount_field, AT(total), NULL, "null under gower"},
    {"within", &amount_field, IN_MODEL(within), NULL, "null under gower"},
    {"between", &amount_field, IN_MODEL(between), NULL, "null under gower"},
    {"rows", &count_field, IN_MODEL(rows), NULL, NULL},
    {"skipped", &count_field, IN_MODEL(skipped), NULL, NULL},
    {"preclusters", &positive_field, IN_MODEL(preclusters), NULL, "after two stages"},
    {"sampled", &positive_field, IN_MODEL(sampled), NULL, "where only samples were searched"},
    {"iterations", &count_field, IN_MODEL(iterations), NULL, NULL},
    {"converged", &flag_field, IN_MODEL(converged), NULL, NULL},
    {"covariance", &choice_field, IN_MODEL(mixture.covariance), &covariance_choices, NULL},
    {"weights", &matrix_field, AT(weights), NULL, NULL},
    {"covariances", &squares_field, AT(covariances), NULL, "unless there are variances"},
    {"variances", &matrix_field, AT(variances), NULL, "for diagonal models with many features"},
    {"loglik", &real_field, IN_MODEL(mixture.loglik), NULL, NULL},
    {"parameters", &count_field, AT(parameters), NULL, NULL},
    {"aic", &real_field, IN_MODEL(mixture.criteria[CRITERION_AIC]), NULL, NULL},
    {"bic", &real_field, IN_MODEL(mixture.criteria[CRITERION_BIC]), NULL, NULL},
    {"icl", &real_field, IN_MODEL(mixture.criteria[CRITERION_ICL]), NULL, NULL},
    {"degenerate", &flag_field, IN_MODEL(mixture.degenerate), NULL, NULL},
};

/* Only mixtures have the last fields. */
static size_t field_count(Method method) {
  return method == METHOD_GMM
             ? COUNT_OF(model_fields)
             : find_field(model_fields, COUNT_OF(model_fields), ALL_FIELDS, "covariance");
}

static void record_mixture(Run *run, const Mixture *mixture, ModelRecord *record) {
  size_t features = mixture->features;
  record->weights = (Matrix){mixture->weights, mixture->k, 0};
  record->parameters = count_parameters(mixture->covariance, mixture->k, features);
  Matrix own = {mixture->covariances, mixture->k, covariance_size(mixture)};
  if (!is_diagonal(mixture->covariance)) {
    record->covariances = own;
  } else if (features > MOST_SQUARE_FEATURES) {
    record->variances = own;
  } else {
    double *squares = run_alloc_zeroed(run, mixture->k, features * features * sizeof(double));
    for (size_t i = 0; squares && i < mixture->k * features; i++)
      squares[i * features + i % features] = own.values[i];
    record->covariances = (Matrix){squares, mixture->k, features * features};
  }
}

/* No columns mark a flat array. */
static ModelRecord record_of(const StoredModel *stored) {
  const Model *model = &stored->model;
  const Space *space = &model->space;
  size_t features = space->features;
  return (ModelRecord){
      .stored = *stored,
      .format = stored->vector_named || has_missing_values(&stored->missing_values) ? 2 : 1,
      .features = {model->names, features},
      .fill = {space->fill, features, 0},
      .offsets = {space->offsets, features, 0},
      .spreads = {space->spreads, features, 0},
      .cholesky = {space->cholesky, features, features},
      .centers = {{model->centers, model->k, features},
                  stored->categories,
                  space->categorical,
                  NULL},
      .representatives = {{model->kernel_rows, model->kernels.count, features},
                          stored->categories,
                          space->categorical,
                          NULL},
      .kernel_weights = {model->kernels.weights, model->kernels.count, 0},
      .sizes = {model->sizes, model->k, 0},
      .total = model->within + model->between};
}

static void record_lists(Run *run, const Model *model, ModelRecord *record) {
  const Space *space = &model->space;
  if (space->rules.metric == METRIC_GOWER)
    record->categorical = (Matrix){RUN_NEW(run, double, space->features), space->features, 0};
  if (model->kernel_rows)
    record->kernel_sizes = (Matrix){RUN_NEW(run, double, model->k), model->k, 0};
  for (size_t f = 0; record->categorical.values && f < space->features; f++)
    record->categorical.values[f] = space->categorical && space->categorical[f];
  for (size_t j = 0; record->kernel_sizes.values && j < model->k; j++)
    record->kernel_sizes.values[j] = model->kernels.starts[j + 1] - model->kernels.starts[j];
}

char *model_write(Call *call, const StoredModel *stored) {
  ModelRecord record = record_of(stored);
  record_lists(&call->run, &stored->model, &record);
  if (stored->model.method == METHOD_GMM)
    record_mixture(&call->run, &stored->model.mixture, &record);
  JsonWriter writer = json_writer(call);
  sqlite3_str_appendchar(writer.text, 1, '{');
  for (size_t i = 0, count = field_count(stored->model.method); i < count; i++)
    field_write(&writer, &model_fields[i], &record);
  sqlite3_str_appendchar(writer.text, 1, '}');
  return json_finish(&writer);
}

/* The format is checked as soon as it is met, since a later one may change any other member.
 * Members that users have added are passed over. */
static bool take_model_member(Call *call, const JsonItem *item, void *context) {
  ModelRecord *record = context;
  size_t index = find_field(model_fields, COUNT_OF(model_fields), ALL_FIELDS, json_key(call, item));
  if (index == NO_NAME || item->value.type == SQLITE_NULL ||
      (record->format == 1 && model_fields[index].help == SINCE_FORMAT_2))
    return true;
  if (record->given & FIELD_BIT(index))
    return run_fail(&call->run, DAMAGED "it has \"%s\" twice" REFIT, model_fields[index].name);
  record->given |= FIELD_BIT(index);
  if (!field_read(call, &model_fields[index], DAMAGED, item->value, record)) return false;
  return record->format <= NEWEST_FORMAT ||
         run_fail(&call->run,
                  "the model has format %zu, but this version reads formats up to %d; upgrade "
                  "sqlite-clustering",
                  record->format, NEWEST_FORMAT);
}

static double *checked_array(Run *run, const char *name, const Matrix *matrix, bool needed,
                             size_t rows, size_t columns) {
  bool squared = strstr(name, "variances") != NULL;
  double largest = squared ? 1e250 : 4 * LARGEST_VALUE;
  if (!needed && matrix->values)
    run_fail(run, DAMAGED "its options have no use for \"%s\"" REFIT, name);
  if (!needed) return NULL;
  if (matrix->rows != rows || matrix->columns != columns)
    run_fail(run, DAMAGED "\"%s\" must have %zu by %zu numbers, not %zu by %zu" REFIT, name, rows,
             columns, matrix->rows, matrix->columns);
  for (size_t i = 0; i < matrix->rows * matrix->columns; i++)
    if (fabs(matrix->values[i]) > largest && matrix->values[i] != MISSING)
      run_fail(run, DAMAGED "\"%s\" has a number beyond 1e100" REFIT, name);
  return matrix->values;
}

static bool check_signs(Run *run, const Model *model) {
  const Space *space = &model->space;
  for (size_t f = 0; f < space->features; f++) {
    if (space->spreads && space->spreads[f] < 0)
      return run_fail(run, DAMAGED "\"spreads\" has a negative number" REFIT);
    if (space->cholesky && space->cholesky[f * space->features + f] <= 0)
      return run_fail(run, DAMAGED "the diagonal of \"cholesky\" must be positive" REFIT);
  }
  for (size_t j = 0; j < model->k; j++)
    if (model->sizes[j] < 0) return run_fail(run, DAMAGED "\"sizes\" has a negative number" REFIT);
  return true;
}

/* Rounding may leave the covariance of a collapsed component barely indefinite, but no more. */
static bool check_covariance(Run *run, const Mixture *mixture, size_t component) {
  size_t features = mixture->features;
  size_t size = covariance_size(mixture);
  const double *covariance = mixture->covariances + component * size;
  bool valid = mixture->weights[component] > 0;
  for (size_t f = 0; f < features; f++)
    valid &= covariance[size == features ? f : f * (features + 1)] >= 1e-300;
  for (size_t i = 0; i < size && size > features; i++)
    valid &= fabs(covariance[i] - covariance[i % features * features + i / features]) <=
             1e-6 * sqrt(covariance[i / features * (features + 1)]) *
                 sqrt(covariance[i % features * (features + 1)]);
  double *factor =
      valid && size > features ? run_copy(run, covariance, size, sizeof(double)) : NULL;
  for (size_t f = 0; factor && f < features; f++) factor[f * (features + 1)] *= 1 + 1e-6;
  if (factor) valid = cholesky(run, factor, features) == features;
  run_free(run, factor);
  return valid ||
         run_fail(
             run,
             DAMAGED
             "component %zu must have a positive weight and a positive definite covariance" REFIT,
             component + 1);
}

static bool assemble_mixture(Run *run, const ModelRecord *record, Model *model) {
  Mixture *mixture = &model->mixture;
  size_t k = mixture->k = model->k;
  size_t features = mixture->features = model->space.features;
  bool diagonal = is_diagonal(mixture->covariance);
  bool short_form = diagonal && record->variances.values;
  double *variances = checked_array(run, "variances", &record->variances, short_form, k, features);
  double *squares =
      checked_array(run, "covariances", &record->covariances, !short_form, k, features * features);
  mixture->weights = checked_array(run, "weights", &record->weights, true, k, 1);
  mixture->covariances = short_form ? variances : squares;
  for (size_t i = 0; diagonal && squares && i < k * features && run_ok(run); i++)
    squares[i] = squares[i * features + i % features];
  double total = 0;
  for (size_t j = 0; j < k && run_ok(run) && check_covariance(run, mixture, j); j++)
    total += mixture->weights[j];
  return run_ok(run) &&
         (fabs(total - 1) < 0.01 || run_fail(run, DAMAGED "\"weights\" must add up to 1" REFIT));
}

static double *checked_rows(Run *run, const char *name, const ModelRows *rows, bool needed,
                            size_t count, const Space *space) {
  double *values = checked_array(run, name, &rows->matrix, needed, count, space->features);
  if (run_ok(run) && !model_rows_fit(rows, space))
    run_fail(run,
             DAMAGED "\"%s\" must be words in categorical features and numbers in the others" REFIT,
             name);
  return values;
}

static bool *categorical_flags(Run *run, const ModelRecord *record, const Space *space) {
  const double *flags = checked_array(run, "categorical", &record->categorical,
                                      space->rules.metric == METRIC_GOWER, space->features, 1);
  bool *categorical = flags ? RUN_NEW(run, bool, space->features) : NULL;
  for (size_t f = 0; categorical && f < space->features; f++) categorical[f] = flags[f] != 0;
  return categorical;
}

static void assemble_kernels(Run *run, const ModelRecord *record, Model *model) {
  bool needed = model->method == METHOD_DYNAMIC_CLOUDS;
  size_t count = needed ? larger_size(record->representatives.matrix.rows, 1) : 0;
  const double *sizes =
      checked_array(run, "kernel_sizes", &record->kernel_sizes, needed, model->k, 1);
  double *weights = checked_array(run, "kernel_weights", &record->kernel_weights, needed, count, 1);
  model->kernel_rows =
      checked_rows(run, "representatives", &record->representatives, needed, count, &model->space);
  uint32_t *starts = needed ? RUN_ZEROED(run, uint32_t, model->k + 1) : NULL;
  if (!starts || !sizes || !weights) return;
  bool valid = true;
  for (size_t j = 0; j < model->k && valid; j++) {
    valid = sizes[j] >= 1 && sizes[j] <= (double)(count - starts[j]);
    if (valid) starts[j + 1] = starts[j] + (uint32_t)sizes[j];
  }
  for (size_t i = 0; i < count; i++) valid &= weights[i] > 0;
  if (!valid || starts[model->k] != count)
    run_fail(run, DAMAGED "its kernels' sizes and weights do not fit \"representatives\"" REFIT);
  model->kernels = (Representatives){model->k, count, starts, NULL, weights};
}

static bool assemble_model(Run *run, const ModelRecord *record, Model *model) {
  Space *space = &model->space;
  size_t features = space->features = record->features.count;
  bool rescales = space_rescales(&space->rules);
  if (!method_takes(model->method, space->rules.metric) ||
      space->rules.metric == METRIC_PRECOMPUTED)
    return run_fail(run, DAMAGED "its method cannot use its metric" REFIT);
  model->names = record->features.items;
  space->categorical = categorical_flags(run, record, space);
  model->centers = checked_rows(run, "centers", &record->centers, true, model->k, space);
  assemble_kernels(run, record, model);
  model->sizes = checked_array(run, "sizes", &record->sizes, true, model->k, 1);
  space->fill =
      checked_array(run, "fill", &record->fill, space->rules.missing == MISSING_MEAN, features, 1);
  space->offsets = checked_array(run, "offsets", &record->offsets, rescales, features, 1);
  space->spreads = checked_array(run, "spreads", &record->spreads, rescales, features, 1);
  space->cholesky = checked_array(run, "cholesky", &record->cholesky,
                                  space->rules.metric == METRIC_MAHALANOBIS, features, features);
  if (model->method == METHOD_GMM && run_ok(run)) assemble_mixture(run, record, model);
  return run_ok(run) && check_signs(run, model) && model_prepare(run, model);
}

bool model_read(Call *call, Value text, StoredModel *stored) {
  Run *run = &call->run;
  Categories *categories = RUN_ZEROED(run, Categories, 1);
  ModelRecord record = {.centers.categories = categories, .representatives.categories = categories};
  if (!categories) return false;
  if (!json_visit(call, text, '{', take_model_member, &record))
    return run_fail(run, "%s is not a model, which is a JSON object" REFIT, value_quote(text).text);
  for (size_t i = 0, count = field_count(record.stored.model.method); i < count; i++)
    if (!model_fields[i].help && !(record.given & FIELD_BIT(i)))
      return run_fail(run, DAMAGED "it has no \"%s\"" REFIT, model_fields[i].name);
  *stored = record.stored;
  if (stored->model.space.rules.metric == METRIC_GOWER) stored->categories = categories;
  if (record.format == 1) {
    stored->vector_named = false;
    stored->missing_values = (MissingValues){0};
  }
  if (!assemble_model(run, &record, &stored->model)) return false;
  stored->has_extremes =
      are_extreme(stored->model.centers, stored->model.k * stored->model.space.features);
  return true;
}
