/* Finds a row that is the sum of all the others, such as the totals at the foot of a
 * spreadsheet. */
#ifndef CLUSTERING_TOTALS_H
#define CLUSTERING_TOTALS_H

#include "core/data/points.h"

typedef struct TotalsRow {
  size_t row;      /* NO_ROW if none is the total in half the features or more */
  size_t features; /* the number of features in which it is the total */
  double odds;     /* rough odds against that being a coincidence */
} TotalsRow;

/* Takes the rows as they were read, with missing cells. In a large table, only a total among the
 * last few thousand rows is sure to be found, which keeps the cost small. */
TotalsRow find_totals_row(Run *run, const Points *rows);

#endif
