/* The results that one cursor has computed, found again by their arguments.
 *
 * SQLite filters the inner table of a join once for every outer row, with the same arguments or
 * with those of a few groups in turn. None of that may fit again. */
#ifndef CLUSTERING_RESULTS_H
#define CLUSTERING_RESULTS_H

#include "sqlite/table/function.h"

enum { MAX_HIDDEN = MAX_ARGUMENTS + MAX_PARAMETERS };

/* The hidden columns' values; NULL where the query gave none. */
typedef struct Hidden {
  sqlite3_value *values[MAX_HIDDEN];
} Hidden;

typedef struct Result {
  Hidden arguments; /* copies */
  Value values[MAX_HIDDEN];
  Rows *rows;
  bool streamed; /* some rows are gone, so it cannot be used again */
  uint32_t hash;
  struct Result *next; /* in its bucket */
  Call call;
} Result;

typedef struct Results {
  const Binding *binding;
  Result *current;
  Result **buckets; /* the others that are kept */
  size_t bucket_count, count;
  size_t memory_used;

  Call call;
} Results;

/* NULL if memory is short. */
Results *results_new(const Binding *binding);
void results_free(Results *results);

/* Makes the result for these arguments the current one, computing it if need be. Earlier results
 * are kept only for a `lookup`; a scan may stream. Returns the call, which holds any error. */
Call *results_select(Results *results, const Hidden *arguments, bool lookup);
/* The callback of a scalar that takes a source: its value is the one cell of its `rows`. SQLite
 * calls such a function again for every row, even with constant arguments. */
SqlCallback scalar_from_rows;

/* The rows of such a scalar, if it is text. Copies that, and frees all else since the mark. */
Rows *text_rows(Run *run, size_t mark, const char *text, bool is_json);

#endif
