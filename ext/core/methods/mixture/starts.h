/* Where EM starts: partitions from k-means and from trees, on several views of the points.
 *
 * A k-means start alone cuts long parallel groups across. Standardised and sphered views find
 * them, and make the starts the same in any units. */
#ifndef CLUSTERING_STARTS_H
#define CLUSTERING_STARTS_H

#include "core/methods/method.h"
#include "core/methods/mixture/options.h"
#include "core/methods/mixture/statistics.h"

/* What the fits of one dataset share. */
typedef struct MixtureData {
  const Dataset *dataset;
  const MixtureOptions *options;
  uint64_t seed;
  Blocks blocks;
  Statistics whole; /* diagonal only if every model that will be fitted is */
} MixtureData;

typedef struct Starts {
  Blocks sample; /* on which they compete; all the points if those are few */
  bool sampled;
  size_t count;
  size_t unit_free; /* the first so many do not depend on the features' units */
  Statistics *statistics;
} Starts;

bool mixture_data_new(Run *run, const Dataset *dataset, const Request *request, bool diagonal,
                      MixtureData *data);
bool starts_new(Run *run, const MixtureData *data, size_t k, Starts *starts);

#endif
