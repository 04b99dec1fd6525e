/* kmedoids and dynamic_clouds. */
#include "sqlite/functions/functions.h"

const Function kmedoids_function = {
    .name = "kmedoids",
    .arguments = {"source", "k", "options"},
    .required = 2,
    .takes_source = true,
    .options = FIT_OPTIONS | OPTION(CATEGORICAL) | KMEDOIDS_OPTIONS,
    .metrics = ALL_METRICS,
    .method = METHOD_KMEDOIDS,
    .description = "Seeks the k rows with the least total distance to the rows nearest them.",
    .example = "SELECT * FROM kmedoids('VALUES (1, 0, ''a''), (2, 1, ''a''), (3, 3, ''a''), (4, 9, "
               "''b'')', 2, '{\"metric\":\"gower\"}')",
    .columns = MEMBERSHIP_COLUMNS ", is_representative INTEGER",
    .has_ids = true,
    .rows = membership_rows};

const Function dynamic_clouds_function = {
    .name = "dynamic_clouds",
    .arguments = {"source", "k", "options"},
    .required = 2,
    .takes_source = true,
    .options = FIT_OPTIONS | OPTION(CATEGORICAL) | CLOUDS_OPTIONS,
    .metrics = ALL_METRICS,
    .method = METHOD_DYNAMIC_CLOUDS,
    .description = "Represents each cluster by a kernel of its rows. A strong form is a group of "
                   "rows that no restart parts.",
    .example = "SELECT * FROM dynamic_clouds('VALUES (1, 0), (2, 1), (3, 3), (4, 10), (5, 12)', 2, "
               "'{\"representatives\":2}')",
    .columns = MEMBERSHIP_COLUMNS ", is_representative INTEGER, strong_form INTEGER",
    .has_ids = true,
    .rows = membership_rows};
