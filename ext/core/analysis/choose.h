/* Fitting a range of k, and the rules that pick one. */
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
  int flaws;        /* of a mixture */
  Draw sample;      /* for the silhouette; empty if that takes every point */
  uint32_t *labels; /* of the points that it takes */
} Candidate;

typedef struct Choice {
  size_t count;
  Candidate *candidates;
  Measure measure; /* shares the dataset's points */
  bool has_silhouettes;
} Choice;

/* Fits each k from `k_min` to `k_max`, or to the number of distinct rows. Uses up given distances.
 */
bool choice_fit(Run *run, const Dataset *dataset, const Request *request, Choice *choice);
/* Does nothing the second time. */
bool choice_add_silhouettes(Run *run, Choice *choice);
/* The figure that a rule goes by. */
double choice_figure(const Candidate *candidate, Rule rule);
/* The candidate that a rule picks, the first on a tie; `count` if it picks none. */
size_t choice_pick(const Choice *choice, Rule rule, double threshold);

#endif
