/* The context of one computation: its memory, its threads, its cancellation and its first error.
 *
 * A run owns all that is allocated through it, so a function that fails just returns. Once a run
 * has failed, allocations give NULL and parallel loops do nothing: a caller may make several
 * allocations and test `run_ok` once. Only the thread that opened a run may use it. */
#ifndef CLUSTERING_RUN_H
#define CLUSTERING_RUN_H

#include "core/base/progress.h"
#include "core/platform/basics.h"

#define NO_ROW SIZE_MAX

typedef enum Status {
  STATUS_OK,
  STATUS_INVALID, /* the message says what is wrong with the input */
  STATUS_OVER_BUDGET,
  STATUS_NO_MEMORY,
  STATUS_CANCELLED
} Status;

/* What the host grants to a run. */
typedef struct Resources {
  size_t threads;
  size_t memory_limit;
  bool progress;
  const struct Kernels *kernels;
  bool (*cancelled)(void *host); /* may be NULL */
  void *host;
} Resources;

typedef struct Run {
  Resources resources;
  struct ThreadPool *pool;
  Status status;
  size_t culprit;       /* the input row that the error is about, or NO_ROW */
  size_t largest_k;     /* 0, or the number of distinct rows, if the error is that k exceeds it */
  struct Block *blocks; /* newest first */
  size_t allocations;
  size_t memory_used;
  double shareable_work; /* done so far; threads start once it would have paid for them */
  Progress progress;
  size_t work_since_poll; /* written often, so kept a cache line from what workers read */
  char message[768];
} Run;

void run_open(Run *run, const Resources *resources);
/* Joins the threads and clears the progress bar. Call it before control returns to the host. */
void run_rest(Run *run);
void run_close(Run *run);

static inline bool run_ok(const Run *run) {
  return run->status == STATUS_OK;
}

/* Each records an error unless there already is one, and returns false. */
bool run_fail(Run *run, const char *format, ...) PRINTS(2);
bool run_fail_row(Run *run, size_t row, const char *problem);
bool run_stop(Run *run, Status status);
bool run_inherit_error(Run *run, const Run *other);
/* Adds to the message of an error in the input, as far as there is room. */
void run_add_advice(Run *run, const char *advice);
/* Lets the run go on after an error in the input. False if it has stopped for another reason. */
bool run_retract_error(Run *run);

/* Asks the host whether to go on, if enough work has been done since it was last asked.
 * Work is counted in rough processor cycles. Returns `run_ok`. */
bool run_poll(Run *run, size_t work);

enum { ITEMS_BETWEEN_POLLS = 2048 };

static inline bool is_time_to_poll(size_t item) {
  return item % ITEMS_BETWEEN_POLLS == ITEMS_BETWEEN_POLLS - 1;
}

/* `run_poll` for a loop over cheap items. It notices a failure only every ITEMS_BETWEEN_POLLS. */
static inline bool run_goes_on(Run *run, size_t item) {
  return !is_time_to_poll(item) || run_poll(run, SIZE_MAX);
}

/* Memory is aligned to a cache line and counted against the budget before it is allocated. Since a
 * pass over it will follow, allocating polls too. */
void *run_alloc(Run *run, size_t count, size_t size);
void *run_alloc_zeroed(Run *run, size_t count, size_t size);
void *run_copy(Run *run, const void *memory, size_t count, size_t size);
char *run_copy_text(Run *run, const char *text, size_t length);
/* Like realloc. `memory` may be NULL, and stays valid on failure. */
void *run_resize(Run *run, void *memory, size_t count, size_t size);
/* Makes room for `count` items in the array whose pointer is at `address`, growing it in
 * geometric steps. */
bool run_reserve(Run *run, void *address, size_t count, size_t size);
/* How many items the array has room for. */
size_t run_capacity(void *memory, size_t size);
void run_free(Run *run, void *memory);

/* `run_release` frees all that was first allocated after `run_mark`. */
size_t run_mark(const Run *run);
void run_release(Run *run, size_t mark);
void run_release_except(Run *run, size_t mark, void *const *kept, size_t count);

#define RUN_NEW(run, Type, count) ((Type *)run_alloc(run, count, sizeof(Type)))
#define RUN_ZEROED(run, Type, count) ((Type *)run_alloc_zeroed(run, count, sizeof(Type)))

#endif
