/* Finds a row that is the sum of all the others, as spreadsheets have at the foot of a table. */
#ifndef CLUSTERING_TOTALS_H
#define CLUSTERING_TOTALS_H

#include "core/data/points.h"

typedef struct TotalsRow {
  size_t row;           /* NO_ROW if none is the total in half the features or more */
  size_t features;      /* in which it is */
  double odds; /* roughly, against that being chance */
} TotalsRow;

/* The rows are as they were read, with gaps. In a large table it must be among the last thousands,
 * which keeps the cost small. */
TotalsRow find_totals_row(Run *run, const Points *rows);

#endif
