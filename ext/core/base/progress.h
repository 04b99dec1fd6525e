/* The opt-in progress bar: one line on stderr, for work that takes over a second. */
#ifndef CLUSTERING_PROGRESS_H
#define CLUSTERING_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Progress {
  const char *stage;
  size_t done;
  size_t total; /* 0 where it is not known */
  double next_draw;
  bool visible;
} Progress;

/* Notes how far the work is. The line is drawn when the run next polls. */
static inline void progress_note(Progress *progress, const char *stage, size_t done, size_t total) {
  progress->stage = stage;
  progress->done = done;
  progress->total = total;
}

void progress_draw(Progress *progress);
/* Erases the line and restarts the clock. */
void progress_clear(Progress *progress);

#endif
