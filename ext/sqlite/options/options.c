#include "sqlite/options/options.h"

#include <string.h>

enum { DEFAULT_REPLICATES = 199, MOST_OF_METHOD = 64 };

typedef struct OptionReader {
  Options *options;
  OptionSet accepted;
  void *settings;
} OptionReader;

static bool is_option_anywhere(const char *key) {
  for (size_t i = 0; method_at(i); i++)
    if (find_property(&method_at(i)->options, key) != NO_NAME) return true;
  return find_field(option_fields, OPTION_COUNT, ALL_FIELDS, key) != NO_NAME;
}

static bool refuse_option(Call *call, const char *key, const OptionSet *accepted) {
  char *names[OPTION_COUNT + MOST_OF_METHOD];
  size_t count = 0;
  for (size_t i = 0; i < OPTION_COUNT; i++)
    if (accepted->common & FIELD_BIT(i)) names[count++] = (char *)option_fields[i].name;
  for (size_t i = 0; i < MOST_OF_METHOD; i++)
    if (accepted->of_method & FIELD_BIT(i))
      names[count++] = (char *)accepted->method->options.items[i].name;
  return run_fail(&call->run,
                  is_option_anywhere(key)
                      ? "the option \"%.100s\" does not apply here; the options are %s"
                      : "unknown option \"%.100s\"; the options are %s",
                  key, list_names(names, count).text);
}

/* A null leaves the default, so that json_object('weight', NULL) does. */
static bool read_option(Call *call, const JsonItem *item, const Field *field, FieldSet bit,
                        FieldSet *given, void *record) {
  Value value = item->value;
  if (value.type == SQLITE_NULL) return true;
  if (*given & bit)
    return run_fail(&call->run, "the option \"%s\" is given twice; keep one", field->name);
  *given |= bit;
  if (json_is_boolean(item) && field->type != &flag_field && field->type != &model_table_field)
    value = value.integer ? value_of_text("true", 4) : value_of_text("false", 5);
  return field_read(call, field, "the option ", value, record);
}

static bool take_option(Call *call, const JsonItem *item, void *context) {
  const OptionReader *reader = context;
  const OptionSet *accepted = &reader->accepted;
  Options *options = reader->options;
  const char *key = json_key(call, item);
  size_t index = find_field(option_fields, OPTION_COUNT, accepted->common, key);
  if (index != NO_NAME)
    return read_option(call, item, &option_fields[index], FIELD_BIT(index), &options->given,
                       options);
  if (accepted->method) index = find_property(&accepted->method->options, key);
  if (index == NO_NAME || !(accepted->of_method & FIELD_BIT(index)))
    return refuse_option(call, key, accepted);
  const Property *property = &accepted->method->options.items[index];
  Field field = field_of_property(property);
  if (!read_option(call, item, &field, FIELD_BIT(index), &options->given_to_method,
                   reader->settings))
    return false;
  if (property->type == PROPERTY_START_OR_LABELS)
    options->source.columns.label = ((Start *)((char *)reader->settings + field.offset))->labels;
  return true;
}

static bool check_metric(Call *call, const Metric *metric, unsigned traits) {
  char *names[MOST_METRICS];
  return metric_has(metric, traits) ||
         run_fail(&call->run, "the metric \"%s\" does not apply here; the metrics are %s",
                  metric->name, list_names(names, metrics_with(traits, names).count).text);
}

/* Gower's distance does its own scaling, and given distances have no rows to work on. */
static bool check_against_metric(Call *call, const Options *options) {
  const Metric *metric = options->space.metric;
  FieldSet unusable = metric_has(metric, METRIC_IS_MIXED) ? 0 : OPTION(CATEGORICAL);
  if (!metric_has(metric, METRIC_HAS_MEANS))
    unusable |= OPTION(VECTOR) | (options->space.normalize ? OPTION(NORMALIZE) : 0) |
                (options->space.scale ? OPTION(SCALE) : 0) |
                (options->space.missing == MISSING_MEAN ? OPTION(MISSING) : 0);
  if (!metric_has(metric, METRIC_HAS_COORDINATES)) unusable |= OPTION(WEIGHT) | OPTION(LAYOUT);
  unusable &= options->given;
  return !unusable ||
         run_fail(&call->run,
                  "the option \"%s\" does not apply under the metric \"%s\"; leave it out",
                  option_fields[__builtin_ctzll(unusable)].name, metric->name);
}

static void *default_settings(Run *run, const Method *method) {
  return method->defaults ? run_copy(run, method->defaults, 1, method->options.size)
                          : run_alloc_zeroed(run, 1, method->options.size);
}

bool options_read(Call *call, sqlite3_value *text, OptionSet accepted, Options *options) {
  const Method *method = accepted.method;
  OptionReader reader = {options, accepted, method ? default_settings(&call->run, method) : NULL};
  *options =
      (Options){.request = {method, reader.settings, .k_min = 1},
                .space = {.metric = &euclidean_metric, .keeps_rows = method && method->keeps_rows},
                .source.checks = true,
                .threshold = 0.7,
                .replicates = DEFAULT_REPLICATES,
                .level = 0.05};
  Value value = value_of(call, text);
  if (!run_ok(&call->run)) return false;
  const char *json = json_text(&call->run, value, '{');
  if (json && strstr(json, "\\u0000"))
    return run_fail(&call->run, "the options must not hold the character \\u0000");
  if (!is_blank(value) && !json_visit(call, value, '{', take_option, &reader))
    return run_fail(
        &call->run,
        "the options must be one JSON object, such as '{\"missing\":\"skip\"}', or NULL; not %s",
        value_quote(value).text);
  options->source.cells.refuse_missing = options->space.missing == MISSING_ERROR;
  options->source.cells.trusts_vector = options->given & OPTION(VECTOR);
  if (has_missing_values(&options->missing_values))
    options->source.cells.missing_values = &options->missing_values;
  options->source.may_be_empty = options->request.too_few != TOO_FEW_ERROR;
  options->source.mixed = metric_has(options->space.metric, METRIC_IS_MIXED);
  if (!metric_has(options->space.metric, METRIC_HAS_COORDINATES))
    options->source.layout = LAYOUT_PAIRS;
  return check_metric(call, options->space.metric, accepted.metric_traits) &&
         check_against_metric(call, options) &&
         check_figure_width(&call->run, options->plot.format, options->plot.width) &&
         run_ok(&call->run);
}

bool options_gave(const Options *options, const char *name) {
  size_t index = find_property(&options->request.method->options, name);
  return index != NO_NAME && options->given_to_method & FIELD_BIT(index);
}

bool options_read_k(Call *call, sqlite3_value *k, Options *options) {
  Run *run = &call->run;
  const Method *method = options->request.method;
  if (method->takes_no_k)
    return (value_of(call, k).type == SQLITE_NULL && !(options->given & OPTION(K))) ||
           run_fail(run, "%s finds the number of clusters itself; make k NULL", method->name);
  if (!k && !(options->given & OPTION(K)))
    return run_fail(run, "the options must have k among them, as in '{\"k\":3}'");
  if (!k && options->request.k > 0) return true;
  Value value = k ? value_of(call, k) : value_of_text("auto", 4);
  if (is_auto(value) && method->chooses_k) return true;
  if (method->instead_of_k && options_gave(options, method->instead_of_k))
    return value.type == SQLITE_NULL ||
           run_fail(run, "give either k or the option \"%s\"; to use the option, make k NULL",
                    method->instead_of_k);
  if (method->instead_of_k && value.type == SQLITE_NULL)
    return run_fail(run, "k is NULL; give the number of clusters, or the option \"%s\"",
                    method->instead_of_k);
  return positive_field.read(call, NULL, value, &options->request.k) ||
         run_fail(run, "k must be a whole number from 1 to the number of distinct rows, not %s",
                  value_quote(value).text);
}
