#include "sqlite/table/function.h"

#include <string.h>

size_t function_arity(const Function *function) {
  size_t count = 0;
  while (count < MAX_ARGUMENTS && function->arguments[count]) count++;
  return count;
}

static void append_to(Listing *listing, const char *first, const char *second) {
  size_t used = strlen(listing->text);
  sqlite3_snprintf((int)(sizeof listing->text - used), listing->text + used, "%s%s", first, second);
}

Listing function_signature(const Function *function) {
  Listing signature = {""};
  size_t arity = function_arity(function);
  append_to(&signature, function->name, function->columns && arity == 0 ? "" : "(");
  for (size_t i = 0; i < arity; i++)
    append_to(&signature,
              i >= function->required ? " [, "
              : i > 0                 ? ", "
                                      : "",
              function->arguments[i]);
  if (function->takes_features) append_to(&signature, arity ? ", " : "", "x, ...");
  if (function->takes_source) append_to(&signature, " [, parameter, ...]", "");
  for (size_t i = function->required; i < arity; i++) append_to(&signature, "]", "");
  append_to(&signature, function->columns && arity == 0 ? "" : ")", "");
  return signature;
}

Listing function_columns(const Function *function) {
  Listing columns = {""};
  append_to(&columns, function->columns, "");
  for (size_t i = 0; function->has_outputs && i < function->method->output_count; i++) {
    const Output *output = &function->method->outputs[i];
    append_to(&columns, ", ", output->name);
    append_to(&columns, " ", output_sql_type(output));
  }
  return columns;
}

OptionSet function_options(const Function *function, const Method *method) {
  OptionSet set = {function->options, method, 0,
                   function->metric_traits | (method ? method->metric_traits : 0)};
  char *names[MOST_METRICS];
  if (set.common & OPTION(METRIC) &&
      metrics_with(set.metric_traits | METRIC_IS_MIXED, names).count > 0)
    set.common |= OPTION(CATEGORICAL);
  if (!method) return set;
  if (method->chooses_k) set.common |= OPTION(K_MIN) | OPTION(K_MAX);
  char *without[] = {(char *)function->without[0], (char *)function->without[1],
                     function->tries_each_k ? (char *)method->instead_of_k : NULL};
  for (size_t i = 0; i < method->options.count; i++)
    if (find_name(without, COUNT_OF(without), method->options.items[i].name) == NO_NAME)
      set.of_method |= FIELD_BIT(i);
  return set;
}

void call_open_for(Call *call, sqlite3_context *context) {
  const Binding *binding = sqlite3_user_data(context);
  call_open(call, binding->connection, binding->function->name, NULL);
}

bool refuse_argument_count(Call *call, const Function *function) {
  return run_fail(&call->run, "wrong number of arguments; call it as %s",
                  function_signature(function).text);
}

Arguments arguments_of(const Function *function, size_t count, sqlite3_value **values) {
  size_t arity = smaller_size(function_arity(function), count);
  Arguments arguments = {.source = {count ? values[0] : NULL, values + arity, count - arity}};
  for (size_t i = 0; i < arity; i++) arguments.values[i] = values[i];
  return arguments;
}
