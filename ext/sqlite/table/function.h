/* The descriptor of an SQL function. Registration and cluster_help are driven by these. */
#ifndef CLUSTERING_FUNCTION_H
#define CLUSTERING_FUNCTION_H

#include "sqlite/options/options.h"

/* What a table-valued function returns: the first member of a struct of the function's own. */
typedef struct Rows Rows;
struct Rows {
  size_t count;
  Keys *ids;          /* NULL, or the first column, by which rows can be looked up */
  size_t more_per_id; /* each id has so many rows after its first */
  void (*column)(Rows *rows, size_t row, int column, sqlite3_context *context);
  /* While rows are streamed, replaces them with the next batch; NULL once there is none. */
  void (*advance)(Rows *rows);
  void (*close)(Rows *rows); /* may be NULL */
};

enum { MAX_ARGUMENTS = 5 };

typedef struct Arguments {
  sqlite3_value *values[MAX_ARGUMENTS]; /* NULL where one was left out */
  SourceText source;                    /* the first of them, and those after the last */
  bool may_stream;
} Arguments;

typedef void SqlResult(sqlite3_context *context);

typedef struct Function {
  const char *name;
  const char *arguments[MAX_ARGUMENTS];
  size_t required;
  bool takes_source;   /* as the first argument; parameters may follow the last */
  bool takes_features; /* one or more, after the arguments */
  bool is_volatile;    /* it reads or changes the connection's state */
  bool returns_json;
  FieldSet options;
  unsigned metrics;      /* a bit for each that the option takes */
  bool measures_nothing; /* so its rows need no feature in common */
  Method method;         /* of a function that fits with one */
  const char *description;
  const char *example;

  /* Table-valued, and see `scalar_from_rows`. The rows live in the call's memory; NULL stands for
   * none, or for failure. */
  const char *columns;
  const char *optional_columns; /* NULL, or more that SELECT * leaves out */
  bool has_ids, can_stream;
  Rows *(*rows)(Call *call, const struct Function *function, const Arguments *arguments);

  SqlCallback *scalar;

  SqlCallback *step, *inverse;
  SqlResult *value, *final;
} Function;

/* The user data of every function and module. */
typedef struct Binding {
  Connection *connection;
  const Function *function;
} Binding;

/* Whether it runs SQL or changes anything, so that no database file may call it. */
static inline bool function_is_direct_only(const Function *function) {
  return function->takes_source || function->is_volatile;
}

/* NULL past the last. */
const Function *function_at(size_t index);
size_t function_arity(const Function *function);
/* Such as "kmeans(source, k [, options [, parameter, ...]])". */
Listing function_signature(const Function *function);

/* A number for auxiliary data that lasts for the whole statement, as SQLite keeps it under negative
 * numbers for its JSON functions. If it were dropped sooner we would only be slower. */
enum { SHARED_STATEMENT_SLOT = -0x636c7573 };
/* One of the function's own. */
int statement_slot(const Function *function);

void call_open_for(Call *call, sqlite3_context *context);
/* SQLite's own message for a wrong count would not show the signature. */
bool refuse_argument_count(Call *call, const Function *function);

static inline bool check_argument_count(Call *call, const Function *function, size_t count) {
  return (count >= function->required + function->takes_features &&
          (function->takes_features ||
           count <= function_arity(function) + (function->takes_source ? MAX_PARAMETERS : 0))) ||
         refuse_argument_count(call, function);
}

Arguments arguments_of(const Function *function, size_t count, sqlite3_value **values);

#endif
