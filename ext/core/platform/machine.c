#include "core/platform/machine.h"

#include "core/platform/basics.h"

#include <time.h>

double machine_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#ifndef _WIN32
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CGROUP_PATH_SIZE = 512, HUGE_PAGE_THRESHOLD = 4 << 20 };

/* The number that a file starts with; 0 if there is none, as for "max". One that follows it goes to
 * `second`. */
static long long read_numbers(const char *folder, const char *name, long long *second) {
  char text[2 * CGROUP_PATH_SIZE];
  (void)snprintf(text, sizeof text, "%s/%s", folder, name);
  FILE *file = fopen(text, "re");
  if (!file || !fgets(text, sizeof text, file)) text[0] = '\0';
  if (file) (void)fclose(file);
  char *rest = NULL;
  long long first = strtoll(text, &rest, 10);
  if (second) *second = strtoll(rest, NULL, 10);
  return first;
}

/* Each reads a group's limit from the files of version 2 or else of version 1. Below 1 is none. */
static long long cores_of_group(const char *folder) {
  long long period = 0;
  long long quota = read_numbers(folder, "cpu.max", &period);
  if (quota <= 0) {
    quota = read_numbers(folder, "cpu.cfs_quota_us", NULL);
    period = read_numbers(folder, "cpu.cfs_period_us", NULL);
  }
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

static long long memory_of_group(const char *folder) {
  long long limit = read_numbers(folder, "memory.max", NULL);
  return limit > 0 ? limit : read_numbers(folder, "memory.limit_in_bytes", NULL);
}

/* A line of /proc/self/cgroup is "number:controllers:group". Version 2 names no controller, and has
 * one tree for all. Returns whether the line is about this one, and if so the group's folder. */
static bool find_group(const char *root, char *line, const char *controller, char *folder,
                       size_t *tree_length) {
  strsep(&line, ":");
  char *controllers = strsep(&line, ":");
  if (!line) return false;
  bool is_unified = !*controllers;
  bool is_listed = false;
  while (controllers && !is_listed) is_listed = strcmp(strsep(&controllers, ","), controller) == 0;
  (void)snprintf(folder, CGROUP_PATH_SIZE, "%s/sys/fs/cgroup/%s", root,
                 is_listed ? controller : "");
  *tree_length = strlen(folder);
  (void)snprintf(folder + *tree_length, CGROUP_PATH_SIZE - *tree_length, "%s", strsep(&line, "\n"));
  return is_unified || is_listed;
}

size_t machine_cgroup_limit(const char *root, Controller controller) {
  char line[CGROUP_PATH_SIZE];
  char folder[CGROUP_PATH_SIZE];
  size_t tree_length = 0;
  size_t tightest = SIZE_MAX;
  bool is_cpu = controller == CONTROLLER_CPU;
  (void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
  FILE *groups = fopen(line, "re");
  while (groups && fgets(line, sizeof line, groups)) {
    if (!find_group(root, line, is_cpu ? "cpu" : "memory", folder, &tree_length)) continue;
    for (char *end = folder + strlen(folder); end; end = strrchr(folder + tree_length, '/')) {
      *end = '\0';
      long long limit = is_cpu ? cores_of_group(folder) : memory_of_group(folder);
      if (limit > 0 && (unsigned long long)limit < tightest) tightest = (size_t)limit;
    }
  }
  if (groups) (void)fclose(groups);
  return tightest;
}

size_t machine_cores(void) {
  long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  return smaller_size(cores > 0 ? (size_t)cores : 1, machine_cgroup_limit("", CONTROLLER_CPU));
}

size_t machine_memory(void) {
  size_t memory = SIZE_MAX;
  long pages = sysconf(_SC_PHYS_PAGES);
  if (pages <= 0 || __builtin_mul_overflow(pages, sysconf(_SC_PAGESIZE), &memory))
    memory = SIZE_MAX;
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < memory) memory = (size_t)limit.rlim_cur;
  if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur < memory)
    memory = (size_t)limit.rlim_cur;
  return smaller_size(memory, machine_cgroup_limit("", CONTROLLER_MEMORY));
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

/* A reference that is never given back. */
void machine_keep_library_loaded(void) {
#ifndef SQLITE_CORE
  static const char inside_library = 0;
  Dl_info library;
  if (dladdr(&inside_library, &library)) (void)dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD);
#endif
}

#endif
