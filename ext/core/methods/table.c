/* Every method. Those that take a method's name in SQL, such as cluster_save, find it here. */
#include "core/methods/hierarchy/method.h"
#include "core/methods/kmeans/method.h"
#include "core/methods/medoids/method.h"
#include "core/methods/mixture/method.h"

static const Method *const methods[] = {
    &linkage_methods[LINKAGE_SINGLE],
    &linkage_methods[LINKAGE_COMPLETE],
    &linkage_methods[LINKAGE_AVERAGE],
    &linkage_methods[LINKAGE_WEIGHTED],
    &linkage_methods[LINKAGE_CENTROID],
    &linkage_methods[LINKAGE_MEDIAN],
    &linkage_methods[LINKAGE_WARD],
    &linkage_methods[LINKAGE_DIVISIVE],
    &kmeans_method,
    &gmm_method,
    &kmedoids_method,
    &dynamic_clouds_method,
};

const Method *method_at(size_t index) {
  return index < COUNT_OF(methods) ? methods[index] : NULL;
}
