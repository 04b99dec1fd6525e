#include "faults/faults.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NOTED = 1 << 20, CHAIN_SLOTS = 1 << 20, DEEPEST_CHAIN = 48, INNER_FRAMES = 5 };

static struct {
  bool armed, persists;
  Fault fault;
  size_t failing;
  atomic_size_t occasions;
  atomic_long live;
  sqlite3_mem_methods sqlite;
  uintptr_t library, library_size;
  atomic_size_t depths[4096];
  bool novel[MOST_NOTED];
  atomic_bool chains[CHAIN_SLOTS];
} faults;

/* A chain is three calls in a row, among the extension's and the innermost few of SQLite's. Tracing
 * is slow, so at a depth of the stack that has come up often only some occasions are traced. */
static void note_chain(size_t occasion) {
  void *frames[DEEPEST_CHAIN];
  size_t visits = ++faults.depths[(uintptr_t)frames / 16 % COUNT_OF(faults.depths)];
  faults.novel[occasion] = false;
  if (visits > 500 && visits % 101 != 0) return;
  uint64_t last[2] = {0};
  for (int i = backtrace(frames, DEEPEST_CHAIN); i-- > 0;) {
    uintptr_t frame = (uintptr_t)frames[i];
    if (i >= INNER_FRAMES && frame - faults.library >= faults.library_size) continue;
    uint64_t hash =
        (8 * frame + faults.fault + 1009 * last[0] + 1000003 * last[1]) * 0x9e3779b97f4a7c15U;
    faults.novel[occasion] |= !atomic_exchange(&faults.chains[(hash >> 32) % CHAIN_SLOTS], true);
    last[1] = last[0];
    last[0] = frame;
  }
}

static int find_library(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size, (void)unused;
  if (!strstr(object->dlpi_name, extension)) return 0;
  faults.library = object->dlpi_addr;
  for (size_t i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_flags & PF_X)
      faults.library_size = object->dlpi_phdr[i].p_vaddr + object->dlpi_phdr[i].p_memsz;
  return 1;
}

static bool strikes(Fault fault) {
  if (!faults.armed || fault != faults.fault) return false;
  size_t occasion = ++faults.occasions;
  if (faults.failing == 0 && occasion < MOST_NOTED) note_chain(occasion);
  return faults.failing > 0 &&
         (faults.persists ? occasion >= faults.failing : occasion == faults.failing);
}

static void *counted(void *memory, bool is_new) {
  faults.live += memory && is_new;
  return memory;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's own names. */
void *__wrap_realloc(void *memory, size_t size) {
  bool is_new = !memory;
  return strikes(FAULT_OUR_MEMORY) ? NULL : counted(realloc(memory, size), is_new);
}

void *__wrap_malloc(size_t size) {
  return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t count, size_t size) {
  return strikes(FAULT_OUR_MEMORY) ? NULL : counted(calloc(count, size), true);
}

void __wrap_free(void *memory) {
  faults.live -= memory != NULL;
  free(memory);
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* The compiler's own library has taken the name for a wrapper of this one. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument) {
  __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
  return strikes(FAULT_THREAD) ? EAGAIN : real(thread, attributes, start, argument);
}

static void *faulty_malloc(int size) {
  return strikes(FAULT_SQLITE_MEMORY) ? NULL : counted(faults.sqlite.xMalloc(size), true);
}

static void *faulty_realloc(void *memory, int size) {
  return strikes(FAULT_SQLITE_MEMORY) ? NULL : faults.sqlite.xRealloc(memory, size);
}

static void faulty_free(void *memory) {
  faults.live--;
  faults.sqlite.xFree(memory);
}

/* Lookaside memory would hide most of SQLite's allocations. */
void faults_install(void) {
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &faults.sqlite);
  sqlite3_mem_methods methods = faults.sqlite;
  methods.xMalloc = faulty_malloc;
  methods.xRealloc = faulty_realloc;
  methods.xFree = faulty_free;
  sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
  sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);
  extension = FAULTY_EXTENSION;
}

/* Newer SQLite also calls this while it prepares the user's statement, which is not ours to test.
 */
static int on_progress(void *connection) {
  sqlite3_stmt *statement = sqlite3_next_stmt(connection, NULL);
  while (statement && !sqlite3_stmt_busy(statement))
    statement = sqlite3_next_stmt(connection, statement);
  if (!statement) return 0;
  if (strikes(FAULT_INTERRUPT)) sqlite3_interrupt(connection);
  return strikes(FAULT_PROGRESS_HANDLER);
}

void faults_arm(sqlite3 *connection, Fault fault, size_t occasion, bool persists) {
  dl_iterate_phdr(find_library, NULL);
  faults.fault = fault;
  faults.failing = occasion;
  faults.persists = persists;
  faults.occasions = 0;
  if (occasion == 0) memset(faults.depths, 0, sizeof faults.depths);
  faults.armed = true;
  if (fault >= FAULT_PROGRESS_HANDLER)
    sqlite3_progress_handler(connection, 1, on_progress, connection);
}

size_t faults_disarm(sqlite3 *connection) {
  faults.armed = false;
  sqlite3_progress_handler(connection, 0, NULL, NULL);
  return faults.occasions;
}

bool faults_is_novel(size_t occasion) {
  return occasion < MOST_NOTED && faults.novel[occasion];
}

long live_allocations(void) {
  return faults.live;
}
