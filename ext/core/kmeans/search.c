#include "core/kmeans/search.h"
#include "core/kmeans/seeding.h"
bool search_centers(Run *run, const Space *space, const Points *points, Random *random, size_t k,
                    double *centers) {
  return seed_centers(run, points, metric_norm(space->rules.metric), SEEDING_KMEANS_PLUS_PLUS, random, k, centers);
}
