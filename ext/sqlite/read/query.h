/* Running the user's source: one read-only statement, whose rows go to a callback. */
#ifndef CLUSTERING_QUERY_H
#define CLUSTERING_QUERY_H

#include "sqlite/base/names.h"
#include "sqlite/base/value.h"

enum { MAX_PARAMETERS = 8, MAX_SOURCE_DEPTH = 8 };

/* A source as the user gave it. */
typedef struct SourceText {
  sqlite3_value *text;
  sqlite3_value **parameters;
  size_t parameter_count;
} SourceText;

/* Returns true to ask for a pause. An error goes into the call's run. */
typedef bool RowSink(void *context, sqlite3_value **cells);

/* Must not move once it is open. */
typedef struct Query {
  Call *call;
  Prepared prepared;
  const char *new_sql; /* NULL if the statement has run this query before */
  Names columns;
  sqlite3_value **cells; /* NULL if the statement calls the sink itself */
  RowSink *sink;
  void *context;
  size_t rows;
  bool done;
} Query;

/* Close the query even if this fails. A query that is not `pausable` runs to its end at once. */
bool query_open(Query *query, Call *call, const SourceText *source, bool pausable);
/* Runs until the sink asks for a pause, or `done`. */
bool query_run(Query *query, RowSink *sink, void *context);
void query_close(Query *query);

/* Registers the two internal functions through which statements call their sinks. */
int query_register(sqlite3 *db);

#endif
