/* Every function's descriptor, and what the families share. */
#ifndef CLUSTERING_FUNCTIONS_H
#define CLUSTERING_FUNCTIONS_H

#include "core/methods/hierarchy/method.h"
#include "core/methods/hierarchy/schedule.h"
#include "core/methods/predict.h"
#include "sqlite/table/function.h"

extern const Function fit_functions[];
extern const size_t fit_function_count;
extern const Function hclust_merges_function, gmm_select_function, gmm_lrt_function,
    cluster_proba_function;
extern const Function cluster_scores_function, silhouette_function, choose_k_function,
    cluster_profile_function, cluster_anova_function, adjusted_rand_function;
extern const Function plot_dendrogram_function, plot_k_function, plot_clusters_function,
    plot_profiles_function;
extern const Function cluster_save_function;
extern const Function standardize_function, distance_matrix_function;
extern const Function inertia_table_function, inertia_function, centroid_function;
extern const Function cluster_model_function, cluster_predict_function, cluster_distance_function,
    cluster_assign_function, cluster_centers_function;
extern const Function cluster_number_function, cluster_config_function, cluster_help_function,
    cluster_version_function;

#define MEMBERSHIP_COLUMNS "id, cluster INTEGER, distance REAL"

/* Rows with the membership columns. */
typedef struct Memberships {
  Rows rows;
  Predictions predictions;
} Memberships;

void membership_column(Rows *rows, size_t row, int column, sqlite3_context *context);
/* NULL on failure. */
Rows *memberships_of_partition(Run *run, const Keys *ids, const Dataset *dataset,
                               const Method *method, const Partition *partition);
/* The rows of a function that fits its source. */
Rows *membership_rows(Call *call, const Function *function, const Arguments *arguments);

/* Reads whichever of the arguments "method" or "linkage", "k" and "options" the function has, and
 * checks that they go together. */
bool read_request(Call *call, const Function *function, const Arguments *arguments,
                  Options *options);
/* The same from the values of the last two. Without `k`, it is among the options if they take it.
 */
bool read_request_of(Call *call, const Function *function, const Method *method, sqlite3_value *k,
                     sqlite3_value *text, Options *options);
/* NULL if the function has none, and on failure. */
const Method *read_method_argument(Call *call, const Function *function,
                                   const Arguments *arguments);
/* A model's text, from sqlite3_malloc; NULL if the fit was skipped, and on failure. The second fits
 * the dataset first. */
char *model_text_of_fit(Call *call, const Dataset *dataset, const Options *options,
                        const Collector *collector, const Partition *partition);
char *fit_model_text(Call *call, const Dataset *dataset, const Options *options,
                     const Collector *collector);

/* A tree, and its schedule in terms of the rows. */
typedef struct Merges {
  Keys ids;
  Dataset dataset;
  const Hierarchy *hierarchy;
  Schedule schedule;
} Merges;

/* Like the other loaders, these are false if there are no rows. */
bool load_merges(Call *call, const SourceText *text, const Options *options, Merges *merges);
/* For a function of a source, a method and options. */
bool load_choice(Call *call, const Function *function, const Arguments *arguments, Options *options,
                 Choice *choice);

#define LABELLED_EXAMPLE "'VALUES (1, ''a'', 0), (2, ''a'', 2), (3, ''b'', 10)'"

typedef struct Labelled {
  Dataset dataset; /* its points' groups number the labels */
  Keys ids, labels;
  Names spellings; /* of the categories */
} Labelled;

/* For a function of a labelled source and options. False if there are no rows. */
bool load_labelled(Call *call, const Function *function, const Arguments *arguments,
                   Options *options, Labelled *labelled);

#define SCORE_COLUMNS                                                                              \
  "k INTEGER, size NUMERIC, total REAL, within REAL, \"between\" REAL, explained REAL, "           \
  "mean_distance REAL, cs REAL, silhouette REAL, calinski_harabasz REAL, davies_bouldin REAL"

void return_score(sqlite3_context *context, const double *scores, int column);

/* A count of rows, or a sum of weights: an INTEGER where it is whole. */
void return_size(sqlite3_context *context, double size);

/* The callbacks of an aggregate that fits a model; the descriptor's `method` says which. */
SqlCallback fit_step, fit_inverse;
SqlResult fit_value, fit_final;

#endif
