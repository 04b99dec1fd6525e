/* Short JSON vectors that wait to be parsed together, since a statement for each would take longer
 * than its numbers. Only those that cannot be refused wait, so errors still name their cell. */
#ifndef CLUSTERING_BACKLOG_H
#define CLUSTERING_BACKLOG_H

#include "core/base/text.h"
#include "core/space/points.h"
#include "sqlite/value.h"

/* Starts zeroed. */
typedef struct Backlog {
  size_t row; /* that is being read */
  size_t column, width;
  Text text; /* the elements, as one array that is not yet closed */
  uint32_t *rows;
  size_t count;
} Backlog;

/* Whether it took the cell, whose column has vectors of this width. */
bool backlog_take(Call *call, Backlog *backlog, size_t column, size_t width, Value text);

static inline bool backlog_is_full(const Backlog *backlog) {
  return backlog->text.length > 8192;
}

/* Writes the elements to their rows, from the feature `place` on. */
bool backlog_clear(Call *call, Backlog *backlog, const Points *rows, size_t place);

#endif
