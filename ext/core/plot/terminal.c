/* The back end for terminals: a grid of characters, with lines from box-drawing ones. */
#include "core/plot/canvas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ARM_LEFT = 1, ARM_RIGHT = 2, ARM_UP = 4, ARM_DOWN = 8 };

/* Text covers lines, and those cover the ground. */
typedef struct Glyph {
  const char *text;
  uint32_t length; /* 0 for the right half of a wide character */
  uint8_t arms;
  bool is_rounded;
  const char *ground;
} Glyph;

/* NULL outside the picture, and on failure. */
static Glyph *cell_at(Canvas *canvas, long column, long row) {
  size_t width = (size_t)canvas->width;
  if (column < 0 || row < 0 || (size_t)column >= width || !run_ok(canvas->run)) return NULL;
  if ((size_t)row >= canvas->rows) {
    size_t rows = (size_t)row + 1;
    if (!run_reserve(canvas->run, &canvas->cells, rows * width, sizeof(Glyph))) return NULL;
    memset(canvas->cells + canvas->rows * width, 0, (rows - canvas->rows) * width * sizeof(Glyph));
    canvas->rows = rows;
  }
  return &canvas->cells[(size_t)row * width + (size_t)column];
}

/* Halves go up and to the left, whatever rounding has done to them. */
static long nearest_cell(double position) {
  return (long)floor(position + 0.499);
}

static double advance_in_columns(uint32_t code, Font font) {
  (void)font;
  return character_columns(code);
}

static void add_arm(Canvas *canvas, long column, long row, unsigned arm, Stroke stroke) {
  Glyph *cell = cell_at(canvas, column, row);
  if (!cell) return;
  if (stroke == STROKE_GUIDE) {
    cell->ground = arm >= ARM_UP ? "┊" : "·";
    return;
  }
  cell->arms |= (uint8_t)arm;
  cell->is_rounded = stroke == STROKE_CURVE;
}

/* Steps along or across, whichever stays nearer to the true line. */
static void walk_segment(Canvas *canvas, Spot from, Spot to, Stroke stroke) {
  long column = nearest_cell(from.x);
  long row = nearest_cell(from.y);
  long across = nearest_cell(to.x) - column;
  long down = nearest_cell(to.y) - row;
  if (stroke == STROKE_AXIS && across == 0 && down == 0 && (to.x < from.x || to.y > from.y))
    add_arm(canvas, column, row, to.x < from.x ? ARM_LEFT : ARM_DOWN, stroke);
  for (long x = 0, y = 0; x < labs(across) || y < labs(down);) {
    bool sideways = (2 * x + 1) * labs(down) < (2 * y + 1) * labs(across);
    bool back = (sideways ? across : down) < 0;
    unsigned first = sideways ? ARM_LEFT : ARM_UP;
    if (stroke == STROKE_GUIDE && across) first = ARM_LEFT;
    add_arm(canvas, column, row, back ? first : 2 * first, stroke);
    ++*(sideways ? &x : &y);
    *(sideways ? &column : &row) += back ? -1 : 1;
    add_arm(canvas, column, row, back ? 2 * first : first, stroke);
  }
}

static void line_in_cells(Canvas *canvas, const Spot *spots, size_t count, Stroke stroke,
                          uint32_t series) {
  (void)series;
  for (size_t i = 1; i < count && stroke != STROKE_GRID; i++)
    walk_segment(canvas, spots[i - 1], spots[i], stroke);
}

/* Widens `span` to where the segment is in the middle of the column. */
static void cross_column(Spot a, Spot b, long column, Spot *span) {
  long first = nearest_cell(a.x);
  long last = nearest_cell(b.x);
  if ((column < first && column < last) || (column > first && column > last)) return;
  double share = first == last ? 0 : (double)(column - first) / (double)(last - first);
  double y = a.y + share * (b.y - a.y);
  *span = (Spot){smaller(span->x, y), larger(span->y, y)};
}

static void band_in_cells(Canvas *canvas, const Spot *outline, size_t count, uint32_t series) {
  (void)series;
  for (long column = nearest_cell(outline[0].x);; column++) {
    Spot span = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++)
      cross_column(outline[i], outline[(i + 1) % count], column, &span);
    if (span.x > span.y) return;
    for (long row = nearest_cell(span.x); row <= nearest_cell(span.y); row++) {
      Glyph *cell = cell_at(canvas, column, row);
      if (cell) cell->ground = "░";
    }
  }
}

static void put_text(Canvas *canvas, long column, long row, const char *text, size_t length) {
  Glyph *cell = cell_at(canvas, column, row);
  if (!cell) return;
  cell->text = text;
  cell->length = (uint32_t)length;
}

static void symbol_in_cells(Canvas *canvas, Spot spot, Symbol symbol, uint32_t series) {
  bool is_plain = series >= canvas->figure->series_count;
  const char *text = symbol == SYMBOL_POINT ? "●" : "•";
  if (symbol == SYMBOL_POINT || is_plain)
    put_text(canvas, nearest_cell(spot.x), nearest_cell(spot.y), text, strlen(text));
  else
    put_text(canvas, nearest_cell(spot.x), nearest_cell(spot.y),
             &canvas->figure->series[series].letter, 1);
}

static void text_in_cells(Canvas *canvas, Spot spot, Anchor anchor, Font font, const char *text) {
  long row = nearest_cell(spot.y);
  long width = (long)canvas_measure(canvas, text, font);
  long column = nearest_cell(spot.x) - (width - 1) * (long)anchor / 2;
  for (const char *end = text; *text; text = end) {
    unsigned columns = character_columns(character_at(text).code);
    do end += character_at(end).length;
    while (*end && character_columns(character_at(end).code) == 0);
    for (unsigned i = 0; i < columns; i++)
      put_text(canvas, column++, row, text, i ? 0 : (size_t)(end - text));
  }
}

static const char *drawing_of(const Glyph *cell) {
  static const char *const square[] = {" ", "─", "─", "─", "│", "┘", "└", "┴",
                                       "│", "┐", "┌", "┬", "│", "┤", "├", "┼"};
  static const char *const rounded[16] = {[ARM_LEFT | ARM_UP] = "╯",
                                          [ARM_RIGHT | ARM_UP] = "╰",
                                          [ARM_LEFT | ARM_DOWN] = "╮",
                                          [ARM_RIGHT | ARM_DOWN] = "╭"};
  if (!cell->arms && cell->ground) return cell->ground;
  return cell->is_rounded && rounded[cell->arms] ? rounded[cell->arms] : square[cell->arms];
}

static const char *finish_cells(Canvas *canvas, double height) {
  (void)height;
  Text text = {.run = canvas->run};
  size_t width = (size_t)canvas->width;
  for (size_t row = 0; row < canvas->rows && run_poll(canvas->run, 50 * width); row++) {
    const Glyph *first = canvas->cells + row * width;
    const Glyph *end = first + width;
    while (end > first && !end[-1].text && !end[-1].arms && !end[-1].ground) end--;
    text_append(&text, "\n", row > 0);
    for (const Glyph *cell = first; cell < end; cell++)
      text_append(&text, cell->text ? cell->text : drawing_of(cell),
                  cell->text ? cell->length : strlen(drawing_of(cell)));
  }
  return text_of(&text);
}

const Backend terminal_backend = {
    .unit = "columns",
    .usual_width = 80,
    .least_width = 40,
    .greatest_width = 500,
    .column = 1,
    .line = 1,
    .patch = 1,
    .speck_note = "Where rows lie too close to tell apart, one of them is drawn.",
    .colors = SIZE_MAX,
    .brackets_labels = true,
    .advance = advance_in_columns,
    .line_through = line_in_cells,
    .band = band_in_cells,
    .symbol = symbol_in_cells,
    .text = text_in_cells,
    .finish = finish_cells};
