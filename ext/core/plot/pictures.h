/* The four pictures. Each adds its panels to a figure. */
#ifndef CLUSTERING_PICTURES_H
#define CLUSTERING_PICTURES_H

#include "core/analysis/choose.h"
#include "core/methods/hierarchy/schedule.h"
#include "core/plot/figure.h"

enum { MOST_LEAVES = 2000, MOST_SCATTERED_CLUSTERS = 5000, MOST_PROFILES = 100 };

enum { MOST_DOTTED = 20 }; /* a curve through more values has no dots */

typedef struct Dendrogram {
  const Dataset *dataset;
  const Schedule *schedule;
  const double *levels; /* NULL for the heights, or one for each step */
  const char *axis_title;
  size_t leaves; /* the most to show */
  /* Both take a row. `cluster_of` counts from 0, and is called only if k is not 0. */
  const char *(*name_of)(void *context, size_t row);
  uint32_t (*cluster_of)(void *context, size_t row);
  void *context;
  size_t k;
  double cut; /* its level, or NaN for one between the merges */
} Dendrogram;

void picture_dendrogram(Figure *figure, const Dendrogram *dendrogram);

/* The curve of each rule that has one. `recommended` is the rule that counts. */
void picture_choice(Figure *figure, const Choice *choice, Rule recommended, double threshold);

/* These show the groups of the dataset's points, which have k names. */
void picture_clusters(Figure *figure, const Dataset *dataset, const char *const *names, size_t k);
void picture_profiles(Figure *figure, const Dataset *dataset, const char *const *names, size_t k);

#endif
