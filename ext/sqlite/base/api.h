/* SQLite's routines, reached through the table that the host passes to the entry point. */
#ifndef CLUSTERING_API_H
#define CLUSTERING_API_H

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3

/* Came in 3.45, and earlier versions ignore it. Strict builds refuse a subtype without it. */
#ifndef SQLITE_RESULT_SUBTYPE
#define SQLITE_RESULT_SUBTYPE 0x001000000
#endif

#endif
