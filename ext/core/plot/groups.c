/* The pictures of labelled rows: a scatter plot, and profiles. */
#include "core/plot/pictures.h"

#include "core/prepare/components.h"
#include "core/quality/profile.h"
#include "core/result/inertia.h"

#include <string.h>

static const char *feature_name(Run *run, const Dataset *dataset, size_t feature) {
  return text_printable(run, dataset->names[feature], strlen(dataset->names[feature]));
}

/* With one feature each cluster has a line of its own. */
static Spot own_spot(const Dataset *dataset, double *row, size_t cluster) {
  space_restore(&dataset->space, row);
  return (Spot){row[0], dataset->points.features == 2 ? row[1] : (double)cluster};
}

static Layer *add_rows(Figure *figure, const Points *points, Axis x, Axis y) {
  figure_add_panel(figure, NULL, x, y);
  Layer *dots = figure_add_layer(figure, LAYER_DOTS, NO_SERIES, points->count);
  if (!dots) return NULL;
  dots->each_series = points->groups;
  dots->weights = points->weights;
  return dots;
}

static void scatter_features(Figure *figure, const Dataset *dataset, const Inertia *inertia,
                             const char *const *names) {
  const Points *points = &dataset->points;
  bool is_flat = points->features == 1;
  Layer *dots = add_rows(figure, points, (Axis){.title = feature_name(figure->run, dataset, 0)},
                         is_flat ? (Axis){NULL, names, inertia->k, NULL}
                                 : (Axis){.title = feature_name(figure->run, dataset, 1)});
  double row[2];
  for (size_t i = 0; i < points->count && dots && run_goes_on(figure->run, i); i++) {
    points_copy_row(points, i, row);
    dots->spots[i] = own_spot(dataset, row, points->groups[i]);
  }
  for (uint32_t j = 0; j < inertia->k; j++)
    figure_add_point(figure, j, own_spot(dataset, inertia->means + j * points->features, j),
                     is_flat ? NULL : names[j]);
}

static Axis component_axis(Run *run, const Components *components, size_t index, double total) {
  double share = total > 0 ? components->inertias[index] / total : 0;
  return (Axis){.title = text_format(run, "component %zu (%s%% of the inertia)", index + 1,
                                     digits_of(llround(1000 * share), -1).text)};
}

static void scatter_components(Figure *figure, const Points *points, const Inertia *inertia,
                               const char *const *names) {
  Run *run = figure->run;
  Components components;
  if (!components_find(run, points, &components)) return;
  double total = inertia->total_within + inertia->total_between;
  Layer *dots = add_rows(figure, points, component_axis(run, &components, 0, total),
                         component_axis(run, &components, 1, total));
  _Static_assert(sizeof(Spot) == COMPONENTS * sizeof(double), "a spot holds a row's scores");
  if (dots) components_score_all(run, &components, points, (double *)dots->spots);
  for (uint32_t j = 0; j < inertia->k; j++) {
    double scores[COMPONENTS];
    components_score(&components, inertia->means + j * points->features, scores);
    figure_add_point(figure, j, (Spot){scores[0], scores[1]}, names[j]);
  }
}

void picture_clusters(Figure *figure, const Dataset *dataset, const char *const *names, size_t k) {
  const Points *points = &dataset->points;
  Inertia inertia;
  if (!inertia_decompose(figure->run, points, points->groups, k, &inertia) ||
      !figure_add_series(figure, names, inertia.sizes, k))
    return;
  figure->has_legend = true;
  if (points->features > COMPONENTS)
    scatter_components(figure, points, &inertia, names);
  else
    scatter_features(figure, dataset, &inertia, names);
}

/* A lone feature is drawn as a short level stretch. */
static void trace_profile(const Profile *profile, size_t cluster, double deviations, Spot *spots) {
  for (size_t i = 0; i < larger_size(profile->features, 2); i++) {
    size_t feature = smaller_size(i, profile->features - 1);
    double deviation = profile_deviation(profile, cluster, feature);
    spots[i] = (Spot){profile->features > 1 ? (double)i : 0.5 * (double)i - 0.25,
                      profile_at(profile, cluster, feature)->mean +
                          (isnan(deviation) ? 0 : deviations * deviation)};
  }
}

static void add_profile(Figure *figure, const Profile *profile, uint32_t cluster, Spot *spots) {
  size_t count = larger_size(profile->features, 2);
  trace_profile(profile, cluster, -1, spots);
  for (size_t i = 0; i < count; i++) spots[2 * count - 1 - i] = spots[i];
  trace_profile(profile, cluster, 1, spots);
  figure_add_spots(figure, LAYER_BAND, cluster, spots, 2 * count);
  trace_profile(profile, profile->k, 0, spots);
  figure_add_spots(figure, LAYER_GUIDE, NO_SERIES, spots, count);
  trace_profile(profile, cluster, 0, spots);
  figure_add_spots(figure, LAYER_CURVE, cluster, spots, count);
  if (count <= MOST_DOTTED && profile->features > 1)
    figure_add_spots(figure, LAYER_DOTS, cluster, spots, count);
}

void picture_profiles(Figure *figure, const Dataset *dataset, const char *const *names, size_t k) {
  Run *run = figure->run;
  size_t features = dataset->points.features;
  const char **feature_names = RUN_NEW(run, const char *, features);
  Spot *spots = RUN_NEW(run, Spot, 2 * features + 2);
  Profile profile;
  if (!profile_measure(run, dataset, k, 0, &profile)) return;
  for (size_t f = 0; f < features; f++) feature_names[f] = feature_name(run, dataset, f);
  for (uint32_t j = 0; j < k; j++) {
    figure_add_panel(figure, cluster_caption(run, names[j], profile_at(&profile, j, 0)->size),
                     (Axis){NULL, feature_names, features, NULL}, (Axis){0});
    add_profile(figure, &profile, j, spots);
  }
  figure->shares_scale = true;
  figure->note =
      text_format(run, "Mean%s ± one standard deviation. The broken line is the mean of all rows.",
                  dataset->space.rules.scale ? " scaled value" : "");
}
