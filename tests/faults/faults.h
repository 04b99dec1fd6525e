/* Making things go wrong at a chosen moment. The test program stands in for the C allocator and
 * pthread_create as the extension sees them, and for SQLite's allocator. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include "support/harness.h"

typedef enum Fault {
  FAULT_OUR_MEMORY,
  FAULT_SQLITE_MEMORY,
  FAULT_THREAD,
  FAULT_PROGRESS_HANDLER,
  FAULT_INTERRUPT
} Fault;

/* Call it before any other use of SQLite. */
void faults_install(void);

/* Each allocation, thread or step of SQLite's is an occasion for its kind of fault. They count from
 * 1, and this makes one fail, or all from that one on. With 0 none does. */
void faults_arm(sqlite3 *connection, Fault fault, size_t occasion, bool persists);
/* Returns how many there were. */
size_t faults_disarm(sqlite3 *connection);
/* After a run in which none failed: whether that occasion came by a new chain of calls. */
bool faults_is_novel(size_t occasion);

/* From both allocators. */
long live_allocations(void);

#endif
