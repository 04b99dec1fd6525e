/* The back end on POSIX threads. */
#include "core/platform/machine.h"
#include "core/platform/threads.h"

#ifndef CLUSTERING_NO_THREADS
#include <sched.h>
#include <signal.h>
#include <time.h>

size_t threads_available(void) {
  return machine_cores();
}

bool thread_start(Thread *thread, void *(*start)(void *), void *argument) {
#ifdef _WIN32
  return pthread_create(thread, NULL, start, argument) == 0;
#else
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  bool started = pthread_create(thread, NULL, start, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return started;
#endif
}

void thread_join(Thread thread) {
  pthread_join(thread, NULL);
}

void thread_yield(void) {
  sched_yield();
}

void thread_nap(void) {
  nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

void monitor_open(Monitor *monitor) {
  *monitor = (Monitor){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}

void monitor_close(Monitor *monitor) {
  pthread_cond_destroy(&monitor->changed);
  pthread_mutex_destroy(&monitor->mutex);
}

void monitor_await(Monitor *monitor, bool (*holds)(const void *context), const void *context) {
  pthread_mutex_lock(&monitor->mutex);
  while (!holds(context)) pthread_cond_wait(&monitor->changed, &monitor->mutex);
  pthread_mutex_unlock(&monitor->mutex);
}

void monitor_wake_all(Monitor *monitor) {
  pthread_mutex_lock(&monitor->mutex);
  pthread_cond_broadcast(&monitor->changed);
  pthread_mutex_unlock(&monitor->mutex);
}
#endif
