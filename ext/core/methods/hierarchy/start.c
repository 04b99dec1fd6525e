/* Builds the tree, cuts it at k, and keeps only the groups' centres. */
#include "core/methods/hierarchy/start.h"

#include "core/methods/method.h"

double *centers_from_tree(Run *run, const Dataset *dataset, Linkage linkage, size_t k) {
  Dataset borrowed = dataset_with_traits(dataset, LINKAGE_TRAITS(linkage));
  Partition partition = {.k = k, .labels = RUN_NEW(run, uint32_t, dataset->points.count)};
  size_t mark = run_mark(run);
  Tree tree;
  if (!tree_build(run, &borrowed, linkage, &tree) ||
      !check_k(run, k, tree_distinct(&tree), borrowed.space.rules.metric) ||
      !tree_cut(run, &tree, k, partition.labels))
    return NULL;
  run_release(run, mark);
  if (!partition_center(run, &partition, &dataset->space, &dataset->points) ||
      !partition_sort(run, &partition, &dataset->points))
    return NULL;
  run_free(run, partition.labels);
  return partition.centers;
}
