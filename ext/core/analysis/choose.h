/* Chooses the number of clusters: fits each k in a range, scores the fits, and picks one by a rule.
 * The run owns the results. */
#ifndef CLUSTERING_CHOOSE_H
#define CLUSTERING_CHOOSE_H

#include "core/methods/method.h"
#include "core/metric/measure.h"
#include "core/quality/scores.h"

typedef enum Rule {
  RULE_ELBOW,
  RULE_JUMP,
  RULE_EXPLAINED,
  RULE_CS,
  RULE_SILHOUETTE,
  RULE_BIC,
  RULE_COUNT
} Rule;

/* A figure that is undefined is NaN. */
typedef struct Candidate {
  double scores[SCORE_COUNT];
  double jump, bic;
  int flaws;        /* see `mixture_flaws` */
  Draw sample;      /* for the silhouette; empty if that takes every point */
  uint32_t *labels; /* of the points that the silhouette uses */
} Candidate;

typedef struct Choice {
  size_t count;
  Candidate *candidates;
  Measure measure; /* shares the dataset's points */
  bool has_silhouettes;
} Choice;

/* Fits each k from `k_min` to `k_max`, or to the number of distinct rows. The method may overwrite
 * the dataset's precomputed distances. */
bool choice_fit(Run *run, const Dataset *dataset, const Request *request, Choice *choice);
/* Sets each candidate's SCORE_SILHOUETTE. A second call does nothing. */
bool choice_add_silhouettes(Run *run, Choice *choice);
/* The statistic that a rule uses. */
double choice_figure(const Candidate *candidate, Rule rule);
/* The candidate that a rule picks, the first on a tie; `count` if it picks none. */
size_t choice_pick(const Choice *choice, Rule rule, double threshold);

#endif
