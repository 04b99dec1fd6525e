/* Starting statistics for EM, from k-means and hierarchical partitions of several views (linear
 * transforms) of the points. The run owns the results.
 *
 * k-means alone cuts across long parallel groups. Standardised and sphered (whitened) views find
 * such groups, and make the starts the same in any units. */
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
  Blocks sample; /* on which the starts are compared; all the points if those are few */
  bool sampled;
  size_t count;
  size_t unit_free; /* this many, at the front, do not depend on the features' units */
  Statistics *statistics;
} Starts;

bool mixture_data_new(Run *run, const Dataset *dataset, const Request *request, bool diagonal,
                      MixtureData *data);
bool starts_new(Run *run, const MixtureData *data, size_t k, Starts *starts);

#endif
