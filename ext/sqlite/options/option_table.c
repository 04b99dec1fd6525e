#include "sqlite/options/option_table.h"

static char *const rule_names[] = {"elbow", "jump", "explained", "cs", "silhouette", "bic"};
static char *const missing_names[] = {"skip", "error", "mean"};
static char *const normalize_names[] = {"none", "mean", "max", "zscore"};
static char *const scale_names[] = {"none", "zscore", "range", "robust"};
static char *const decimal_names[] = {NULL, ".", ","};
static char *const vector_names[] = {"float32", "float64", "int8"};
static char *const layout_names[] = {"wide", "long"};
static char *const too_few_names[] = {"error", "skip", "reduce"};
static char *const format_names[] = {"text", "svg"};
static char *const axis_names[] = {"height", "inertia_gain", "within"};

const Choices rule_choices = CHOICES(rule_names);
const Choices missing_choices = CHOICES(missing_names);
const Choices normalize_choices = CHOICES(normalize_names);
const Choices scale_choices = CHOICES(scale_names);
const Choices decimal_choices = CHOICES(decimal_names);
const Choices vector_choices = CHOICES(vector_names);
static const Choices layout_choices = CHOICES(layout_names);
static const Choices too_few_choices = CHOICES(too_few_names);
static const Choices format_choices = CHOICES(format_names);
static const Choices axis_choices = CHOICES(axis_names);

bool is_auto(Value value) {
  return value.type == SQLITE_TEXT && sqlite3_stricmp(value.bytes, "auto") == 0;
}

static bool read_k(Call *call, const Field *field, Value value, void *target) {
  return is_auto(value) || positive_field.read(call, field, value, target);
}

static const FieldType k_field = {read_k, NULL,
                                  .accepts = "a whole number from 1, or for a mixture \"auto\""};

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
                                        .accepts = "an array of up to 1000 texts and numbers"};

/* JSON's true and false come as 1 and 0, so that a table may be called "false". */
static bool read_model_table(Call *call, const Field *field, Value value, void *target) {
  ModelTable *table = target;
  if (value.type != SQLITE_INTEGER) return text_field.read(call, field, value, &table->name);
  table->is_off = value.integer == 0;
  return value.integer == 0 || value.integer == 1;
}

const FieldType model_table_field = {read_model_table, NULL, .accepts = "a table's name, or false"};

#define AT(member) offsetof(Options, member)

const Field option_fields[OPTION_COUNT] = {
    [OPTION_K] = {"k", &k_field, AT(request.k), NULL, "the number of clusters"},
    [OPTION_NAMES] = {"names", &names_field, AT(names), NULL,
                      "what the arguments are called; x1, x2, ... by default"},
    [OPTION_NORMALIZE] = {"normalize", &choice_field, AT(space.normalize), &normalize_choices,
                          "applied to each row, before scaling"},
    [OPTION_SCALE] = {"scale", &choice_field, AT(space.scale), &scale_choices,
                      "applied to each feature"},
    [OPTION_METRIC] = {"metric", &metric_field, AT(space.metric), NULL, "how distance is measured"},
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
    [OPTION_K_MIN] = {"k_min", &positive_field, AT(request.k_min), NULL,
                      "the least k to try; 1 by default"},
    [OPTION_K_MAX] = {"k_max", &positive_field, AT(request.k_max), NULL,
                      "the greatest k to try; 9 by default, or 10 in choose_k"},
    [OPTION_REPLICATES] = {"replicates", &positive_field, AT(replicates), NULL,
                           "of the bootstrap; 199 by default"},
    [OPTION_LEVEL] = {"level", &amount_field, AT(level), NULL,
                      "a greater p ends the tests; below 1, and 0.05 by default"},
    [OPTION_CATEGORICAL] = {"categorical", &names_field, AT(source.categorical), NULL,
                            "under gower, columns that are categories even if they hold numbers"},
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
