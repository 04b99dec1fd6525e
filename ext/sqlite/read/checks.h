/* The guards that judge the data: a key or a saved membership among the features, a row of totals,
 * and a matrix of distances. The option "checks" turns them off. */
#ifndef CLUSTERING_CHECKS_H
#define CLUSTERING_CHECKS_H

#include "sqlite/read/source.h"

/* By the features' names alone, before any row is read. */
bool check_feature_names(Source *source);
/* Of rows as they were read. `ids` is NULL for the rows of an aggregate. */
bool check_table(Run *run, const Table *table, const Keys *ids);

#endif
