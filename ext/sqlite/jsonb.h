/* JSONB, SQLite's binary JSON (https://sqlite.org/jsonb.html). SQLite reads it only from 3.45, but
 * a file may be opened by any version, and a function in an index must give the same on all. */
#ifndef CLUSTERING_JSONB_H
#define CLUSTERING_JSONB_H

#include "sqlite/value.h"

/* Whether the value is a BLOB that is, to its last byte, the array or object that `bracket` opens.
 */
bool jsonb_is(Value value, char bracket);
/* Such a BLOB as JSON text, in the run's memory; NULL on failure. */
char *jsonb_to_text(Run *run, Value blob);

#endif
