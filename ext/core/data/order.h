/* The canonical order of rows: see `points_deduplicate`. */
#ifndef CLUSTERING_ORDER_H
#define CLUSTERING_ORDER_H

#include "core/base/sort.h"
#include "core/data/points.h"

enum { CUT_DUPLICATE = 255 };

/* The rows that have some weight, with the cut before each. */
typedef struct RowOrder {
  size_t count;
  Entry *entries;
  uint8_t *cuts;
} RowOrder;

bool order_rows(Run *run, const Points *points, RowOrder *order);

#endif
