/* Threads, and a lock to sleep on. The back end is POSIX threads, which MinGW has too, or with
 * CLUSTERING_NO_THREADS defined none at all. Every loop then runs on the calling thread, with the
 * same result. */
#ifndef CLUSTERING_THREADS_H
#define CLUSTERING_THREADS_H

#include "core/platform/basics.h"

#ifdef CLUSTERING_NO_THREADS
typedef int Thread;
typedef int Monitor;
#else
#include <pthread.h>

typedef pthread_t Thread;
typedef struct Monitor {
  pthread_mutex_t mutex;
  pthread_cond_t changed;
} Monitor;
#endif

/* How many are worth starting, the calling one included. */
size_t threads_available(void);
/* False if it can't be started. It blocks all signals, so that the host's handlers run on the
 * host's threads. */
bool thread_start(Thread *thread, void *(*start)(void *), void *argument);
void thread_join(Thread thread);
void thread_yield(void);
/* Sleeps for a tenth of a millisecond. */
void thread_nap(void);

void monitor_open(Monitor *monitor);
void monitor_close(Monitor *monitor);
/* Sleeps until the condition holds. Whoever makes it hold must then call `monitor_wake_all`. */
void monitor_await(Monitor *monitor, bool (*holds)(const void *context), const void *context);
void monitor_wake_all(Monitor *monitor);

#endif
