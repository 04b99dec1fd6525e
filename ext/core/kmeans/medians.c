#include "core/kmeans/medians.h"

#include "core/base/parallel.h"
#include "core/base/sort.h"
#include "core/space/partition.h"

typedef struct MedianWork {
  const Points *points;
  const bool *wanted;
  Members members;
  Weighted *items;
  double *medians;
} MedianWork;

static void select_medians(void *context, Chunk chunk) {
  const MedianWork *work = context;
  const Points *points = work->points;
  for (size_t j = chunk.first; j < chunk.end; j++) {
    if (!work->wanted[j]) continue;
    size_t first = work->members.starts[j];
    size_t count = work->members.starts[j + 1] - first;
    const uint32_t *members = work->members.points + first;
    Weighted *items = work->items + first;
    for (size_t f = 0; f < points->features && chunk_poll(chunk, 20 * count); f++) {
      for (size_t i = 0; i < count; i++)
        items[i] =
            (Weighted){points_value(points, members[i], f), points_weight(points, members[i])};
      work->medians[j * points->features + f] = weighted_median(chunk, items, count);
    }
  }
}

bool cluster_medians(Run *run, const Points *points, const uint32_t *labels, size_t k,
                     const bool *wanted, double *medians) {
  size_t mark = run_mark(run);
  MedianWork work = {points, wanted, list_members(run, labels, points->count, k),
                     RUN_NEW(run, Weighted, points->count), medians};
  parallel_for(run, k, 20 * points->features * points->count / k, select_medians, &work);
  run_release(run, mark);
  return run_ok(run);
}
