/* Each point's distances to its two nearest centres, from which the search judges its moves. */
#ifndef CLUSTERING_SURVEY_H
#define CLUSTERING_SURVEY_H

#include "core/methods/kmeans/lloyd.h"

typedef struct Survey {
  Lloyd *lloyd;
  Panels panels;
  double *nearest, *second;
  double *reaches; /* per cluster: 1 over its weight */
} Survey;

bool survey_new(Survey *survey, Lloyd *lloyd);
bool survey_take(Survey *survey);

/* Hartigan's method: moves single points wherever that lowers the inertia once both means have
 * followed, which Lloyd's iterations overlook. Does nothing where centres are not means. */
bool transfer_points(Survey *survey);

#endif
