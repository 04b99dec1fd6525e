/* Sorts rows into the canonical order that `points_deduplicate` describes, without moving them. */
#ifndef CLUSTERING_ORDER_H
#define CLUSTERING_ORDER_H

#include "core/base/sort.h"
#include "core/data/points.h"

/* The cut before a row that equals the previous one. */
enum { CUT_DUPLICATE = 255 };

/* The rows of positive weight, in order, with the cut before each. The run owns the arrays. */
typedef struct RowOrder {
  size_t count;
  Entry *entries;
  uint8_t *cuts;
} RowOrder;

bool order_rows(Run *run, const Points *points, RowOrder *order);

#endif
