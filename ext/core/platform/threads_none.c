/* The back end without threads. None ever starts, so there is nothing to wait for. */
#include "core/platform/threads.h"

#ifdef CLUSTERING_NO_THREADS
size_t threads_available(void) {
  return 1;
}

bool thread_start(Thread *thread, void *(*start)(void *), void *argument) {
  (void)thread, (void)start, (void)argument;
  return false;
}

void thread_join(Thread thread) {
  (void)thread;
}

void thread_yield(void) {}

void thread_nap(void) {}

void monitor_open(Monitor *monitor) {
  (void)monitor;
}

void monitor_close(Monitor *monitor) {
  (void)monitor;
}

void monitor_await(Monitor *monitor, bool (*holds)(const void *context), const void *context) {
  (void)monitor, (void)holds, (void)context;
}

void monitor_wake_all(Monitor *monitor) {
  (void)monitor;
}
#endif
