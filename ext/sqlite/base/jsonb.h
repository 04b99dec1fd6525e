/* JSONB, SQLite's binary JSON (https://sqlite.org/jsonb.html). SQLite reads it only from 3.45, but
 * a file may be opened by any version, and a function in an index must give the same on all. */
#ifndef CLUSTERING_JSONB_H
#define CLUSTERING_JSONB_H

#include "sqlite/base/value.h"

/* By the type in its first byte, which is that of an array or an object. */
static inline bool may_be_jsonb(Value blob) {
  return blob.length > 0 && ((blob.bytes[0] & 0xf) == 11 || (blob.bytes[0] & 0xf) == 12);
}

/* Whether the value is a BLOB that is, to its last byte, the array or object that `bracket` opens.
 */
bool jsonb_is(Value value, char bracket);
/* Whether it is such an array, of nothing but numbers and nulls. */
bool jsonb_is_flat_array(Value value);
/* Such a BLOB as JSON text, in the run's memory; NULL on failure. */
char *jsonb_to_text(Run *run, Value blob);

#endif
