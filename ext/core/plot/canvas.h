/* What the layout draws on. Positions are in the back end's own units, with y running down; in a
 * terminal a whole number is the middle of a cell. */
#ifndef CLUSTERING_CANVAS_H
#define CLUSTERING_CANVAS_H

#include "core/plot/figure.h"

typedef enum Stroke { STROKE_GRID, STROKE_AXIS, STROKE_GUIDE, STROKE_BRANCH, STROKE_CURVE } Stroke;
/* A speck stands for all the dots in a patch, and is darker the more they weigh. */
typedef enum Symbol { SYMBOL_SPECK, SYMBOL_DOT = SYMBOL_SPECK + 4, SYMBOL_POINT } Symbol;
typedef enum Font { FONT_PLAIN, FONT_MUTED, FONT_BOLD, FONT_TITLE, FONT_OVERLAY } Font;
typedef enum Anchor { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END } Anchor;

typedef struct Canvas Canvas;

typedef struct Backend {
  const char *unit;
  size_t usual_width, least_width, greatest_width;
  double column, line; /* the room for an average character */
  double margin;
  double patch;     /* the side of the square that a speck stands for */
  size_t most_dots; /* more than these become specks */
  const char *speck_note;
  size_t colors;        /* with more series, specks are larger and keep their shapes */
  bool brackets_labels; /* as it has no other way to set them off from the dots */
  double (*advance)(uint32_t code, Font font);
  void (*line_through)(Canvas *canvas, const Spot *spots, size_t count, Stroke stroke,
                       uint32_t series);
  void (*band)(Canvas *canvas, const Spot *outline, size_t count, uint32_t series);
  void (*symbol)(Canvas *canvas, Spot spot, Symbol symbol, uint32_t series);
  /* The spot is at half the text's height. */
  void (*text)(Canvas *canvas, Spot spot, Anchor anchor, Font font, const char *text);
  const char *(*finish)(Canvas *canvas, double height);
} Backend;

struct Canvas {
  const Backend *backend;
  const Figure *figure;
  Run *run;
  double width;
  /* In a terminal. */
  struct Glyph *cells;
  size_t rows;
  /* In SVG. */
  Text body;
  bool in_symbols;
  Symbol symbol;
  uint32_t series;
};

extern const Backend terminal_backend, svg_backend;

double canvas_measure(const Canvas *canvas, const char *text, Font font);
/* The text, or as much of its two ends as fits. */
const char *canvas_shorten(const Canvas *canvas, const char *text, Font font, double room);
/* Writes lines from the spot to the right margin. Returns the y of the next. */
double canvas_paragraph(Canvas *canvas, Spot spot, Font font, const char *text);

#endif
