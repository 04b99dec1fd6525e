/* Lists of names: of columns, features, options and their values. Letter case never matters. */
#ifndef CLUSTERING_NAMES_H
#define CLUSTERING_NAMES_H

#include "sqlite/base/call.h"

#define NO_NAME SIZE_MAX

typedef struct Names {
  char **items;
  size_t count;
} Names;

/* NULL items are passed over. */
size_t find_name(char *const *names, size_t count, const char *name);

static inline bool has_name(Names names, const char *name) {
  return find_name(names.items, names.count, name) != NO_NAME;
}

typedef struct Listing {
  char text[400];
} Listing;

/* "a, b, c", cut short if it is long. */
Listing list_names(char *const *names, size_t count);

/* Makes ASCII letters lower case, in place, as SQLite does to compare names. */
char *fold_case(char *name);

/* Whether the name, in lower case, matches one of the GLOB patterns. */
bool name_matches_any(const char *name, const char *const *patterns, size_t count);

bool names_add(Run *run, Names *names, const char *name, size_t length);
/* Of a whole C string. One that is NULL, after a failure, is not added. */
bool names_append(Run *run, Names *names, const char *name);
/* As sqlite3_mprintf, in the run's memory. */
char *format_name(Run *run, const char *format, ...);

#endif
