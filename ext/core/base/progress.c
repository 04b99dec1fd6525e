/* Draws the line after the first second, and then at most ten times a second. */
#include "core/base/progress.h"

#include "core/platform/machine.h"

#include <stdio.h>

enum { BAR_WIDTH = 30, PROGRESS_LINE_WIDTH = 72 };

static void print_progress(const Progress *progress) {
  char line[PROGRESS_LINE_WIDTH + 1];
  if (progress->total) {
    double share =
        progress->done < progress->total ? (double)progress->done / (double)progress->total : 1;
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < share * BAR_WIDTH ? '#' : '.';
    (void)snprintf(line, sizeof line, "%s [%s] %d%%", progress->stage, bar, (int)(100 * share));
  } else {
    (void)snprintf(line, sizeof line, "%s: %zu", progress->stage, progress->done);
  }
  (void)fprintf(stderr, "\r%-*s", PROGRESS_LINE_WIDTH, line);
}

void progress_draw(Progress *progress) {
  double now = machine_seconds();
  if (progress->next_draw == 0) progress->next_draw = now + 1;
  if (now < progress->next_draw || !progress->stage) return;
  progress->next_draw = now + 0.1;
  progress->visible = true;
  print_progress(progress);
}

void progress_clear(Progress *progress) {
  if (progress->visible) (void)fprintf(stderr, "\r%*s\r", PROGRESS_LINE_WIDTH, "");
  *progress = (Progress){0};
}
