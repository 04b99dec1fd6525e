#include "sqlite/model_json.h"

#include "sqlite/options.h"

enum { MODEL_FORMAT = 1 };
#define DAMAGED "the model is damaged: "
#define REFIT "; use the whole text that cluster_model or kmeans_fit returned"

/* The members of the JSON object. */
typedef struct ModelRecord {
  StoredModel stored;
  size_t format;
  Names features;
  Matrix fill, offsets, spreads, cholesky, centers, sizes;
  double total;
  FieldSet given;
} ModelRecord;

#define AT(member) offsetof(ModelRecord, member)
#define IN_MODEL(member) AT(stored.model.member)

/* In the order of the text. Those without a note are required. */
static const Field model_fields[] = {
    {"format", &positive_field, AT(format), NULL, NULL},
    {"method", &choice_field, IN_MODEL(method), &method_choices, NULL},
    {"k", &positive_field, IN_MODEL(k), NULL, NULL},
    {"features", &names_field, AT(features), NULL, NULL},
    {"weight", &text_field, AT(stored.weight), NULL, "where rows had weights"},
    {"decimal", &choice_field, AT(stored.decimal), &decimal_choices, "where text showed one"},
    {"vector", &choice_field, AT(stored.vector), &vector_choices, NULL},
    {"missing", &choice_field, IN_MODEL(space.rules.missing), &missing_choices, NULL},
    {"normalize", &choice_field, IN_MODEL(space.rules.normalize), &normalize_choices, NULL},
    {"scale", &choice_field, IN_MODEL(space.rules.scale), &scale_choices, NULL},
    {"metric", &choice_field, IN_MODEL(space.rules.metric), &metric_choices, NULL},
    {"fill", &matrix_field, AT(fill), NULL, "where gaps are filled"},
    {"offsets", &matrix_field, AT(offsets), NULL, "where features are rescaled"},
    {"spreads", &matrix_field, AT(spreads), NULL, "where features are rescaled"},
    {"cholesky", &matrix_field, AT(cholesky), NULL, "under mahalanobis"},
    {"centers", &matrix_field, AT(centers), NULL, NULL},
    {"sizes", &matrix_field, AT(sizes), NULL, NULL},
    {"total", &amount_field, AT(total), NULL, NULL},
    {"within", &amount_field, IN_MODEL(within), NULL, NULL},
    {"between", &amount_field, IN_MODEL(between), NULL, NULL},
    {"rows", &count_field, IN_MODEL(rows), NULL, NULL},
    {"skipped", &count_field, IN_MODEL(skipped), NULL, NULL},
    {"preclusters", &positive_field, IN_MODEL(preclusters), NULL, "after two stages"},
    {"iterations", &count_field, IN_MODEL(iterations), NULL, NULL},
    {"converged", &flag_field, IN_MODEL(converged), NULL, NULL},
};

/* No columns mark a flat array. */
static ModelRecord record_of(const StoredModel *stored) {
  const Model *model = &stored->model;
  const Space *space = &model->space;
  size_t features = space->features;
  return (ModelRecord){.stored = *stored,
                       .format = MODEL_FORMAT,
                       .features = {model->names, features},
                       .fill = {space->fill, features, 0},
                       .offsets = {space->offsets, features, 0},
                       .spreads = {space->spreads, features, 0},
                       .cholesky = {space->cholesky, features, features},
                       .centers = {model->centers, model->k, features},
                       .sizes = {model->sizes, model->k, 0},
                       .total = model->within + model->between};
}

char *model_write(Call *call, const StoredModel *stored) {
  ModelRecord record = record_of(stored);
  JsonWriter writer = json_writer(call);
  sqlite3_str_appendchar(writer.text, 1, '{');
  for (size_t i = 0; i < COUNT_OF(model_fields); i++)
    field_write(&writer, &model_fields[i], &record);
  sqlite3_str_appendchar(writer.text, 1, '}');
  return json_finish(&writer);
}

/* The format is checked as soon as it is met, since a later one may change any other member.
 * Members that users have added are passed over. */
static bool take_model_member(Call *call, const JsonItem *item, void *context) {
  ModelRecord *record = context;
  size_t index = find_field(model_fields, COUNT_OF(model_fields), json_key(call, item));
  if (index == NO_NAME || item->value.type == SQLITE_NULL) return true;
  if (record->given & FIELD_BIT(index))
    return run_fail(&call->run, DAMAGED "it has \"%s\" twice" REFIT, model_fields[index].name);
  record->given |= FIELD_BIT(index);
  if (!field_read(call, &model_fields[index], DAMAGED, item->value, record)) return false;
  return record->format <= MODEL_FORMAT ||
         run_fail(&call->run,
                  "the model has format %zu, but this version reads formats up to %d; upgrade "
                  "sqlite-clustering",
                  record->format, MODEL_FORMAT);
}

static double *checked_array(Run *run, const char *name, const Matrix *matrix, bool needed,
                             size_t rows, size_t columns) {
  if (!needed && matrix->values)
    run_fail(run, DAMAGED "its options have no use for \"%s\"" REFIT, name);
  if (!needed) return NULL;
  if (matrix->rows != rows || matrix->columns != columns)
    run_fail(run, DAMAGED "\"%s\" must have %zu by %zu numbers, not %zu by %zu" REFIT, name, rows,
             columns, matrix->rows, matrix->columns);
  for (size_t i = 0; i < matrix->rows * matrix->columns; i++)
    if (fabs(matrix->values[i]) > 4 * LARGEST_VALUE)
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

static bool assemble_model(Run *run, const ModelRecord *record, Model *model) {
  Space *space = &model->space;
  size_t features = space->features = record->features.count;
  bool rescales = space_rescales(&space->rules);
  if (!(method_metrics(model->method) >> space->rules.metric & 1) ||
      space->rules.metric == METRIC_PRECOMPUTED)
    return run_fail(run, DAMAGED "its method cannot use its metric" REFIT);
  model->names = record->features.items;
  model->centers = checked_array(run, "centers", &record->centers, true, model->k, features);
  model->sizes = checked_array(run, "sizes", &record->sizes, true, model->k, 1);
  space->fill =
      checked_array(run, "fill", &record->fill, space->rules.missing == MISSING_MEAN, features, 1);
  space->offsets = checked_array(run, "offsets", &record->offsets, rescales, features, 1);
  space->spreads = checked_array(run, "spreads", &record->spreads, rescales, features, 1);
  space->cholesky = checked_array(run, "cholesky", &record->cholesky,
                                  space->rules.metric == METRIC_MAHALANOBIS, features, features);
  return run_ok(run) && check_signs(run, model) && model_prepare(run, model);
}

bool model_read(Call *call, Value text, StoredModel *stored) {
  Run *run = &call->run;
  ModelRecord record = {0};
  if (!json_visit(call, text, '{', take_model_member, &record))
    return run_fail(run, "%s is not a model, which is a JSON object" REFIT, value_quote(text).text);
  for (size_t i = 0; i < COUNT_OF(model_fields); i++)
    if (!model_fields[i].help && !(record.given & FIELD_BIT(i)))
      return run_fail(run, DAMAGED "it has no \"%s\"" REFIT, model_fields[i].name);
  *stored = record.stored;
  return assemble_model(run, &record, &stored->model);
}
