/* From a function's arguments to what its method is asked to do. */
#include "sqlite/functions/functions.h"

#include <string.h>

enum { DEFAULT_K_MAX = 9, DEFAULT_K_MAX_TO_TRY = 10 };

/* NULL if the function has none of that name, or it was left out. */
static sqlite3_value *named_argument(const Function *function, const Arguments *arguments,
                                     const char *name) {
  for (size_t i = 0; i < function_arity(function); i++)
    if (strcmp(function->arguments[i], name) == 0) return arguments->values[i];
  return NULL;
}

/* These two give NULL on failure. */
static const Method *method_named(Call *call, Value name) {
  static const Field field = {"method", &method_field, 0, NULL, NULL};
  const Method *method = NULL;
  return field_read(call, &field, "the argument ", name, (void *)&method) ? method : NULL;
}

static const Method *linkage_named(Call *call, Value name) {
  static char *const linkage_names[] = {LINKAGE_NAMES};
  static const Choices linkages = CHOICES(linkage_names);
  static const Field field = {"linkage", &choice_field, 0, &linkages, NULL};
  Linkage linkage = LINKAGE_WARD;
  return field_read(call, &field, "the argument ", name, &linkage) ? &linkage_methods[linkage]
                                                                   : NULL;
}

const Method *read_method_argument(Call *call, const Function *function,
                                   const Arguments *arguments) {
  if (function->method_argument == NO_METHOD_ARGUMENT) return function->method;
  bool is_linkage = function->method_argument == ANY_LINKAGE;
  Value name =
      value_of(call, named_argument(function, arguments, is_linkage ? "linkage" : "method"));
  if (name.type == SQLITE_NULL && function->method) return function->method;
  return is_linkage ? linkage_named(call, name) : method_named(call, name);
}

static bool settle_range_of_k(Run *run, const Function *function, Options *options) {
  Request *request = &options->request;
  if (!(options->given & OPTION(K_MAX)))
    request->k_max =
        larger_size(function->tries_each_k ? DEFAULT_K_MAX_TO_TRY : DEFAULT_K_MAX, request->k_min);
  if (function->tries_each_k && request->method->takes_no_k)
    return run_fail(run, "%s finds the number of clusters itself, so there is no k to choose",
                    request->method->name);
  return !request->k || !(options->given & (OPTION(K_MIN) | OPTION(K_MAX))) ||
         run_fail(run, "the options \"k_min\" and \"k_max\" apply only where k is 'auto'");
}

bool read_request_of(Call *call, const Function *function, const Method *method, sqlite3_value *k,
                     sqlite3_value *text, Options *options) {
  if (!run_ok(&call->run) || !options_read(call, text, function_options(function, method), options))
    return false;
  return !method ||
         (((!k && !(function->options & OPTION(K))) || options_read_k(call, k, options)) &&
          settle_range_of_k(&call->run, function, options) &&
          (!method->check || method->check(&call->run, &options->request, options->space.metric)));
}

bool read_request(Call *call, const Function *function, const Arguments *arguments,
                  Options *options) {
  return read_request_of(call, function, read_method_argument(call, function, arguments),
                         named_argument(function, arguments, "k"),
                         named_argument(function, arguments, "options"), options);
}
