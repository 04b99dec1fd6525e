/* Gathers rows of cells into a table. */
#ifndef CLUSTERING_COLLECTOR_H
#define CLUSTERING_COLLECTOR_H

#include "core/prepare/dataset.h"
#include "sqlite/base/keys.h"
#include "sqlite/read/cells.h"

/* The names of the columns that are not features; NULL where there is none. */
typedef struct SpecialColumns {
  const char *weight;
  const char
      *label; /* becomes the rows' groups, as indexes in `labels`; NO_POINT where it is blank */
} SpecialColumns;

/* Vectors of float32 or int8 are kept as floats, for as long as there is nothing else. */
typedef struct Collector {
  CellReader cells;
  size_t *sources;          /* NULL, or the column that each of the reader's cells comes from */
  sqlite3_value **arranged; /* the cells, with the weight moved to the end */
  size_t label_column;
  Keys labels;
  Table table;
  size_t capacity; /* in rows */
  size_t *places;  /* that each column has in the stored rows */
  uint8_t *doubts; /* NULL, or those of every stored row and its weight */
  Mark decimal;    /* set by `collector_settle` */
  bool settled_doubts;
} Collector;

/* `names` must outlive the collector.  */
bool collector_open(Collector *collector, Call *call, const CellRules *rules, char *const *names,
                    size_t count, SpecialColumns special);
bool collector_add(Collector *collector, sqlite3_value **cells);
/* Settles the doubtful cells for good; a later row that shows otherwise is an error. */
bool collector_settle(Collector *collector);
/* Forgets the rows, and keeps all that was learned from them. */
void collector_clear(Collector *collector);
/* The same for the oldest rows only. It takes time in proportion to those that stay. */
void collector_drop_first(Collector *collector, size_t count);
/* One name per feature, in `run`: a vector's elements are called name[0], name[1], and so on. */
char **collector_feature_names(const Collector *collector, Run *run);
/* Numbers the groups that rows of some weight have from 0, in the order of their labels. */
bool collector_rank_labels(const Collector *collector, Run *run, Points *rows);
/* A settled copy, in `run`, of the rows from `first` on. */
bool collector_copy(Collector *collector, size_t first, Run *run, Table *table);

#endif
