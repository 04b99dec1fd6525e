/* The virtual table behind every table-valued function. Its client data is a Binding. */
#ifndef CLUSTERING_MODULE_H
#define CLUSTERING_MODULE_H

#include "sqlite/table/function.h"

extern const sqlite3_module table_module;

#endif
