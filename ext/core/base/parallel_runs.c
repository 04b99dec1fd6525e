/* Implements `parallel_runs`. The child runs divide the parent's free memory equally. */
#include "core/base/parallel.h"

#include <stdatomic.h>

typedef struct Family {
  Run *parent;
  Resources resources;
  RunTask *task;
  void *context;
  Scratch children;
  atomic_size_t finished;
  size_t count;
} Family;

typedef struct Child {
  Family *family;
  size_t worker;
  size_t failed_index;
  Run run; /* keeps the worker's first error after it is closed */
} Child;

static bool child_cancelled(void *host) {
  Child *child = host;
  Family *family = child->family;
  if (child->worker == 0)
    progress_note(&family->parent->progress, "runs", family->finished, family->count);
  return !worker_poll(family->parent, child->worker, SIZE_MAX);
}

static void run_child(void *context, Chunk chunk) {
  Family *family = context;
  Child *child = scratch_of(&family->children, chunk.worker);
  if (chunk.index > child->failed_index) return;
  Run run;
  run_open(&run, &family->resources);
  run.resources.host = child;
  family->task(family->context, &run, chunk.index);
  run_close(&run);
  family->finished++;
  if (run_ok(&run)) return;
  child->failed_index = chunk.index;
  child->run = run;
}

bool parallel_runs(Run *run, size_t count, size_t cost, bool are_small, RunTask *task,
                   void *context) {
  if (count < 2 || !are_small) {
    for (size_t i = 0; i < count && run_ok(run); i++) task(context, run, i);
    return run_ok(run);
  }
  size_t threads = run->resources.threads;
  Family family = {run, run->resources, task, context, scratch_new(run, 1, sizeof(Child)),
                   0,   count};
  if (!run_ok(run)) return false;
  family.resources.threads = 1;
  family.resources.progress = false;
  family.resources.cancelled = child_cancelled;
  family.resources.memory_limit -= run->memory_used;
  family.resources.memory_limit /= larger_size(1, smaller_size(threads, count));
  for (size_t worker = 0; worker < threads; worker++) {
    Child *child = scratch_of(&family.children, worker);
    child->family = &family;
    child->worker = worker;
    child->failed_index = SIZE_MAX;
  }
  parallel_chunks(run, count, 1, cost, run_child, &family);
  const Child *first = scratch_of(&family.children, 0);
  for (size_t worker = 1; worker < threads; worker++) {
    const Child *child = scratch_of(&family.children, worker);
    if (child->failed_index < first->failed_index) first = child;
  }
  if (first->failed_index != SIZE_MAX) run_inherit_error(run, &first->run);
  run_free(run, family.children.memory);
  return run_ok(run);
}
