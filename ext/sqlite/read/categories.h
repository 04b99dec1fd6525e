/* The words of categorical columns, each with a code. Padding and the case of ASCII letters do not
 * matter, and a number is the same as its text. */
#ifndef CLUSTERING_CATEGORIES_H
#define CLUSTERING_CATEGORIES_H

#include "sqlite/base/keys.h"
#include "sqlite/base/names.h"

/* Starts zeroed. */
typedef struct Categories {
  Keys keys;       /* in lower case */
  Names spellings; /* of each, the first in BINARY order that was seen */
} Categories;

/* A text without its padding, or a number as text, which `digits` then holds. */
Value spelling_of(Value word, Quoted *digits);

/* NO_KEY on failure. */
uint32_t category_add(Run *run, Categories *categories, Value word);
/* NO_KEY if it is not there. Allocates nothing that outlasts the call. */
uint32_t category_find(Run *run, Categories *categories, Value word);
/* Renumbers them in alphabetical order, so that codes do not depend on the order of the rows.
 * Returns each one's new code; NULL on failure. */
uint32_t *categories_sort(Run *run, Categories *categories);

#endif
