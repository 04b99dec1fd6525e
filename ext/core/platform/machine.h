/* What the operating system tells about the machine and this process's share of it. */
#ifndef CLUSTERING_MACHINE_H
#define CLUSTERING_MACHINE_H

#include <stdbool.h>
#include <stddef.h>

/* The cores that this process may use, after affinity and control-group quotas. */
size_t machine_cores(void);
/* The bytes that this process may use, after resource and control-group limits. */
size_t machine_memory(void);
/* A monotonic clock. No result may depend on it. */
double machine_seconds(void);
/* Page faults cost as much as a whole pass over the data; huge pages avoid most of them. */
void machine_prefer_huge_pages(void *allocation, size_t size);

/* Keeps this library in the process for good, whoever unloads it. */
void machine_keep_library_loaded(void);

#ifndef _WIN32
typedef enum Controller { CONTROLLER_CPU, CONTROLLER_MEMORY } Controller;

/* The tightest limit, in cores or bytes, on this process's control groups and their ancestors;
 * SIZE_MAX if there is none. /proc and /sys are looked for under `root`. */
size_t machine_cgroup_limit(const char *root, Controller controller);
#endif

#endif
