/* The functions that fit with one method: a table of memberships, or an aggregate that gives a
 * model. */
#include "core/methods/hierarchy/method.h"
#include "core/methods/kmeans/method.h"
#include "core/methods/medoids/method.h"
#include "core/methods/mixture/method.h"
#include "sqlite/functions/functions.h"

/* The arguments are a source, perhaps a linkage, k unless the method takes none, and the options.
 */
#define MEMBERSHIP_FUNCTION                                                                        \
  .takes_source = true, .options = FIT_OPTIONS, .columns = MEMBERSHIP_COLUMNS,                     \
  .has_outputs = true, .has_ids = true, .rows = membership_rows

#define FIT_AGGREGATE                                                                              \
  .arguments = {"spec"}, .required = 1, .takes_features = true, .returns_json = true,              \
  .options = AGGREGATE_OPTIONS, .step = fit_step, .inverse = fit_inverse, .value = fit_value,      \
  .final = fit_final

const Function fit_functions[] = {
    {.name = "kmeans",
     .arguments = {"source", "k", "options"},
     .required = 2,
     .method = &kmeans_method,
     .description = "Splits the rows into the k clusters with the lowest inertia that it can find.",
     .example = "SELECT * FROM kmeans('VALUES (1, 0, 0), (2, 0, 1), (3, 9, 9), (4, 9, 8)', 2)",
     MEMBERSHIP_FUNCTION},
    {.name = "kmeans_fit",
     .method = &kmeans_method,
     .description = "The k-means model of each group. The spec is k, or options with k among them.",
     .example =
         "SELECT kmeans_fit(2, column1, column2) FROM (VALUES (0, 0), (0, 1), (9, 9), (9, 8))",
     FIT_AGGREGATE},
    {.name = "hclust",
     .arguments = {"source", "linkage", "k", "options"},
     .required = 3,
     .method = &linkage_methods[LINKAGE_WARD],
     .method_argument = ANY_LINKAGE,
     .description =
         "Builds a tree and cuts it. The linkage is single, complete, average, weighted, "
         "centroid, median, ward or divisive.",
     .example = "SELECT * FROM hclust('VALUES (1, 0), (2, 1), (3, 3), (4, 7)', 'average', 2)",
     MEMBERSHIP_FUNCTION},
    {.name = "ward",
     .arguments = {"source", "k", "options"},
     .required = 2,
     .method = &linkage_methods[LINKAGE_WARD],
     .description = "Builds Ward's tree, in which each merge adds the least inertia, and cuts it.",
     .example = "SELECT * FROM ward('VALUES (1, 0), (2, 1), (3, 3), (4, 7)', 2)",
     MEMBERSHIP_FUNCTION},
    {.name = "gmm",
     .arguments = {"source", "k", "options"},
     .required = 2,
     .method = &gmm_method,
     .description =
         "Fits a Gaussian mixture, and gives each row its likeliest component. k may be 'auto'.",
     .example = "SELECT * FROM gmm('SELECT key, value FROM json_each(''[0, 1, 2, 3, 20, 21, 22, "
                "24]'')', 2)",
     MEMBERSHIP_FUNCTION},
    {.name = "gmm_fit",
     .method = &gmm_method,
     .description =
         "The Gaussian mixture of each group. The spec is k, 'auto', or options with k among them.",
     .example = "SELECT gmm_fit(2, value) FROM json_each('[0, 1, 2, 10, 11, 12]')",
     FIT_AGGREGATE},
    {.name = "kmedoids",
     .arguments = {"source", "k", "options"},
     .required = 2,
     .method = &kmedoids_method,
     .description = "Seeks the k rows with the least total distance to the rows nearest them.",
     .example =
         "SELECT * FROM kmedoids('VALUES (1, 0, ''a''), (2, 1, ''a''), (3, 3, ''a''), (4, 9, "
         "''b'')', 2, '{\"metric\":\"gower\"}')",
     MEMBERSHIP_FUNCTION},
    {.name = "dynamic_clouds",
     .arguments = {"source", "k", "options"},
     .required = 2,
     .method = &dynamic_clouds_method,
     .description = "Represents each cluster by a kernel of its rows. A strong form is a group of "
                    "rows that no restart parts.",
     .example =
         "SELECT * FROM dynamic_clouds('VALUES (1, 0), (2, 1), (3, 3), (4, 10), (5, 12)', 2, "
         "'{\"representatives\":2}')",
     MEMBERSHIP_FUNCTION},
};

const size_t fit_function_count = COUNT_OF(fit_functions);
