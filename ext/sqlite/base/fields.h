/* Reading and writing the members of a JSON object, from a table of fields. Options and models
 * are both read this way, and the help text comes from the same tables. */
#ifndef CLUSTERING_FIELDS_H
#define CLUSTERING_FIELDS_H

#include "core/base/property.h"
#include "sqlite/base/json.h"
#include "sqlite/base/names.h"

typedef struct Field Field;

typedef struct FieldType {
  /* False, with no error in the run, if the value is not of this type. */
  bool (*read)(Call *call, const Field *field, Value value, void *target);
  /* NULL where only options have the type. */
  void (*write)(JsonWriter *writer, const Field *field, const void *source);
  const char *accepts; /* for messages; follows the choices if there are any */
  /* NULL, or the choices where they are no array; it gives NULL past the last. */
  const char *(*choice_at)(size_t index);
} FieldType;

struct Field {
  const char *name;
  const FieldType *type;
  size_t offset;
  const Choices *choices;
  const char *help;
};

/* The struct member is, in turn: an enum, size_t, size_t, uint64_t, double, bool, char *, Names and
 * Matrix. A flat array is a matrix of one column. */
extern const FieldType choice_field, count_field, positive_field, integer_field, amount_field,
    flag_field, text_field, names_field, matrix_field;
/* A double of either sign; a Matrix whose rows are square matrices; a bool that is written only if
 * it is true. */
extern const FieldType real_field, squares_field, true_field;

/* A bit for each field of a table. */
typedef uint64_t FieldSet;
#define FIELD_BIT(index) ((FieldSet)1 << (index))

#define ALL_FIELDS UINT64_MAX

/* Fields of one name may differ, if no set has both. */
size_t find_field(const Field *fields, size_t count, FieldSet among, const char *name);
/* Fails with "<subject> must be ..." if the value does not fit. */
bool field_read(Call *call, const Field *field, const char *subject, Value value, void *record);
/* Writes the field as a member, unless it holds nothing. A matrix of no columns is a flat array. */
void field_write(JsonWriter *writer, const Field *field, const void *record);
Listing field_accepts(const Field *field);

#endif
