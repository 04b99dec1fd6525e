#include "core/plot/figure.h"

#include <string.h>

void figure_add_panel(Figure *figure, const char *caption, Axis x, Axis y) {
  Layer *layers = RUN_NEW(figure->run, Layer, 1);
  if (layers && run_reserve(figure->run, &figure->panels, figure->panel_count + 1, sizeof(Panel)))
    figure->panels[figure->panel_count++] = (Panel){caption, x, y, layers, 0};
}

Layer *figure_add_layer(Figure *figure, LayerKind kind, uint32_t series, size_t count) {
  Spot *spots = RUN_NEW(figure->run, Spot, count);
  if (!spots) return NULL;
  Panel *panel = &figure->panels[figure->panel_count - 1];
  if (!run_reserve(figure->run, &panel->layers, panel->layer_count + 1, sizeof(Layer))) return NULL;
  panel->layers[panel->layer_count] = (Layer){kind, series, count, spots, .label = NULL};
  return &panel->layers[panel->layer_count++];
}

void figure_add_spots(Figure *figure, LayerKind kind, uint32_t series, const Spot *spots,
                      size_t count) {
  Layer *layer = figure_add_layer(figure, kind, series, count);
  if (layer) memcpy(layer->spots, spots, count * sizeof *spots);
}

void figure_add_point(Figure *figure, uint32_t series, Spot spot, const char *label) {
  Layer *layer = figure_add_layer(figure, LAYER_POINT, series, 1);
  if (!layer) return;
  layer->spots[0] = spot;
  layer->label = label;
}

/* Takes the first of the candidates that is among the free ones, or returns NUL. */
static char take_letter(char *free_letters, const char *candidates) {
  const char *candidate = strpbrk(candidates, free_letters);
  if (!candidate) return '\0';
  char letter = *candidate;
  char *place = strchr(free_letters, letter);
  memmove(place, place + 1, strlen(place));
  return letter;
}

/* A name of one character is its own letter. Others take one of theirs, or else any. */
bool figure_add_series(Figure *figure, const char *const *names, const double *sizes,
                       size_t count) {
  char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  char digits[] = "0123456789";
  LegendEntry *series = figure->series = RUN_ZEROED(figure->run, LegendEntry, count);
  if (!series) return false;
  figure->series_count = count;
  for (size_t i = 0; i < count; i++) {
    series[i] = (LegendEntry){names[i], sizes ? sizes[i] : 0, '\0'};
    if (strlen(names[i]) == 1)
      series[i].letter = take_letter(strchr(digits, names[i][0]) ? digits : letters, names[i]);
  }
  for (size_t i = 0; i < count; i++) {
    if (!series[i].letter) series[i].letter = take_letter(letters, names[i]);
    if (!series[i].letter) series[i].letter = take_letter(letters, letters);
    if (!series[i].letter) series[i].letter = '*';
  }
  return true;
}

const char *count_of_rows(Run *run, double size) {
  return text_format(run, "%s row%s", digits_rounded(size).text, size == 1 ? "" : "s");
}

const char *cluster_caption(Run *run, const char *name, double size) {
  bool is_number = name[strspn(name, "-0123456789")] == '\0';
  return text_format(run, "%s%s (%s)", is_number ? "cluster " : "", name, count_of_rows(run, size));
}
