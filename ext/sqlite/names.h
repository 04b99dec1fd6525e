/* Lists of names: of columns, features, options and their values. Letter case never matters. */
#ifndef CLUSTERING_NAMES_H
#define CLUSTERING_NAMES_H

#include "sqlite/call.h"

#define NO_NAME SIZE_MAX

typedef struct Names {
  char **items;
  size_t count;
} Names;

/* NULL items are passed over. */
size_t find_name(char *const *names, size_t count, const char *name);

typedef struct Listing {
  char text[320];
} Listing;

/* "a, b, c", cut short if it is long. */
Listing list_names(char *const *names, size_t count);

/* Makes ASCII letters lower case, in place, as SQLite does to compare names. */
char *fold_case(char *name);

bool names_add(Run *run, Names *names, const char *name, size_t length);
/* As sqlite3_mprintf, in the run's memory. */
char *format_name(Run *run, const char *format, ...);

#endif
