/* Gathers rows of cells into a table. */
#ifndef CLUSTERING_COLLECTOR_H
#define CLUSTERING_COLLECTOR_H

#include "core/space/dataset.h"
#include "sqlite/read/cells.h"

/* Vectors of float32 or int8 are kept as floats, for as long as there is nothing else. */
typedef struct Collector {
  CellReader cells;
  size_t weight_column;
  sqlite3_value **arranged; /* the cells, with the weight moved to the end */
  Table table;
  size_t capacity; /* in rows */
  size_t *places;  /* that each column has in the stored rows */
  uint8_t *doubts; /* NULL, or those of every stored row and its weight */
  Mark decimal;    /* set by `collector_settle` */
  bool settled_doubts;
} Collector;

/* `names` must outlive the collector. `weight` is NULL or one of them. */
bool collector_open(Collector *collector, Call *call, const CellRules *rules, char *const *names,
                    size_t count, const char *weight);
bool collector_add(Collector *collector, sqlite3_value **cells);
/* Settles the doubtful cells for good; a later row that shows otherwise is an error. */
bool collector_settle(Collector *collector);
/* Forgets the rows, and keeps all that was learned from them. */
void collector_clear(Collector *collector);
/* One name per feature, in `run`: a vector's elements are called name[0], name[1], and so on. */
char **collector_feature_names(const Collector *collector, Run *run);
/* A settled copy, in `run`, of the rows from `first` on. */
bool collector_copy(Collector *collector, size_t first, Run *run, Table *table);

#endif
