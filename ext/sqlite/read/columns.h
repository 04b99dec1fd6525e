/* Which of a source's columns are read: not those that are excluded, that a model has no use for,
 * or that a stray separator made. */
#ifndef CLUSTERING_COLUMNS_H
#define CLUSTERING_COLUMNS_H

#include "sqlite/read/query.h"

typedef struct ColumnRules {
  Names excluded;
  const char *ignored; /* NULL, or one more to leave out if it is there */
  Names wanted;        /* a model's features; if the source has them all, it keeps only those */
  size_t hidden;       /* so many columns at the end are the caller's own */
} ColumnRules;

typedef struct ChosenColumns {
  Names names;
  size_t *places;        /* of each, in the query */
  sqlite3_value **cells; /* room for a row of them; NULL if they are the query's first columns */
  size_t *empty;         /* the places of unnamed columns that were blank in the first row */
  size_t empty_count;
  bool are_wanted; /* they were chosen by a model's names */
} ChosenColumns;

/* The first `fixed` columns always stay. `first_row` is NULL if there are no rows. */
bool choose_columns(const Query *query, const ColumnRules *rules, size_t fixed,
                    sqlite3_value **first_row, ChosenColumns *chosen);
/* A row's cells in the chosen columns; NULL on failure. */
sqlite3_value **chosen_cells(const Query *query, const ChosenColumns *chosen, sqlite3_value **row);

/* Whether it is what the shell, pandas or R calls a column without a header. */
bool is_unnamed(const char *name);

/* Whether the column has the name, but for spaces around it, or is a repeat of it, which a subquery
 * calls "name:1". */
bool is_called(const char *column, const char *name);

#endif
