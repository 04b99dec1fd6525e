/* The models that a connection has parsed lately.
 *
 * SQLite keeps auxiliary data only for literals and bound parameters, and only within a statement.
 * A model from a subquery or a join, or in a trigger, would otherwise be parsed for every row. */
#ifndef CLUSTERING_MODEL_CACHE_H
#define CLUSTERING_MODEL_CACHE_H

#include "sqlite/model/model_json.h"

typedef struct CachedModel {
  StoredModel stored;
  Value text;
  struct CachedModel *next;
  size_t references;
  Call call; /* owns the memory */
} CachedModel;

/* Returns a reference to release; NULL on failure. */
CachedModel *model_cache_get(Call *call, Value text);
void model_cache_release(void *model);

#endif
