/* A table of what each swap of a medoid for a point would cost, in floats and with a known error.
 * It follows the medoids by taking out and putting back only the points that a swap affects
 * (Resende and Werneck, 2007). */
#ifndef CLUSTERING_OFFERS_H
#define CLUSTERING_OFFERS_H

#include "core/methods/medoids/rough.h"

typedef struct Offers {
  Run *run;
  const Rough *rough;
  size_t k;
  double weight_unit;
  /* Per medoid and candidate: what the medoid's points would cost with the candidate as one more
   * medoid, and then with the candidate in its place. */
  float *costs;
  float *totals;  /* per candidate: the first of those, over all medoids */
  float *least;   /* per medoid: its best offer */
  double noise;   /* from values too small for a float */
  double trusted; /* an offer above this may have met the ceiling, and be too low */
  size_t capped;  /* the points whose second distance is at the ceiling */
  bool has_light_points;
  uint8_t *listed; /* per candidate */
  uint32_t *points;
  struct Account *accounts;
  double *buffer;
} Offers;

bool offers_new(Run *run, const Rough *rough, size_t k, Offers *offers);
/* `before` is what the table holds; NULL at first. `cost` is that of `now`. */
void offers_follow(Offers *offers, const Ranking *before, const Ranking *now, double cost);

typedef void Judge(void *context, size_t point);

/* Each calls the judge, in order, with every point that could be the best: as one more medoid, or
 * in place of some medoid, where it must also beat `cost`. */
void offers_list_additions(Offers *offers, Judge *judge, void *context);
void offers_list_swaps(Offers *offers, double cost, Judge *judge, void *context);

#endif
