/* k-medoids and dynamic clouds as methods. Their options are a MedoidSettings. */
#ifndef CLUSTERING_MEDOIDS_METHOD_H
#define CLUSTERING_MEDOIDS_METHOD_H

#include "core/methods/method.h"

extern const Method kmedoids_method, dynamic_clouds_method;

#endif
