/* Reading a source: ids, labels and features, with the guards against forgetting one of them. */
#ifndef CLUSTERING_SOURCE_H
#define CLUSTERING_SOURCE_H

#include "sqlite/keys.h"
#include "sqlite/read/collector.h"
#include "sqlite/read/query.h"

/* Pairs are rows of id, id and distance. */
typedef enum Layout { LAYOUT_WIDE, LAYOUT_LONG, LAYOUT_PAIRS } Layout;

typedef struct SourceRules {
  CellRules cells;
  Layout layout;
  SpecialColumns columns;
  bool weight_is_optional;
  bool labelled;
  bool mixed;         /* columns may be categories ... */
  Names categorical;  /* ... and these are */
  size_t batch_cells; /* pauses after about this many; 0 reads to the end */
} SourceRules;

/* In the long layout, where a stored value belongs. For pairs, the feature is the second id. */
typedef struct LongCell {
  uint32_t row, feature;
} LongCell;

/* Must not move once it is open. */
typedef struct Source {
  SourceRules rules;
  Query query;
  Collector collector;
  size_t first_feature; /* the first column that the collector reads */
  Keys ids;
  Keys labels;
  uint32_t *label_of_row;
  size_t labelled_rows;
  Categories categories;
  Keys feature_names;
  LongCell *long_cells;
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
/* Turns it into a dataset of distances, and puts the ids in order. */
bool gather_pairs(Source *source, const SpaceRules *rules, Dataset *dataset);

#endif
