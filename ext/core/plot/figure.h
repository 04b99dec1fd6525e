/* The drawing model: what a picture shows, in the data's units. All its text is printable, and
 * lasts as long as the run. */
#ifndef CLUSTERING_FIGURE_H
#define CLUSTERING_FIGURE_H

#include "core/base/text.h"

typedef struct Spot {
  double x, y;
} Spot;

#define NO_SERIES UINT32_MAX

/* In the order in which they are drawn. */
typedef enum LayerKind {
  LAYER_BAND,   /* an outline: along the top, and back along the bottom */
  LAYER_GUIDE,  /* a dashed line */
  LAYER_BRANCH, /* a line with square corners */
  LAYER_CURVE,
  LAYER_DOTS,
  LAYER_POINT, /* one spot that stands out, with a label where there is room */
  LAYER_KINDS
} LayerKind;

typedef struct Layer {
  LayerKind kind;
  uint32_t series;
  size_t count;
  Spot *spots;
  const char *label;
  /* Of dots: NULL, or one for each. */
  const uint32_t *each_series;
  const double *weights;
} Layer;

/* Of numbers, or of names at 0, 1, ..., which run downwards on a vertical axis. */
typedef struct Axis {
  const char *title; /* may be NULL */
  const char *const *names;
  size_t count;
  const uint32_t *series; /* NULL, or a symbol for each name of a vertical axis */
} Axis;

typedef struct Panel {
  const char *caption; /* may be NULL */
  Axis x, y;
  Layer *layers;
  size_t layer_count;
} Panel;

typedef struct LegendEntry {
  const char *name;
  double size;
  char letter; /* stands for it in a terminal */
} LegendEntry;

typedef struct Figure {
  Run *run;
  const char *title, *note; /* may be NULL */
  Panel *panels;
  size_t panel_count;
  bool shares_scale; /* among the panels' vertical axes */
  LegendEntry *series;
  size_t series_count;
  bool has_legend;
} Figure;

/* Layers go to the last panel. */
void figure_add_panel(Figure *figure, const char *caption, Axis x, Axis y);
/* The caller fills in the spots, before it adds another layer. NULL on failure. */
Layer *figure_add_layer(Figure *figure, LayerKind kind, uint32_t series, size_t count);
void figure_add_spots(Figure *figure, LayerKind kind, uint32_t series, const Spot *spots,
                      size_t count);
void figure_add_point(Figure *figure, uint32_t series, Spot spot, const char *label);
/* One for each name; `sizes` may be NULL. */
bool figure_add_series(Figure *figure, const char *const *names, const double *sizes, size_t count);
/* Such as "12 rows". */
const char *count_of_rows(Run *run, double size);
/* Such as "cluster 3 (12 rows)". */
const char *cluster_caption(Run *run, const char *name, double size);

typedef enum Format { FORMAT_TEXT, FORMAT_SVG } Format;

/* `width` is in columns or in pixels, and 0 for the usual. Checks it against the format's range. */
bool check_figure_width(Run *run, Format format, size_t width);
const char *figure_render(const Figure *figure, Format format, size_t width);

#endif
