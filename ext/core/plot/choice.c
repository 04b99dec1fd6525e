/* A panel for each rule that picks a k. */
#include "core/plot/pictures.h"

#include <math.h>

enum { PICK_SERIES = 5 }; /* a vermilion circle */

static const struct {
  const char *name, *curve;
} rule_wording[RULE_COUNT] = {{"elbow", "mean distance"},
                              {"jump", "rise in merge height"},
                              {"explained", "share of the inertia"},
                              {"cs", "lower is better"},
                              {"silhouette", "higher is better"},
                              {"bic", "lower is better"}};

static size_t k_of(const Choice *choice, size_t index) {
  return (size_t)choice->candidates[index].scores[SCORE_K];
}

/* A degenerate mixture's BIC may be far below that of the sound one which is picked. */
static bool is_outranked(const Choice *choice, size_t index) {
  int flaws = choice->candidates[index].flaws;
  return flaws > 0 && flaws > choice->candidates[choice_pick(choice, RULE_BIC, 0)].flaws;
}

static const char *note_on_choice(Run *run, const Choice *choice) {
  Text note = {.run = run};
  size_t sampled = 0;
  for (size_t i = 0; i < choice->count; i++) {
    sampled = larger_size(sampled, choice->candidates[i].sample.count);
    if (is_outranked(choice, i))
      text_print(&note, "%s%zu",
                 note.length ? ", " : "The curve of bic leaves out the degenerate fits: k = ",
                 k_of(choice, i));
  }
  text_append(&note, ". ", note.length ? 2 : 0);
  if (sampled) text_print(&note, "The silhouette is that of samples of up to %zu rows.", sampled);
  return text_of(&note);
}

/* Returns the number of spots. */
static size_t trace_rule(const Choice *choice, Rule rule, Spot *spots) {
  size_t count = 0;
  for (size_t i = 0; i < choice->count; i++) {
    double value = choice_figure(&choice->candidates[i], rule);
    if (isfinite(value) && !(rule == RULE_BIC && is_outranked(choice, i)))
      spots[count++] = (Spot){(double)i, value};
  }
  return count;
}

static const char *caption_of_rule(Run *run, const Choice *choice, Rule rule, size_t pick,
                                   bool counts) {
  if (pick == choice->count) return text_format(run, "%s picks none", rule_wording[rule].name);
  return text_format(run, "%s %s k = %zu", rule_wording[rule].name, counts ? "recommends" : "picks",
                     k_of(choice, pick));
}

void picture_choice(Figure *figure, const Choice *choice, Rule recommended, double threshold) {
  Run *run = figure->run;
  const char **ks = RUN_NEW(run, const char *, choice->count);
  Spot *spots = RUN_NEW(run, Spot, choice->count);
  for (size_t i = 0; i < choice->count && run_ok(run); i++)
    ks[i] = text_format(run, "%zu", k_of(choice, i));
  for (Rule rule = 0; rule < RULE_COUNT && run_ok(run); rule++) {
    size_t count = trace_rule(choice, rule, spots);
    size_t pick = choice_pick(choice, rule, threshold);
    if (count == 0 && rule != recommended) continue;
    figure_add_panel(figure, caption_of_rule(run, choice, rule, pick, rule == recommended),
                     (Axis){"k", ks, choice->count, NULL},
                     (Axis){.title = rule_wording[rule].curve});
    Spot level[] = {{0, threshold}, {(double)choice->count - 1, threshold}};
    if (rule == RULE_EXPLAINED) figure_add_spots(figure, LAYER_GUIDE, NO_SERIES, level, 2);
    figure_add_spots(figure, LAYER_CURVE, 0, spots, count);
    if (count <= MOST_DOTTED) figure_add_spots(figure, LAYER_DOTS, 0, spots, count);
    for (const Spot *spot = spots; spot < spots + count; spot++)
      if (spot->x == (double)pick) figure_add_point(figure, PICK_SERIES, *spot, NULL);
  }
  figure->note = note_on_choice(run, choice);
}
