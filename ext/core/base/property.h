/* Describes the members of a struct, so that the SQL layer can read them from JSON, write them, and
 * list them in the help. A method declares its options and the members of its model this way. */
#ifndef CLUSTERING_PROPERTY_H
#define CLUSTERING_PROPERTY_H

#include "core/base/run.h"

typedef struct Choices {
  char *const *names; /* in the order of an enum */
  size_t count;
} Choices;

#define CHOICES(array)                                                                             \
  { (array), COUNT_OF(array) }

/* Rows of equal length. A flat JSON array is read as one column, and 0 columns are written flat. */
typedef struct Matrix {
  double *values; /* NULL if it is absent */
  size_t rows, columns;
} Matrix;

/* Where an iterative method starts: by a named rule, from centres, or from labels. */
typedef struct Start {
  bool chosen;    /* the user gave one of the three */
  unsigned rule;  /* among the property's choices */
  Matrix centers; /* in the data's own units */
  char *labels;   /* the name of a column, whose labels become the points' groups */
} Start;

/* A set of choices and a start can be options only, and not members of a model. */
typedef enum PropertyType {
  PROPERTY_CHOICE,     /* an enum */
  PROPERTY_CHOICE_SET, /* unsigned, with a bit for each choice; one name, or an array of them */
  PROPERTY_COUNT,      /* size_t, from 0 */
  PROPERTY_POSITIVE,   /* size_t, from 1; 0 stands for absent */
  PROPERTY_AMOUNT,     /* double, from 0 */
  PROPERTY_REAL,       /* double */
  PROPERTY_FLAG,       /* bool */
  PROPERTY_MATRIX,     /* Matrix */
  PROPERTY_SQUARES,    /* Matrix, whose rows are square matrices */
  PROPERTY_ROWS,       /* Matrix of rows of the data, which may have gaps and categories */
  PROPERTY_START,      /* Start, without labels */
  PROPERTY_START_OR_LABELS
} PropertyType;

typedef struct Property {
  const char *name;
  PropertyType type;
  size_t offset;
  const Choices *choices; /* NULL unless the type has any */
  /* For an option, its help text. For a model's member, NULL if it is required, and else a note on
   * when it is present. */
  const char *note;
} Property;

/* A struct's properties, of which there may be at most 64. */
typedef struct Properties {
  const Property *items;
  size_t count;
  size_t size; /* of the struct */
} Properties;

#define PROPERTIES(array, Struct)                                                                  \
  { (array), COUNT_OF(array), sizeof(Struct) }

#endif
