#include "core/plot/layers.h"

#include "core/base/random.h"
#include "core/base/sort.h"

#include <math.h>

enum { MOST_LABELS = 200, LONGEST_LABEL_COLUMNS = 16 };

static Spot place_spot(const Frame *frame, Spot spot) {
  return (Spot){ruler_place(&frame->x, spot.x), ruler_place(&frame->y, spot.y)};
}

/* Of spots in a row that share a unit of width, only the highest and the lowest can be seen. */
static size_t place_line(const Frame *frame, const Layer *layer, Spot *placed) {
  size_t count = 0;
  for (size_t first = 0, end = 1; first < layer->count; first = end++) {
    double column = round(place_spot(frame, layer->spots[first]).x);
    size_t low = first;
    size_t high = first;
    for (; end < layer->count && layer->kind != LAYER_BRANCH &&
           round(place_spot(frame, layer->spots[end]).x) == column;
         end++) {
      if (layer->spots[end].y < layer->spots[low].y) low = end;
      if (layer->spots[end].y > layer->spots[high].y) high = end;
    }
    placed[count++] = place_spot(frame, layer->spots[smaller_size(low, high)]);
    if (low != high) placed[count++] = place_spot(frame, layer->spots[larger_size(low, high)]);
  }
  return count;
}

static void draw_line(const Frame *frame, const Layer *layer) {
  static const Stroke strokes[] = {
      [LAYER_GUIDE] = STROKE_GUIDE, [LAYER_BRANCH] = STROKE_BRANCH, [LAYER_CURVE] = STROKE_CURVE};
  Canvas *canvas = frame->canvas;
  Spot *placed = RUN_NEW(canvas->run, Spot, layer->count);
  size_t count = placed ? place_line(frame, layer, placed) : 0;
  if (count > 1 && layer->kind == LAYER_BAND)
    canvas->backend->band(canvas, placed, count, layer->series);
  else if (count > 1)
    canvas->backend->line_through(canvas, placed, count, strokes[layer->kind], layer->series);
  run_free(canvas->run, placed);
}

static uint32_t series_of_dot(const Layer *layer, size_t dot) {
  return layer->each_series ? layer->each_series[dot] : layer->series;
}

typedef struct Patch {
  double weight;
  uint32_t dot;
} Patch;

typedef struct Patches {
  Patch *items;
  size_t across, count;
  double heaviest;
} Patches;

static size_t patch_along(double position, double start, double end, double side) {
  return (size_t)((smaller(larger(position, start), end) - start) / side + 0.499);
}

/* Each patch keeps one of its dots, drawn by weight, so that groups that overlap look mixed. */
static bool fill_patches(const Frame *frame, const Layer *layer, Patches *patches) {
  Run *run = frame->canvas->run;
  const Backend *backend = frame->canvas->backend;
  double side = backend->patch * (frame->canvas->figure->series_count > backend->colors ? 1.75 : 1);
  Box box = frame->box;
  Random random = random_stream(0, 0);
  size_t across = patch_along(box.right, box.left, box.right, side) + 1;
  size_t count = across * (patch_along(box.bottom, box.top, box.bottom, side) + 1);
  *patches = (Patches){RUN_ZEROED(run, Patch, count), across, count, 0};
  for (size_t i = 0; i < layer->count && run_poll(run, 40); i++) {
    Spot spot = place_spot(frame, layer->spots[i]);
    Patch *patch = &patches->items[patch_along(spot.y, box.top, box.bottom, side) * across +
                                   patch_along(spot.x, box.left, box.right, side)];
    double weight = layer->weights ? layer->weights[i] : 1;
    patch->weight += weight;
    if (random_uniform(&random) * patch->weight <= weight) patch->dot = (uint32_t)i;
    patches->heaviest = larger(patches->heaviest, patch->weight);
  }
  return run_ok(run);
}

/* Each lighter shade stands for a quarter of the weight. */
static uint32_t shade_of(double weight, double heaviest) {
  uint32_t shade = SYMBOL_DOT - 1;
  for (; shade > SYMBOL_SPECK && weight * 4 < heaviest; shade--) weight *= 4;
  return shade;
}

/* Returns their number. They go by series and shade, which a back end may rely on for brevity. */
static size_t draw_specks(const Frame *frame, const Layer *layer) {
  Canvas *canvas = frame->canvas;
  Patches patches;
  if (!fill_patches(frame, layer, &patches)) return 0;
  Entry *entries = RUN_NEW(canvas->run, Entry, 2 * patches.count);
  size_t count = 0;
  for (const Patch *patch = patches.items; entries && patch < patches.items + patches.count;
       patch++)
    if (patch->weight > 0)
      entries[count++] = entry_of(series_of_dot(layer, patch->dot) * SYMBOL_DOT +
                                      shade_of(patch->weight, patches.heaviest),
                                  patch->dot);
  if (entries) sort_by_key(whole_chunk(canvas->run), entries, entries + count, count, 32);
  for (size_t i = 0; i < count && run_poll(canvas->run, 500); i++)
    canvas->backend->symbol(canvas, place_spot(frame, layer->spots[entry_index(entries[i])]),
                            (Symbol)(entry_key(entries[i]) % SYMBOL_DOT),
                            series_of_dot(layer, entry_index(entries[i])));
  run_free(canvas->run, entries);
  run_free(canvas->run, patches.items);
  return count;
}

/* Returns whether some were left out. */
static bool draw_dots(const Frame *frame, const Layer *layer) {
  Canvas *canvas = frame->canvas;
  if (layer->each_series && layer->count > canvas->backend->most_dots)
    return draw_specks(frame, layer) < layer->count;
  for (size_t i = 0; i < layer->count; i++)
    canvas->backend->symbol(canvas, place_spot(frame, layer->spots[i]),
                            layer->kind == LAYER_POINT ? SYMBOL_POINT : SYMBOL_DOT,
                            series_of_dot(layer, i));
  return false;
}

/* The room that points and their labels have taken. */
typedef struct Taken {
  Box *boxes;
  size_t count;
} Taken;

static Box box_around(const Canvas *canvas, Spot start, double width) {
  double side = 0.49 * canvas->backend->column;
  double height = 0.4 * canvas->backend->line;
  return (Box){start.x - side, start.y - height, start.x + width + side, start.y + height};
}

static bool is_free(const Frame *frame, const Taken *taken, Box box) {
  for (const Box *other = taken->boxes; other < taken->boxes + taken->count; other++)
    if (box.left < other->right && other->left < box.right && box.top < other->bottom &&
        other->top < box.bottom)
      return false;
  double line = frame->canvas->backend->line;
  return box.left >= frame->box.left - line && box.right <= frame->box.right + line &&
         box.top >= frame->box.top - line / 2 && box.bottom <= frame->box.bottom + line / 2;
}

static Spot whole_spot(const Frame *frame, const Layer *layer) {
  Spot spot = place_spot(frame, layer->spots[0]);
  return (Spot){floor(spot.x + 0.499), floor(spot.y + 0.499)};
}

/* Tries the right, the left, above and below. */
static void draw_label(const Frame *frame, const Layer *layer, Taken *taken) {
  Canvas *canvas = frame->canvas;
  const Backend *backend = canvas->backend;
  const char *label =
      canvas_shorten(canvas, layer->label, FONT_OVERLAY, LONGEST_LABEL_COLUMNS * backend->column);
  if (backend->brackets_labels) label = text_format(canvas->run, "[%s]", label);
  double width = canvas_measure(canvas, label, FONT_OVERLAY) - 1;
  double gap = floor(1.6 * backend->column);
  Spot at = whole_spot(frame, layer);
  Spot places[] = {{at.x + gap, at.y},
                   {at.x - gap, at.y},
                   {at.x, at.y - backend->line},
                   {at.x, at.y + backend->line}};
  Anchor anchors[] = {ANCHOR_START, ANCHOR_END, ANCHOR_MIDDLE, ANCHOR_MIDDLE};
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    Spot start = {places[i].x - floor(width * (double)anchors[i] / 2), places[i].y};
    if (!is_free(frame, taken, box_around(canvas, start, width))) continue;
    taken->boxes[taken->count++] = box_around(canvas, start, width);
    backend->text(canvas, places[i], anchors[i], FONT_OVERLAY, label);
    return;
  }
}

static void draw_labels(const Frame *frame) {
  const Layer *layers = frame->panel->layers;
  const Layer *end = layers + frame->panel->layer_count;
  Taken taken = {RUN_NEW(frame->canvas->run, Box, 2 * frame->panel->layer_count), 0};
  for (const Layer *layer = layers; layer < end && taken.boxes; layer++)
    if (layer->label)
      taken.boxes[taken.count++] = box_around(frame->canvas, whole_spot(frame, layer), 0);
  if (!taken.boxes || taken.count > MOST_LABELS) return;
  for (const Layer *layer = layers; layer < end; layer++)
    if (layer->label) draw_label(frame, layer, &taken);
}

bool draw_layers(const Frame *frame) {
  const Panel *panel = frame->panel;
  bool thinned = false;
  for (LayerKind kind = 0; kind < LAYER_KINDS; kind++) {
    for (const Layer *layer = panel->layers; layer < panel->layers + panel->layer_count; layer++) {
      if (layer->kind != kind || !run_poll(frame->canvas->run, 2000 + 40 * layer->count)) continue;
      if (kind < LAYER_DOTS)
        draw_line(frame, layer);
      else
        thinned |= draw_dots(frame, layer);
    }
  }
  draw_labels(frame);
  return thinned;
}
