/* The back end for SVG. It uses attributes and no style sheet, which would leak into a page that
 * embeds the picture. */
#include "core/plot/canvas.h"

#include <math.h>
#include <string.h>

#define INK "#333333"
enum { COLORS = 8 };

/* Okabe and Ito's colours, which readers with any common colour blindness can tell apart, with Paul
 * Tol's wine for their yellow, which is faint on white. With the five shapes they make 40 different
 * symbols. */
static const char *color_of(uint32_t series) {
  static const char *const colors[COLORS] = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                             "#56b4e9", "#d55e00", "#000000", "#882255"};
  return series == NO_SERIES ? INK : colors[series % COUNT_OF(colors)];
}

static const char *shape_of(uint32_t series, bool is_large) {
  static const char *const shapes[][2] = {
      {"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0z", "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0z"},
      {"m0-4 3.6 6.5h-7.2z", "m0-8 7.2 13h-14.4z"},
      {"m-2.7-2.7h5.4v5.4h-5.4z", "m-5.4-5.4h10.8v10.8h-10.8z"},
      {"m0-4 3.6 4-3.6 4-3.6-4z", "m0-8 7.2 8-7.2 8-7.2-8z"},
      {"m0 4-3.6-6.5h7.2z", "m0 8-7.2-13h14.4z"}};
  return shapes[series == NO_SERIES ? 0 : series % COUNT_OF(shapes)][is_large];
}

/* The reader's font is unknown, so these suit the widest of the usual ones, DejaVu Sans. */
static double advance_in_pixels(uint32_t code, Font font) {
  unsigned columns = character_columns(code);
  double pixels = columns == 1 && code < 0x370 ? 7.7 : columns ? 9 + 1.5 * columns : 0;
  if (code >= 'A' && code <= 'Z') pixels = 9.2;
  if (code < 0x80 && strchr(" !'(),-./:;I[\\]fijlrt|", (int)code)) pixels = 4.6;
  if (code < 0x80 && strchr("%&<=>@MWmw", (int)code)) pixels = 11.8;
  return pixels * (font == FONT_TITLE ? 1.4 : font == FONT_BOLD ? 1.13 : 1);
}

static Digits pixels_of(double position) {
  int64_t tenths = llround(10 * position);
  return tenths % 10 ? digits_of(tenths, -1) : digits_of(tenths / 10, 0);
}

static void append_escaped(Text *out, const char *text) {
  while (*text) {
    size_t length = strcspn(text, "&<>\"'");
    text_append(out, text, length);
    text += length;
    if (*text) text_print(out, "&#%d;", *text++);
  }
}

static Text *start_element(Canvas *canvas) {
  if (canvas->in_symbols) text_print(&canvas->body, "\"/>\n");
  canvas->in_symbols = false;
  return &canvas->body;
}

static void end_path(Text *out, const Spot *spots, size_t count) {
  text_print(out, " d=\"M");
  for (size_t i = 0; i < count; i++)
    text_print(out, "%s%s %s", i ? " " : "", pixels_of(spots[i].x).text,
               pixels_of(spots[i].y).text);
  text_print(out, "\"/>\n");
}

static void line_in_svg(Canvas *canvas, const Spot *spots, size_t count, Stroke stroke,
                        uint32_t series) {
  static const char *const styles[] = {[STROKE_GRID] = "",
                                       [STROKE_AXIS] = "",
                                       [STROKE_GUIDE] = " stroke-dasharray=\"4 3\"",
                                       [STROKE_BRANCH] = " stroke-width=\"1.5\"",
                                       [STROKE_CURVE] =
                                           " stroke-width=\"2\" stroke-linejoin=\"round\""};
  const char *color = stroke == STROKE_GRID    ? "#e8e8e8"
                      : stroke <= STROKE_GUIDE ? "#777777"
                                               : color_of(series);
  Text *out = start_element(canvas);
  text_print(out, "<path fill=\"none\" stroke=\"%s\"%s", color, styles[stroke]);
  end_path(out, spots, count);
}

static void band_in_svg(Canvas *canvas, const Spot *outline, size_t count, uint32_t series) {
  Text *out = start_element(canvas);
  text_print(out, "<path fill=\"%s\" fill-opacity=\"0.2\"", color_of(series));
  end_path(out, outline, count);
}

static bool is_shapeless(const Canvas *canvas, Symbol symbol) {
  return symbol < SYMBOL_DOT && canvas->figure->series_count <= COLORS;
}

static void start_symbols(Canvas *canvas, Symbol symbol, uint32_t series) {
  Text *out = start_element(canvas);
  if (is_shapeless(canvas, symbol))
    text_print(out,
               "<path stroke=\"%s\" stroke-opacity=\"0.%u5\" stroke-width=\"4.5\" "
               "stroke-linecap=\"round\" d=\"",
               color_of(series), 3 + 2 * symbol);
  else if (symbol < SYMBOL_POINT)
    text_print(out, "<path fill=\"%s\" fill-opacity=\"0.%u5\" d=\"", color_of(series),
               symbol == SYMBOL_DOT ? 8 : 3 + 2 * symbol);
  else
    text_print(out, "<path fill=\"%s\" stroke=\"#000000\" stroke-width=\"1.5\" d=\"",
               color_of(series));
  canvas->in_symbols = true;
  canvas->symbol = symbol;
  canvas->series = series;
}

/* Symbols of one kind in a row share a path, so that a speck takes some ten bytes. */
static void symbol_in_svg(Canvas *canvas, Spot spot, Symbol symbol, uint32_t series) {
  if (!canvas->in_symbols || symbol != canvas->symbol || series != canvas->series)
    start_symbols(canvas, symbol, series);
  if (is_shapeless(canvas, symbol))
    text_print(&canvas->body, "M%ld %ldh0", lround(spot.x), lround(spot.y));
  else
    text_print(&canvas->body, "M%s %s%s", pixels_of(spot.x).text, pixels_of(spot.y).text,
               shape_of(series, symbol == SYMBOL_POINT));
}

static void write_text(Text *out, Spot spot, Anchor anchor, const char *style, const char *text) {
  static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
  text_print(out, "<text x=\"%s\" y=\"%s\"%s%s>", pixels_of(spot.x).text,
             pixels_of(spot.y + 4).text, anchors[anchor], style);
  append_escaped(out, text);
  text_print(out, "</text>\n");
}

static void text_in_svg(Canvas *canvas, Spot spot, Anchor anchor, Font font, const char *text) {
  static const char *const styles[] = {"", " fill=\"#666666\"", " font-weight=\"bold\"",
                                       " font-size=\"15\" font-weight=\"bold\"", ""};
  Text *out = start_element(canvas);
  if (font == FONT_OVERLAY)
    write_text(
        out, spot, anchor,
        " stroke=\"#ffffff\" stroke-width=\"4\" stroke-linejoin=\"round\" aria-hidden=\"true\"",
        text);
  write_text(out, spot, anchor, styles[font], text);
}

static const char *finish_svg(Canvas *canvas, double height) {
  Text out = {.run = canvas->run};
  long size[] = {lround(canvas->width), lround(height)};
  text_print(&out,
             "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%ld\" height=\"%ld\" "
             "viewBox=\"0 0 %ld %ld\" font-family=\"Helvetica, Arial, sans-serif\" "
             "font-size=\"12\" fill=\"" INK "\">\n",
             size[0], size[1], size[0], size[1]);
  if (canvas->figure->title) {
    text_print(&out, "<title>");
    append_escaped(&out, canvas->figure->title);
    text_print(&out, "</title>\n");
  }
  text_print(&out, "<rect width=\"%ld\" height=\"%ld\" fill=\"#ffffff\"/>\n%s</svg>\n", size[0],
             size[1], text_of(start_element(canvas)));
  return text_of(&out);
}

const Backend svg_backend = {
    .unit = "pixels",
    .usual_width = 720,
    .least_width = 320,
    .greatest_width = 4000,
    .column = 7,
    .line = 18,
    .margin = 16,
    .patch = 4,
    .speck_note =
        "Where rows lie too close to tell apart, one of them is drawn, darker the more they are.",
    .colors = COLORS,
    .most_dots = 2500,
    .advance = advance_in_pixels,
    .line_through = line_in_svg,
    .band = band_in_svg,
    .symbol = symbol_in_svg,
    .text = text_in_svg,
    .finish = finish_svg};
