/* A pool of threads with work stealing. The calling thread is worker 0, and alone polls the
 * host. */
#include "core/base/parallel.h"

#include "core/platform/threads.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
  /* In rough processor cycles: the work in a chunk, the total work after which threads start,
   * and the least work for which a loop uses them. */
  CHUNK_WORK = 100000,
  WORK_TO_START_THREADS = 1500000,
  WORK_TO_SHARE = 40000,
  /* Loops follow each other within microseconds, far sooner than a sleeping thread wakes. */
  SPINS_BEFORE_SLEEP = 4000
};

typedef struct Loop {
  ChunkTask *task;
  void *context;
  size_t count, grain, cost;
  Run *run;
} Loop;

/* Each worker starts on the same share of every loop, which keeps its cache warm, and then helps
 * with the others'. */
typedef struct Worker {
  alignas(64) atomic_size_t next_chunk;
  size_t end_chunk;
  struct ThreadPool *pool;
  Thread thread;
} Worker;

typedef struct ThreadPool {
  void *allocation;
  Loop loop;
  atomic_size_t generation; /* odd while a loop is open */
  atomic_size_t helping;
  atomic_bool abandoned, closing;
  Monitor monitor;
  size_t size;
  Worker workers[]; /* the first is the calling thread */
} ThreadPool;

static void run_chunk(const Loop *loop, size_t index, size_t worker) {
  size_t first = index * loop->grain;
  loop->task(loop->context, (Chunk){index, first, smaller_size(first + loop->grain, loop->count),
                                    worker, loop->run});
}

/* `run` is NULL on all threads but the calling one. */
static void take_chunks(ThreadPool *pool, size_t worker, Run *run) {
  for (size_t offset = 0; offset < pool->size; offset++) {
    Worker *owner = &pool->workers[(worker + offset) % pool->size];
    while (!pool->abandoned && owner->next_chunk < owner->end_chunk) {
      size_t index = owner->next_chunk++;
      if (index >= owner->end_chunk) break;
      run_chunk(&pool->loop, index, worker);
      if (run && !run_poll(run, pool->loop.grain * pool->loop.cost)) pool->abandoned = true;
    }
  }
}

typedef struct Wait {
  const ThreadPool *pool;
  size_t seen; /* the generation */
} Wait;

static bool has_changed(const void *context) {
  const Wait *wait = context;
  return wait->pool->generation != wait->seen || wait->pool->closing;
}

static void await_change(ThreadPool *pool, size_t seen) {
  Wait wait = {pool, seen};
  for (int spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) {
    if (has_changed(&wait)) return;
    thread_yield();
  }
  monitor_await(&pool->monitor, has_changed, &wait);
}

static void *worker_main(void *argument) {
  Worker *worker = argument;
  ThreadPool *pool = worker->pool;
  for (size_t seen = 0; !pool->closing; await_change(pool, seen)) {
    seen = pool->generation;
    if (seen % 2 == 0) continue;
    pool->helping++;
    if (pool->generation == seen) take_chunks(pool, (size_t)(worker - pool->workers), NULL);
    pool->helping--;
  }
  return NULL;
}

static void start_workers(ThreadPool *pool, size_t threads) {
  for (pool->size = 1; pool->size < threads; pool->size++) {
    Worker *worker = &pool->workers[pool->size];
    worker->pool = pool;
    if (!thread_start(&worker->thread, worker_main, worker)) break;
  }
}

/* The pool is not one of the run's blocks, since it outlives any `run_release`. */
static ThreadPool *pool_new(size_t threads) {
  char *allocation = calloc(1, sizeof(ThreadPool) + threads * sizeof(Worker) + alignof(ThreadPool));
  if (!allocation) return NULL;
  ThreadPool *pool = (ThreadPool *)(allocation + alignof(ThreadPool) -
                                    (uintptr_t)allocation % alignof(ThreadPool));
  pool->allocation = allocation;
  monitor_open(&pool->monitor);
  start_workers(pool, threads);
  return pool;
}

void parallel_join(Run *run) {
  ThreadPool *pool = run->pool;
  if (!pool) return;
  pool->closing = true;
  monitor_wake_all(&pool->monitor);
  for (size_t i = 1; i < pool->size; i++) thread_join(pool->workers[i].thread);
  monitor_close(&pool->monitor);
  free(pool->allocation);
  run->pool = NULL;
  run->shareable_work = 0;
}

static void await_helpers(Run *run, ThreadPool *pool) {
  for (size_t spin = 0; pool->helping; spin++) {
    if (spin < SPINS_BEFORE_SLEEP) {
      thread_yield();
      continue;
    }
    thread_nap();
    if (!run_poll(run, SIZE_MAX)) pool->abandoned = true;
  }
}

static void share_loop(Run *run, const Loop *loop, size_t chunks) {
  ThreadPool *pool = run->pool;
  size_t share = divide_up(chunks, pool->size);
  pool->loop = *loop;
  for (size_t i = 0; i < pool->size; i++) {
    pool->workers[i].next_chunk = i * share;
    pool->workers[i].end_chunk = smaller_size((i + 1) * share, chunks);
  }
  pool->generation++;
  monitor_wake_all(&pool->monitor);
  take_chunks(pool, 0, run);
  pool->generation++;
  await_helpers(run, pool);
}

static bool worth_sharing(Run *run, size_t chunks, double work) {
  if (chunks < 2 || run->resources.threads < 2 || work < WORK_TO_SHARE) return false;
  run->shareable_work += work;
  if (!run->pool && run->shareable_work >= WORK_TO_START_THREADS)
    run->pool = pool_new(run->resources.threads);
  return run->pool != NULL;
}

bool worker_poll(Run *run, size_t worker, size_t work) {
  ThreadPool *pool = run->pool;
  if (worker != 0) return !pool->abandoned;
  if (run_poll(run, work)) return true;
  if (pool) pool->abandoned = true;
  return false;
}

size_t parallel_grain(size_t cost) {
  return divide_up(CHUNK_WORK, larger_size(cost, 1));
}

bool parallel_chunks(Run *run, size_t count, size_t grain, size_t cost, ChunkTask *task,
                     void *context) {
  if (!run_ok(run)) return false;
  Loop loop = {task, context, count, grain, cost, run};
  size_t chunks = divide_up(count, grain);
  if (worth_sharing(run, chunks, (double)count * (double)cost)) {
    share_loop(run, &loop, chunks);
    return run_ok(run);
  }
  for (size_t index = 0; index < chunks; index++) {
    run_chunk(&loop, index, 0);
    if (!run_poll(run, smaller_size(grain, count) * cost)) break;
  }
  return run_ok(run);
}

Scratch scratch_new(Run *run, size_t count, size_t size) {
  size_t stride = divide_up(count * size, 64) * 64;
  return (Scratch){run_alloc(run, run->resources.threads, stride), stride};
}
