/* Finds a model's features among a source's.
 *
 * They go by name. Position decides only where one side has no names of its own, since otherwise a
 * source with its columns in another order, or with x in place of ln(x), would be silently misread.
 */
#ifndef CLUSTERING_MATCHING_H
#define CLUSTERING_MATCHING_H

#include "sqlite/read/source.h"

/* Gives each of the model's `features` its place in the source's rows, or NO_POINT where it is
 * missing from them all. In the long layout that `may_be_absent`. */
bool match_features(Source *source, Names features, bool may_be_absent, uint32_t *places);

#endif
