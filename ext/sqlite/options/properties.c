#include "sqlite/options/properties.h"

static const char *method_name_at(size_t index) {
  return method_at(index) ? method_at(index)->name : NULL;
}

static const char *metric_name_at(size_t index) {
  return metric_at(index) ? metric_at(index)->name : NULL;
}

/* Past the last choice if the value names none. */
static size_t index_of_choice(const Field *field, Value value) {
  size_t index = 0;
  while (field->type->choice_at(index) &&
         (value.type != SQLITE_TEXT ||
          sqlite3_stricmp(field->type->choice_at(index), value.bytes) != 0))
    index++;
  return index;
}

static bool read_method(Call *call, const Field *field, Value value, void *target) {
  (void)call;
  const Method *method = method_at(index_of_choice(field, value));
  if (method) *(const Method **)target = method;
  return method != NULL;
}

static bool read_metric(Call *call, const Field *field, Value value, void *target) {
  (void)call;
  const Metric *metric = metric_at(index_of_choice(field, value));
  if (metric) *(const Metric **)target = metric;
  return metric != NULL;
}

static void write_method(JsonWriter *writer, const Field *field, const void *source) {
  text_field.write(writer, field, (const void *)&(*(const Method *const *)source)->name);
}

static void write_metric(JsonWriter *writer, const Field *field, const void *source) {
  text_field.write(writer, field, (const void *)&(*(const Metric *const *)source)->name);
}

const FieldType method_field = {read_method, write_method, "", method_name_at};
const FieldType metric_field = {read_metric, write_metric, "", metric_name_at};

Choices metrics_with(unsigned traits, char *names[MOST_METRICS]) {
  size_t count = 0;
  for (size_t i = 0; metric_at(i) && count < MOST_METRICS; i++)
    if (metric_has(metric_at(i), traits)) names[count++] = (char *)metric_at(i)->name;
  return (Choices){names, count};
}

typedef struct ChoiceSet {
  const Field *field;
  unsigned *bits;
} ChoiceSet;

static bool add_choice(Call *call, const JsonItem *item, void *context) {
  const ChoiceSet *set = context;
  unsigned choice = 0;
  if (!choice_field.read(call, set->field, item->value, &choice)) return false;
  *set->bits |= 1U << choice;
  return true;
}

static bool read_choice_set(Call *call, const Field *field, Value value, void *target) {
  ChoiceSet set = {field, target};
  return add_choice(call, &(JsonItem){.value = value}, &set) ||
         (json_visit(call, value, '[', add_choice, &set) && *set.bits);
}

static bool read_start(Call *call, const Field *field, Value value, void *target) {
  Start *start = target;
  start->chosen = true;
  return choice_field.read(call, field, value, &start->rule) ||
         matrix_field.read(call, field, value, &start->centers);
}

/* Any other name is that of a column. */
static bool read_start_or_labels(Call *call, const Field *field, Value value, void *target) {
  return read_start(call, field, value, target) ||
         (!json_opens_with(value, '[') &&
          text_field.read(call, field, value, (void *)&((Start *)target)->labels));
}

static const FieldType choice_set_field = {read_choice_set, .accepts = ", or an array of them"};
static const FieldType start_field = {read_start,
                                      .accepts = ", or an array of centres such as [[1,2],[3,4]]"};
static const FieldType start_or_labels_field = {
    read_start_or_labels, .accepts = ", an array of centres, or a column of starting labels"};

Field field_of_property(const Property *property) {
  static const FieldType *const types[] = {
      [PROPERTY_CHOICE] = &choice_field,   [PROPERTY_CHOICE_SET] = &choice_set_field,
      [PROPERTY_COUNT] = &count_field,     [PROPERTY_POSITIVE] = &positive_field,
      [PROPERTY_AMOUNT] = &amount_field,   [PROPERTY_REAL] = &real_field,
      [PROPERTY_FLAG] = &flag_field,       [PROPERTY_MATRIX] = &matrix_field,
      [PROPERTY_SQUARES] = &squares_field, [PROPERTY_ROWS] = &matrix_field,
      [PROPERTY_START] = &start_field,     [PROPERTY_START_OR_LABELS] = &start_or_labels_field};
  return (Field){property->name, types[property->type], property->offset, property->choices,
                 property->note};
}

size_t find_property(const Properties *properties, const char *name) {
  for (size_t i = 0; i < properties->count; i++)
    if (sqlite3_stricmp(properties->items[i].name, name) == 0) return i;
  return NO_NAME;
}

const Output *extra_at(const Method *method, size_t index) {
  static const Output distance = {"distance", OUTPUT_REAL};
  if (index == 0) return &distance;
  return index <= method->output_count ? &method->outputs[index - 1] : NULL;
}

size_t find_extra(const Method *method, const char *name) {
  for (size_t i = 0; extra_at(method, i); i++)
    if (sqlite3_stricmp(extra_at(method, i)->name, name) == 0) return i;
  return NO_NAME;
}
