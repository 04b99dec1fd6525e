/* The columns that a save writes: their names, and what fills them. */
#ifndef CLUSTERING_PLAN_H
#define CLUSTERING_PLAN_H

#include "sqlite/save/write.h"

/* The fit for one k. */
typedef struct SavedFit {
  size_t k;     /* that was asked for, or else found */
  size_t found; /* fewer under "too_few"; 0 until it has been fitted, or if it was skipped */
  Rows *rows;   /* NULL until it has been fitted */
  char *model;
} SavedFit;

typedef struct ColumnPlan {
  SavedColumn *columns;
  size_t count;
} ColumnPlan;

/* Fails if "also" lists a column that the method does not have. */
bool check_extras(Run *run, const Options *options);
/* For each solution: the cluster, the extras, and any extras that the save which it replaces wrote,
 * since those would contradict it. Fails if a column exists and can't be replaced. */
bool plan_columns(Call *call, const Target *target, const FeatureList *features,
                  const Options *options, const SavedFit *solutions, size_t count,
                  ColumnPlan *plan);

#endif
