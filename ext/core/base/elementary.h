/* Elementary functions that give the same bits everywhere, to a few units in the last place. The C
 * library's differ between systems, and glibc's even between processors. Of its functions only the
 * exact ones, such as sqrt, floor and ldexp, may reach a result. */
#ifndef CLUSTERING_ELEMENTARY_H
#define CLUSTERING_ELEMENTARY_H

double portable_exp(double x);
double portable_log(double x);
/* For x > 0. */
double portable_log_gamma(double x);

#endif
