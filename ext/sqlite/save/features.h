/* The features of a save: the user's list with * spelled out, and the columns that it reads. */
#ifndef CLUSTERING_FEATURES_H
#define CLUSTERING_FEATURES_H

#include "sqlite/read/source.h"
#include "sqlite/save/target.h"

typedef struct FeatureList {
  Names items;   /* as SQL */
  Names columns; /* for each item: the table's column that it is, or else an empty text */
  Names read;    /* the columns that the items read, also through generated columns and views */
} FeatureList;

/* A * stands for every column but the primary key and saved memberships. Excluded columns of the
 * table are left out here, and taken off the rules' list.
 * `replaced` is NULL, or the column that the save overwrites. */
bool features_plan(Call *call, const Target *target, const char *text, const char *replaced,
                   SourceRules *rules, FeatureList *features);
/* Fails if the column is a key, is generated or is read by the features. */
bool check_replaceable(Run *run, const Target *target, const FeatureList *features,
                       const char *column);

#endif
