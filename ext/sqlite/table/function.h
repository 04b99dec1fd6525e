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

/* How a function comes by its method. */
typedef enum MethodArgument {
  NO_METHOD_ARGUMENT, /* it has the descriptor's, or none */
  ANY_METHOD,         /* the argument "method" names it; for NULL it has the descriptor's, if any */
  ANY_LINKAGE         /* the same for the argument "linkage" */
} MethodArgument;

typedef struct Function {
  const char *name;
  const char *arguments[MAX_ARGUMENTS];
  size_t required;
  bool takes_source;   /* as the first argument; parameters may follow the last */
  bool takes_features; /* one or more, after the arguments */
  bool is_volatile;    /* it reads or changes the connection's state */
  bool returns_json;
  MethodArgument method_argument;
  FieldSet
      options; /* besides the method's own, and those that follow from the method and metrics */
  unsigned metric_traits; /* that it needs besides the method's */
  bool measures_nothing;  /* so its rows need no feature in common */
  bool tries_each_k;
  const Method *method;
  const char *without[2]; /* options of the method that it does not take */
  const char *description;
  const char *example;

  /* Table-valued, and see `scalar_from_rows`. The rows live in the call's memory; NULL stands for
   * none, or for failure. */
  const char *columns;
  const char *optional_columns; /* NULL, or more that SELECT * leaves out */
  bool has_outputs;             /* the method's follow the columns */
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
  size_t index; /* among the connection's functions */
} Binding;

/* Whether it runs SQL or changes anything, so that no database file may call it. */
static inline bool function_is_direct_only(const Function *function) {
  return function->takes_source || function->is_volatile;
}

size_t function_arity(const Function *function);
/* Such as "kmeans(source, k [, options [, parameter, ...]])". */
Listing function_signature(const Function *function);
/* As in CREATE TABLE. */
Listing function_columns(const Function *function);
/* What it takes when it has this method, which may be NULL. */
OptionSet function_options(const Function *function, const Method *method);

/* A number for auxiliary data that lasts for the whole statement, as SQLite keeps it under negative
 * numbers for its JSON functions. If it were dropped sooner we would only be slower. */
enum { SHARED_STATEMENT_SLOT = -0x636c7573 };
/* One of the function's own. */
static inline int statement_slot(const Binding *binding) {
  return SHARED_STATEMENT_SLOT - 1 - (int)binding->index;
}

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
