/* Parallel loops over the threads of a run.
 *
 * Threads start when a loop is first worth them and are joined by `run_rest`. None outlives a
 * call from the host, so unloading the library and `fork` are safe, which they are not under
 * OpenMP. A thread that cannot start only makes the loop slower. */
#ifndef CLUSTERING_PARALLEL_H
#define CLUSTERING_PARALLEL_H

#include "core/base/run.h"

/* One piece of a loop. Its bounds never depend on the number of threads, so sums that are kept
 * per chunk and added in chunk order are reproducible. */
typedef struct Chunk {
  size_t index;
  size_t first, end;
  size_t worker; /* below `resources.threads`; selects scratch memory */
  Run *run;      /* for `chunk_poll` and its resources only */
} Chunk;

bool worker_poll(Run *run, size_t worker, size_t work);

/* Polls from inside a task, and returns whether to go on. It passes on only two members, as copying
 * the whole chunk through memory would stall the calling loop. */
static inline bool chunk_poll(Chunk chunk, size_t work) {
  return !chunk.run || worker_poll(chunk.run, chunk.worker, work);
}

/* As `run_goes_on`. */
static inline bool chunk_goes_on(Chunk chunk, size_t item) {
  return !is_time_to_poll(item) || chunk_poll(chunk, SIZE_MAX);
}

/* For code that also runs outside a parallel loop. */
static inline Chunk whole_chunk(Run *run) {
  return (Chunk){.run = run};
}

/* For work that is always short. */
#define UNPOLLED ((Chunk){0})

/* Must not touch the run or the host. */
typedef void ChunkTask(void *context, Chunk chunk);

/* The chunk length that suits items of `cost` processor cycles each. */
size_t parallel_grain(size_t cost);

/* Runs `task` over `count` items in chunks of `grain`, polling in between. Returns `run_ok`. */
bool parallel_chunks(Run *run, size_t count, size_t grain, size_t cost, ChunkTask *task,
                     void *context);

static inline bool parallel_for(Run *run, size_t count, size_t cost, ChunkTask *task,
                                void *context) {
  return parallel_chunks(run, count, parallel_grain(cost), cost, task, context);
}

/* Runs `count` independent computations. If they `are_small`, they run concurrently, each in a
 * single-threaded run of its own whose memory is freed afterwards, and the error of the lowest
 * index becomes the error of `run`. Otherwise they run in turn in `run` itself. */
typedef void RunTask(void *context, Run *run, size_t index);
bool parallel_runs(Run *run, size_t count, size_t cost, bool are_small, RunTask *task,
                   void *context);

/* Memory for each worker, on cache lines of its own. */
typedef struct Scratch {
  char *memory;
  size_t stride;
} Scratch;

Scratch scratch_new(Run *run, size_t count, size_t size);

static inline void *scratch_of(const Scratch *scratch, size_t worker) {
  return scratch->memory + worker * scratch->stride;
}

void parallel_join(Run *run);

#endif
