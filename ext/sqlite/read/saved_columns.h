/* Which columns hold memberships that cluster_save wrote, and so are no features. */
#ifndef CLUSTERING_SAVED_COLUMNS_H
#define CLUSTERING_SAVED_COLUMNS_H

#include "sqlite/base/names.h"

/* The table in which each database records its saves. docs/saving.md describes it. */
#define RECORD_TABLE "cluster_models"
/* TEMP's has a name of its own, or it would hide the others. */
const char *record_table(const char *schema);

/* Whether it starts as the names that a save gives by default: qcl_1, clu3_1, cluster_1_distance.
 */
bool is_membership_name(const char *name);
/* Adds two names for each column that the database's record lists: its table's and its own. */
bool list_saved_columns(Call *call, const char *schema, Names *pairs);

#endif
