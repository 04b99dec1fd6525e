/* A run's errors and polling. memory.c has its allocator, and lifetime.c opens and closes it. */
#include "core/base/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* In rough processor cycles. */
enum { WORK_BETWEEN_POLLS = 200000 };

bool run_stop(Run *run, Status status) {
  if (run_ok(run)) run->status = status;
  return false;
}

bool run_fail(Run *run, const char *format, ...) {
  if (!run_ok(run)) return false;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(run->message, sizeof run->message, format, arguments);
  va_end(arguments);
  return run_stop(run, STATUS_INVALID);
}

bool run_fail_row(Run *run, size_t row, const char *problem) {
  if (run_ok(run)) run->culprit = row;
  return run_fail(run, "%s", problem);
}

bool run_inherit_error(Run *run, const Run *other) {
  if (other->status == STATUS_INVALID) return run_fail_row(run, other->culprit, other->message);
  return run_stop(run, other->status);
}

void run_add_advice(Run *run, const char *advice) {
  size_t used = strlen(run->message);
  if (run->status == STATUS_INVALID)
    (void)snprintf(run->message + used, sizeof run->message - used, "%s", advice);
}

bool run_retract_error(Run *run) {
  if (run->status != STATUS_INVALID) return false;
  run->status = STATUS_OK;
  run->culprit = NO_ROW;
  run->largest_k = 0;
  return true;
}

bool run_poll(Run *run, size_t work) {
  run->work_since_poll += smaller_size(work, WORK_BETWEEN_POLLS);
  if (run->work_since_poll < WORK_BETWEEN_POLLS || !run_ok(run)) return run_ok(run);
  run->work_since_poll = 0;
  if (run->resources.progress) progress_draw(&run->progress);
  if (run->resources.cancelled && run->resources.cancelled(run->resources.host))
    run_stop(run, STATUS_CANCELLED);
  return run_ok(run);
}
