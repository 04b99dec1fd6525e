/* Where the parts of a figure go. Lengths are multiples of a back end's columns and lines, so one
 * layout serves them all. */
#include "core/plot/layers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  LEAST_PANEL_COLUMNS = 30,
  PANEL_GAP_COLUMNS = 3,
  SMALL_PANEL_LINES = 8,
  SHARED_PANEL_LINES = 10,
  MOST_PANEL_LINES = 60,
  COLUMNS_PER_TICK = 7,
  MOST_LABEL_ROWS = 6,
  MOST_LEGEND_ENTRIES = 40,
  LONGEST_NAME_COLUMNS = 30
};

static const Backend *backend_of(Format format) {
  return format == FORMAT_SVG ? &svg_backend : &terminal_backend;
}

bool check_figure_width(Run *run, Format format, size_t width) {
  const Backend *backend = backend_of(format);
  return width == 0 || (width >= backend->least_width && width <= backend->greatest_width) ||
         run_fail(run, "in this format the option \"width\" must be from %zu to %zu %s, not %zu",
                  backend->least_width, backend->greatest_width, backend->unit, width);
}

static Interval range_of(const Panel *panels, size_t count, bool vertical) {
  Interval range = {INFINITY, -INFINITY};
  for (const Panel *panel = panels; panel < panels + count; panel++)
    for (const Layer *layer = panel->layers; layer < panel->layers + panel->layer_count; layer++)
      for (const Spot *spot = layer->spots; spot < layer->spots + layer->count; spot++)
        range = (Interval){smaller(range.low, vertical ? spot->y : spot->x),
                           larger(range.high, vertical ? spot->y : spot->x)};
  return range;
}

static double widest_label(const Canvas *canvas, const Ruler *ruler) {
  double widest = 0;
  for (size_t i = 0; i < ruler->ticks && run_poll(canvas->run, 300); i++)
    widest = larger(widest, canvas_measure(canvas, ruler_label(canvas->run, ruler, i), FONT_PLAIN));
  return ceil(widest);
}

#define DIGITS "0123456789"

/* Names that differ only in their digits, as hours do, need not all be shown. */
static bool is_sequence(const Axis *axis) {
  for (size_t i = 1; axis->names && i < axis->count; i++) {
    for (const char *a = axis->names[0], *b = axis->names[i];; a++, b++) {
      a += strspn(a, DIGITS "-.");
      b += strspn(b, DIGITS "-.");
      if (*a != *b) return false;
      if (!*a) break;
    }
  }
  return true;
}

/* The panels' common measures. */
typedef struct PanelGrid {
  size_t across;
  double width;  /* of a panel with its axes */
  double gutter; /* for the labels of the vertical axes */
  double lines;  /* of height, within the axes */
  Ruler *rulers; /* vertical */
} PanelGrid;

/* Captions get the room to stand in full, and so do names in two rows. */
static size_t panels_across(const Canvas *canvas) {
  const Backend *backend = canvas->backend;
  Ruler names = ruler_of(&canvas->figure->panels->x, (Interval){0, 1}, 2);
  double least = LEAST_PANEL_COLUMNS * backend->column;
  if (!is_sequence(names.axis))
    least =
        larger(least, (widest_label(canvas, &names) + backend->column) * (double)names.ticks / 2 +
                          8 * backend->column);
  size_t count = canvas->figure->panel_count;
  for (const Panel *panel = canvas->figure->panels; panel < canvas->figure->panels + count; panel++)
    if (panel->caption)
      least = larger(least, canvas_measure(canvas, panel->caption, FONT_BOLD) +
                                PANEL_GAP_COLUMNS * backend->column);
  size_t most = (size_t)larger((canvas->width - 2 * backend->margin) / least, 1);
  return divide_up(count, divide_up(count, most));
}

/* Ticks are a whole number of lines apart. The height gives way if there is one scale, and else the
 * range. */
static void even_out_ticks(PanelGrid *grid, Ruler *ruler, bool has_one_scale) {
  if (ruler->axis->names) return;
  double intervals = (double)ruler->ticks - 1;
  if (has_one_scale) grid->lines = intervals * round(grid->lines / intervals);
  while (fmod(grid->lines, (double)ruler->ticks - 1) > 0) ruler_extend(ruler);
}

static bool plan_panels(const Canvas *canvas, PanelGrid *grid) {
  const Figure *figure = canvas->figure;
  const Backend *backend = canvas->backend;
  double gap = PANEL_GAP_COLUMNS * backend->column;
  *grid = (PanelGrid){.across = panels_across(canvas),
                      .rulers = RUN_NEW(canvas->run, Ruler, figure->panel_count)};
  grid->width = floor((canvas->width - 2 * backend->margin + gap) / (double)grid->across - gap);
  grid->lines = figure->panel_count > 1
                    ? (figure->shares_scale ? SHARED_PANEL_LINES : SMALL_PANEL_LINES)
                    : smaller(round(grid->width / backend->column / 4), MOST_PANEL_LINES);
  if (figure->panels->y.names) grid->lines = (double)figure->panels->y.count - 1;
  size_t intervals = (size_t)smaller(grid->lines / 2, 10);
  Interval shared = range_of(figure->panels, figure->panel_count, true);
  for (size_t i = 0; i < figure->panel_count && grid->rulers; i++) {
    const Panel *panel = &figure->panels[i];
    grid->rulers[i] =
        ruler_of(&panel->y, figure->shares_scale ? shared : range_of(panel, 1, true), intervals);
    even_out_ticks(grid, &grid->rulers[i], figure->panel_count == 1 || figure->shares_scale);
    grid->gutter = larger(grid->gutter, widest_label(canvas, &grid->rulers[i]));
  }
  grid->gutter = smaller(grid->gutter, floor(grid->width * 0.45));
  return run_ok(canvas->run);
}

static void draw_segment(Canvas *canvas, Spot from, Spot to, Stroke stroke) {
  canvas->backend->line_through(canvas, (Spot[]){from, to}, 2, stroke, NO_SERIES);
}

static void draw_fitted(Canvas *canvas, Spot spot, Anchor anchor, Font font, const char *text,
                        double room) {
  canvas->backend->text(canvas, spot, anchor, font, canvas_shorten(canvas, text, font, room));
}

static void draw_vertical_axis(const Frame *frame, double gutter) {
  Canvas *canvas = frame->canvas;
  double column = canvas->backend->column;
  const Axis *axis = frame->y.axis;
  double x = frame->box.left - (axis->names && !axis->series ? 0 : column);
  for (size_t i = 0; i < frame->y.ticks; i++) {
    double y = ruler_tick(&frame->y, i);
    draw_fitted(canvas, (Spot){x - floor(1.5 * column + 0.5), y}, ANCHOR_END, FONT_PLAIN,
                ruler_label(canvas->run, &frame->y, i), gutter);
    if (axis->series) canvas->backend->symbol(canvas, (Spot){x, y}, SYMBOL_DOT, axis->series[i]);
    if (axis->names) continue;
    draw_segment(canvas, (Spot){x, y}, (Spot){frame->box.right, y}, STROKE_GRID);
    draw_segment(canvas, (Spot){x, y}, (Spot){x - 0.45 * column, y}, STROKE_AXIS);
  }
  if (!axis->names)
    draw_segment(canvas, (Spot){x, frame->box.top}, (Spot){x, frame->box.bottom}, STROKE_AXIS);
}

/* Names that would touch take several rows. Of a sequence, or of too many, only some are shown. */
typedef struct Staggering {
  size_t rows, first, stride;
  double room;
} Staggering;

/* The stride is round, and so are the numbers in the names that it picks, if they can be. */
static Staggering thin_sequence(const Axis *axis, size_t stride, double room) {
  size_t power = 1;
  while (10 * power <= stride) power *= 10;
  stride = power * (stride <= power ? 1 : stride <= 2 * power ? 2 : stride <= 5 * power ? 5 : 10);
  for (size_t i = 0; axis->names && i < smaller_size(stride, axis->count); i++)
    if (strtoul(axis->names[i] + strcspn(axis->names[i], DIGITS), NULL, 10) % stride == 0)
      return (Staggering){1, i, stride, room};
  return (Staggering){1, 0, stride, room};
}

static Staggering stagger_labels(const Frame *frame) {
  double column = frame->canvas->backend->column;
  double room = smaller(widest_label(frame->canvas, &frame->x), LONGEST_NAME_COLUMNS * column);
  double spacing = frame->x.spacing;
  size_t ticks = (size_t)ceil((room + column) / spacing);
  if (is_sequence(frame->x.axis)) return thin_sequence(frame->x.axis, ticks, room);
  if (MOST_LABEL_ROWS * spacing < smaller(room + column, 8 * column))
    return (Staggering){1, 0, ticks + 1, room};
  size_t rows = smaller_size(ticks, MOST_LABEL_ROWS);
  return (Staggering){rows, 0, 1, smaller(room, floor((double)rows * spacing) - column)};
}

/* `bounds` are those of the whole panel. Returns the y of the next line. */
static double draw_horizontal_axis(const Frame *frame, Interval bounds) {
  Canvas *canvas = frame->canvas;
  const Backend *backend = canvas->backend;
  Staggering plan = stagger_labels(frame);
  double y = frame->box.bottom + ceil(backend->line / 2);
  double free_from[MOST_LABEL_ROWS];
  for (size_t row = 0; row < MOST_LABEL_ROWS; row++) free_from[row] = bounds.low;
  draw_segment(canvas, (Spot){frame->box.left, y}, (Spot){frame->box.right, y}, STROKE_AXIS);
  for (size_t i = plan.first; i < frame->x.ticks; i += plan.stride) {
    double x = ruler_tick(&frame->x, i);
    size_t row = i % plan.rows;
    const char *label =
        canvas_shorten(canvas, ruler_label(canvas->run, &frame->x, i), FONT_PLAIN, plan.room);
    double width = canvas_measure(canvas, label, FONT_PLAIN);
    double before = floor((width - 1) / 2);
    double start =
        smaller(larger(floor(x + 0.499) - before, free_from[row]), bounds.high + 1 - width);
    draw_segment(canvas, (Spot){x, y}, (Spot){x, y + 0.2 * backend->line}, STROKE_AXIS);
    if (!frame->x.axis->names)
      draw_segment(canvas, (Spot){x, frame->box.top}, (Spot){x, frame->box.bottom}, STROKE_GRID);
    if (start < free_from[row] || start > x + 0.5) continue;
    backend->text(canvas, (Spot){start + before, y + ceil(0.8 * backend->line) * (double)(row + 1)},
                  ANCHOR_MIDDLE, FONT_PLAIN, label);
    free_from[row] = start + width + backend->column;
  }
  y += ceil(0.8 * backend->line) * (double)plan.rows + backend->line;
  if (!frame->x.axis->title) return y;
  draw_fitted(canvas, (Spot){(frame->box.left + frame->box.right) / 2, y}, ANCHOR_MIDDLE,
              FONT_MUTED, frame->x.axis->title, frame->box.right - frame->box.left);
  return y + backend->line;
}

/* Names keep clear of the ends, and numbers leave room for half their last label. */
static void fit_horizontal_ruler(Frame *frame, double right) {
  double column = frame->canvas->backend->column;
  double length = right - frame->box.left;
  size_t intervals = (size_t)smaller(larger(length / column / COLUMNS_PER_TICK, 2), 12);
  frame->x = ruler_of(&frame->panel->x, range_of(frame->panel, 1, false), intervals);
  double inset = frame->x.axis->names ? floor(length / (double)frame->x.ticks / 2) : 0;
  double last = smaller(floor(widest_label(frame->canvas, &frame->x) / 2), floor(length / 8));
  ruler_stretch(&frame->x, frame->box.left + inset, length - inset - larger(inset, last));
  if (frame->x.ticks == 1) frame->x.spacing = length;
  frame->box.right = smaller(ruler_tick(&frame->x, frame->x.ticks - 1) + inset, right);
}

/* Returns the y of the next line. */
static double draw_panel(Canvas *canvas, const PanelGrid *grid, size_t index, Spot corner,
                         bool *thinned) {
  const Backend *backend = canvas->backend;
  const Panel *panel = &canvas->figure->panels[index];
  Frame frame = {canvas, panel, .y = grid->rulers[index]};
  const char *headings[] = {panel->caption, panel->y.title};
  for (size_t i = 0; i < COUNT_OF(headings); i++) {
    if (!headings[i]) continue;
    draw_fitted(canvas, corner, ANCHOR_START, i ? FONT_MUTED : FONT_BOLD, headings[i], grid->width);
    corner.y += backend->line;
  }
  double height = grid->lines * backend->line;
  double top = corner.y + floor(backend->line / 4);
  ruler_stretch(&frame.y, panel->y.names ? top : top + height, panel->y.names ? height : -height);
  frame.box = (Box){corner.x + grid->gutter +
                        floor(backend->column * (panel->y.names && !panel->y.series ? 1.5 : 2.5)),
                    top, 0, top + height};
  fit_horizontal_ruler(&frame, corner.x + grid->width - 1);
  draw_vertical_axis(&frame, grid->gutter);
  double next = draw_horizontal_axis(&frame, (Interval){corner.x, corner.x + grid->width - 1});
  *thinned |= draw_layers(&frame);
  return next;
}

static const char *legend_entry(const Canvas *canvas, size_t index) {
  const Figure *figure = canvas->figure;
  if (index == MOST_LEGEND_ENTRIES)
    return text_format(canvas->run, "and %zu more", figure->series_count - index);
  const LegendEntry *series = &figure->series[index];
  return cluster_caption(
      canvas->run,
      canvas_shorten(canvas, series->name, FONT_PLAIN,
                     canvas->width - 2 * canvas->backend->margin - 18 * canvas->backend->column),
      series->size);
}

/* Returns the y of the next line. */
static double draw_legend(Canvas *canvas, double y) {
  const Backend *backend = canvas->backend;
  size_t count = smaller_size(canvas->figure->series_count, MOST_LEGEND_ENTRIES + 1);
  double indent = ceil(1.5 * backend->column);
  double gap = 2 * backend->column;
  double pitch = 0;
  for (size_t i = 0; i < count; i++)
    pitch =
        larger(pitch, indent + canvas_measure(canvas, legend_entry(canvas, i), FONT_PLAIN) + gap);
  size_t across = (size_t)larger((canvas->width - 2 * backend->margin + gap) / pitch, 1);
  for (uint32_t i = 0; i < count; i++) {
    double x = backend->margin + pitch * (double)(i % across);
    if (i > 0 && i % across == 0) y += backend->line;
    if (i < MOST_LEGEND_ENTRIES)
      backend->symbol(canvas, (Spot){x + floor(backend->column / 2), y}, SYMBOL_DOT, i);
    draw_fitted(canvas, (Spot){x + indent, y}, ANCHOR_START, FONT_PLAIN, legend_entry(canvas, i),
                canvas->width - x - indent);
  }
  return y + backend->line;
}

const char *figure_render(const Figure *figure, Format format, size_t width) {
  const Backend *backend = backend_of(format);
  Canvas canvas = {backend, figure, figure->run, (double)(width ? width : backend->usual_width),
                   .body = {.run = figure->run}};
  PanelGrid grid;
  bool thinned = false;
  if (!run_ok(figure->run) || !plan_panels(&canvas, &grid)) return "";
  double space = ceil(backend->line / 2);
  Spot next = {backend->margin, backend->margin + floor(backend->line / 4)};
  if (figure->title) next.y = canvas_paragraph(&canvas, next, FONT_TITLE, figure->title) + space;
  for (size_t first = 0; first < figure->panel_count; first += grid.across) {
    Spot corner = next;
    for (size_t i = first; i < smaller_size(first + grid.across, figure->panel_count); i++) {
      next.y = larger(next.y, draw_panel(&canvas, &grid, i, corner, &thinned) + space);
      corner.x += grid.width + PANEL_GAP_COLUMNS * backend->column;
    }
  }
  if (figure->has_legend) next.y = draw_legend(&canvas, next.y);
  if (figure->note) next.y = canvas_paragraph(&canvas, next, FONT_MUTED, figure->note);
  if (thinned) next.y = canvas_paragraph(&canvas, next, FONT_MUTED, backend->speck_note);
  return backend->finish(&canvas, next.y);
}
