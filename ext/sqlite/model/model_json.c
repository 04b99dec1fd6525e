#include "sqlite/model/model_json.h"

#include "core/methods/predict.h"
#include "sqlite/model/model_rows.h"
#include "sqlite/options/option_table.h"

enum { NEWEST_FORMAT = 2 };

/* The members of the JSON object. */
typedef struct ModelRecord {
  StoredModel stored;
  size_t format;
  Names features;
  Matrix fill, offsets, spreads, cholesky, sizes;
  Matrix categorical;
  ModelRows centers;
  double total;
  FieldSet given, given_of_method;
} ModelRecord;

#define AT(member) offsetof(ModelRecord, member)
#define IN_MODEL(member) AT(stored.model.member)

/* A model is written in the oldest format that can hold it. In format 1, a member of one of the
 * later names is the user's own. */
static const char SINCE_FORMAT_2[] = "since format 2";

/* In the order of the text, before the method's own. Those without a note are required. */
static const Field model_fields[] = {
    {"format", &positive_field, AT(format), NULL, NULL},
    {"method", &method_field, IN_MODEL(method), NULL, NULL},
    {"k", &count_field, IN_MODEL(k), NULL, NULL},
    {"features", &names_field, AT(features), NULL, NULL},
    {"weight", &text_field, AT(stored.weight), NULL, "where rows had weights"},
    {"decimal", &choice_field, AT(stored.decimal), &decimal_choices, "where text showed one"},
    {"vector", &choice_field, AT(stored.vector), &vector_choices, NULL},
    {"vector_named", &true_field, AT(stored.vector_named), NULL, SINCE_FORMAT_2},
    {"missing_values", &missing_values_field, AT(stored.missing_values), NULL, SINCE_FORMAT_2},
    {"missing", &choice_field, IN_MODEL(space.rules.missing), &missing_choices, NULL},
    {"normalize", &choice_field, IN_MODEL(space.rules.normalize), &normalize_choices, NULL},
    {"scale", &choice_field, IN_MODEL(space.rules.scale), &scale_choices, NULL},
    {"metric", &metric_field, IN_MODEL(space.rules.metric), NULL, NULL},
    {"fill", &matrix_field, AT(fill), NULL, "where gaps are filled"},
    {"offsets", &matrix_field, AT(offsets), NULL, "where features are rescaled"},
    {"spreads", &matrix_field, AT(spreads), NULL, "where features are rescaled"},
    {"cholesky", &matrix_field, AT(cholesky), NULL, "under mahalanobis"},
    {"categorical", &matrix_field, AT(categorical), NULL, "under gower"},
    {"centers", &model_rows_field, AT(centers), NULL, "where the method has any"},
    {"sizes", &matrix_field, AT(sizes), NULL, "where there are clusters"},
    {"total", &amount_field, AT(total), NULL, "null under gower"},
    {"within", &amount_field, IN_MODEL(within), NULL, "null under gower"},
    {"between", &amount_field, IN_MODEL(between), NULL, "null under gower"},
    {"rows", &count_field, IN_MODEL(rows), NULL, NULL},
    {"skipped", &count_field, IN_MODEL(skipped), NULL, NULL},
    {"iterations", &count_field, IN_MODEL(iterations), NULL, NULL},
    {"converged", &flag_field, IN_MODEL(converged), NULL, NULL},
};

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
      .centers = {{model->k ? model->centers : NULL, model->k, features},
                  stored->categories,
                  space->categorical,
                  NULL},
      .sizes = {model->k ? model->sizes : NULL, model->k, 0},
      .total = model->within + model->between};
}

static Matrix categorical_as_numbers(Run *run, const Space *space) {
  double *flags = metric_has(space->rules.metric, METRIC_IS_MIXED)
                      ? RUN_NEW(run, double, space->features)
                      : NULL;
  for (size_t f = 0; flags && f < space->features; f++)
    flags[f] = space->categorical && space->categorical[f];
  return (Matrix){flags, space->features, 0};
}

static Matrix *own_matrix(const Model *model, const Property *member) {
  return (Matrix *)((char *)model->own + member->offset);
}

static void write_own_member(JsonWriter *writer, const StoredModel *stored,
                             const Property *member) {
  const Model *model = &stored->model;
  Field field = field_of_property(member);
  if (member->type == PROPERTY_ROWS)
    model_rows_field.write(writer, &field,
                           &(ModelRows){*own_matrix(model, member), stored->categories,
                                        model->space.categorical, NULL});
  else
    field_write(writer, &field, model->own);
}

char *model_write(Call *call, const StoredModel *stored) {
  const Properties *members = &stored->model.method->members;
  ModelRecord record = record_of(stored);
  record.categorical = categorical_as_numbers(&call->run, &stored->model.space);
  JsonWriter writer = json_writer(call);
  sqlite3_str_appendchar(writer.text, 1, '{');
  for (size_t i = 0; i < COUNT_OF(model_fields); i++)
    field_write(&writer, &model_fields[i], &record);
  for (size_t i = 0; i < members->count; i++) write_own_member(&writer, stored, &members->items[i]);
  sqlite3_str_appendchar(writer.text, 1, '}');
  return json_finish(&writer);
}

static bool note_member(Run *run, FieldSet *given, size_t index, const char *name) {
  if (*given & FIELD_BIT(index)) return run_fail(run, DAMAGED "it has \"%s\" twice" REFIT, name);
  *given |= FIELD_BIT(index);
  return true;
}

/* The format is checked as soon as it is met, since a later one may change any other member.
 * Members that users have added are passed over. */
static bool take_model_member(Call *call, const JsonItem *item, void *context) {
  ModelRecord *record = context;
  size_t index = find_field(model_fields, COUNT_OF(model_fields), ALL_FIELDS, json_key(call, item));
  if (index == NO_NAME || item->value.type == SQLITE_NULL ||
      (record->format == 1 && model_fields[index].help == SINCE_FORMAT_2))
    return true;
  if (!note_member(&call->run, &record->given, index, model_fields[index].name) ||
      !field_read(call, &model_fields[index], DAMAGED, item->value, record))
    return false;
  return record->format <= NEWEST_FORMAT ||
         run_fail(&call->run,
                  "the model has format %zu, but this version reads formats up to %d; upgrade "
                  "sqlite-clustering",
                  record->format, NEWEST_FORMAT);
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

static double *checked_rows(Run *run, const char *name, const ModelRows *rows, bool needed,
                            size_t count, const Space *space) {
  double *values = model_checked_array(run, name, &rows->matrix, needed, count, space->features);
  if (run_ok(run) && !model_rows_fit(rows, space))
    run_fail(run,
             DAMAGED "\"%s\" must be words in categorical features and numbers in the others" REFIT,
             name);
  return values;
}

static bool *categorical_flags(Run *run, const ModelRecord *record, const Space *space) {
  const double *flags =
      model_checked_array(run, "categorical", &record->categorical,
                          metric_has(space->rules.metric, METRIC_IS_MIXED), space->features, 1);
  bool *categorical = flags ? RUN_NEW(run, bool, space->features) : NULL;
  for (size_t f = 0; categorical && f < space->features; f++) categorical[f] = flags[f] != 0;
  return categorical;
}

static bool assemble_model(Run *run, const ModelRecord *record, Model *model) {
  Space *space = &model->space;
  size_t features = space->features = record->features.count;
  bool rescales = space_rescales(&space->rules);
  bool has_centers = !model->method->has_no_centers && model->k > 0;
  if (model->k == 0 && !model->method->takes_no_k)
    return run_fail(run, DAMAGED "it has no clusters" REFIT);
  if (!method_takes(model->method, space->rules.metric) ||
      !method_has_model(model->method, space->rules.metric))
    return run_fail(run, DAMAGED "its method cannot use its metric" REFIT);
  model->names = record->features.items;
  space->categorical = categorical_flags(run, record, space);
  model->centers = checked_rows(run, "centers", &record->centers, has_centers, model->k, space);
  model->sizes = model_checked_array(run, "sizes", &record->sizes, model->k > 0, model->k, 1);
  space->fill = model_checked_array(run, "fill", &record->fill,
                                    space->rules.missing == MISSING_MEAN, features, 1);
  space->offsets = model_checked_array(run, "offsets", &record->offsets, rescales, features, 1);
  space->spreads = model_checked_array(run, "spreads", &record->spreads, rescales, features, 1);
  space->cholesky =
      model_checked_array(run, "cholesky", &record->cholesky,
                          metric_has(space->rules.metric, METRIC_WHITENS), features, features);
  return run_ok(run) && check_signs(run, model);
}

static bool take_own_member(Call *call, const JsonItem *item, void *context) {
  ModelRecord *record = context;
  Model *model = &record->stored.model;
  size_t index = find_property(&model->method->members, json_key(call, item));
  if (index == NO_NAME || item->value.type == SQLITE_NULL) return true;
  const Property *member = &model->method->members.items[index];
  Field field = field_of_property(member);
  if (!note_member(&call->run, &record->given_of_method, index, field.name)) return false;
  if (member->type != PROPERTY_ROWS)
    return field_read(call, &field, DAMAGED, item->value, model->own);
  ModelRows rows = {.categories = record->centers.categories};
  if (!field_read(call, &(Field){field.name, .type = &model_rows_field}, DAMAGED, item->value,
                  &rows))
    return false;
  *own_matrix(model, member) = rows.matrix;
  checked_rows(&call->run, field.name, &rows, true, rows.matrix.rows, &model->space);
  return run_ok(&call->run);
}

/* They take a second pass, as the method may be named after them. */
static bool read_own_members(Call *call, Value text, ModelRecord *record) {
  Model *model = &record->stored.model;
  const Properties *members = &model->method->members;
  if (members->count == 0) return true;
  model->own = run_alloc_zeroed(&call->run, 1, members->size);
  if (!model->own || !json_visit(call, text, '{', take_own_member, record)) return false;
  for (size_t i = 0; i < members->count; i++)
    if (!members->items[i].note && !(record->given_of_method & FIELD_BIT(i)))
      return run_fail(&call->run, DAMAGED "it has no \"%s\"" REFIT, members->items[i].name);
  return true;
}

bool model_read(Call *call, Value text, StoredModel *stored) {
  Run *run = &call->run;
  Categories *categories = RUN_ZEROED(run, Categories, 1);
  ModelRecord record = {.centers.categories = categories};
  if (!categories) return false;
  if (!json_visit(call, text, '{', take_model_member, &record))
    return run_fail(run, "%s is not a model, which is a JSON object" REFIT, value_quote(text).text);
  for (size_t i = 0; i < COUNT_OF(model_fields); i++)
    if (!model_fields[i].help && !(record.given & FIELD_BIT(i)))
      return run_fail(run, DAMAGED "it has no \"%s\"" REFIT, model_fields[i].name);
  if (!assemble_model(run, &record, &record.stored.model) || !read_own_members(call, text, &record))
    return false;
  *stored = record.stored;
  if (metric_has(stored->model.space.rules.metric, METRIC_IS_MIXED))
    stored->categories = categories;
  if (record.format == 1) {
    stored->vector_named = false;
    stored->missing_values = (MissingValues){0};
  }
  Model *model = &stored->model;
  stored->has_extremes =
      model->centers && are_extreme(model->centers, model->k * model->space.features);
  return model_prepare(run, model);
}
