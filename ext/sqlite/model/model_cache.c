#include "sqlite/model/model_cache.h"

enum { MOST_CACHED_MODELS = 64, MOST_CACHED_BYTES = 64 << 20 };

void model_cache_release(void *model) {
  CachedModel *cached = model;
  if (!cached || --cached->references > 0) return;
  call_close(&cached->call);
  sqlite3_free(cached);
}

static void drop_models(CachedModel **link) {
  while (*link) {
    CachedModel *cached = *link;
    *link = cached->next;
    model_cache_release(cached);
  }
}

static void model_cache_clear(Connection *connection) {
  drop_models(&connection->models);
}

/* The newest stays, however large it is. */
static void trim_cache(Connection *connection) {
  size_t count = 1;
  size_t bytes = connection->models->call.run.memory_used;
  CachedModel **link = &connection->models->next;
  for (; *link; link = &(*link)->next) {
    bytes += (*link)->call.run.memory_used;
    if (++count > MOST_CACHED_MODELS || bytes > MOST_CACHED_BYTES) break;
  }
  drop_models(link);
}

static CachedModel *parse_model(Call *call, Value text) {
  CachedModel *cached = sqlite3_malloc(sizeof *cached);
  if (!cached) {
    run_stop(&call->run, STATUS_NO_MEMORY);
    return NULL;
  }
  cached->references = 1;
  call_open(&cached->call, call->connection, call->name, call->services);
  Run *run = &cached->call.run;
  cached->text = text;
  if (model_read(&cached->call, text, &cached->stored))
    cached->text.bytes = run_copy_text(run, text.bytes, text.length);
  run_rest(run);
  if (run_ok(run)) return cached;
  call_inherit_error(call, &cached->call);
  model_cache_release(cached);
  return NULL;
}

CachedModel *model_cache_get(Call *call, Value text) {
  Connection *connection = call->connection;
  CachedModel **link = &connection->models;
  while (*link && !value_identical((*link)->text, text)) link = &(*link)->next;
  bool known = *link != NULL;
  CachedModel *cached = known ? *link : parse_model(call, text);
  if (!cached) return NULL;
  if (known) *link = cached->next;
  cached->next = connection->models;
  connection->models = cached;
  connection->clear_models = model_cache_clear;
  if (!known) trim_cache(connection);
  cached->references++;
  return cached;
}
