/* Keeps what is stored in a database file from calling a function that runs SQL or changes
 * anything.
 *
 * Such functions are registered as DIRECTONLY, but SQLite enforces that with gaps:
 * - in tables and indexes, if it parsed the schema before the extension was loaded;
 * - in a CHECK, up to 3.45;
 * - in the arguments of a virtual table, such as FTS4's `uncompress`;
 * - in a FILTER or a window of a view or a trigger, in its oldest versions.
 * A function cannot tell who calls it. So it refuses to run at all while the connection is using a
 * database whose schema could be the caller. */
#ifndef CLUSTERING_SCHEMA_GUARD_H
#define CLUSTERING_SCHEMA_GUARD_H

#include "sqlite/table/function.h"

/* Once for each statement is enough, since a statement opens all its databases as it starts. */
bool check_not_called_by_schema(Call *call, const Function *function);

#endif
