/* The start and the end of a run, which tie its memory, its threads and its progress bar together.
 */
#include "core/base/parallel.h"

#include <string.h>

void run_open(Run *run, const Resources *resources) {
  memset(run, 0, offsetof(Run, message) + 1);
  run->resources = *resources;
  run->culprit = NO_ROW;
}

void run_rest(Run *run) {
  parallel_join(run);
  progress_clear(&run->progress);
}

void run_close(Run *run) {
  run_rest(run);
  run_release(run, 0);
}
