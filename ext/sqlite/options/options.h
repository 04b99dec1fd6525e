/* Reading a function's options, which are one JSON object, and its method and k. */
#ifndef CLUSTERING_OPTIONS_H
#define CLUSTERING_OPTIONS_H

#include "sqlite/options/option_table.h"

/* The options that a call takes. */
typedef struct OptionSet {
  FieldSet common;
  const Method *method; /* may be NULL */
  FieldSet of_method;
  unsigned metric_traits; /* that the metric must have */
} OptionSet;

/* Starts from the defaults. `text` may be NULL, or a missing argument. */
bool options_read(Call *call, sqlite3_value *text, OptionSet accepted, Options *options);
/* From the argument, or from the option if that is NULL. */
bool options_read_k(Call *call, sqlite3_value *k, Options *options);
/* Whether the user gave this option of the method. */
bool options_gave(const Options *options, const char *name);

#endif
