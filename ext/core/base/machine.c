#include "core/base/machine.h"

#include "core/base/run.h"

#include <time.h>

double machine_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#ifndef _WIN32
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

enum { CGROUP_PATH_SIZE = 512, HUGE_PAGE_THRESHOLD = 4 << 20 };

/* The first line of a file that starts with `prefix`, without it; empty if there is none. */
static void read_system_line(const char *path, const char *prefix, char line[CGROUP_PATH_SIZE]) {
  FILE *file = fopen(path, "re");
  size_t length = strlen(prefix);
  bool found = false;
  while (file && !found && fgets(line, CGROUP_PATH_SIZE, file))
    found = strncmp(line, prefix, length) == 0;
  if (file) (void)fclose(file);
  if (!found) line[length] = '\0';
  memmove(line, line + length, strlen(line + length) + 1);
  line[strcspn(line, "\n")] = '\0';
}

/* Reads "limit" or "quota period" from a control-group file. "max" and -1 mean no limit. */
static size_t read_cgroup_limit(const char *group, const char *name) {
  char path[2 * CGROUP_PATH_SIZE];
  char line[CGROUP_PATH_SIZE];
  (void)snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", group, name);
  read_system_line(path, "", line);
  char *rest = NULL;
  long long limit = strtoll(line, &rest, 10);
  long long period = strtoll(rest, NULL, 10);
  if (period > 0) limit = (limit + period - 1) / period;
  return limit > 0 && (unsigned long long)limit < SIZE_MAX ? (size_t)limit : SIZE_MAX;
}

/* The tightest limit on this process's control group and its ancestors. */
static size_t cgroup_limit(const char *name) {
  char group[CGROUP_PATH_SIZE];
  read_system_line("/proc/self/cgroup", "0::", group);
  size_t limit = read_cgroup_limit(group, name);
  for (char *slash = strrchr(group, '/'); slash; slash = strrchr(group, '/')) {
    *slash = '\0';
    limit = smaller_size(limit, read_cgroup_limit(group, name));
  }
  return limit;
}

size_t machine_cores(void) {
  long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  return smaller_size(cores > 0 ? (size_t)cores : 1, cgroup_limit("cpu.max"));
}

size_t machine_memory(void) {
  size_t memory = SIZE_MAX;
  long pages = sysconf(_SC_PHYS_PAGES);
  if (pages <= 0 || __builtin_mul_overflow(pages, sysconf(_SC_PAGESIZE), &memory))
    memory = SIZE_MAX;
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < memory) memory = (size_t)limit.rlim_cur;
  memory = smaller_size(memory, read_cgroup_limit("/memory", "memory.limit_in_bytes"));
  return smaller_size(memory, cgroup_limit("memory.max"));
}

void machine_prefer_huge_pages(void *allocation, size_t size) {
#ifdef MADV_HUGEPAGE
  if (size < HUGE_PAGE_THRESHOLD) return;
  /* Advising whole pages keeps the mapping in one piece, which realloc needs to move it. */
  size_t lead = (uintptr_t)allocation % (size_t)sysconf(_SC_PAGESIZE);
  (void)madvise((char *)allocation - lead, lead + size, MADV_HUGEPAGE);
#else
  (void)allocation;
  (void)size;
#endif
}

void *machine_enter_c_locale(void) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  return plain ? uselocale(plain) : NULL;
}

void machine_leave_c_locale(void *previous) {
  if (previous) freelocale(uselocale(previous));
}

bool machine_start_thread(pthread_t *thread, void *(*start)(void *), void *argument) {
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  bool started = pthread_create(thread, NULL, start, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return started;
}
#endif
