/* cluster_profile and cluster_anova. SQLite turns NaN into NULL. */
#include "core/quality/profile.h"
#include "sqlite/functions/functions.h"

#define PROFILE_OPTIONS                                                                            \
  (CELL_OPTIONS | OPTION(NORMALIZE) | OPTION(WEIGHT) | OPTION(LAYOUT) | OPTION(EXCLUDE))

typedef struct ProfileRows {
  Rows rows;
  Labelled labelled;
  Profile profile;
} ProfileRows;

static ProfileRows *measure_profile(Call *call, const Function *function,
                                    const Arguments *arguments) {
  ProfileRows *rows = RUN_NEW(&call->run, ProfileRows, 1);
  if (!rows || !load_labelled(call, function, arguments, &(Options){0}, &rows->labelled))
    return NULL;
  Labelled *labelled = &rows->labelled;
  if (!profile_measure(&call->run, &labelled->dataset, labelled->labels.count,
                       labelled->spellings.count, &rows->profile))
    return NULL;
  dataset_free(&call->run, &labelled->dataset);
  keys_free(&call->run, &labelled->ids);
  return rows;
}

static void return_feature(const ProfileRows *rows, size_t feature, sqlite3_context *context) {
  sqlite3_result_text(context, rows->labelled.dataset.names[feature], -1, SQLITE_TRANSIENT);
}

enum {
  PROFILE_CLUSTER,
  PROFILE_FEATURE,
  PROFILE_SIZE,
  PROFILE_MEAN,
  PROFILE_MODE = PROFILE_MEAN + 5,
  PROFILE_SHARE
};

static void profile_column(Rows *base, size_t row, int column, sqlite3_context *context) {
  const ProfileRows *rows = (ProfileRows *)base;
  const Profile *profile = &rows->profile;
  size_t feature = row % profile->features;
  const Summary *own = &profile->summaries[row];
  const Summary *all = profile_at(profile, profile->k, feature);
  bool is_category = own->mode != NO_POINT;
  double spread = profile_deviation(profile, profile->k, feature);
  double figures[] = {own->mean, profile_deviation(profile, row / profile->features, feature),
                      own->least, own->greatest,
                      spread > 0 ? (own->mean - all->mean) / spread : NAN};
  if (column == PROFILE_CLUSTER)
    value_return(keys_at(&rows->labelled.labels, row / profile->features), context);
  else if (column == PROFILE_FEATURE)
    return_feature(rows, feature, context);
  else if (column == PROFILE_SIZE)
    return_size(context, own->size);
  else if (column < PROFILE_MODE && !is_category && own->size > 0)
    sqlite3_result_double(context, figures[column - PROFILE_MEAN]);
  else if (column == PROFILE_MODE && is_category)
    sqlite3_result_text(context, rows->labelled.spellings.items[own->mode], -1, SQLITE_TRANSIENT);
  else if (column == PROFILE_SHARE && is_category)
    sqlite3_result_double(context, own->mode_size / own->size);
}

static Rows *profile_rows(Call *call, const Function *function, const Arguments *arguments) {
  ProfileRows *rows = measure_profile(call, function, arguments);
  if (!rows) return NULL;
  rows->rows = (Rows){.count = rows->profile.k * rows->profile.features, .column = profile_column};
  return &rows->rows;
}

const Function cluster_profile_function = {
    .name = "cluster_profile",
    .arguments = {"labelled", "options"},
    .required = 1,
    .takes_source = true,
    .options = PROFILE_OPTIONS | OPTION(METRIC),
    .metric_traits = METRIC_IS_BASIC,
    .measures_nothing = true,
    .description = "Describes each feature in each cluster. Categories need the metric gower.",
    .example = "SELECT * FROM cluster_profile(" LABELLED_EXAMPLE ")",
    .columns = "cluster, feature TEXT, size NUMERIC, mean REAL, sd REAL, min REAL, max REAL, z "
               "REAL, mode TEXT, share REAL",
    .rows = profile_rows};

enum { ANOVA_FEATURE, ANOVA_BETWEEN_DF = 2, ANOVA_WITHIN_DF = 4 };

static void anova_column(Rows *base, size_t row, int column, sqlite3_context *context) {
  const ProfileRows *rows = (ProfileRows *)base;
  Anova anova = profile_anova(&rows->profile, row);
  double figures[] = {anova.between_ms, anova.between_df, anova.within_ms,
                      anova.within_df,  anova.f,          anova.p};
  if (column == ANOVA_FEATURE)
    return_feature(rows, row, context);
  else if (column == ANOVA_BETWEEN_DF || column == ANOVA_WITHIN_DF)
    return_size(context, figures[column - 1]);
  else
    sqlite3_result_double(context, figures[column - 1]);
}

static Rows *anova_rows(Call *call, const Function *function, const Arguments *arguments) {
  ProfileRows *rows = measure_profile(call, function, arguments);
  if (!rows) return NULL;
  rows->rows = (Rows){.count = rows->profile.features, .column = anova_column};
  return &rows->rows;
}

const Function cluster_anova_function = {
    .name = "cluster_anova",
    .arguments = {"labelled", "options"},
    .required = 1,
    .takes_source = true,
    .options = PROFILE_OPTIONS | OPTION(SCALE),
    .description = "A one-way analysis of variance for each feature.",
    .example = "SELECT * FROM cluster_anova(" LABELLED_EXAMPLE ")",
    .columns = "feature TEXT, between_ms REAL, between_df NUMERIC, within_ms REAL, within_df "
               "NUMERIC, f REAL, p REAL",
    .rows = anova_rows};
