/* kmeans and kmeans_fit. */
#include "sqlite/functions/functions.h"

const Function kmeans_function = {
    .name = "kmeans",
    .arguments = {"source", "k", "options"},
    .required = 2,
    .takes_source = true,
    .options = FIT_OPTIONS | KMEANS_OPTIONS,
    .metrics = KMEANS_METRICS,
    .method = METHOD_KMEANS,
    .description = "Splits the rows into the k clusters with the lowest inertia that it can find.",
    .example = "SELECT * FROM kmeans('VALUES (1, 0, 0), (2, 0, 1), (3, 9, 9), (4, 9, 8)', 2)",
    .columns = MEMBERSHIP_COLUMNS,
    .has_ids = true,
    .rows = membership_rows};

const Function kmeans_fit_function = {
    .name = "kmeans_fit",
    .arguments = {"spec"},
    .required = 1,
    .takes_features = true,
    .returns_json = true,
    .options = AGGREGATE_OPTIONS | KMEANS_OPTIONS,
    .metrics = KMEANS_METRICS,
    .method = METHOD_KMEANS,
    .description = "The k-means model of each group. The spec is k, or options with k among them.",
    .example =
        "SELECT kmeans_fit(2, column1, column2) FROM (VALUES (0, 0), (0, 1), (9, 9), (9, 8))",
    .step = fit_step,
    .inverse = fit_inverse,
    .value = fit_value,
    .final = fit_final};
