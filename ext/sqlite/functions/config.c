/* cluster_config: the connection's settings. Setting one to NULL restores its default. */
#include "sqlite/functions/functions.h"
#include "sqlite/table/schema_guard.h"

enum { MOST_THREADS = 1024, MOST_INSTRUCTION_SETS = 4 };
typedef enum Setting {
  SETTING_THREADS,
  SETTING_MEMORY_LIMIT,
  SETTING_PROGRESS,
  SETTING_INSTRUCTION_SET,
  SETTING_LOCKED
} Setting;

static char *const setting_names[] = {"threads", "memory_limit", "progress", "instruction_set",
                                      "locked"};
static const Choices setting_choices = CHOICES(setting_names);

static bool read_size(Call *call, const char *name, Value value, uint64_t most, size_t *size) {
  uint64_t integer = 0;
  if (!integer_field.read(call, NULL, value, &integer) || integer < 1 || integer > most)
    return run_fail(&call->run, "\"%s\" must be a whole number from 1 to %llu, not %s", name,
                    (unsigned long long)most, value_quote(value).text);
  *size = integer < SIZE_MAX ? (size_t)integer : SIZE_MAX;
  return true;
}

static void read_instruction_set(Call *call, Value value, const Kernels **kernels) {
  char *names[MOST_INSTRUCTION_SETS];
  Choices choices = {names, 0};
  for (; kernels_available(choices.count); choices.count++)
    names[choices.count] = (char *)kernels_available(choices.count)->name;
  Field field = {"instruction_set", &choice_field, 0, &choices, NULL};
  unsigned index = 0;
  if (field_read(call, &field, "on this processor ", value, &index))
    *kernels = kernels_available(index);
}

static void change_setting(Call *call, Setting setting, Value value, Resources *resources) {
  static const Field progress_field = {"progress", &flag_field, offsetof(Resources, progress), NULL,
                                       NULL};
  switch (setting) {
  case SETTING_THREADS: read_size(call, "threads", value, MOST_THREADS, &resources->threads); break;
  case SETTING_MEMORY_LIMIT:
    read_size(call, "memory_limit", value, INT64_MAX, &resources->memory_limit);
    break;
  case SETTING_PROGRESS: field_read(call, &progress_field, "", value, resources); break;
  default: read_instruction_set(call, value, &resources->kernels);
  }
}

static void copy_setting(Setting setting, Resources *to, const Resources *from) {
  switch (setting) {
  case SETTING_THREADS: to->threads = from->threads; break;
  case SETTING_MEMORY_LIMIT: to->memory_limit = from->memory_limit; break;
  case SETTING_PROGRESS: to->progress = from->progress; break;
  default: to->kernels = from->kernels;
  }
}

static void return_setting(sqlite3_context *context, Setting setting,
                           const Connection *connection) {
  const Resources *resources = &connection->resources;
  switch (setting) {
  case SETTING_LOCKED: sqlite3_result_int(context, connection->locked); break;
  case SETTING_THREADS: sqlite3_result_int64(context, (sqlite3_int64)resources->threads); break;
  case SETTING_MEMORY_LIMIT:
    sqlite3_result_int64(context, (sqlite3_int64)resources->memory_limit);
    break;
  case SETTING_PROGRESS: sqlite3_result_int(context, resources->progress); break;
  default: sqlite3_result_text(context, resources->kernels->name, -1, SQLITE_STATIC);
  }
}

/* Locking twice is harmless, so that a pool may set up a connection again. */
static void store_setting(Call *call, Setting setting, Value value) {
  static const Field locked_field = {"locked", &flag_field, 0, NULL, NULL};
  Connection *connection = call->connection;
  Resources changed = default_resources();
  bool locks = false;
  if (connection->source_depth > 0)
    run_fail(&call->run, "a source must not change settings; do that beforehand");
  if (value.type != SQLITE_NULL && setting == SETTING_LOCKED)
    field_read(call, &locked_field, "", value, &locks);
  else if (value.type != SQLITE_NULL)
    change_setting(call, setting, value, &changed);
  if (connection->locked && !locks)
    run_fail(&call->run, "the settings of this connection are locked, and can only be read");
  if (!run_ok(&call->run)) return;
  connection->locked = locks;
  if (setting != SETTING_LOCKED) copy_setting(setting, &connection->resources, &changed);
}

static void cluster_config(sqlite3_context *context, int count, sqlite3_value **values) {
  static const Field name_field = {"name", &choice_field, 0, &setting_choices, NULL};
  Call call;
  call_open_for(&call, context);
  Setting setting = SETTING_THREADS;
  if (check_argument_count(&call, &cluster_config_function, (size_t)count) &&
      check_not_called_by_schema(&call, &cluster_config_function) &&
      field_read(&call, &name_field, "the argument ", value_of(&call, values[0]), &setting) &&
      count > 1)
    store_setting(&call, setting, value_of(&call, values[1]));
  if (call_report(&call, context)) return_setting(context, setting, call.connection);
  call_close(&call);
}

const Function cluster_config_function = {
    .name = "cluster_config",
    .arguments = {"name", "value"},
    .required = 1,
    .is_volatile = true,
    .description = "Reads or sets threads, memory_limit, progress or instruction_set for this "
                   "connection. Setting locked to 1 makes them read-only for good.",
    .example = "SELECT cluster_config('threads')",
    .scalar = cluster_config};
