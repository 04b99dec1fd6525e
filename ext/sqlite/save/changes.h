/* Finds the rows that other connections changed while a save was fitting without the write lock.
 *
 * Each row gets a digest of the columns that the features read. The features themselves would not
 * do, as one like julianday('now') - bought differs every time. */
#ifndef CLUSTERING_CHANGES_H
#define CLUSTERING_CHANGES_H

#include "sqlite/save/features.h"

typedef struct Changes {
  Call *call;
  sqlite3_int64 data_version; /* before the rows were read */
  Names columns;
  size_t *places; /* of those in the source */
  uint64_t *digests;
  size_t digest_count;

  /* Set by `changes_find`. */
  bool *unchanged; /* for each row of the fit; NULL if the database has not been written to */
  size_t rows_now;
  size_t changed; /* of those rows: the ones that are new, or not as they were */
} Changes;

/* Sets the source's rules so that digests are taken. Adds the columns that they need to the
 * source's `list`, which has the key and the features. */
bool changes_watch(Changes *changes, Call *call, const Target *target, const FeatureList *features,
                   SourceRules *rules, Names *list);
/* With the write lock held. `ids` are the keys of the fit's rows. */
bool changes_find(Changes *changes, const Target *target, Keys *ids);

/* The source that selects the list from the table, to be freed with sqlite3_value_free. */
sqlite3_value *select_from_target(Call *call, const Target *target, Names list);
/* Looks first at `*last` and the row after it, as a table is mostly visited in one order. */
uint32_t find_row_in_order(Run *run, Keys *ids, Value key, uint32_t *last);

#endif
