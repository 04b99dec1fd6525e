/* How SQL sees the core's descriptors: a method or a metric by its name, and a property as a field.
 */
#ifndef CLUSTERING_PROPERTIES_H
#define CLUSTERING_PROPERTIES_H

#include "core/methods/method.h"
#include "sqlite/base/fields.h"

/* The member is a pointer to a Method, and to a Metric. */
extern const FieldType method_field, metric_field;

Field field_of_property(const Property *property);
/* NO_NAME if there is none. Letter case does not matter. */
size_t find_property(const Properties *properties, const char *name);

/* A column that a method's own function has after the cluster; NULL past the last. */
const Output *extra_at(const Method *method, size_t index);
/* The index of the one of that name, or NO_NAME. */
size_t find_extra(const Method *method, const char *name);

static inline const char *output_sql_type(const Output *output) {
  return output->type == OUTPUT_REAL ? "REAL" : "INTEGER";
}

enum { MOST_METRICS = 32 };

/* The names of the metrics that have these traits, in `names`. */
Choices metrics_with(unsigned traits, char *names[MOST_METRICS]);

#endif
