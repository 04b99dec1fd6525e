/* The centres and representatives in a model's text. Under gower a cell may be a word, or null. */
#ifndef CLUSTERING_MODEL_ROWS_H
#define CLUSTERING_MODEL_ROWS_H

#include "core/prepare/space.h"
#include "sqlite/base/fields.h"
#include "sqlite/read/categories.h"

typedef struct ModelRows {
  Matrix matrix; /* a word is its code, and null is MISSING */
  Categories *categories;
  const bool *categorical; /* for writing: NULL, or per feature */
  bool *words;             /* after reading: per cell */
} ModelRows;

/* The member is a ModelRows whose `categories` is set. */
extern const FieldType model_rows_field;

/* Whether words and gaps are only where the space allows them. */
bool model_rows_fit(const ModelRows *rows, const Space *space);

#endif
