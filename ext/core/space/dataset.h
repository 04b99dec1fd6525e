/* From rows as they were read to the points that methods work on. */
#ifndef CLUSTERING_DATASET_H
#define CLUSTERING_DATASET_H

#include "core/space/space.h"

/* Rows as they were read. A row that must take no part has weight 0. */
typedef struct Table {
  Points rows;
  bool has_gaps;
  char **names; /* of the features */
} Table;

typedef struct Dataset {
  Space space;
  Points points; /* collapsed, in the space */
  size_t rows;
  size_t skipped;
  uint32_t *point_of_row; /* NO_POINT for a skipped row */
  char **names;
  bool empty; /* the build failed because no row was usable */
} Dataset;

/* Uses up the table, which must have a row. Leaves at least one point, or fails. */
bool dataset_build(Run *run, Table *table, const SpaceRules *rules, Dataset *dataset);
/* Frees all that grows with the rows. */
void dataset_free(Run *run, Dataset *dataset);

#endif
