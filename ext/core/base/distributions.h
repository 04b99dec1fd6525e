/* Probability distributions. */
#ifndef CLUSTERING_DISTRIBUTIONS_H
#define CLUSTERING_DISTRIBUTIONS_H

/* The chance that Fisher's F with these degrees of freedom exceeds `f`. */
double f_upper_tail(double f, double numerator_df, double denominator_df);

#endif
