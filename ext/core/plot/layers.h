/* Drawing a panel's layers, with no more detail than the canvas can show. */
#ifndef CLUSTERING_LAYERS_H
#define CLUSTERING_LAYERS_H

#include "core/plot/canvas.h"
#include "core/plot/ruler.h"

typedef struct Box {
  double left, top, right, bottom;
} Box;

/* A panel in its place. */
typedef struct Frame {
  Canvas *canvas;
  const Panel *panel;
  Ruler x, y;
  Box box; /* within the axes */
} Frame;

/* Returns whether some dots were left out. */
bool draw_layers(const Frame *frame);

#endif
