/* The record of saves, and the models that it points to. docs/saving.md describes both.
 *
 * Whatever is written to a column, its old record and its old model go in the same transaction, so
 * that no stored model disagrees with its column. */
#ifndef CLUSTERING_RECORD_H
#define CLUSTERING_RECORD_H

#include "sqlite/save/write.h"

/* What all the solutions of one save have in common. */
typedef struct SaveDescription {
  const char *features; /* as a JSON array */
  const char *method;
  const char *options; /* NULL if there were none */
  ModelTable model_table;
  bool model_holds_rows;
} SaveDescription;

/* Adds the table's columns that earlier saves wrote, also saves from before there was a record. */
bool record_list_columns(Call *call, const Target *target, Names *columns);
/* Whether the save of `column` wrote `extra` beside it, and no other save has taken that over. */
bool record_has_extra(Call *call, const Target *target, const char *column, const char *extra);
/* Fails if something of the user's has the record's name. */
bool record_check(Call *call, const Target *target);
/* The columns of a solution are consecutive, and the first has its clusters. */
bool record_write(Transaction *transaction, const Target *target, const SaveDescription *save,
                  const SavedColumn *columns, size_t count);

/* Whether the table's definition has the column just as a save adds one. A record may have outlived
 * its table, and the user may have another column of that name now. */
bool was_added_by_save(Run *run, const Target *target, const char *column);

#endif
