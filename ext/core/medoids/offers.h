/* A table of what each swap of a medoid for a point would cost, in floats and with a known error.
 * It follows the medoids by taking out and putting back only the points that a swap affects
 * (Resende and Werneck, 2007). */
#ifndef CLUSTERING_OFFERS_H
#define CLUSTERING_OFFERS_H

#include "core/medoids/rough.h"

typedef struct Offers {
  Run *run;
  const Rough *rough;
  size_t k;
  double weight_unit;
  /* Per medoid and candidate: what the medoid's points would cost with the candidate as one more
   * medoid, and then with the candidate in its place. */
  float *costs;
  float *totals; /* per candidate: the first of those, over all medoids */
  float *least;  /* per medoid: its best offer */
  struct Account *accounts;
  double *buffer;
} Offers;

bool offers_new(Run *run, const Rough *rough, size_t k, Offers *offers);
/* `before` is what the table holds; NULL at first. `cost` is that of `now`. */
void offers_follow(Offers *offers, const Ranking *before, const Ranking *now, double cost);

/* A medoid's index, or k for no medoid, and the point that would take its place. */
typedef struct Swap {
  size_t index, point;
} Swap;

typedef void SwapJudge(void *context, Swap swap);

/* Each calls the judge, in order, with all that could be best. Swaps must also beat `cost`. */
void offers_list_additions(Offers *offers, SwapJudge *judge, void *context);
void offers_list_swaps(Offers *offers, double cost, SwapJudge *judge, void *context);

#endif
