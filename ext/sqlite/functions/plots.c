/* plot_dendrogram, plot_k, plot_clusters and plot_profiles. */
#include "core/methods/kmeans/method.h"
#include "core/plot/pictures.h"
#include "sqlite/functions/functions.h"
#include "sqlite/table/results.h"

#include <string.h>

enum { USUAL_LEAVES = 50 };

/* Adds the panels, and reads `options` on the way. */
typedef void Picture(Call *call, const Function *function, const Arguments *arguments,
                     Options *options, Figure *figure);

static Rows *picture_rows(Call *call, const Function *function, const Arguments *arguments,
                          Picture *picture) {
  Run *run = &call->run;
  size_t mark = run_mark(run);
  Options options;
  Figure figure = {.run = run};
  picture(call, function, arguments, &options, &figure);
  if (!run_ok(run) || figure.panel_count == 0) return NULL;
  const char *title = options.plot.title;
  if (title && *title) figure.title = text_printable(run, title, strlen(title));
  return text_rows(run, mark, figure_render(&figure, options.plot.format, options.plot.width),
                   false);
}

static const char *printed_key(Call *call, const Keys *keys, size_t index) {
  Value value = keys_at(keys, index);
  return value.type == SQLITE_TEXT ? text_printable(&call->run, value.bytes, value.length)
                                   : text_format(&call->run, "%s", value_quote(value).text);
}

typedef struct Leaves {
  Call *call;
  Merges merges;
  const Prediction *predictions;
} Leaves;

static const char *leaf_name(void *context, size_t row) {
  Leaves *leaves = context;
  return printed_key(leaves->call, &leaves->merges.ids, row);
}

static uint32_t leaf_cluster(void *context, size_t row) {
  return ((Leaves *)context)->predictions[row].label;
}

static bool read_dendrogram_options(Call *call, const Function *function,
                                    const Arguments *arguments, Options *options) {
  if (!read_request(call, function, arguments, options)) return false;
  if (options->given & OPTION(CUT) && options_gave(options, "height"))
    return run_fail(&call->run, "give either the option \"k\" or the option \"height\"");
  if (options->plot.leaves > MOST_LEAVES)
    return run_fail(&call->run, "the option \"leaves\" may be at most %d", MOST_LEAVES);
  return options->plot.axis == TREE_AXIS_HEIGHT ||
         metric_has(options->space.metric, METRIC_HAS_MEANS) ||
         run_fail(&call->run, "there is no inertia under the metric \"%s\"; leave out \"axis\"",
                  options->space.metric->name);
}

/* The clusters have the numbers that hclust gives them. */
static bool cut_dendrogram(Leaves *leaves, const Options *options, Dendrogram *dendrogram) {
  Run *run = &leaves->call->run;
  const Merges *merges = &leaves->merges;
  Partition partition;
  if (!fit_partition(run, &merges->dataset, &options->request, &merges->hierarchy->series,
                     &partition))
    return false;
  Rows *rows = memberships_of_partition(run, &merges->ids, &merges->dataset,
                                        options->request.method, &partition);
  if (!rows) return false;
  leaves->predictions = ((Memberships *)rows)->predictions.items;
  dendrogram->k = partition.k;
  if (options_gave(options, "height") && !dendrogram->levels)
    dendrogram->cut = ((const TreeOptions *)options->request.settings)->height;
  return true;
}

static void draw_dendrogram(Call *call, const Function *function, const Arguments *arguments,
                            Options *options, Figure *figure) {
  static const char *const titles[] = {"height", "inertia gain", "within-cluster inertia"};
  Leaves leaves = {.call = call};
  Merges *merges = &leaves.merges;
  if (!read_dendrogram_options(call, function, arguments, options) ||
      !load_merges(call, &arguments->source, options, merges))
    return;
  TreeAxis axis = options->plot.axis;
  if (axis != TREE_AXIS_HEIGHT)
    schedule_add_inertia(&call->run, &merges->dataset.points, &merges->hierarchy->tree,
                         &merges->schedule);
  Dendrogram dendrogram = {.dataset = &merges->dataset,
                           .schedule = &merges->schedule,
                           .levels = axis == TREE_AXIS_GAIN ? merges->schedule.gains
                                                            : merges->schedule.within,
                           .axis_title = titles[axis],
                           .leaves = options->plot.leaves,
                           .name_of = leaf_name,
                           .cluster_of = leaf_cluster,
                           .context = &leaves,
                           .cut = NAN};
  if (options->given & OPTION(CUT) || options_gave(options, "height"))
    cut_dendrogram(&leaves, options, &dendrogram);
  if (!dendrogram.leaves)
    dendrogram.leaves = larger_size(USUAL_LEAVES, smaller_size(dendrogram.k, MOST_LEAVES));
  if (run_ok(&call->run)) picture_dendrogram(figure, &dendrogram);
}

static Rows *dendrogram_rows(Call *call, const Function *function, const Arguments *arguments) {
  return picture_rows(call, function, arguments, draw_dendrogram);
}

const Function plot_dendrogram_function = {
    .name = "plot_dendrogram",
    .arguments = {"source", "linkage", "options"},
    .required = 1,
    .takes_source = true,
    .options = SOURCE_OPTIONS | PLOT_OPTIONS | OPTION(CUT) | OPTION(AXIS) | OPTION(LEAVES),
    .method = &linkage_methods[LINKAGE_WARD],
    .method_argument = ANY_LINKAGE,
    .without = {"preclusters"},
    .description = "Draws the tree, as text or SVG. The linkage is ward by default.",
    .example = "SELECT plot_dendrogram('VALUES (1, 0), (2, 1), (3, 3), (4, 7)')",
    .rows = dendrogram_rows,
    .scalar = scalar_from_rows};

static void draw_choice(Call *call, const Function *function, const Arguments *arguments,
                        Options *options, Figure *figure) {
  Choice choice;
  if (load_choice(call, function, arguments, options, &choice) &&
      choice_add_silhouettes(&call->run, &choice))
    picture_choice(figure, &choice, options->rule, options->threshold);
}

static Rows *choice_picture_rows(Call *call, const Function *function, const Arguments *arguments) {
  return picture_rows(call, function, arguments, draw_choice);
}

const Function plot_k_function = {
    .name = "plot_k",
    .arguments = {"source", "method", "options"},
    .required = 1,
    .takes_source = true,
    .options = CHOOSE_K_OPTIONS | PLOT_OPTIONS,
    .method = &kmeans_method,
    .method_argument = ANY_METHOD,
    .tries_each_k = true,
    .description = "Draws the curves of choose_k, with each rule's pick.",
    .example = "SELECT plot_k('VALUES (1, 0), (2, 1), (3, 9), (4, 11)')",
    .rows = choice_picture_rows,
    .scalar = scalar_from_rows};

typedef void GroupPicture(Figure *figure, const Dataset *dataset, const char *const *names,
                          size_t k);

static void draw_groups(Call *call, Labelled *labelled, size_t most, GroupPicture *picture,
                        Figure *figure) {
  size_t k = labelled->labels.count;
  if (k > most)
    run_fail(&call->run, "there are %zu clusters, and it draws up to %zu; choose some with WHERE",
             k, most);
  const char **names = RUN_NEW(&call->run, const char *, k);
  if (!names) return;
  keys_free(&call->run, &labelled->ids);
  for (size_t j = 0; j < k; j++) names[j] = printed_key(call, &labelled->labels, j);
  picture(figure, &labelled->dataset, names, k);
}

static void draw_scatter(Call *call, const Function *function, const Arguments *arguments,
                         Options *options, Figure *figure) {
  Labelled labelled;
  if (load_labelled(call, function, arguments, options, &labelled))
    draw_groups(call, &labelled, MOST_SCATTERED_CLUSTERS, picture_clusters, figure);
}

static Rows *scatter_rows(Call *call, const Function *function, const Arguments *arguments) {
  return picture_rows(call, function, arguments, draw_scatter);
}

const Function plot_clusters_function = {
    .name = "plot_clusters",
    .arguments = {"labelled", "options"},
    .required = 1,
    .takes_source = true,
    .options = SOURCE_OPTIONS | PLOT_OPTIONS,
    .metric_traits = METRIC_KEEPS_AXES,
    .description =
        "A scatter plot with the centres; above two features, on the first two principal "
        "components.",
    .example = "SELECT plot_clusters(" LABELLED_EXAMPLE ")",
    .rows = scatter_rows,
    .scalar = scalar_from_rows};

static void draw_profiles(Call *call, const Function *function, const Arguments *arguments,
                          Options *options, Figure *figure) {
  Labelled labelled;
  if (load_labelled(call, function, arguments, options, &labelled))
    draw_groups(call, &labelled, MOST_PROFILES, picture_profiles, figure);
}

static Rows *profile_picture_rows(Call *call, const Function *function,
                                  const Arguments *arguments) {
  return picture_rows(call, function, arguments, draw_profiles);
}

const Function plot_profiles_function = {
    .name = "plot_profiles",
    .arguments = {"labelled", "options"},
    .required = 1,
    .takes_source = true,
    .options = (SOURCE_OPTIONS & ~OPTION(METRIC)) | PLOT_OPTIONS,
    .description = "Draws each cluster's mean curve across the features, with its spread.",
    .example = "SELECT plot_profiles(" LABELLED_EXAMPLE ")",
    .rows = profile_picture_rows,
    .scalar = scalar_from_rows};
