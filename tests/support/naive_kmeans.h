/* k-means as the textbooks state it, with no regard for speed. */
#ifndef TESTS_NAIVE_KMEANS_H
#define TESTS_NAIVE_KMEANS_H

#include "support/samples.h"

/* Moves the k centres, and writes labels from 1. Returns the number of centre updates. */
size_t naive_lloyd(const Sample *sample, bool manhattan, size_t k, size_t max_iter, double *centers,
                   double *labels);
/* The least cost of any k intervals of the one feature, by the quadratic dynamic programme. */
double naive_optimum(const Sample *sample, bool manhattan, size_t k);

#endif
