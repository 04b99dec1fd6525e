/* Reading a source: ids, labels and features, with the guards against forgetting one of them. */
#ifndef CLUSTERING_SOURCE_H
#define CLUSTERING_SOURCE_H

#include "sqlite/base/keys.h"
#include "sqlite/read/collector.h"
#include "sqlite/read/columns.h"
#include "sqlite/read/query.h"

/* Precomputed distances are pairs, which are rows of id, id and distance, or a square matrix. */
typedef enum Layout { LAYOUT_WIDE, LAYOUT_LONG, LAYOUT_PAIRS, LAYOUT_SQUARE } Layout;

/* Lets the caller act as a source is read. Each may be NULL. */
typedef struct SourceHooks {
  bool (*columns_chosen)(void *context);                  /* before the first row is read */
  bool (*row_read)(void *context, sqlite3_value **cells); /* with all the query's columns */
  void *context;
} SourceHooks;

typedef struct SourceRules {
  CellRules cells;
  Layout layout;
  ColumnRules choice;
  SpecialColumns columns;
  bool labelled;
  bool mixed;         /* columns may be categories ... */
  Names categorical;  /* ... and these are */
  bool checks;        /* see checks.h */
  bool may_be_empty;  /* it is no error if every row is skipped */
  size_t batch_cells; /* pauses after about this many; 0 reads to the end */
  SourceHooks hooks;
} SourceRules;

/* In the long layout, where a stored value belongs. For pairs, the feature is the second id. */
typedef struct LongCell {
  uint32_t row, feature;
} LongCell;

/* Must not move once it is open. */
typedef struct Source {
  SourceRules rules;
  Query query;
  ChosenColumns columns;
  Collector collector;  /* opened at the first row, which tells if an unnamed column is empty */
  size_t first_feature; /* the first column that the collector reads */
  Keys ids;
  Keys labels;
  uint32_t *label_of_row;
  size_t labelled_rows;
  Categories categories;
  Keys feature_names;
  LongCell *long_cells;
  Units *long_units; /* per feature name */
  size_t long_unit_count;
} Source;

/* Close the source even if this fails. */
bool source_open(Source *source, Call *call, const SourceText *text, const SourceRules *rules);
/* Adds the next batch to `ids` and to the collector's table. The long layout is one batch. */
bool source_advance(Source *source);
bool source_check_repeats(Source *source);
void source_close(Source *source);

/* Reads a whole source. The labels in use are then in BINARY order, as the points' groups.
 * If `ids` is empty so is the dataset. */
bool source_load(Source *source, Call *call, const SourceText *text, const SourceRules *rules,
                 const SpaceRules *space, Dataset *dataset);

/* If the run's error is about a row, puts the row's id into the message. Rows count from `first`.
 */
void source_blame(Source *source, size_t first);

/* Turns the collector's list of cells into a table. */
bool pivot_long_layout(Source *source);
/* How far from 0 rounding leaves a distance that should be 0, among distances of about 1. */
#define DISTANCE_NOISE 4e-15
/* The column of each row of a square table: the same place, or else the column that is named after
 * the row's id. NULL on failure. */
uint32_t *columns_of_square(Run *run, const Table *table, const Keys *ids);
/* Turns pairs or a square into a dataset of distances, and puts the ids in order. */
bool gather_distances(Source *source, const SpaceRules *rules, Dataset *dataset);

#endif
