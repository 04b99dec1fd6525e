/* A total is the value of greatest magnitude in its feature, and half of the feature's sum. One
 * pass from the last row backwards finds both. */
#include "core/data/totals.h"

enum {
  FEWEST_TERMS = 3,     /* nonzero values that a total must be the sum of */
  JUDGED_FEATURES = 32, /* later features are ignored */
  /* After each such number of rows, the search ends unless half the features could have a total. */
  ROWS_BETWEEN_REVIEWS = 4096
};
/* The terms and the total may each have been rounded for printing. */
#define TOTAL_TOLERANCE 1e-3

/* The running sum of one feature. */
typedef struct Addition {
  double sum, largest; /* `largest` is the value of greatest magnitude */
  size_t row;          /* the row of `largest` */
  size_t nonzero;
  double signature; /* the sum under arbitrary weights, which proportional features share */
} Addition;

/* (sum of the other rows − largest) / largest, which is 0 for an exact total. */
static double excess_over_total(const Addition *addition) {
  return addition->largest == 0 ? 0 : addition->sum / addition->largest - 2;
}

static bool is_total(const Addition *addition) {
  return addition->nonzero > FEWEST_TERMS && fabs(excess_over_total(addition)) <= TOTAL_TOLERANCE;
}

/* A heuristic product of two odds. The first is against the largest value matching the sum of the
 * rest this closely, as far as its digits can tell. The second, n!, is against one of n uniform
 * terms being as large as the rest together. Skewed data make that far likelier, so n is capped. */
static double odds_against_chance(const Addition *addition) {
  enum { MOST_CREDITED_TERMS = 5, STEPS_OF_A_FRACTION = 10000 };
  double steps =
      addition->largest == floor(addition->largest) ? fabs(addition->largest) : STEPS_OF_A_FRACTION;
  double odds = 1 / larger(2 * fabs(excess_over_total(addition)), 1 / steps);
  for (size_t n = 2; n < addition->nonzero && n <= MOST_CREDITED_TERMS; n++) odds *= (double)n;
  return odds;
}

/* Whether the feature is proportional to an earlier one with a total, as a tax is to a price. It is
 * then no further evidence. */
static bool repeats_earlier_total(const Addition *additions, size_t feature) {
  double own = additions[feature].signature / additions[feature].largest;
  for (size_t f = 0; f < feature; f++)
    if (is_total(&additions[f]) &&
        fabs(additions[f].signature / additions[f].largest - own) < TOTAL_TOLERANCE)
      return true;
  return false;
}

/* Sums each feature. False if it stops early, because too few features can have a total. */
static bool add_up(Run *run, const Points *rows, size_t features, Addition *additions) {
  for (size_t row = rows->count, seen = 1; row-- > 0; seen++) {
    for (size_t f = 0; f < features; f++) {
      double value = points_value(rows, row, f);
      Addition *addition = &additions[f];
      if (value == MISSING || value == 0) continue;
      addition->sum += value;
      addition->signature += value * (double)(row * 7 % 11);
      addition->nonzero++;
      if (fabs(value) <= fabs(addition->largest)) continue;
      addition->largest = value;
      addition->row = row;
    }
    if (seen % ROWS_BETWEEN_REVIEWS != 0) continue;
    size_t possible = 0;
    for (size_t f = 0; f < features; f++)
      possible += fabs(excess_over_total(&additions[f]) + 0.5) <= 0.5 + TOTAL_TOLERANCE;
    if (2 * possible < features || !run_poll(run, SIZE_MAX)) return false;
  }
  return true;
}

TotalsRow find_totals_row(Run *run, const Points *rows) {
  Addition additions[JUDGED_FEATURES] = {{0}};
  size_t features = smaller_size(rows->features, JUDGED_FEATURES);
  TotalsRow best = {.row = NO_ROW};
  if (!add_up(run, rows, features, additions)) return best;
  for (size_t first = 0; first < features; first++) {
    if (!is_total(&additions[first])) continue;
    TotalsRow totals = {additions[first].row, 0, 1};
    size_t filled = 0;
    for (size_t f = 0; f < features; f++) {
      filled += points_value(rows, totals.row, f) != MISSING;
      if (!is_total(&additions[f]) || additions[f].row != totals.row) continue;
      totals.features++;
      if (!repeats_earlier_total(additions, f)) totals.odds *= odds_against_chance(&additions[f]);
    }
    if (2 * totals.features >= filled && totals.odds > best.odds) best = totals;
  }
  return best;
}
