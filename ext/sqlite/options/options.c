#include "sqlite/options/options.h"

#include <string.h>

enum {
  DEFAULT_MAX_ITER = 1000,
  DEFAULT_K_MAX = 9,
  DEFAULT_REPLICATES = 199,
  DEFAULT_REPRESENTATIVES = 3
};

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
  if (json_is_boolean(item) && field->type != &flag_field && field->type != &model_table_field)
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
                  option_fields[__builtin_ctzll(unusable)].name, metric_choices.names[metric]);
}

bool options_read(Call *call, sqlite3_value *text, FieldSet accepted, Options *options) {
  *options = (Options){.request = {.max_iter = DEFAULT_MAX_ITER,
                                   .k_min = 1,
                                   .k_max = DEFAULT_K_MAX,
                                   .replicates = DEFAULT_REPLICATES,
                                   .level = 0.05,
                                   .representatives = DEFAULT_REPRESENTATIVES},
                       .source.checks = true,
                       .threshold = 0.7};
  Value value = value_of(call, text);
  OptionReader reader = {options, accepted};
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
  const Choices linkages = {method_choices.names, METHOD_KMEANS};
  const Field field = {"linkage", &choice_field, 0, &linkages, NULL};
  Value value = value_of(call, name);
  *method = METHOD_WARD;
  return value.type == SQLITE_NULL || field_read(call, &field, "the argument ", value, method);
}

bool options_check_metric(Call *call, const Options *options, unsigned metrics) {
  if (metrics >> options->space.metric & 1) return true;
  char *names[METRIC_COUNT];
  for (size_t i = 0; i < COUNT_OF(names); i++)
    names[i] = metrics >> i & 1 ? metric_choices.names[i] : NULL;
  return run_fail(&call->run, "the metric \"%s\" does not apply here; the metrics are %s",
                  metric_choices.names[options->space.metric],
                  list_names(names, COUNT_OF(names)).text);
}
