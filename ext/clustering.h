/* sqlite-clustering: cluster analysis in SQL. This is the one public header. */
#ifndef SQLITE_CLUSTERING_H
#define SQLITE_CLUSTERING_H

#include <sqlite3.h>

#define SQLITE_CLUSTERING_VERSION "0.6.0"

#ifdef __cplusplus
extern "C" {
#endif

/* Registers every function on the connection. */
int sqlite3_clustering_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

#ifdef __cplusplus
}
#endif

#endif
